"""What must hold on every screen, tab and dialog, with records of every kind on them."""

import html
import itertools
import os
import re
from html.parser import HTMLParser

import pytest
from babel.messages.pofile import read_po

from memhub.clients.catalog import CLIENTS
from memhub.desktop.placement import MINIMUM_SIZE
from memhub.domains import DOMAINS
from memhub.web import language
from memhub.web.pages.navigation import SCREENS
from tests.support import client_packages
from tests.support.devices import query
from tests.support.machine import ROOT
from tests.web.pages.crawling import Visitor, crawl, is_whole_page, routes
from tests.web.pages.records import furnish

AXE = "axe-core@4.14.1"
# The names in `furnish`, products, formats and keys: what stays in Latin letters in any language.
NAMES = """
memhub shop blog api pdf github npx remote vscode claude code codex gemini qwen cline zed cursor opencode mcp git json
jsonl csv markdown zip utf gbk big shift jis euc kr windows hugging face http https bearer path url webhook ai id mb
kb ci ctrl shift delete escape english jinja shell main push token stdio args topic paths prompt sh bin moved chat
user rule rules product qa data
"""
_INTERNAL = re.compile(r"--[a-z][a-z-]+|[A-Za-z][a-z]+(_[a-z]+)+")
# What these say is read in a terminal, or by an agent.
TERMINAL_ONLY = (
    *("runs/reported.py", "briefing/snapshots.py", "clients/capabilities.py", "core/paths.py", "history/brief.py"),
    *("servers/project_servers.py", "servers/targets.py", "projects/similar.py", "upkeep/uninstall.py"),
    "web/server.py",
)
GIT_SAYS = "does not appear to be a git repository"
# Commands, files, operations, ids, addresses and versions.
_NOT_WORDS = re.compile(r"[\w~.:@*-]*[./_\d@\\][\w~./:@*?=&%\\-]*|'memhub [^']*'|memhub( [a-z-]+)+|--[a-z-]+", re.ASCII)

# Runs in the page: axe on it as it is and with each dialog and menu open; then its colours again in the dark.
AUDIT = """async (only) => {
  const found = [];
  const audit = async (context) => {
    const options = { resultTypes: ["violations"], ...(only ? { runOnly: only } : {}) };
    for (const rule of (await axe.run(context, options)).violations) {
      for (const node of rule.nodes) found.push([rule.id, rule.impact, node.html.slice(0, 200), node.any[0]?.message]);
    }
  };
  // Rows that differ only in their words have the same faults, and axe's time goes by the element.
  const shape = (node) => `${node.tagName} ${node.classList} ${node.ariaCurrent} [${[...node.children].map(shape)}]`;
  for (const parent of document.querySelectorAll("ul, ol, select, datalist, tbody, .rows, .menu-items, [hidden]")) {
    const shapes = [...parent.children].map(shape);
    [...parent.children].filter((_, at) => shapes.indexOf(shapes[at]) < at).forEach((repeat) => repeat.remove());
  }
  const isNew = (name) => !(axe.seen ??= new Set()).has(name) && axe.seen.add(name);
  const needless = `svg.icon > *, #destinations${location.pathname === "/" ? "" : ", #sidebar > *"}`;
  for (const node of document.querySelectorAll(needless)) node.remove();
  await audit(document);
  if (document.querySelector("dialog[open]")) return found;
  for (const part of document.querySelectorAll("main dialog, details.menu")) {
    if (!isNew(`${only} ${location.pathname} ${part.id || part.firstElementChild.title}`)) continue;
    part.showModal ? part.showModal() : (part.open = true);
    await audit(part);
    part.showModal ? part.close() : (part.open = false);
  }
  return found;
}"""

# Runs in the page: controls that something cuts off or covers, and text squeezed into a sliver.
CRAMPED = """() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)].filter((n) => n.offsetParent);
  const isHidden = (node, inset = 4) => {
    const { left, right, top, bottom } = node.getBoundingClientRect();
    return [left + inset, right - inset].some((x) => !node.contains(document.elementFromPoint(x, (top + bottom) / 2)));
  };
  const controls = ".side-link, .topbar :is(.tab, .button), .pane-bar :is(.button, .badge)";
  const found = all(controls).filter((node) => isHidden(node));
  found.push(...all(":is(.card-row, .setting) > .grow").filter((node) => node.offsetWidth < 120));
  for (const dialog of document.querySelectorAll("main dialog")) {
    dialog.showModal();
    found.push(...all(".form-buttons .button", dialog).filter((node) => isHidden(node)));
    dialog.close();
  }
  document.querySelector(".row > [type=checkbox]")?.click();
  for (const menu of all("details.menu")) {
    menu.scrollIntoView({ block: "nearest" });
    menu.open = true;
    if (isHidden(menu.lastElementChild, 1)) found.push(menu.firstElementChild);
    menu.open = false;
  }
  return found.map((node) => node.textContent.trim() || node.title);
}"""


@pytest.fixture
def furnished(user, user_home, quick_workers, monkeypatch):
    """Every sentence of the user's is Chinese, so that any English on a page is ours."""
    monkeypatch.setenv("PATH", os.environ["PATH"])  # `furnish` adds to it.
    numbers = itertools.count()
    say = lambda: "缓存" + "".join(chr(0x4E00 + next(numbers) * 7) for _ in range(9))  # noqa: E731
    furnish(user, user_home, say, language.load("zh-hans").translate)


class _Prose(HTMLParser):
    """What a person reads or hears on a page, less code and what a tool is told."""

    SKIPPED = ("code", "pre", "script", "kbd", "textarea", "datalist")

    def __init__(self, markup):
        super().__init__()
        self.texts, self._skipping, self._depth = [], None, 0
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        named = dict(attributes)
        if self._skipping:
            self._depth += tag == self._skipping
        elif tag in self.SKIPPED or named.get("translate") == "no" or "avatar" in named.get("class", ""):
            self._skipping, self._depth = tag, 1
        else:
            self.texts += filter(None, map(named.get, ("aria-label", "title", "alt")))

    def handle_endtag(self, tag):
        self._depth -= tag == self._skipping
        if not self._depth:
            self._skipping = None

    def handle_data(self, data):
        if not self._skipping:
            self.texts.append(data)


def english_in(markup):
    known = {*NAMES.split(), *re.findall(r"[a-z]+", " ".join(client.name for client in CLIENTS.values()).lower())}
    for text in _Prose(markup).texts:
        words = re.findall(r"[A-Za-z][A-Za-z-]+", _NOT_WORDS.sub(" ", text.replace(GIT_SAYS, "")))
        # One word with a dash in it is the name of something, and one of ten letters may be an id.
        if any(word.lower() not in known and "-" not in word and not re.fullmatch("[a-z]{10}", word) for word in words):
            yield " ".join(text.split())


def test_no_screen_shows_english_in_chinese(furnished, user, server):
    visitor = Visitor(server)
    # Jinja filters a literal only once, in the language of whoever asks first.
    for screen in SCREENS:
        visitor.fetch(screen.path)
    user("settings.set", name="ui.language", value="zh-hans")
    user("person.rename", name="小李")
    pages = dict(crawl(server, visitor.fetch, "缓存", of_each=12))
    assert len(pages) > 3 * len(SCREENS)
    left = {text: address for address, markup in pages.items() for text in english_in(markup)}
    assert not left, "\n".join(f"{address}: {text}" for text, address in left.items())


@pytest.mark.parametrize("setting", language.LANGUAGES)
def test_no_screen_shows_an_id_a_flag_or_an_internal_name(furnished, user, server, setting):
    user("settings.set", name="ui.language", value=setting)
    ids = {id for (id,) in query(user, "SELECT record_id FROM revision")}
    found = {
        word: address
        for address, markup in crawl(server, Visitor(server).fetch, "缓存", of_each=12)
        for text in _Prose(markup).texts
        for word in re.findall(r"(?<![\w./~:@=\\-])[\w-]+(?![\w/=]|\.\w)", text, re.ASCII)
        if word in ids or _INTERNAL.fullmatch(word)
    }
    assert not found


@pytest.mark.parametrize("setting", language.LANGUAGES)
def test_no_message_that_the_window_can_show_has_a_flag_a_command_or_an_internal_name(setting):
    with (ROOT / "webui/translations/zh-hans.po").open("rb") as file:
        messages = [each for each in read_po(file) if each.id and not each.locations[0][0].endswith(TERMINAL_ONLY)]
    said = (language.load(setting).translate(each.id if isinstance(each.id, str) else each.id[0]) for each in messages)
    left = [
        text
        for text in said
        if any(map(_INTERNAL.fullmatch, re.findall(r"[\w-]+", re.sub(r"\{.*?\}|\S+\.\w+", "", text), re.ASCII)))
        or re.search(rf"(?<!the )memhub ({'|'.join(DOMAINS)}|resume) ", text)
    ]
    assert not left, " | ".join(left)


def test_the_palette_leads_to_every_screen(server):
    offered = set(
        map(
            html.unescape,
            re.findall(r'<a +class="(?:menu-item|side-link)"[^>]* href="([^"?]*)"', Visitor(server).fetch("/")),
        )
    )
    assert offered >= set(filter(is_whole_page, routes(server)))
    keys = [screen.key for screen in SCREENS if screen.path == screen.section]
    assert all(keys) and len(set(keys)) == len(keys)


def test_nothing_is_cut_off_in_the_smallest_window(furnished, user, window):
    window.set_viewport_size(dict(zip(("width", "height"), MINIMUM_SIZE, strict=True)))
    window.open()
    found = {}
    # The board opens with no task chosen, and a task's buttons go by its status.
    tasks = {task["status"]: f"/tasks?id={task['id']}" for task in user("task.list", project="shop")["tasks"]}
    assert len(tasks) > 2
    for path in (*(screen.path for screen in SCREENS), *tasks.values()):
        window.evaluate("path => import('/static/js/navigation.js').then(module => module.go(path))", path)
        found[path] = window.evaluate(CRAMPED)
    assert not {path: names for path, names in found.items() if names}


def with_anything_new(pages, always):
    """The pages that have a kind of element or a dialog that no earlier one had."""
    seen = set()
    for address, markup in pages:
        kinds = set(re.findall(r'<\w+ [^>]*?class="(?!avatar)([^"]+)"|<(dialog[^>]*?id="[a-z-]+")', markup))
        if is_whole_page(address) and (address in always or kinds - seen):
            seen |= kinds
            yield address


def test_axe_finds_nothing_in_either_theme(furnished, server, window):
    source = (client_packages.npm_package(AXE) / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")
    addresses = list(with_anything_new(crawl(server, Visitor(server).fetch, "缓存", of_each=4), routes(server)))
    # A live update would close what the audit has opened.
    window.route("**/ui/changes*", lambda route: None)
    window.open().evaluate(source)
    found = {}

    def audit(place):
        for scheme, only in (("light", None), ("dark", ["color-contrast"])):
            window.emulate_media(color_scheme=scheme)
            for rule, *rest in window.evaluate(AUDIT, only):
                found.setdefault((rule, scheme, rest[2] or rest[1][:30]), f"{place}: {rest}")

    for address in addresses:
        window.evaluate("address => import('/static/js/navigation.js').then(module => module.go(address))", address)
        audit(address)
    window.open("/settings/data").evaluate(source)
    window.press("Control+k")
    window.keyboard.type("缓存")
    window.sees("Workflows", "#matching-workflows")
    audit("the palette")
    window.press("Escape")
    window.click("Import…")
    window.click("Browse…")
    window.sees("notes.md", "#file-picker")
    audit("the file picker")
    window.unroute_all(behavior="ignoreErrors")
    assert len(addresses) > len(SCREENS)
    assert not found, "\n".join(f"{rule} ({scheme}) {text}" for (rule, scheme, _), text in found.items())
