"""The one way that a task's status changes."""

from memhub.collab import leases, presence
from memhub.collab.models import FINISHED, WORKING, Handoff, Status, Task, TaskNote
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, Refused
from memhub.events import TaskMoved, publish

MAX_FAILURES = 3
# A mark among what a task has spent: dispatch gave it up, so only the user can start it again.
GIVEN_UP = "given_up"
_ACTIONS = {
    "open": "reopened",
    "claimed": "claimed",
    "in_progress": "started",
    "blocked": "blocked",
    "needs_verification": "submitted",
    "done": "finished",
    "cancelled": "cancelled",
}


def move(call: Call, task: Task, status: Status, note: str = "", *, action: str | None = None) -> None:
    """Save the task with this status. A gate or a workflow may still refuse the move, on `TaskMoved`."""
    require_control(call, task)
    if task.archived_at:
        raise Conflict("{id} is archived. Restore it first.", id=task.id)
    if task.status == "blocked" and status not in ("blocked", "cancelled"):
        _unblock(call, task)
    before, task.status = task.status, status
    has_moved = before != status
    if status in WORKING:
        task.started_at = task.started_at or clock.now()
    else:
        leases.set_aside(task.kind, task.id)
    if status == "open":
        task.worker = None
    if status == "done":
        task.failure = None
    task.finished_at = (task.finished_at if not has_moved else clock.now()) if status in FINISHED else None
    task.commit(call, action or _ACTIONS[status])
    if task.kind == "task" and (has_moved or note):
        add_note(call, task, note, status if has_moved else None)
    if status in FINISHED:
        close_handoffs(call, task)
    if task.kind == "task":
        publish(call, TaskMoved(task.id, before))


def require_control(call: Call, task: Task) -> None:
    """While a task is held, only its holder and the user decide what becomes of it."""
    lease = leases.find(task.kind, task.id)
    if lease and lease.is_live and not call.caller.is_user:
        asker = presence.identify(call)
        if not lease.holder.could_be(asker):
            raise leases.held_by_another(lease, asker)


def require_unfinished(task: Task) -> None:
    if task.status in FINISHED:
        raise Conflict(
            "{id} is already {status}. Move it to open first, or take another.", id=task.id, status=task.status
        )


def add_note(call: Call, task: Task, text: str, status: str | None = None) -> None:
    TaskNote(task_id=task.id, author=call.caller.name, status=status, text=text).commit(call, "noted", quiet=True)


def open_handoffs(task: Task) -> list[Handoff]:
    return Handoff.where("task_id = ? AND +status != 'closed' ORDER BY seq", task.id)


def accept_handoff(call: Call, handoff: Handoff) -> None:
    taker = call.caller.name
    if handoff.status != "taken" or handoff.participants[-1] != taker:
        handoff.status = "taken"
        handoff.participants = [*(name for name in handoff.participants if name != taker), taker]
        handoff.commit(call, "took")


def close_handoffs(call: Call, task: Task, sparing: str | None = None) -> None:
    for handoff in open_handoffs(task):
        if handoff.id != sparing:
            handoff.status = "closed"
            handoff.commit(call, "closed", quiet=True)


def spent_by(task: Task) -> dict[str, int]:
    """What was reported. Where minutes were not, they are counted from the first claim."""
    spent = {name: amount for name, amount in task.spent.items() if name != GIVEN_UP}
    if "minutes" in task.budget and "minutes" not in spent and task.started_at:
        until = clock.seconds_since(task.finished_at) if task.finished_at else 0
        return spent | {"minutes": int((clock.seconds_since(task.started_at) - until) // 60)}
    return spent


def overruns(task: Task) -> list[str]:
    spent = spent_by(task)
    passed = [f"{name} {spent[name]}/{most}" for name, most in task.budget.items() if spent.get(name, 0) > most]
    failures = spent.get("failures", 0)
    if failures >= MAX_FAILURES:
        passed.append(f"failures {failures}/{MAX_FAILURES}")
    return ["no retries left"] if GIVEN_UP in task.spent and not passed else passed


def _unblock(call: Call, task: Task) -> None:
    if not (passed := overruns(task)):
        return
    if not call.caller.is_user:
        raise Refused("{id} has used up its budget ({passed}). Ask the user to reopen it.", id=task.id, passed=passed)
    task.spent, task.started_at = {}, None
