"""Undoing a task's move, with all that the move ended."""

from typing import Annotated

from memhub.collab import fields, leases
from memhub.collab.models import FINISHED, WORKING, Handoff, Task, find_task
from memhub.collab.tasks.status import move
from memhub.collab.tasks.views import TaskDetail, detail
from memhub.core.call import DISPATCHER, Call
from memhub.core.errors import Conflict, NotFound
from memhub.core.operation import Effect, operation
from memhub.store.records import Revision

# What a move may clear besides the status.
_CLEARED = ("worker", "failure", "spent", "started_at")


@operation("task.move_back", Effect.WRITE, person_only=True)
def move_back(
    call: Call, id: fields.TaskId, to: Annotated[str, "The revision that the task had before the move."]
) -> TaskDetail:
    """Undo a move. The task gets back its status, its holder's claim, what it had spent and its handoff."""
    task = find_task(id)
    earlier = Revision.first("record_id = ? AND id = ?", task.id, to)
    if not (earlier and (was := earlier.content)):
        raise NotFound("The task has no such earlier state. Move it by hand.")
    lease = leases.find("task", task.id)
    if lease and lease.is_live and lease.name != was["worker"]:
        raise Conflict("{name} has taken this task since, so it was not moved back.", name=lease.name)
    if task.status in FINISHED and was["status"] not in FINISHED:
        _reopen_handoffs(call, task)
    mover = call
    if was["status"] == "done":  # It was past its gate, which lets only MemHub finish it.
        leases.set_aside("task", task.id)
        mover = call.on_behalf_of(DISPATCHER._replace(name=call.caller.name))
    move(mover, task, was["status"], action="moved back")
    task = find_task(task.id)
    if cleared := [name for name in _CLEARED if getattr(task, name) != was[name]]:
        for name in cleared:
            setattr(task, name, was[name])
        task.commit(call, "moved back", quiet=True)
    if task.status in WORKING:
        leases.give_back(task.id, task.worker)
    return detail(call, task)


def _reopen_handoffs(call: Call, task: Task) -> None:
    """Those that finishing the task closed, and none that was closed before."""
    for handoff in Handoff.where("task_id = ? AND +status = 'closed'", task.id):
        *before, last = handoff.history()
        if last.action == "closed" and last.created_at >= (task.finished_at or "") and before and before[-1].content:
            handoff.status = before[-1].content["status"]
            handoff.commit(call, "reopened", quiet=True)
