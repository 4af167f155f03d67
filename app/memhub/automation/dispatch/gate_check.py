"""`gate check`: running a task's checks now. It is here because it needs a worker."""

from typing import Annotated

from msgspec import structs

from memhub.automation import board
from memhub.automation.dispatch import queue, scheduler, worker
from memhub.automation.gates.operations import GateView, idle_task, show
from memhub.automation.models import WRITING, Job
from memhub.automation.runs.jobs import queue_check
from memhub.collab import fields
from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.operation import Effect, operation


class Checked(GateView):
    ok: bool


@operation("gate.check", Effect.WRITE, person_only=True, lock="manual")
def check(
    call: Call, id: fields.TaskId, *, wait: Annotated[bool, "Run them now, in place of queueing them."] = True
) -> Checked:
    """Run a task's checks on the files as they are. If they pass, it is done or goes to review."""
    with call.transaction():
        task = idle_task(id)
        if queue.expects(task) not in WRITING:
            raise InvalidInput("{id} is a step that changes no file, so it has no checks.", id=task.id)
        board.put(call, task, "needs_verification", by=call.caller.name)
        job = queue_check(call, task, Job.live_for(task.id))
    hub = board.as_hub(call)
    if wait and scheduler.admit(hub, job):
        worker.work(hub, job.id)
    shown = show(call, task.id)
    state = shown.job.state if shown.job else ""
    if wait and state == "approval_required":
        call.notice("A command waits for your approval. See 'memhub approval list'.")
    return Checked(**structs.asdict(shown), ok=not wait or state == "completed")
