"""`task show` and `task done`: the two task commands that need the task's gate."""

from typing import Annotated

from msgspec import Struct, structs

from memhub.automation.gates import operations as gates
from memhub.collab import fields
from memhub.collab.models import Task, find_task
from memhub.collab.tasks.claim import move_task
from memhub.collab.tasks.views import TaskDetail, detail
from memhub.core.call import Call
from memhub.core.errors import InvalidInput, Refused
from memhub.core.operation import Effect, operation


class GateSummary(Struct):
    commands: list[str]
    review_required: bool
    # Of its latest run, if that passed. `gate.show` has the rest.
    receipt_id: str | None


class TaskShown(TaskDetail):
    gate: GateSummary | None


@operation("task.show", Effect.READ)
def show(call: Call, id: fields.TaskId) -> TaskShown:
    """Show a task with its notes, dependencies, gate and handoff."""
    task = find_task(id)
    return TaskShown(**structs.asdict(detail(call, task)), gate=_summary(call, task))


@operation("task.done", Effect.WRITE)
def done(
    call: Call,
    id: fields.TaskId,
    *,
    note: fields.Note = "",
    force: Annotated[bool, "Finish it though its gate has not passed. Only the user can."] = False,
) -> TaskDetail:
    """Finish a task."""
    if force:
        call.run(gates.waive, id, note=note)
        return detail(call, find_task(id))
    return move_task(call, id, "done", note=note)


def _summary(call: Call, task: Task) -> GateSummary | None:
    try:
        gate = call.run(gates.show, task.id)
    except (InvalidInput, Refused):  # A gate that cannot be read must not hide its task.
        return None
    if not (gate.gated or gate.receipt):
        return None
    commands = [each.command for each in gate.commands]
    return GateSummary(commands, gate.review_required, gate.receipt.id if gate.receipt else None)
