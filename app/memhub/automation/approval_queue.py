"""The approval queue, and a person's answers to it."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Struct

from memhub.automation import board, lessons
from memhub.automation.models import Verdict
from memhub.automation.runs import checkouts
from memhub.automation.workflows import reviews
from memhub.collab import fields
from memhub.collab.models import find_task
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, Refused
from memhub.core.operation import Effect, Limit, operation
from memhub.core.text import N_
from memhub.policy import approvals
from memhub.policy.approvals import OPEN
from memhub.policy.models import Approval
from memhub.projects.models import project_names
from memhub.store.labels import find_ref, label
from memhub.store.records import in_scope

ApprovalId = Annotated[str, "The approval's id, or the start of it."]
Answer = Literal["approved", "rejected", "needs_changes", "waived"]
_YES = ("approved", "waived")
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
    """Ask the user for permission to do something. Asking again gives the answer so far."""
    subject = fields.required("text", text)
    digest = approvals.fingerprint("request", call.caller.name, call.scope.project_id, subject)
    if (before := approvals.latest(digest)) and before.current_status != "expired":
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
    scope, values = in_scope(call)
    waits = "status = 'requested' AND (expires_at IS NULL OR expires_at > ?)"
    condition, values = f"{scope} AND {'NOT' if decided else ''} ({waits})", [*values, clock.now()]
    found = Approval.where(f"{condition} ORDER BY seq DESC LIMIT ?", *values, limit)
    return Approvals([_view(call, each) for each in found], Approval.count(condition, *values))


@operation("approval.show", Effect.READ)
def show(call: Call, id: ApprovalId) -> ApprovalView:
    """Show a request and its answer."""
    return _view(call, Approval.find(id))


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
    approval = Approval.find(id)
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
        status=approval.current_status,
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
    return [f"“{words}”" for ref in refs if ref and (words := label(ref))]


def _decide(call: Call, id: str, answer: Answer, note: str) -> ApprovalView:
    approval = _open(call, id, answer)
    handler = _HANDLERS[approval.kind]
    if answer in _YES and handler.before_yes:
        handler.before_yes(call, approval)
    with call.transaction():
        approval = _open(call, id, answer)
        if handler.on_answer:
            handler.on_answer(call, approval, answer, fields.tidy(note))
        if not handler.answer_expires:
            approval.expires_at = None
        approval.status, approval.note = answer, fields.tidy(note)
        approval.decided_by, approval.decided_at = call.caller.name, clock.now()
        approval.save()
        call.touch(
            N_("returned") if answer == "needs_changes" else answer, "approval", approval.id, approval.project_id
        )
        return _view(call, approval)


def _open(call: Call, id: str, answer: Answer) -> Approval:
    approval = Approval.find(id)
    if approval.current_status not in OPEN:
        raise Conflict(
            "{id} is already {status}, and cannot be answered.", id=approval.id, status=approval.current_status
        )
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


def _settle_review(call: Call, approval: Approval, answer: Answer, note: str) -> None:
    task = find_task(approval.task_id or "")
    if task.status != "needs_verification":
        raise Conflict("{id} is {status}, and is not up for review now.", id=task.id, status=task.status)
    reviews.settle(call, task, _VERDICTS[answer], note, call.caller.name)


def _drop_lesson(call: Call, approval: Approval, answer: Answer, note: str) -> None:
    if answer in _YES:
        approval.subject, approval.payload = "", {}  # It lives in the memory now, where it can be forgotten.


class _Handler(NamedTuple):
    """What an answer to one kind of request does, besides being stored."""

    # Outside the write lock.
    before_yes: Callable[[Call, Approval], None] | None = None
    on_answer: Callable[[Call, Approval, Answer, str], None] | None = None
    answer_expires: bool = False


_HANDLERS: dict[str, _Handler] = {
    "command": _Handler(),
    "dispatch": _Handler(),
    "operation": _Handler(answer_expires=True),
    "request": _Handler(answer_expires=True),
    "review": _Handler(_require_unchanged, _settle_review),
    "memory": _Handler(lessons.apply, _drop_lesson),
    "skill": _Handler(lessons.apply, _drop_lesson),
}
