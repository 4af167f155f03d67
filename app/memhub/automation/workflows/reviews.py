"""Asking for a review and settling it: one way for a task's gate, a workflow's review step and the approval queue."""

from collections.abc import Sequence

from memhub.automation import board
from memhub.automation.gates.terms import terms_of
from memhub.automation.models import WRITING, Verdict, WorkflowStep
from memhub.automation.workflows.steps import earlier, is_ready, repairs_allowed
from memhub.collab.models import Message, Task
from memhub.collab.tasks.reviews import report_verdict
from memhub.collab.tasks.status import add_note
from memhub.core.call import PERSON, Call
from memhub.core.text import Text, joined
from memhub.policy import approvals


def is_wanted(task: Task) -> bool:
    """Its gate says so, or someone has asked with `task review`."""
    return bool(terms_of(task.id).review_required or Message.first("task_id = ? AND kind = 'review'", task.id))


def request(call: Call, task: Task, reason: str, tree: str | None = None) -> None:
    """Put it before the user. `tree` names the files that were checked, which a yes then covers."""
    board.put(call, task, "needs_verification", reason)
    digest = approvals.fingerprint("review", task.id, task.revision)
    about = {"project_id": task.project_id, "task_id": task.id, "reason": reason, "payload": {"tree": tree}}
    approvals.withdraw(task.id, ("review",))
    approvals.ask(call, approvals.draft("review", digest, task.title, approvals.HUB, **about))


def request_those_due(call: Call, steps: Sequence[WorkflowStep]) -> None:
    """Put the user's own review steps in their queue as each comes due."""
    for step in steps:
        is_theirs = step.participant == PERSON and step.expects == "verdict"
        if is_theirs and (task := board.live_task(step.task_id)) and task.status == "open" and is_ready(step):
            request(call, task, "")


def settle(call: Call, task: Task, verdict: Verdict, note: str, reviewer: str) -> None:
    """Act on a verdict, and tell whoever asked for the review."""
    step, before = WorkflowStep.of(task.id), task.status
    if step and step.expects == "verdict":
        _settle_step(call, step, task, verdict, note, reviewer)
    elif verdict == "changes":
        _send_back(call, task, note, reviewer)
    else:
        board.put(call, task, "done" if verdict == "approve" else "blocked", _worded(verdict, note), by=reviewer)
    report_verdict(call, Task.find(task.id), before, note)


def _send_back(call: Call, task: Task, note: str, reviewer: str) -> None:
    board.put(call, task, "open", Text("Changes requested in review:\n{note}", note=note), by=reviewer)


def _worded(verdict: Verdict, note: str) -> str:
    return joined("\n", (Text("Verdict: {decision}", decision=verdict), note))


def _settle_step(call: Call, step: WorkflowStep, task: Task, verdict: Verdict, note: str, reviewer: str) -> None:
    """Asking for changes reopens the last step that wrote, as often as its gate allows."""
    writers = (board.live_task(each.task_id) for each in reversed(earlier(step)) if each.expects in WRITING)
    built = next((each for each in writers if each and each.status == "done"), None)
    step.verdict, step.rounds = verdict, step.rounds + (verdict == "changes")
    step.commit(call, "reviewed", quiet=True)
    add_note(board.as_hub(call, reviewer), task, _worded(verdict, note))
    if verdict == "approve":
        board.put(call, task, "done", by=reviewer)
    elif verdict == "reject" or built is None:
        board.block(call, task, Text("{reviewer} did not approve the work. {note}", reviewer=reviewer, note=note))
    elif reviewer != PERSON and step.rounds > repairs_allowed(built, built.worker or ""):
        board.block(
            call,
            task,
            Text("{reviewer} still asks for changes, and no repair is left. {note}", reviewer=reviewer, note=note),
        )
    else:
        _send_back(call, built, note, reviewer)
        if (review := Task.find(task.id)).status != "open":
            board.put(call, review, "open")
