"""The approval queue, and a person's answers to it."""

from typing import Annotated, Any, Literal

from msgspec import Struct

from memhub.automation import board, lessons
from memhub.automation.lookup import find, in_scope
from memhub.automation.models import Verdict, WorkflowStep
from memhub.automation.runs import checkouts
from memhub.automation.workflows import steps
from memhub.collab import fields
from memhub.collab.models import Task, find_task
from memhub.collab.tasks import reviews
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, Refused
from memhub.core.operation import Effect, Limit, operation
from memhub.core.text import N_, Text
from memhub.policy import approvals
from memhub.policy.approvals import OPEN
from memhub.policy.models import Approval
from memhub.projects.models import project_names
from memhub.store.labels import find_ref, label

ApprovalId = Annotated[str, "The approval's id, or the start of it."]
Answer = Literal["approved", "rejected", "needs_changes", "waived"]
_VERDICTS: dict[Answer, Verdict] = {
    "approved": "approve",
    "waived": "approve",
    "needs_changes": "changes",
    "rejected": "reject",
}


class ApprovalView(Struct):
    id: str
    kind: str
    status: str
    # Exactly what is asked for: a command, an operation with its arguments, a lesson, a task's title.
    subject: str
    reason: str
    details: dict[str, Any]
    requester: str
    project: str
    task_id: str | None
    task: str | None
    created_at: str
    expires_at: str | None
    decided_by: str | None
    decided_at: str | None
    note: str


class Approvals(Struct):
    approvals: list[ApprovalView]
    total: int


@operation("approval.request", Effect.WRITE, scoped=True)
def request(
    call: Call,
    text: Annotated[str, "What you want to do."],
    *,
    reason: Annotated[str, "Why."] = "",
    task: Annotated[str | None, "The id of the task that it is for."] = None,
    expires: Annotated[str, "How long the request and its answer hold, such as 2h."] = "1d",
) -> ApprovalView:
    """Ask the user for leave to do something. Asking again gives the answer so far."""
    subject = fields.required("text", text)
    digest = approvals.fingerprint("request", call.caller.name, call.scope.project_id, subject)
    if (before := approvals.latest(digest)) and before.standing != "expired":
        return _view(call, before)
    wanted = approvals.draft("request", digest, subject, call.caller.name, project_id=call.scope.project_id)
    wanted.reason, wanted.expires_at = reason, clock.parse_moment(expires, future=True)
    wanted.task_id = find_task(task).id if task else None
    return _view(call, approvals.ask(call, wanted))


@operation("approval.list", Effect.READ, scoped=True)
def list_approvals(
    call: Call,
    *,
    decided: Annotated[bool, "List those that are answered or expired instead."] = False,
    limit: Limit = 50,
) -> Approvals:
    """List what waits for the user, newest first."""
    waits = (Approval.status == "requested") & (Approval.expires_at.is_null() | (Approval.expires_at > clock.now()))
    query = in_scope(call, Approval).where(~waits if decided else waits)
    return Approvals([_view(call, each) for each in query.order_by(Approval.seq.desc()).limit(limit)], query.count())


@operation("approval.show", Effect.READ)
def show(call: Call, id: ApprovalId) -> ApprovalView:
    """Show a request and its answer."""
    return _view(call, find(Approval, id))


@operation("approval.approve", Effect.WRITE, person_only=True, lock="manual")
def approve(call: Call, id: ApprovalId, *, note: fields.Note = "") -> ApprovalView:
    """Say yes. A command is then allowed in its project on this computer, an operation once."""
    return _decide(call, id, "approved", note)


@operation("approval.reject", Effect.WRITE, person_only=True, lock="manual")
def reject(call: Call, id: ApprovalId, *, note: fields.Note = "") -> ApprovalView:
    """Say no, for good."""
    return _decide(call, id, "rejected", note)


@operation("approval.needs_changes", Effect.WRITE, person_only=True, lock="manual")
def needs_changes(call: Call, id: ApprovalId, note: Annotated[str, "What has to change."]) -> ApprovalView:
    """Send it back. Reviewed work returns to whoever built it, with your note."""
    return _decide(call, id, "needs_changes", fields.required("note", note))


@operation("approval.waive", Effect.WRITE, person_only=True, lock="manual")
def waive(call: Call, id: ApprovalId, *, note: fields.Note = "") -> ApprovalView:
    """Let it go ahead without judging it."""
    return _decide(call, id, "waived", note)


@operation("approval.revoke", Effect.WRITE, person_only=True)
def revoke(call: Call, id: ApprovalId) -> ApprovalView:
    """Take back your approval of a command. You are asked again before it next runs."""
    approval = find(Approval, id)
    if approval.kind != "command" or not approval.is_granted:
        raise InvalidInput("{id} is not an approved command, so there is nothing to take back.", id=approval.id)
    approval.status = "withdrawn"
    approval.save()
    call.touch("revoked", "approval", approval.id, approval.project_id)
    return _view(call, approval)


def _view(call: Call, approval: Approval) -> ApprovalView:
    task = board.live_task(approval.task_id) if approval.task_id else None
    return ApprovalView(
        id=approval.id,
        kind=approval.kind,
        status=approval.standing,
        subject="\n".join([approval.subject, *_records_named(call, approval)]),
        reason=approval.reason,
        details={} if approval.kind == "operation" else approval.payload,
        requester=approval.requester,
        project=project_names().get(approval.project_id, ""),
        task_id=task.id if task else None,
        task=task.title if task else None,
        created_at=approval.created_at,
        expires_at=approval.expires_at,
        decided_by=approval.decided_by,
        decided_at=approval.decided_at,
        note=approval.note,
    )


def _records_named(call: Call, approval: Approval) -> list[str]:
    """An id tells a person nothing. The words are looked up now, so that no request keeps what is forgotten."""
    refs = map(find_ref, approval.payload.get("ids", ())) if call.caller.is_person else ()
    return [f"[{ref.id}] {words}" for ref in refs if ref and (words := label(ref))]


def _decide(call: Call, id: str, answer: Answer, note: str) -> ApprovalView:
    approval, is_yes = _open(call, id, answer), answer in ("approved", "waived")
    if is_yes and approval.kind == "review":
        _require_unchanged(call, approval)
    if is_yes and approval.kind in ("memory", "skill"):
        lessons.apply(call, approval)
    with call.transaction():
        approval = _open(call, id, answer)
        if approval.kind == "review":
            _review(call, find_task(approval.task_id or ""), _VERDICTS[answer], fields.tidy(note))
        if is_yes and approval.kind in ("memory", "skill"):
            approval.subject, approval.payload = "", {}  # It lives in the memory now, where it can be forgotten.
        if approval.kind not in ("operation", "request"):
            approval.expires_at = None
        approval.status, approval.note = answer, fields.tidy(note)
        approval.decided_by, approval.decided_at = call.caller.name, clock.now()
        approval.save()
        call.touch(
            N_("returned") if answer == "needs_changes" else answer, "approval", approval.id, approval.project_id
        )
        return _view(call, approval)


def _open(call: Call, id: str, answer: Answer) -> Approval:
    approval = find(Approval, id)
    if approval.standing not in OPEN:
        raise Conflict("{id} is already {status}, and cannot be answered.", id=approval.id, status=approval.standing)
    if approval.requester == call.caller.name and answer != "rejected" and approval.kind == "request":
        raise Refused("Nobody may approve their own request. Have the agent that needs it ask.")
    return approval


def _require_unchanged(call: Call, approval: Approval) -> None:
    workspace = board.workspace_of(find_task(approval.task_id or ""))
    tree = approval.payload.get("tree")
    if tree and workspace.path and checkouts.existing(call.home, workspace).snapshot() != tree:
        raise Conflict(
            "The worktree has changed since it was checked. Run the checks of {id} again.", id=approval.task_id
        )


def _review(call: Call, task: Task, verdict: Verdict, note: str) -> None:
    step, reviewer = WorkflowStep.of(task.id), call.caller.name
    if task.status != "needs_verification":
        raise Conflict("{id} is {status}, and is not up for review now.", id=task.id, status=task.status)
    if step and step.expects == "verdict":
        steps.give_verdict(call, step, task, verdict, note, reviewer)
    elif verdict == "changes":
        board.put(call, task, "open", Text("Changes requested in review:\n{note}", note=note), by=reviewer)
    else:
        board.put(
            call, task, "done" if verdict == "approve" else "blocked", steps.verdict_note(verdict, note), by=reviewer
        )
    reviews.report_verdict(call, Task.find(task.id), "needs_verification", note)
