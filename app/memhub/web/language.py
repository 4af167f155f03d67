"""Translation. Every message is an English template with `{name}` fields, in pages, scripts and errors alike."""

from datetime import date
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from typing import Any, NamedTuple

from flask import Flask, g, request

from memhub.core.paths import resource_folder
from memhub.core.text import N_, fill
from memhub.web.wording import for_the_window

# Each setting's value, with the tag that browsers know it by and its name in its own words.
LANGUAGES = {"en": ("en", "English"), "zh-hans": ("zh-Hans", "简体中文")}
_MONTHS = (
    *(N_("January"), N_("February"), N_("March"), N_("April"), N_("May"), N_("June"), N_("July")),
    *(N_("August"), N_("September"), N_("October"), N_("November"), N_("December")),
)


class Catalogue(NamedTuple):
    tag: str
    messages: NullTranslations
    # The messages that scripts use, which are sent along with the page.
    for_scripts: dict[str, str]

    def translate(self, text: str) -> str:
        return for_the_window(text, self.messages.gettext) if text else text


def install(app: Flask) -> None:
    app.jinja_env.globals.update(_=gettext, ngettext=ngettext, word=word, catalogue=current)
    app.jinja_env.filters.update(word=word, sentence=sentence, month=month)


def use(setting: str) -> None:
    """Answer this request in the language that the `ui.language` setting asks for."""
    g.catalogue = load(setting if setting in LANGUAGES else _browser_language())
    g.translate = g.catalogue.translate


def current() -> Catalogue:
    if "catalogue" not in g:
        use("auto")
    catalogue: Catalogue = g.catalogue
    return catalogue


def gettext(template: str, /, **values: Any) -> str:
    return fill(current().messages.gettext(template), values)


def ngettext(one: str, many: str, count: int, /, **values: Any) -> str:
    return fill(current().messages.ngettext(one, many, count), {"count": f"{count:,}", **values})


def word(text: str) -> str:
    """Translate a value of ours, such as a kind or a title marked with `N_`. Never give it anyone's words."""
    return current().translate(text)


def sentence(text: str) -> str:
    """Begin with a capital. Unlike Jinja's `capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def long_date(day: date) -> str:
    return gettext("{day} {month}", day=day.day, month=month(day.isoformat()))


def month(moment: str) -> str:
    return gettext("{month} {year}", month=word(_MONTHS[int(moment[5:7]) - 1]), year=moment[:4])


def _browser_language() -> str:
    for tag in request.accept_languages.values():
        for name in LANGUAGES:
            if tag.lower()[:2] == name[:2]:
                return name
    return "en"


@cache
def load(name: str) -> Catalogue:
    """Compiled here, so that the .po file is all there is to keep."""
    tag = LANGUAGES[name][0]
    path = resource_folder("webui") / "translations" / f"{name}.po"
    if not path.exists():
        return Catalogue(tag, NullTranslations(), {})
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    with path.open("rb") as file:
        source = read_po(file)
    compiled = BytesIO()
    write_mo(compiled, source)
    messages = GNUTranslations(BytesIO(compiled.getvalue()))
    in_scripts = [str(entry.id) for entry in source if any(place.endswith(".js") for place, _ in entry.locations)]
    return Catalogue(tag, messages, {text: messages.gettext(text) for text in in_scripts})
