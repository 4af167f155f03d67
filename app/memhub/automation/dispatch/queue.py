"""What is due to run, in what order, and what holds it back."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from memhub.automation import board
from memhub.automation.gates import specs
from memhub.automation.gates.terms import terms_of
from memhub.automation.models import LIVE, WAITING, WRITING, AttemptFailed, Expects, Gate, Job, WorkflowStep, Workspace
from memhub.automation.runs import checkouts, runners
from memhub.automation.workflows import steps
from memhub.collab import leases
from memhub.collab.delivered import (
    was_delivered,
)
from memhub.collab.models import FINISHED, PRIORITIES, WORKING, Holder, Message, Task
from memhub.collab.tasks import dependencies
from memhub.core import clock
from memhub.core.call import PERSON, Call
from memhub.core.errors import HubError
from memhub.core.text import Text, joined, text_of
from memhub.policy import approvals, rules
from memhub.policy.commands import Command
from memhub.policy.models import Approval
from memhub.store import local
from memhub.store.database import sql
from memhub.system.process_ids import has_ended

_MESSAGE_SECONDS = 86400
# Two tools that keep writing to each other must not run for ever.
_MESSAGE_JOBS_AN_HOUR = 20
_HAS_NO_JOB = f"NOT EXISTS (SELECT 1 FROM job WHERE subject_id = task.id AND state IN {LIVE})"


class Passed(NamedTuple):
    """A task that is for an agent, and will not run now."""

    task: Task
    # no_runner, foreign or waiting.
    reason: str


def due(call: Call) -> tuple[list[Job], list[Passed]]:
    """Unsaved jobs for the assigned tasks and direct messages that have none."""
    jobs, passed = [], []
    assigned = f"kind = 'task' AND status = 'open' AND assignee NOT IN ('{PERSON}', 'all')"
    for task in Task.where(f"{assigned} AND archived_at IS NULL AND {_HAS_NO_JOB}"):
        if (tool := tool_for(task)) is None:
            passed.append(Passed(task, "no_runner"))
        elif not board.has_permit(task):
            passed.append(Passed(task, "foreign"))
        elif not is_ready(task):
            passed.append(Passed(task, "waiting"))
        else:
            jobs.append(job_for(call, task, tool))
    return sorted([*jobs, *_message_jobs(call)], key=lambda job: job.priority), passed


def tool_for(task: Task) -> str | None:
    """Giving a review to someone else on the board does not make them its reviewer."""
    step = WorkflowStep.of(task.id)
    address = step.participant if step and step.expects == "verdict" else task.assignee or ""
    return runners.runner_for(address, edits=expects(task) in WRITING, project_id=task.project_id)


def is_ready(task: Task) -> bool:
    step = WorkflowStep.of(task.id)
    return not dependencies.waiting_for(task) and (step is None or steps.is_ready(step))


def expects(task: Task) -> Expects:
    step = WorkflowStep.of(task.id)
    found: Expects = step.expects if step else "changes"  # type: ignore[assignment]
    return found


def job_for(call: Call, task: Task, tool: str) -> Job:
    workspace = board.workspace_of(task)
    return Job(
        kind="task",
        project_id=task.project_id,
        subject_id=task.id,
        thread=task.id,
        place=checkouts.place_of(call.home, workspace),
        tool=tool,
        model=runners.model_of(tool),
        priority=task.priority,
    )


def lease_session(job: Job) -> str:
    return f"job-{job.id}"


def is_wanted(job: Job) -> bool:
    """Whether its task or message still asks for it. Closed or reassigned work is never retried."""
    if job.kind == "message":
        found = Message.where("id = ? AND archived_at IS NULL", job.subject_id)
        # Not whether it is unread: the hook of an earlier run may have mentioned it.
        replies = Message.ever("thread_id = ? AND reply_to = ? AND author = ?", job.thread, job.subject_id, job.tool)
        return bool(found) and not (replies and job.state in WAITING)
    task = board.live_task(job.subject_id)
    if task is None or task.status in FINISHED:
        return False
    if job.kind == "check":
        return bool(task.status == "needs_verification")
    if task.status in WORKING:
        lease = leases.find("task", task.id)
        return lease is not None and lease.session == lease_session(job) and is_ready(task)
    return task.status == "open" and tool_for(task) == job.tool and board.has_permit(task) and is_ready(task)


def needed_checks(call: Call, job: Job) -> list[Command]:
    """The commands that will judge it. Task-specs are read from the user's checkout, and only once."""
    if job.checks is not None:
        return msgspec.convert(job.checks, list[Command])
    task = board.live_task(job.subject_id) if job.task_id else None
    if task is None or not Gate.of(task.id) or expects(task) not in WRITING:
        return []
    try:
        root = checkouts.root_of(call.home, board.workspace_of(task))
        return specs.resolved(terms_of(task.id).commands(), root or call.home.root / "work" / task.id)
    except HubError as error:
        raise AttemptFailed("checks_failed", text_of(error)) from None


def missing_approvals(job: Job, commands: list[Command]) -> list[Approval]:
    """What the user has yet to allow: requests that wait, and unsaved new ones. Raises if they or the policy say no."""
    wanted = [
        approvals.command_draft(command, job.project_id, approvals.HUB, job.task_id)
        for command in commands
        if not approvals.is_approved(command, job.project_id)
    ]
    missing = []
    for request in (*_leave_needed(job), *wanted):
        before = approvals.latest(request.fingerprint)
        if before and before.current_status == "rejected":
            raise AttemptFailed(
                "policy",
                joined(" ", (Text("The user did not approve this: {subject}", subject=request.subject), before.note)),
            )
        if not (before and before.is_granted):
            missing.append(before if before and before.current_status in approvals.OPEN else request)
    return missing


class Forbidden(AttemptFailed):
    def __init__(self, actor: str, action: str, ruling: rules.Ruling) -> None:
        super().__init__("policy", Text("Policy does not allow it: {because}.", because=ruling.because))
        self.actor, self.action, self.ruling = actor, action, ruling


def _leave_needed(job: Job) -> Iterator[Approval]:
    if job.kind == "check":
        return
    task = board.live_task(job.subject_id) if job.task_id else None
    source = task or Message.find(job.subject_id)
    actions = [
        "dispatch",
        *(["claim-task"] if task else []),
        *(["modify-files"] if task and expects(task) in WRITING else []),
    ]
    questions = [(job.tool, action) for action in actions] + (
        [(source.author, "dispatch")] if source.author != PERSON else []
    )
    reasons = []
    for actor, action in questions:
        ruling = rules.on_action(Holder(actor), action, job.project_id, "own")
        if ruling.decision == "deny":
            raise Forbidden(actor, action, ruling)
        if ruling.decision == "ask":
            reasons.append(ruling.because)
    if reasons:
        words = f"{task.title}\n{task.details}".strip() if task else Message.find(job.subject_id).text
        digest = approvals.fingerprint("dispatch", job.id, job.tool, words)
        about = {"project_id": job.project_id, "task_id": job.task_id, "reason": joined("; ", dict.fromkeys(reasons))}
        yield approvals.draft("dispatch", digest, words[:2000], job.tool, **about)


def _message_jobs(call: Call) -> Iterator[Job]:
    recent = Job.count("kind = 'message' AND created_at > ?", clock.now(-3600))
    condition = (
        "seq > (SELECT coalesce(max(seq), 0) - 1000 FROM message) AND +created_at > ? AND origin = ? "
        f"AND kind IN ('note', 'request', 'review') AND +recipient NOT IN ('{PERSON}', 'all') "
        "AND archived_at IS NULL AND (expires_at IS NULL OR expires_at > ?) "
        "AND NOT EXISTS (SELECT 1 FROM job WHERE subject_id = message.id) ORDER BY seq"
    )
    for message in Message.where(condition, clock.now(-_MESSAGE_SECONDS), local.device_id(), clock.now()):
        tool = None if message.recipient.startswith(("role:", "team:")) else runners.runner_for(message.recipient)
        if tool and recent < _MESSAGE_JOBS_AN_HOUR and _awaits_a_run(message, tool):
            recent += 1
            yield Job(
                kind="message",
                project_id=message.project_id,
                subject_id=message.id,
                thread=message.thread_id,
                place=checkouts.place_of(call.home, Workspace(id=message.thread_id, project_id=message.project_id)),
                tool=tool,
                model=runners.model_of(tool),
                priority=PRIORITIES.index("high" if message.kind == "request" else "normal"),
            )


def _awaits_a_run(message: Message, tool: str) -> bool:
    if was_delivered(tool, message.id):
        return False
    if message.recipient.startswith("session:"):  # A conversation that is still open is told by its hooks.
        session = message.recipient.split(":", 2)[2]
        rows = sql("SELECT host, process FROM presence WHERE name = ? AND conversation = ?", tool, session)
        if any(process and not has_ended(process) for row in rows for process in row):
            return False
    sent_here = "SELECT 1 FROM activity WHERE record_id = ? AND action = 'sent' AND via != 'inbox' ORDER BY seq DESC"
    return sql(sent_here, message.id).fetchone() is not None
