"""Seeing, changing, running and waiving a task's gate."""

from itertools import groupby
from typing import Annotated, Any

from msgspec import Meta, Struct

from memhub.automation import board
from memhub.automation.gates.terms import Terms, save_gate, terms_of
from memhub.automation.models import AT_WORK, Gate, Job, Run, WorkflowStep
from memhub.automation.runs import checks
from memhub.automation.runs.checks import ReceiptView
from memhub.automation.runs.jobs import JobView, job_view
from memhub.collab import fields
from memhub.collab.models import Task, find_task
from memhub.collab.tasks.status import require_unfinished
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput
from memhub.core.operation import Effect, operation
from memhub.core.text import Text, joined
from memhub.policy import approvals
from memhub.policy.commands import Command, parse


class CommandView(Struct):
    command: str
    approved: bool
    rejected: bool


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


@operation("gate.show", Effect.READ)
def show(call: Call, id: fields.TaskId) -> GateView:
    """Show what a task must pass, how its checks last went, and its receipt."""
    task = find_task(id)
    terms, job, run = terms_of(task.id), Job.latest("subject_id = ?", task.id), Run.latest("task_id = ?", task.id)
    return GateView(
        task_id=task.id,
        status=task.status,
        gated=Gate.of(task.id) is not None,
        commands=[_command_view(command, task) for command in terms.commands()],
        review_required=bool(terms.review_required),
        terms=terms.stored(),
        job=job_view(job) if job else None,
        run_id=run.id if run else None,
        results=run.results if run else [],
        receipt=checks.latest_receipt(run.id) if run else None,
        branch=board.workspace_of(task).branch,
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
    task = idle_task(id)
    try:
        before = terms_of(task.id)
    except InvalidInput:
        before = Terms()
    typed = _commands(verify or "", before)
    terms = Terms(None if verify is None else [*typed], review, repairs).over(before)
    if any(terms.stored().values()) or terms.max_repair_attempts is not None or WorkflowStep.of(task.id):
        save_gate(call, task, terms, typed)
    else:  # An empty gate would still keep the task from being moved to done.
        for gate in Gate.where("task_id = ?", task.id):
            gate.erase(call, quiet=True)
    if verify is not None:  # What is still asked about is no longer among its commands.
        approvals.withdraw(task.id, ("command",))
    Job.update(checks=None).where(Job.subject_id == task.id).execute()
    call.touch("edited", "task", task.id, task.project_id)
    return show(call, task.id)


@operation("gate.waive", Effect.WRITE, person_only=True)
def waive(call: Call, id: fields.TaskId, *, note: fields.Note = "") -> GateView:
    """Finish a task though its gate has not passed. It gets no receipt, and its history says so."""
    task = find_task(id)
    require_unfinished(task)
    board.put(
        call, task, "done", joined(" ", (Text("Finished without its gate."), fields.tidy(note))), by=call.caller.name
    )
    return show(call, task.id)


def idle_task(id: str) -> Task:
    task = find_task(id)
    require_unfinished(task)
    if (job := Job.live_for(task.id)) and job.state in AT_WORK:
        raise Conflict("{id} is being run. Wait for that, or cancel its job.", id=task.id)
    return task


def _commands(verify: str, before: Terms) -> list[Command]:
    """A line that is left as it was shown keeps its command's folder and time limit, which cannot be typed."""
    try:
        shown = {command.line: command for command in before.commands()}
    except InvalidInput:
        shown = {}
    commands: list[Command] = []
    for is_kept, group in groupby(verify.split("\n"), shown.__contains__):
        lines = list(group)
        commands += [shown[line] for line in lines] if is_kept else parse("\n".join(lines))
    return commands


def _command_view(command: Command, task: Task) -> CommandView:
    answer = approvals.command_approval(command, task.project_id)
    return CommandView(command.line, bool(answer and answer.is_granted), bool(answer and answer.status == "rejected"))
