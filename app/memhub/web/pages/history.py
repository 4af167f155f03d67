"""History: the timeline and a conversation, what seems worth remembering, and what is read."""

from contextlib import suppress
from datetime import date
from typing import Any

from flask import Blueprint, g, render_template, request

from memhub.core import clock
from memhub.core.errors import HubError, NotFound
from memhub.resident.scheduler import JobState
from memhub.web.context import call, resident
from memhub.web.language import gettext, long_date
from memhub.web.pages.helpers import local_time
from memhub.web.pages.shell import scoped
from memhub.web.pages.tools import tools

routes = Blueprint("history", __name__, url_prefix="/history")

_PAGE_SIZE, _MOST_HITS, _EVENTS_SHOWN, _SUGGESTIONS_SHOWN = 50, 30, 120, 20
_WEAK_BESIDE_STRONG = 3
_SURVEY_SECONDS = 120


@routes.get("")
def index() -> str:
    if not is_on():
        return _off()
    query, page = request.args.get("q", "").strip(), max(1, request.args.get("page", 1, type=int))
    if query:
        rows, total = scoped("history.search", query=query, limit=_MOST_HITS)["results"], None
        if strong := [row for row in rows if row["strength"] == "strong"]:  # The rest would bury them.
            rows = strong + [row for row in rows if row["strength"] != "strong"][:_WEAK_BESIDE_STRONG]
    else:
        found = scoped("history.list", limit=_PAGE_SIZE, offset=(page - 1) * _PAGE_SIZE)
        rows, total = found["conversations"], found["total"]
    wanted = request.args.get("id") or (rows[0]["id"] if rows else None)
    marked = request.args.get("event") or next((row.get("event") for row in rows if row["id"] == wanted), None)
    shown = _conversation(wanted, marked) if wanted else None
    return render_template(
        "history/index.html",
        rows=rows,
        total=total,
        page=page,
        rows_on_a_page=_PAGE_SIZE,
        most_hits=_MOST_HITS,
        wanted=wanted,
        shown=shown,
        marked=marked,
        page_size=_EVENTS_SHOWN,
        day=_day,
        **_continuing(shown["id"] if shown else None),
    )


@routes.get("/suggestions")
def suggestions() -> str:
    if not is_on():
        return _off()
    return render_template("history/suggestions.html", **scoped("history.suggestions", limit=_SUGGESTIONS_SHOWN))


@routes.get("/sources")
def sources() -> str:
    return render_template("history/sources.html", status=call("history.status")) if is_on() else _off()


def is_on() -> bool:
    if "history_is_on" not in g:
        g.history_is_on = call("history.switch")["enabled"]
    return bool(g.history_is_on)


def survey() -> JobState:
    """What the tools hold. Counting thousands of files takes a moment, so it is done on a worker."""
    scheduler = resident().scheduler
    state = scheduler.states().get("history.find")
    if state is None or (not state.is_running and clock.seconds_since(state.finished_at or "") > _SURVEY_SECONDS):
        scheduler.run("history.find", {}, g.caller)
    return scheduler.states().get("history.find") or JobState("history.find")


def latest() -> list[dict[str, Any]]:
    """For Home: the last conversation of each of the latest projects."""
    with suppress(HubError):  # History's own screen says what is wrong.
        listed = scoped("history.list", limit=30)["conversations"] if is_on() else []
        last = {each["project"]: each for each in reversed(listed)}
        return [each for each in listed if last[each["project"]] is each][:3]
    return []


def conversation_of(memory: dict[str, Any]) -> dict[str, Any] | None:
    """The one in which it was saved, or that it was taken from."""
    with suppress(HubError):
        if (session := memory["provenance"].get("session")) and is_on():
            return call("history.show", id=session, limit=1)
    return None


def _continuing(id: str | None) -> dict[str, Any]:
    """For the dialog "Continue in…", if it is open."""
    if not (id and "continue" in request.args):
        return {"brief": None, "others": []}
    brief = call("history.brief", id=id)
    return {"brief": brief, "others": [tool for tool in tools() if tool["connected"] and tool["id"] != brief["client"]]}


def _off() -> str:
    return render_template("history/off.html", survey=survey())


def _conversation(id: str, event: str | None) -> dict[str, Any] | None:
    offset = request.args.get("from", type=int)
    around = event if offset is None and event and event.isdigit() and len(event) < 19 else None
    try:
        return call("history.show", id=id, limit=_EVENTS_SHOWN, offset=max(offset or 0, 0), around=around)
    except NotFound:
        return None


def _day(moment: str) -> str:
    try:
        day = date.fromisoformat(local_time(moment, 10))
    except ValueError:
        return moment[:10]
    return {0: gettext("Today"), 1: gettext("Yesterday")}.get((date.today() - day).days) or long_date(day)
