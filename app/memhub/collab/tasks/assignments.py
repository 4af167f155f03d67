"""The work that waits for one conversation, and which of it that conversation has been told."""

from collections.abc import Iterable, Sequence

from memhub.collab import fields, leases, unread
from memhub.collab.models import Handoff, Holder, Task
from memhub.collab.tasks import dependencies
from memhub.core.call import Call

_MOST = 10


def tasks_for(call: Call, reaching: Sequence[str]) -> list[Task]:
    """The most urgent and the latest assigned. A long backlog is for listing, not for telling."""
    scope, values = _scope(call)
    ready = (
        f"assignee = ? AND kind = 'task' AND status = 'open' AND {scope} AND deleted_at IS NULL "
        f"AND {dependencies.WAITS_FOR_NOTHING}"
    )
    found = {
        task.id: task
        for address in reaching
        for order in ("priority, seq", "assigned_at DESC")
        for task in Task.where_sql(f"{ready} ORDER BY {order} LIMIT {_MOST}", address, *values)
    }
    return sorted(found.values(), key=lambda task: (task.priority, task.seq))


def tasks_under_way(call: Call, holder: Holder) -> list[Task]:
    """What this conversation holds, and what an earlier one of its tool abandoned."""
    own = leases.where("name = ? AND +kind = 'task'", holder.name)
    ids = [lease.subject for lease in own if lease.holder == holder or not lease.is_live][-_MOST:]
    scope, values = _scope(call)
    return Task.where_sql(f"id IN ({fields.marks(ids)}) AND {scope} AND deleted_at IS NULL", *ids, *values)


def handoffs_for(call: Call, reaching: Sequence[str]) -> list[Handoff]:
    scope, values = _scope(call)
    condition = f"status = 'waiting' AND recipient IN ({fields.marks(reaching)}) AND {scope} AND deleted_at IS NULL"
    return Handoff.where_sql(f"{condition} ORDER BY assigned_at DESC LIMIT {_MOST}", *reaching, *values)


def was_told(holder: Holder, work: Task | Handoff) -> bool:
    return unread.is_marked(holder.address, _subject(work))


def note_told(holder: Holder, works: Iterable[Task | Handoff]) -> None:
    unread.mark(holder.address, map(_subject, works))


def _subject(work: Task | Handoff) -> str:
    """Work that is assigned again is news again."""
    return f"{work.id}@{work.assigned_at}"


def _scope(call: Call) -> tuple[str, list[str | None]]:
    """Unlike a list, this never reaches into other projects: the tool could not do their work from here."""
    return "(+project_id IS NULL OR +project_id = ?)", [call.scope.project_id]
