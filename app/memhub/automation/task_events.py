"""The gates' hold on the task board. The board tells this module when a task is added or moved."""

from contextlib import suppress

from memhub.automation import board, lessons
from memhub.automation.gates.terms import Terms, save_gate, terms_of
from memhub.automation.models import AT_WORK, WRITING, Gate, Job, WorkflowStep, Workspace
from memhub.automation.runs.jobs import queue_check
from memhub.automation.workflows import reviews, steps
from memhub.collab.models import FINISHED, WORKING, Task
from memhub.core.call import PERSON, Call
from memhub.core.errors import InvalidInput, Refused
from memhub.events import TaskAdded, TaskMoved
from memhub.policy import approvals
from memhub.policy.commands import Command, parse
from memhub.store import local


def task_added(call: Call, event: TaskAdded) -> None:
    task = Task.find(event.task_id)
    board.issue_permit(task)
    is_isolated = local.setting("dispatch.isolate") if event.isolate is None else event.isolate
    Workspace(id=task.id, project_id=task.project_id, root=call.scope.root, is_isolated=is_isolated).store()
    commands: list[str | Command] = [*parse(event.verify)]
    if commands or event.review:
        save_gate(call, task, Terms(verify_commands=commands, review_required=event.review))


def task_moved(call: Call, event: TaskMoved) -> None:
    task, before = Task.find(event.task_id), event.status_before
    step, gate, job = WorkflowStep.of(task.id), Gate.of(task.id), Job.live_for(task.id)
    if task.status == before and task.status != "needs_verification":
        return
    if not board.is_hub(call):
        _check_move(call, task, step, gate, job, before)
        is_checked = gate and (step is None or step.expects in WRITING)
        if task.status == "needs_verification" and is_checked and not (job and job.state in AT_WORK):
            queue_check(call, task, job)
        if task.status in WORKING and before not in WORKING and is_checked:
            _mention_checks(call, task)
    if task.status != "needs_verification":
        approvals.withdraw(task.id, ("review", "command", "dispatch") if task.status in FINISHED else ("review",))
    if task.status == "done":
        lessons.learn_from(call, task)
    if step:
        steps.moved(call, step, task, before)
        if task.status in FINISHED or step.participant == PERSON:
            reviews.request_those_due(call, step.workflow.steps())


def _mention_checks(call: Call, task: Task) -> None:
    with suppress(InvalidInput):  # A gate that cannot be read is reported when it is due.
        if lines := [command.line for command in terms_of(task.id).commands()]:
            call.notice(
                "When you finish, move it to needs_verification. MemHub then runs: {command}",
                command=" && ".join(lines),
            )


def _check_move(
    call: Call, task: Task, step: WorkflowStep | None, gate: Gate | None, job: Job | None, before: str
) -> None:
    is_user = call.caller.is_user
    if task.status == "done" and step and step.expects == "verdict":
        raise Refused("{id} is a review, and ends with a verdict. Give yours as its review.", id=task.id)
    if task.status == "done" and gate and is_user:
        raise Refused(
            "{id} has a gate, and is done when that passes. Move it to needs_verification to have it checked, "
            "or waive the gate.",
            id=task.id,
        )
    if is_user:
        return
    if job and job.state in AT_WORK and job.kind == "check":
        raise Refused("MemHub is checking {id}, and moves it when the checks end. Wait for that.", id=task.id)
    if job and job.state in AT_WORK:
        raise Refused("MemHub is running {id}, and moves it when the run ends. Just give your answer.", id=task.id)
    if task.status == "done" and gate:
        raise Refused(
            "{id} has a gate, so only MemHub can finish it. Move it to needs_verification to have it checked.",
            id=task.id,
        )
    if (gate or step) and (task.status == "cancelled" or before in FINISHED):
        raise Refused("Only the user may cancel or reopen {id}. Tell them why it should be.", id=task.id)
    if step and task.status in ("done", "needs_verification") and not steps.is_ready(step):
        raise Refused("The steps before {id} are not done. Finish those first.", id=task.id)
