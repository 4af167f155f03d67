"""Finding every page of the window from the app's own routes and links, so that no test or benchmark leaves one out."""

import html
import re
from http.cookiejar import CookieJar
from urllib.parse import parse_qsl, quote, urlsplit
from urllib.request import HTTPCookieProcessor, build_opener

from memhub.web.app import create_app

# Pages that only typing leads to.
TYPED = (
    "/memories?q={word}",
    "/memories/explain?q={word}",
    "/history?q={word}",
    "/tasks?q={word}",
    "/messages?q={word}",
    "/team/policy?actor=cline&operation=push",
    "/team/policy?actor=cline&operation=memory.remember",
    "/ui/search?q={word}",
)
# Of the rest, the value is a record or a name, and one page stands for all.
_CHOOSES_A_VIEW = ("view", "plan", "state", "days")
_NOT_PAGES = ("/ui/changes", "/ui/icon.svg", "/ui/seen", "/memories/ids")
_LINK = re.compile(r'<(?:a|div)\b[^>]*? (?:href|data-load)="(/[^"#]*)')


class Visitor:
    """Signed in to a running server, without a browser."""

    def __init__(self, server):
        self._opener = build_opener(HTTPCookieProcessor(CookieJar()))
        self._opener.open(server.url("/")).close()
        self._origin = server.url("/").partition("/?")[0]

    def fetch(self, address):
        with self._opener.open(self._origin + address) as page:
            return page.read().decode()


def routes(server):
    """The path of every page, and of every part of one that is fetched by itself."""
    return sorted(
        rule.rule
        for rule in create_app(server.resident).url_map.iter_rules()
        if "GET" in rule.methods
        and not rule.arguments
        and rule.endpoint.partition(".")[0] not in ("api", "mcp")
        and rule.rule not in _NOT_PAGES
    )


def is_whole_page(address):
    return not address.startswith(("/ui/", "/memories/filters"))


def crawl(server, fetch, word, *, of_each=1, also=()):
    """Yields addresses and their markup: up to `of_each` for each path and set of arguments that a link leads to."""
    waiting, seen = [*routes(server), *(address.format(word=quote(word)) for address in TYPED), *also], {}
    for address in waiting:
        markup = fetch(address)
        yield address, markup
        for link in map(html.unescape, _LINK.findall(markup)):
            alike = seen.setdefault(_shape(link), set())
            # Filters and views combine without end.
            is_plain = (
                "project=" not in link
                and "filters?" not in link
                and link.count("&") <= ("id=" in link or "client=" in link or "name=" in link)
            )
            if is_plain and len(alike) < (1 if "&" in link else of_each) and link not in waiting:
                alike.add(link)
                waiting.append(link)


def _shape(address):
    parts = urlsplit(address)
    arguments = [(name, value if name in _CHOOSES_A_VIEW else "") for name, value in parse_qsl(parts.query)]
    return parts.path, frozenset(argument for argument in arguments if argument[0] != "id"), "id" in dict(arguments)
