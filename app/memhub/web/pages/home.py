"""Home: what needs the user, then who did what."""

from typing import Any

from flask import Blueprint, render_template

from memhub.core.call import PERSON
from memhub.core.limits import MOST_PAIRS
from memhub.resident.jobs import JOBS
from memhub.resident.scheduler import JobState
from memhub.web.context import call, resident
from memhub.web.pages import history
from memhub.web.pages.guide import guide
from memhub.web.pages.shell import needs_you, on_home, scoped, waiting, with_rest
from memhub.web.pages.tools import requested_plan

routes = Blueprint("home", __name__)

# The second is for when bulk changes have filled the first.
_EVENTS_READ = (60, 300)
_ENOUGH_EVENTS, _EVENTS_SHOWN = 8, 40
_NEWS_SHOWN = 5


@routes.get("/")
def home() -> str:
    return render_template(
        "home/index.html",
        needs=waiting(),
        events=_latest_events(),
        most_events=_EVENTS_SHOWN,
        guide=guide(),
        latest=history.latest(),
        news=call("memory.news", limit=_NEWS_SHOWN),
        plan=requested_plan(),
    )


@needs_you("home/failed_job.html", order=20)
def _failed_jobs() -> list[JobState]:
    """Work that the user started shows its failure on the screen where it was started."""
    states = resident().scheduler.states()
    return [state for job in JOBS if (state := states.get(job.operation)) and state.error]


@needs_you("tasks/handed_over.html", order=50)
def _handoffs() -> list[dict[str, Any]]:
    return [each for each in scoped("handoff.list", status="waiting", limit=100)["handoffs"] if each["to"] == PERSON]


@needs_you("home/proposal.html", order=55)
def _proposals() -> list[dict[str, Any]]:
    found = call("memory.proposals", limit=on_home())
    return with_rest(found["memories"], found["total"])


@needs_you("home/similar.html", order=60)
def _similar_pairs() -> list[dict[str, Any]]:
    found = scoped("memory.similar", limit=on_home())
    return with_rest(found["pairs"], found["total"], or_more=found["total"] == MOST_PAIRS)


@needs_you("home/stale.html", order=70)
def _stale_memories() -> list[dict[str, Any]]:
    found = scoped("memory.stale", limit=on_home())
    return with_rest(found["memories"], found["total"])


def _latest_events() -> list[dict[str, Any]]:
    for limit in _EVENTS_READ:
        events = scoped("activity.list", limit=limit)["activity"]
        lines = _gathered(events)
        if len(lines) >= _ENOUGH_EVENTS or len(events) < limit:
            break
    return lines[:_EVENTS_SHOWN]


def _gathered(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One line for a bulk change, which would otherwise push everything else off the page."""
    lines: list[dict[str, Any]] = []
    for event in events:
        last = lines[-1] if lines else None
        if last and _deed(last) == _deed(event):
            last["others"] += 1
        else:
            lines.append(event | {"others": 0})
    return lines


def _deed(event: dict[str, Any]) -> tuple[Any, ...]:
    # Each newly saved memory is news of its own.
    own_line = event["seq"] if event["operation"] == "memory.remember" else None
    to_the_second = event["created_at"][:19]
    return event["actor"], event["operation"], event["action"], event["record_type"], to_the_second, own_line
