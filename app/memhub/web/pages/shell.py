"""What every page shares: the settings, the chosen project, and the sidebar."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from flask import Flask, Response, g, request

from memhub.core.errors import HubError
from memhub.core.paths import resource_folder
from memhub.web import language
from memhub.web.context import call, resident
from memhub.web.pages.navigation import SCREENS, record_url, section_of

ALL, GLOBAL = "all", "global"
_COOKIE = "memhub-project"
_A_YEAR = 365 * 86400
_USUALLY_LISTED, _ON_HOME = 50, 5


def install(app: Flask) -> None:
    app.before_request(_prepare)
    app.after_request(_keep_project)
    app.jinja_env.globals.update(
        projects=projects,
        project_options=project_options,
        project_on_disk=_project_on_disk,
        chosen_project=chosen_project,
        has_team=_has_team,
        list_limit=list_limit,
        record_url=record_url,
        navigation=_navigation,
        assets=_assets,
        can_quit=lambda: "quit" in resident().controls,
        job=lambda operation: resident().scheduler.states().get(operation),
    )


def scoped(name: str, /, **arguments: Any) -> dict[str, Any]:
    """Run an operation on the project chosen in the sidebar."""
    return call(name, project=chosen_project(), **arguments)


def projects() -> list[dict[str, Any]]:
    """The projects to choose from. Each has a `label` that tells it from a namesake."""
    if "projects" not in g:
        g.projects = labelled(call("project.list")["projects"])
    listed: list[dict[str, Any]] = g.projects
    return listed


def project_options() -> list[tuple[str, str]]:
    """Where something can be saved, for `forms.select`."""
    return [(GLOBAL, language.gettext("Global")), *((project["id"], project["label"]) for project in projects())]


def labelled(listed: list[dict[str, Any]]) -> list[dict[str, Any]]:
    names = Counter(project["name"].casefold() for project in listed)
    for project in listed:
        place = next(iter(project["folders"]), project["key"].partition(":")[2])
        is_namesake = names[project["name"].casefold()] > 1
        project["label"] = f"{project['name']} ({place})" if is_namesake else project["name"]
    return listed


def _has_team() -> bool:
    if "has_team" not in g:
        g.has_team = any(each["projects"] for each in call("sync.status")["remotes"])
    return bool(g.has_team)


def chosen_project() -> str | None:
    """A project's id, or 'global'; None for all of them. It suits an operation's `project` argument."""
    if "chosen_project" not in g:
        wanted = request.args.get("project") or request.cookies.get(_COOKIE)
        g.chosen_project = wanted if wanted == GLOBAL or any(each["id"] == wanted for each in projects()) else None
    chosen: str | None = g.chosen_project
    return chosen


def _project_on_disk() -> str | None:
    """What a form about files starts with: a project that has a folder here, if any does."""
    return next((project["id"] for project in sorted(projects(), key=lambda each: not each["folders"])), None)


def _prepare() -> None:
    if "caller" not in g or not g.caller.is_person or request.endpoint in ("static", "live.changes"):
        return
    if g.caller.via != "window" and request.blueprint in ("api", "mcp"):
        return  # A program is answered in English.
    # Read before anything else is, so that no change can fall between the page and its first wait.
    g.commits = resident().changes.position.commits
    try:
        g.settings = {setting["name"]: setting["value"] for setting in call("settings.list")["settings"]}
    except HubError:
        if request.method == "GET":
            raise
        return  # Quit must work even when the store does not.
    language.use(g.settings["ui.language"])


def _keep_project(response: Response) -> Response:
    if "settings" in g and response.status_code == 200 and request.args.get("project"):
        response.set_cookie(_COOKIE, chosen_project() or ALL, max_age=_A_YEAR, httponly=True, samesite="Lax")
    return response


def _navigation() -> dict[str, Any]:
    section = section_of(request.path)
    tabs = [screen for screen in SCREENS if screen.section == section]
    return {
        "screens": [screen for screen in SCREENS if screen.path == screen.section],
        "all": SCREENS,
        "section": section,
        "tabs": tabs,
        "current": next((tab for tab in tabs if tab.path == request.path), tabs[0] if tabs else None),
    }


@cache
def _assets(pattern: str) -> list[str]:
    """Every page loads every stylesheet, so that moving between screens never waits for one."""
    static: Path = resource_folder("webui") / "static"
    return sorted(f"/static/{path.relative_to(static).as_posix()}" for path in static.glob(pattern))


class More(NamedTuple):
    rest: str
    limit: int


Finder = Callable[[], list[Any]]

# Each template, with the function that finds its items and its place on Home.
SOURCES: dict[str, tuple[int, Finder]] = {}


def needs_you(template: str, *, order: int = 50) -> Callable[[Finder], Finder]:
    """Show each item that the function returns on Home, by rendering `template` with `item`. See `ui.need`."""

    def register(finder: Finder) -> Finder:
        SOURCES[template] = (order, finder)
        return finder

    return register


def waiting() -> list[tuple[str, Any]]:
    in_order = sorted(SOURCES.items(), key=lambda source: source[1][0])
    found = ((template, item) for template, (_, finder) in in_order for item in finder())
    return [("home/more.html" if isinstance(item, More) else template, item) for template, item in found]


def list_limit(usual: int = _USUALLY_LISTED) -> int:
    """How many items a list shows. "Show more" raises it: see `ui.more`."""
    return min(max(request.args.get("limit", usual, type=int), 1), 1000)


def on_home() -> int:
    return list_limit(_ON_HOME)


def with_rest(items: list[Any], total: int, *, or_more: bool = False) -> list[Any]:
    """After the items, a line that says how many more wait behind them."""
    rest = total - len(items)
    return [*items, More(f"{rest}{'+' if or_more else ''}", on_home())] if rest > 0 else items
