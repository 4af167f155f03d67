"""Holding an agent's call to the policy. `hub.py` comes here when a rule or a role could apply, or to destroy."""

from collections.abc import Iterator
from typing import Any

from memhub.clients.catalog import CLIENTS
from memhub.collab import presence
from memhub.collab.models import Holder
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Refused
from memhub.core.operation import Effect, Operation
from memhub.core.text import Text
from memhub.domains import find_operation
from memhub.members.actions import actions_of, matches
from memhub.members.membership import roles_of
from memhub.policy import approvals, rules
from memhub.policy.models import Approval
from memhub.policy.rules import Reach, Ruling
from memhub.projects.resolve import identify_project
from memhub.store import activity
from memhub.store.database import sql, writing
from memhub.store.labels import find_ref
from memhub.store.links import tidy_relation
from memhub.store.records import to_json

# These write only a note of what was read.
_READING = ("message.read", "client.models")
# Whatever its role, an agent can answer for a job or a review that it was given, and ask for permission.
_EVERY_ROLE = ("approval.request", "dispatch.progress", "workflow.review")
# Whoever may change anything can keep a record of that work.
_WITH_ANY_PERMISSION = ("run.*", "lesson.propose")
# Whoever may take a task may also hand it on.
_WITH_CLAIMING = ("task.claim_next", "task.move", "task.release", "task.review", "task.spend")
# An argument that does another operation's work needs the right to that operation too.
_ALSO_DOES = {
    "memory.remember": {"replaces": "memory.supersede", "pinned": "memory.pin"},
    "memory.edit": {"tier": "memory.promote", "expires": "memory.expire", "move_to": "memory.move"},
    "memory.move": {"tier": "memory.promote"},
}
_ENDING_A_TASK = {"done": "task.done", "cancelled": "task.cancel"}
_ID_ARGUMENTS = ("id", "ids", "replaces")
_SHOWN_LENGTH = 2000

Target = tuple[str | None, Reach]


def authorise(call: Call, operation: Operation, values: dict[str, Any]) -> None:
    holder = presence.identify(call)
    targets = list(_targets(call, operation, values, holder))
    ruling = rules.strictest(rule_on(holder, each, targets) for each in _deeds(operation, values))
    project_id = targets[0][0]
    if ruling.decision == "allow":
        return
    approval = None
    if ruling.decision == "ask":
        approval = _approval(call, operation, values, project_id, ruling)
        if approval.is_granted and _spend(approval):
            return
    refused = _refused(operation.name, ruling, approval)

    def keep() -> None:
        with writing():  # Not the call's own transaction, which would count as its write and use up its key.
            rules.note_refusal(holder.name, operation.name, project_id, ruling)
            if approval and approval.seq is None:
                approvals.ask(call, approval)
            elif operation.effect is not Effect.READ and not operation.internal:
                call.touch("was refused", "request", None, project_id)
            activity.record(call, operation.name)

    refused.aftermath = keep
    raise refused


def rule_on(holder: Holder, operation: Operation, targets: list[Target]) -> Ruling:
    actions = actions_of(operation.name, operation.effect)
    if operation.internal:  # Bookkeeping is nobody's deed, but a hook's briefing is a reading of memory.
        names = [action for action in actions if action == "read-memory"]
    else:
        names = [operation.name, *actions]
    own = rules.rules_for(holder)
    fallback = rules.strictest([_by_role(holder, operation, names), *_unasked(holder, operation)])
    return rules.strictest(rules.winner(own, names, *target) or fallback for target in targets)


def _deeds(operation: Operation, values: dict[str, Any]) -> Iterator[Operation]:
    yield operation
    names = [name for argument, name in _ALSO_DOES.get(operation.name, {}).items() if values.get(argument)]
    if operation.name == "memory.link" and tidy_relation(values["relation"]) == "supersedes":
        names.append("memory.supersede")
    if operation.name == "task.move" and values["status"] in _ENDING_A_TASK:
        names.append(_ENDING_A_TASK[values["status"]])
    yield from map(find_operation, names)


def _unasked(holder: Holder, operation: Operation) -> Iterator[Ruling]:
    """Other tools ask the user themselves before they call what destroys."""
    client = CLIENTS.get(holder.name)
    if operation.effect is Effect.DESTROY and client and client.never_asks:
        yield Ruling("ask", Text("this cannot be undone, and {name} does not ask first", name=client.name))


def _by_role(holder: Holder, operation: Operation, names: list[str]) -> Ruling:
    """An agent with roles may change only what one of them permits."""
    is_free = operation.internal or operation.effect is Effect.READ or operation.name in (*_READING, *_EVERY_ROLE)
    roles = [] if is_free else roles_of(holder.name)
    if operation.name in _WITH_CLAIMING:
        names = [*names, "task.claim"]
    is_record = matches(operation.name, _WITH_ANY_PERMISSION)
    if roles and not any(role.permits(names) or (is_record and role.granted) for role in roles):
        return Ruling(
            "deny",
            Text(
                "the role {roles} has no permission for {name}",
                roles=", ".join(role.name for role in roles),
                name=operation.name,
            ),
        )
    return Ruling("allow", Text("no rule speaks of it"))


def _targets(call: Call, operation: Operation, values: dict[str, Any], holder: Holder) -> Iterator[Target]:
    """The project of each thing that the call is about, and how near that is to the caller."""
    own = rules.rules_for(holder)
    if not any(rule.project_id or rule.scope != "all" for rule in own):
        yield call.scope.project_id, "all"
        return
    project_ref = identify_project(None, call.caller.folder)
    here = project_ref.scope().project_id if project_ref else None
    records = list(_records(values))
    for record in records:
        is_own = holder.name in (record.get("author"), record.get("worker"), record.get("assignee"))
        project_id = record.get("project_id")
        yield project_id, "own" if is_own else "project" if project_id == here else "all"
    if not records:
        project_id = call.scope.project_id if operation.scoped else here
        yield project_id, "project" if project_id == here else "all"
    if operation.effect is Effect.READ:
        yield from ((id, "project") for id in call.scope.member_ids)
    if operation.scoped and operation.effect is Effect.READ and (call.scope.is_open or values.get("all_projects")):
        yield from ((rule.project_id, "all") for rule in own)


def _records(values: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for name in _ID_ARGUMENTS:
        given = values.get(name) or []
        for id in [given] if isinstance(given, str) else given:
            if ref := find_ref(id):
                columns = [name for (name,) in sql("SELECT name FROM pragma_table_info(?)", ref.type)]
                for row in sql(f'SELECT * FROM "{ref.type}" WHERE id = ?', ref.id).fetchall():
                    yield dict(zip(columns, row, strict=True))


def _in_words(value: Any) -> str:
    is_plain_list = isinstance(value, list) and all(isinstance(each, str) for each in value)
    return value if isinstance(value, str) else ", ".join(value) if is_plain_list else to_json(value)


def _approval(
    call: Call, operation: Operation, values: dict[str, Any], project_id: str | None, ruling: Ruling
) -> Approval:
    """The answer so far to exactly this request, or a new and unsaved request."""
    digest = approvals.fingerprint("operation", call.caller.name, operation.name, call.scope.name, values)
    before = approvals.latest(digest)
    if before and before.current_status != "expired" and not before.used_at:
        return before
    # The records that it is about are named when it is shown, by the words that they then have.
    ids = [record["id"] for record in _records(values)]
    shown = [
        f"{name}: {_in_words(value)}"
        for name, value in values.items()
        if name not in _ID_ARGUMENTS or _in_words(value) != ", ".join(ids)
    ]
    subject = "\n".join([operation.name, *shown])[:_SHOWN_LENGTH]
    about = {
        "project_id": project_id,
        "reason": ruling.because,
        "payload": {"ids": ids},
    }
    return approvals.draft("operation", digest, subject, call.caller.name, **about)


def _spend(approval: Approval) -> bool:
    """An approval covers one call, even if two arrive together. The request's text is dropped with it."""
    with writing():
        spent = Approval.update(used_at=clock.now(), subject=approval.subject.partition("\n")[0])
        return bool(spent.where((Approval.id == approval.id) & Approval.used_at.is_null()).execute())


def _refused(name: str, ruling: Ruling, approval: Approval | None) -> Refused:
    if approval is None:
        return Refused(
            "Policy does not allow {name}: {because}. Ask the user to change the policy.",
            name=name,
            because=ruling.because,
        )
    if approval.current_status in ("rejected", "needs_changes"):
        return Refused("The user did not approve {name} ({id}). {note}", name=name, id=approval.id, note=approval.note)
    return Refused(
        "{name} needs the user's approval: {because}. They have been asked ({id}); repeat the call once they agree.",
        name=name,
        because=ruling.because,
        id=approval.id,
    )
