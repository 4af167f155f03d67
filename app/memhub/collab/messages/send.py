"""Sending messages, and what can be done with one afterwards."""

from typing import Annotated, Literal

from msgspec import Struct

from memhub.collab import addresses, fields, presence, unread
from memhub.collab.messages.views import Messages, MessageView, Reader
from memhub.collab.models import EVERYONE, Holder, Message, Task, find_task
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.operation import Deleted, Effect, operation
from memhub.core.text import N_
from memhub.core.tool_names import agent_name
from memhub.projects.models import GLOBAL
from memhub.search import substring
from memhub.store import links, people
from memhub.store.database import empty_journal, sql
from memhub.store.records import Ref
from memhub.system.process_ids import has_ended

Kind = Literal["note", "request", "response", "review", "handoff", "status"]
Text = Annotated[str, "What to say."]
To = Annotated[str, f"Whom it is for: {addresses.HELP}."]


class Promoted(Struct):
    id: str
    memory_id: str


@operation("message.send", Effect.WRITE, scoped=True)
def send(
    call: Call,
    text: Text,
    *,
    to: Annotated[str | None, f"Whom it is for: {addresses.HELP}. Default: whom it answers, else all."] = None,
    kind: Annotated[Kind | None, "What it is. Default: note, or response if it answers a request."] = None,
    reply_to: Annotated[str | None, "The id of the message that it answers."] = None,
    task: Annotated[str | None, "The id of the task that it is about."] = None,
) -> MessageView:
    """Send a message. Tools with hooks are told of it once, at their next start or prompt."""
    message = reply(call, Message.find(reply_to)) if reply_to else Message(project_id=call.scope.project_id)
    message.text, message.kind = fields.required("text", text), kind or message.kind
    message.recipient = addresses.recipient(call, to) if to else message.recipient or EVERYONE
    if task:
        message.task_id = find_task(task).id
    return Reader(call).view(post(call, message))


@operation("message.promote", Effect.WRITE, lock="manual")
def promote(call: Call, id: fields.MessageId, *, kind: Annotated[str, "The memory's kind."] = "note") -> Promoted:
    """Save a message as a memory of its project."""
    from memhub.memory.remember import remember  # It loads the search, which no other message command needs.

    message = Message.find(id)
    in_project = call.within(message.project_id or (None if call.caller.is_agent else GLOBAL))
    saved = in_project.run(
        remember, message.text, kind=kind, provenance={"message": message.id, "said_by": message.author}
    )
    if saved.shared:
        call.notice("The project is shared, so your team will see {id}.", id=saved.id)
    with call.transaction():
        links.connect(call, Ref("memory", saved.id), "derived_from", message.ref)
    return Promoted(message.id, saved.id)


@operation("message.archive", Effect.WRITE)
def archive(call: Call, id: fields.MessageId) -> Messages:
    """Put a message's thread away. It is no longer listed or delivered."""
    return _set_archived(call, id, clock.now())


@operation("message.restore", Effect.WRITE)
def restore(call: Call, id: fields.MessageId) -> Messages:
    """Bring a message's thread back from the archive."""
    return _set_archived(call, id, None)


@operation("message.delete", Effect.DESTROY, person_only=True)
def delete(call: Call, id: fields.MessageId, *, thread: Annotated[bool, "Erase its whole thread."] = False) -> Deleted:
    """Erase a message for good."""
    message = Message.find(id)
    messages = thread_of(message) if thread else [message]
    for each in messages:
        each.erase(call, quiet=each.id != message.id)
    substring.scrub()
    call.after_commit.append(empty_journal)
    return Deleted([each.id for each in messages])


def reply(call: Call, original: Message) -> Message:
    """An unsent answer, in the original's thread and project."""
    me, author = presence.identify(call), Holder(original.author, original.author_session)
    is_asked = original.kind in ("request", "review") and author != me
    if author != me:
        unread.mark_read(me.name, [original])
    return Message(
        project_id=original.project_id,
        thread_id=original.thread_id,
        reply_to=original.id,
        task_id=original.task_id,
        kind="response" if is_asked else "note",
        recipient=original.recipient if author == me else _way_back(author),
    )


def post(call: Call, message: Message) -> Message:
    message.author, message.author_session = presence.check_in(call).holder
    message.thread_id = message.thread_id or message.id
    if people.is_teammates(message.recipient) and message.task_id and Task.find(message.task_id).private:
        raise InvalidInput("{id} is private, so no teammate can have it. Share it first.", id=message.task_id)
    message.recipient = agent_name(message.recipient)  # It may be an old record's author, as that was spelt.
    message.commit(call, "sent")
    addresses.note_unshared(call, message.recipient, message.project_id)
    # No other conversation of this name could want it. A notification, though, may be from the user's own script.
    if not message.author_session and not message.severity:
        unread.mark_read(message.author, [message])
    return message


def thread_of(message: Message, limit: int = -1) -> list[Message]:
    """The thread's latest messages, oldest first."""
    condition = "thread_id = ? ORDER BY created_at DESC, seq DESC LIMIT ?"
    return Message.where(condition, message.thread_id, limit)[::-1]


def _way_back(author: Holder) -> str:
    """The author's conversation while it is known to run; otherwise whichever of that tool comes next."""
    rows = sql("SELECT process FROM presence WHERE name = ? AND conversation = ? AND process IS NOT NULL", *author)
    return author.address if any(not has_ended(process) for (process,) in rows) else author.name


def _set_archived(call: Call, id: str, moment: str | None) -> Messages:
    named = Message.find(id)
    messages = thread_of(named)
    for message in messages:
        if bool(message.archived_at) != bool(moment):
            message.archived_at = moment
            message.commit(call, N_("archived") if moment else N_("restored"), quiet=message.id != named.id)
    return Reader(call).views(messages)
