"""The work that waits for one conversation."""

from collections.abc import Sequence

from memhub.collab.models import Handoff, Holder, Lease, Task
from memhub.collab.tasks import dependencies
from memhub.core.call import Call
from memhub.store.records import marks

_MOST = 10


def tasks_for(call: Call, reaching: Sequence[str]) -> list[Task]:
    """The most urgent and the latest assigned. A long backlog is for listing, not for telling."""
    scope, values = _scope(call)
    ready = f"assignee = ? AND kind = 'task' AND status = 'open' AND {scope} AND {dependencies.WAITS_FOR_NOTHING}"
    found = {
        task.id: task
        for address in reaching
        for order in ("priority, seq", "assigned_at DESC")
        for task in Task.where(f"{ready} ORDER BY {order} LIMIT {_MOST}", address, *values)
    }
    return sorted(found.values(), key=lambda task: (task.priority, task.seq))


def tasks_under_way(call: Call, holder: Holder) -> list[Task]:
    """What this conversation holds, and what an earlier one of its tool abandoned."""
    own = Lease.where("name = ? AND +kind = 'task'", holder.name)
    ids = [lease.subject for lease in own if lease.holder == holder or not lease.is_live][-_MOST:]
    scope, values = _scope(call)
    return Task.where(f"id IN ({marks(ids)}) AND {scope}", *ids, *values)


def handoffs_for(call: Call, reaching: Sequence[str]) -> list[Handoff]:
    scope, values = _scope(call)
    condition = f"status = 'waiting' AND recipient IN ({marks(reaching)}) AND {scope}"
    return Handoff.where(f"{condition} ORDER BY assigned_at DESC LIMIT {_MOST}", *reaching, *values)


def _scope(call: Call) -> tuple[str, list[str | None]]:
    """Unlike a list, this never reaches into other projects: the tool could not do their work from here."""
    return "(+project_id IS NULL OR +project_id = ?)", [call.scope.project_id]
