"""Asking a person, and finding out what they said. `decisions` has the answering side."""

import json
from hashlib import sha256
from typing import Any, Literal

from memhub.core import clock
from memhub.core.call import PERSON, Call
from memhub.core.redaction import mask_secrets
from memhub.policy.commands import Command
from memhub.policy.models import Approval

Kind = Literal["command", "operation", "dispatch", "review", "memory", "skill", "request"]
OPEN = ("requested", "needs_changes")
# The requester of what MemHub itself puts before the user.
HUB = "memhub"

_DAY = 86400
# A review waits for as long as its task does.
_LIFETIMES = {"command": 7 * _DAY, "operation": _DAY, "dispatch": 7 * _DAY, "request": _DAY}
_LIFETIMES |= {"memory": 30 * _DAY, "skill": 30 * _DAY}


def fingerprint(*parts: Any) -> str:
    return sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()


def latest(digest: str) -> Approval | None:
    return Approval.latest("fingerprint = ?", digest)


def draft(kind: Kind, digest: str, subject: str, requester: str, **more: Any) -> Approval:
    expires_at = clock.now(_LIFETIMES[kind]) if kind in _LIFETIMES else None
    values = {"expires_at": expires_at, "subject": mask_secrets(subject)[0], **more}
    return Approval(kind=kind, fingerprint=digest, requester=requester, **values)


def ask(call: Call, wanted: Approval) -> Approval:
    """Put a request before the user, unless the same one is already waiting."""
    if (before := latest(wanted.fingerprint)) and before.current_status in OPEN:
        return before
    wanted.save(force_insert=True)
    call.touch("requested", "approval", wanted.id, wanted.project_id)
    return wanted


def withdraw(task_id: str, kinds: tuple[Kind, ...]) -> None:
    """Close the requests about a task that no longer needs them."""
    about = (Approval.task_id == task_id) & Approval.kind.in_(kinds) & Approval.status.in_(OPEN)
    Approval.update(status="withdrawn", expires_at=None).where(about).execute()


def command_approval(command: Command, project_id: str | None) -> Approval | None:
    return latest(_command_fingerprint(command, project_id))


def is_approved(command: Command, project_id: str | None) -> bool:
    approval = command_approval(command, project_id)
    return approval is not None and approval.is_granted


def ask_to_run(call: Call, command: Command, project_id: str | None, requester: str, task_id: str | None) -> Approval:
    return ask(call, command_draft(command, project_id, requester, task_id))


def accept_own(command: Command, project_id: str | None) -> None:
    """A command that the user typed here needs no second yes."""
    if is_approved(command, project_id):
        return
    before = command_approval(command, project_id)
    approval = before if before and before.current_status in OPEN else command_draft(command, project_id, PERSON, None)
    approval.status, approval.expires_at = "approved", None
    approval.decided_by, approval.decided_at = PERSON, clock.now()
    approval.save()


def command_draft(command: Command, project_id: str | None, requester: str, task_id: str | None) -> Approval:
    digest = _command_fingerprint(command, project_id)
    return draft("command", digest, command.line, requester, project_id=project_id, task_id=task_id)


def _command_fingerprint(command: Command, project_id: str | None) -> str:
    return fingerprint("command", project_id, command.command, command.args, command.cwd, command.env, command.source)
