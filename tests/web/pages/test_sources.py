"""What can be told from the window's source, with no browser."""

import re
import runpy
from itertools import combinations
from string import Formatter

from babel.messages.pofile import read_po
from hypothesis import given
from hypothesis import strategies as st

from memhub.resident.service import Resident
from memhub.web import language
from memhub.web.app import create_app
from memhub.web.pages.graph_layout import CARD_HEIGHT, CARD_WIDTH, draw
from memhub.web.pages.helpers import icon
from tests.support.machine import ROOT

WEBUI = ROOT / "webui"


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_a_translation_asks_for_no_value_that_its_message_lacks():
    with (WEBUI / "translations/zh-hans.po").open("rb") as file:
        entries = [entry for entry in read_po(file) if entry.id and any(entry.string)]
    assert len(entries) > 400
    for entry in entries:
        source, translated = (entry.id[-1], entry.string[0]) if entry.pluralizable else (entry.id, entry.string)
        assert fields(translated) == fields(source), source


def test_messages_are_extracted_from_templates_scripts_and_errors():
    catalogue = runpy.run_path(str(ROOT / "build/translations.py"))["extract"]()
    for message in ("Needs you", "Undone", "The text is empty. Say what should be remembered.", "unpinned"):
        assert message in catalogue
    assert catalogue["{count} memory"].pluralizable


def test_templates_keep_to_the_content_security_policy_and_name_real_icons():
    for path in (WEBUI / "templates").rglob("*.html"):
        text = path.read_text(encoding="utf-8")
        assert not re.search(r"<[a-z][^>{]*\s(style|on[a-z]+)=", text), path
        for name in re.findall(r'(?:icon\(|symbol=|ui\.empty\()"([a-z0-9-]+)"', text):
            assert icon(name).startswith("<svg")
        for name in re.findall(r'": \("([a-z0-9-]+)", _\(', text) if "symbol, " in text else ():
            assert icon(name).startswith("<svg")


def test_every_dialog_has_a_button_that_leaves_it():
    for path in (WEBUI / "templates").rglob("*.html"):
        for dialog in path.read_text(encoding="utf-8").split("call ui.dialog(")[1:]:
            assert re.search(r'forms\.buttons\(|_\("(Cancel|Close)"\)', dialog), f"{path}: {dialog[:40]}"


@given(st.lists(st.tuples(st.sampled_from("abcdefghij"), st.sampled_from("abcdefghij")), max_size=20))
def test_no_card_of_the_graph_hides_another(pairs):
    linked = {name for pair in pairs for name in pair}
    edges = [{"source": source, "target": target} for source, target in pairs]
    drawing = draw({"nodes": [{"id": name} for name in linked], "edges": edges}, None)
    assert drawing.cards.keys() == linked
    for one, other in combinations(drawing.cards.values(), 2):
        assert abs(one["x"] - other["x"]) >= CARD_WIDTH or abs(one["y"] - other["y"]) >= CARD_HEIGHT


def test_a_filter_on_a_literal_follows_the_language_of_each_request(hub):
    app = create_app(Resident(hub))
    said, template = [], None
    for name in ("en", "zh-hans"):
        with app.test_request_context():
            language.use(name)
            template = template or app.jinja_env.from_string('{{ "user" | display_name }}')
            said.append(template.render())
    assert said == ["You", "你"]
