"""The activity feed."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from memhub.core.call import Call
from memhub.core.operation import AllProjects, Effect, Limit, operation
from memhub.projects.models import project_names
from memhub.store import people
from memhub.store.activity import Activity, latest_seq
from memhub.store.labels import label
from memhub.store.records import Ref, in_scope

_PAGE = 200


class Change(Struct):
    """One changed record. It holds ids and no content."""

    seq: int
    created_at: str
    actor: str
    via: str
    operation: str
    action: str
    record_type: str
    record_id: str | None
    project_id: str | None


class Changes(Struct):
    changes: list[Change]
    latest: int


class Event(Change):
    # What the record says now; None once it is deleted.
    label: str | None
    project: str


class Events(Struct):
    activity: list[Event]


@operation("activity.list", Effect.READ, scoped=True)
def list_activity(
    call: Call,
    *,
    all_projects: AllProjects = False,
    after: Annotated[int, Meta(ge=0, le=2**53), "Only changes after the one with this number."] = 0,
    limit: Limit = 20,
) -> Events:
    """List recent changes, newest first."""
    scope, values = in_scope(call, all_projects)
    found = Activity.where(f"seq > ? AND {scope} ORDER BY seq DESC LIMIT ?", after, *values, limit)
    names = project_names()
    return Events([_event(row, names.get(row.project_id, "")) for row in found])


@operation("activity.since", Effect.READ, internal=True)
def since(call: Call, after: int) -> Changes:
    """Activity in the order it happened, for those who follow it live."""
    rows = Activity.where("seq > ? ORDER BY seq LIMIT ?", after, _PAGE)
    return Changes([Change(**_fields(row)) for row in rows], latest_seq())


def _event(row: Activity, project: str) -> Event:
    words = label(Ref(row.record_type, row.record_id)) if row.record_id else None
    return Event(**_fields(row), label=words, project=project)


def _fields(row: Activity) -> dict[str, Any]:
    return {name: getattr(row, name) for name in Change.__struct_fields__} | {"actor": people.shown(row.actor)}
