"""Seeing, changing, running and waiving a task's gate."""

from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from memhub.automation import approvals, checks, guard, moves, queue, scheduling, worker
from memhub.automation.checks import ReceiptView
from memhub.automation.job_views import JobView, job_view
from memhub.automation.models import AT_WORK, WRITING, Gate, Job, Run
from memhub.automation.terms import Terms, parse, terms_of
from memhub.collab import fields
from memhub.collab.models import Task
from memhub.collab.status import find_task, require_unfinished
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput
from memhub.core.operation import Effect, operation
from memhub.core.text import Text, joined


class CommandView(Struct):
    command: str
    approved: bool


class GateView(Struct):
    task_id: str
    status: str
    gated: bool
    commands: list[CommandView]
    review_required: bool
    terms: dict[str, Any]
    job: JobView | None
    run_id: str | None
    # Of the latest run.
    results: list[dict[str, Any]]
    receipt: ReceiptView | None
    branch: str | None


class Checked(GateView):
    ok: bool


@operation("gate.show", Effect.READ)
def show(call: Call, id: fields.TaskId) -> GateView:
    """Show what a task must pass, how its checks last went, and its receipt."""
    task = find_task(id)
    terms, job, run = terms_of(task.id), Job.latest("subject_id = ?", task.id), Run.latest("task_id = ?", task.id)
    return GateView(
        task_id=task.id,
        status=task.status,
        gated=Gate.of(task.id) is not None,
        commands=[CommandView(c.line, approvals.is_approved(c, task.project_id)) for c in terms.commands()],
        review_required=bool(terms.review_required),
        terms=terms.stored(),
        job=job_view(job) if job else None,
        run_id=run.id if run else None,
        results=run.results if run else [],
        receipt=checks.latest_receipt(run.id) if run else None,
        branch=moves.workspace_of(task).branch,
    )


@operation("gate.set", Effect.WRITE, person_only=True)
def set_gate(
    call: Call,
    id: fields.TaskId,
    *,
    verify: Annotated[str | None, "Commands that must succeed, joined by &&. Empty for none."] = None,
    review: Annotated[bool | None, "You must approve the result too."] = None,
    repairs: Annotated[Annotated[int, Meta(ge=0, le=20)] | None, "How often a failed check is sent back."] = None,
) -> GateView:
    """Change what a task must pass. What you leave out stays."""
    task = _idle(id)
    typed = parse(verify or "")
    said = Terms(None if verify is None else [*typed], review, repairs)
    try:
        before = terms_of(task.id)
    except InvalidInput:
        before = Terms()
    guard.set_gate(call, task, said.over(before), typed)
    Job.update(checks=None).where(Job.subject_id == task.id).execute()
    call.touch("edited", "task", task.id, task.project_id)
    return show(call, task.id)


@operation("gate.check", Effect.WRITE, person_only=True, lock="manual")
def check(
    call: Call, id: fields.TaskId, *, wait: Annotated[bool, "Run them now, in place of queueing them."] = True
) -> Checked:
    """Run a task's checks on the files as they are. If they pass, it is done or goes to review."""
    with call.transaction():
        task = _idle(id)
        if queue.expects(task) not in WRITING:
            raise InvalidInput("{id} is a step that changes no file, so it has no checks.", id=task.id)
        moves.put(call, task, "needs_verification", by=call.caller.name)
        job = guard.queue_check(call, task, Job.live_for(task.id))
    hub = moves.as_hub(call)
    if wait and scheduling.admit(hub, job):
        worker.work(hub, job.id)
    shown = show(call, task.id)
    state = shown.job.state if shown.job else ""
    if wait and state == "approval_required":
        call.notice("A command waits for your approval. See 'memhub approval list'.")
    return Checked(**structs.asdict(shown), ok=not wait or state == "completed")


@operation("gate.waive", Effect.WRITE, person_only=True)
def waive(call: Call, id: fields.TaskId, *, note: fields.Note = "") -> GateView:
    """Finish a task though its gate has not passed. It gets no receipt, and its history says so."""
    task = find_task(id)
    require_unfinished(task)
    moves.put(
        call, task, "done", joined(" ", (Text("Finished without its gate."), fields.tidy(note))), by=call.caller.name
    )
    return show(call, task.id)


def _idle(id: str) -> Task:
    task = find_task(id)
    require_unfinished(task)
    if (job := Job.live_for(task.id)) and job.state in AT_WORK:
        raise Conflict("{id} is being run. Wait for that, or cancel its job.", id=task.id)
    return task
