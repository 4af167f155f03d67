"""Every call that goes up the layers: what can happen, and who is told.

A receiver is `function(call, event)`. It is named here rather than imported, so that it loads only when it is needed.
"""

from pkgutil import resolve_name
from typing import NamedTuple

from memhub.core.call import Call


class TaskAdded(NamedTuple):
    """Told inside the write, with what `task add` was given about the task's gate and worktree."""

    task_id: str
    verify: str
    review: bool
    isolate: bool | None


class TaskMoved(NamedTuple):
    """Told inside the write, so a receiver that raises undoes the move."""

    task_id: str
    status_before: str


class RecordsErased(NamedTuple):
    """Records were deleted or revoked, here or on another device, so copies of them must go too.

    Told after the write. If the process is killed first, it is told after the next write.
    """

    record_types: frozenset[str]


class MemoriesSeen(NamedTuple):
    """The caller's conversation has recalled or written these. Told inside a write."""

    ids: tuple[str, ...]


class NothingRecalled(NamedTuple):
    """A recall had no strong match. Told after the read."""

    query: str
    project: str | None


Event = TaskAdded | TaskMoved | RecordsErased | MemoriesSeen | NothingRecalled

RECEIVERS: dict[type[Event], tuple[str, ...]] = {
    TaskAdded: ("memhub.automation.task_events:task_added",),
    TaskMoved: ("memhub.automation.task_events:task_moved",),
    RecordsErased: ("memhub.briefing.snapshots:records_erased", "memhub.automation.runs.operations:records_erased"),
    MemoriesSeen: ("memhub.briefing.conversations:memories_seen",),
    NothingRecalled: ("memhub.history.pointer:nothing_recalled",),
}


def publish(call: Call, event: Event) -> None:
    for receiver in RECEIVERS[type(event)]:
        resolve_name(receiver)(call, event)
