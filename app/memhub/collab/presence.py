"""Which conversation a call comes from.

A conversation's hooks are told its id, but many tools do not tell their MCP server. Both are children of the
tool's process, and that is how they are joined.
"""

import os
from typing import Annotated

from msgspec import Struct

from memhub.collab import leases
from memhub.collab.delivered import (
    last_sign_of,
    mark_delivered,
    was_delivered,
)
from memhub.collab.models import Holder, Message, Presence
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.projects.models import folders_of, project_names
from memhub.store.database import best_effort_write, db, sql
from memhub.system.process_ids import has_ended

_ACTIVE_SECONDS = 3600
# After this long, the same process id may well be another run of the tool.
_REMEMBERED_SECONDS = 12 * 3600


class Running(Struct):
    name: str
    # What a message to this conversation alone is addressed to.
    address: str
    project: str
    seen_at: str


class Conversations(Struct):
    conversations: list[Running]


def identify(call: Call) -> Holder:
    found = _presence(call)
    return (_subagent(call, found) or found).holder


def check_in(call: Call, *, continues: bool = False, is_editing: bool = False) -> Presence:
    """Under the write lock: note that the caller is active, which renews its claims on tasks.

    `continues` says that the tool has given a new id to the conversation that it was having, as on /clear.
    """
    changes_before = db.connection().total_changes()
    caller, found = call.caller, _presence(call, continues=continues)
    # One that is first seen at an edit began earlier, so it may have run beside the others.
    if caller.host and caller.via == "hook" and found.seq is None and not is_editing:
        earlier = {each.holder for each in _siblings(caller.name, caller.host)} - {found.holder}
        mark_delivered(found.holder.address, map(last_sign_of, earlier))
    found.has_hooks = found.has_hooks or caller.via == "hook"
    found.host = caller.host or found.host
    found.process = caller.process or (None if has_ended(found.process) else found.process)
    if caller.via == "hook" and caller.folder:  # Even a folder that is no project yet: see `hooks_folder`.
        found.project_id, found.root = call.scope.project_id, call.scope.root
    elif call.scope.project_id and not (found.has_hooks and found.root):
        found.project_id, found.root = call.scope.project_id, call.scope.root or found.root
    _note_seen(found)
    if subagent := _subagent(call, found):
        subagent.host, subagent.process = found.host, found.process
        subagent.project_id, subagent.root = found.project_id, found.root
        _note_seen(subagent)
    call.rows_checked_in += db.connection().total_changes() - changes_before
    return subagent or found


def has_elder(me: Holder, message: Message) -> bool:
    """Another conversation of this tool was at work when the message was sent, and `me` had not begun."""
    own = Presence.where("name = ? AND conversation = ?", *me)
    if not (me.session and own) or min(each.started_at for each in own) < message.created_at:
        return False
    others = Presence.where(
        "name = ? AND conversation NOT IN (?, '') AND NOT is_subagent AND started_at <= ? AND seen_at > ? "
        "AND project_id IS coalesce(?, project_id)",
        *me,
        message.created_at,
        clock.now(-_REMEMBERED_SECONDS),
        message.project_id,
    )
    # A process of its own shows that a conversation is open. In a shared one, only recent activity does.
    return any(
        not has_ended(each.host or each.process)
        and (each.host not in (None, own[-1].host) or each.seen_at > clock.now(-_ACTIVE_SECONDS))
        for each in others
    )


def hooks_folder(call: Call) -> str | None:
    """The project folder that the hooks of the caller's conversation named last."""
    found = _presence(call)
    if not found.conversation:
        return None
    last = Presence.latest("name = ? AND conversation = ? AND has_hooks", found.name, found.conversation)
    if last is None or not last.root or last.seen_at < clock.now(-_REMEMBERED_SECONDS):
        return None
    # A worktree that has gone leaves its repository.
    return next(filter(os.path.isdir, (last.root, *folders_of(last.project_id or ""))), None)


def hooks_session(call: Call) -> str | None:
    found = _presence(call)
    return found.session if found.has_hooks else None


def has_replaced(me: Holder, other: Holder) -> bool:
    """`me` was started in the process that `other` ran in, and `other` has done nothing since."""
    return me.name == other.name and was_delivered(me.address, last_sign_of(other))


def latest(name: str, project_id: str | None) -> Presence | None:
    """The conversation that a tool last had in a project."""
    return Presence.latest("name = ? AND project_id IS ? AND NOT is_subagent", name, project_id)


@operation("agent.conversations", Effect.READ)
def conversations(call: Call) -> Conversations:
    """List the conversations that were active in the last hour, with the address of each."""
    recent = Presence.where(
        "seen_at > ? AND conversation != '' AND NOT is_subagent ORDER BY seq", clock.now(-_ACTIVE_SECONDS)
    )
    newest = {row.holder: row for row in recent}
    names = project_names()
    running = [
        Running(row.name, holder.address, names.get(row.project_id, ""), row.seen_at)
        for holder, row in newest.items()
        if not has_ended(row.process)
    ]
    return Conversations(sorted(running, key=lambda each: each.seen_at, reverse=True))


@operation("agent.heartbeat", Effect.WRITE, lock="manual", internal=True)
def heartbeat(call: Call) -> Struct:
    """Count any use of MemHub as activity, for tools that have no hooks."""
    best_effort_write(call, lambda: check_in(call))
    return Struct()


@operation("agent.before_call", Effect.WRITE, scoped=True, lock="manual", internal=True)
def before_call(call: Call, id: Annotated[str, "The tool's id for the call."]) -> Struct:
    """A subagent shares its parent's MCP server, which is told only the id of each call. Note whose this one is."""

    def note() -> None:
        me = check_in(call)
        Presence(name=me.name, session=id, conversation=me.conversation, is_subagent=True).insert_row()

    if not Presence.first("name = ? AND session = ?", call.caller.name, id):
        best_effort_write(call, note)
    return Struct()


@operation("agent.subagent_ended", Effect.WRITE, lock="manual", internal=True)
def subagent_ended(call: Call) -> Struct:
    """What it claimed by editing is free, and what it asked for goes to the conversation that started it."""

    def hand_back() -> None:
        ended, parent = identify(call), _presence(call).conversation
        sql("DELETE FROM lease WHERE name = ? AND session = ? AND is_automatic", *ended)
        sql("UPDATE lease SET session = ? WHERE name = ? AND session = ?", parent, *ended)
        sql("DELETE FROM presence WHERE name = ? AND conversation = ?", *ended)

    if _subagent(call, _presence(call)):
        best_effort_write(call, hand_back)
    return Struct()


def _note_seen(found: Presence) -> None:
    found.seen_at = clock.now()
    # A new row each time, so that the highest number is the latest seen even within one millisecond.
    sql("DELETE FROM presence WHERE seq = ?", found.seq)
    Presence(**found.__data__ | {"seq": None}).insert_row()
    leases.renew(found)


def _subagent(call: Call, parent: Presence) -> Presence | None:
    caller = call.caller
    id = caller.subagent or caller.call_id
    known = Presence.first("name = ? AND session = ? AND is_subagent", caller.name, id) if id else None
    if known or not (caller.subagent and parent.conversation) or id == parent.session:
        return known
    # Its own MCP calls may have come first, under its own id.
    found = Presence.first("name = ? AND session = ?", caller.name, id)
    found = found or Presence(name=caller.name, session=id, conversation=f"{parent.conversation}/{id}")
    found.is_subagent = True
    return found


def _presence(call: Call, *, continues: bool = False) -> Presence:
    caller = call.caller
    siblings = _siblings(caller.name, caller.host) if caller.host else []
    if caller.process and not caller.session:
        for sibling in siblings:
            if sibling.has_hooks and (sibling.process in (None, caller.process) or has_ended(sibling.process)):
                return sibling
    session = caller.session or _stand_in(caller.process)
    if known := Presence.first("name = ? AND session = ?", caller.name, session):
        return known
    earlier = None
    if caller.via == "hook" and session:
        earlier = siblings[0] if continues and siblings else _lone_server(siblings)
    if earlier:
        return Presence(name=caller.name, session=session, conversation=earlier.conversation, process=earlier.process)
    return Presence(name=caller.name, session=session, conversation=session)


def _siblings(name: str, host: str) -> list[Presence]:
    return Presence.where(
        "host = ? AND name = ? AND session != '' AND NOT is_subagent ORDER BY seq DESC LIMIT 20", host, name
    )


def _lone_server(siblings: list[Presence]) -> Presence | None:
    """An MCP server that acted before any hook had named its conversation."""
    named = {sibling.conversation for sibling in siblings if sibling.has_hooks}
    lone = (each for each in siblings if each.session == _stand_in(each.process) and each.conversation not in named)
    return next((each for each in lone if not has_ended(each.process)), None)


def _stand_in(process: str | None) -> str:
    return f"process-{process.replace(':', '-')}" if process else ""
