"""Listing and reading messages."""

from typing import Annotated, Any

from msgspec import Struct

from memhub.collab import addresses, fields, presence, unread
from memhub.collab.messages.send import thread_of
from memhub.collab.messages.views import Messages, MessageView, Reader, numbered
from memhub.collab.models import Message
from memhub.core.call import Call
from memhub.core.operation import AllProjects, Effect, Limit, operation
from memhub.search.substring import holding_words
from memhub.store.database import sql
from memhub.store.records import in_scope, marks

Query = Annotated[str, "Only those that hold all of these words."]
Archived = Annotated[bool, "List the archive instead."]

_IS_LAST = (
    "NOT EXISTS (SELECT 1 FROM message later INDEXED BY message_by_thread WHERE later.thread_id = message.thread_id "
    "AND later.created_at >= message.created_at AND (later.created_at, later.seq) > (message.created_at, message.seq) "
    "AND later.deleted_at IS NULL)"
)


class Thread(Struct):
    id: str
    first: MessageView
    last: MessageView
    count: int
    unread: bool


class Threads(Struct):
    threads: list[Thread]


@operation("message.list", Effect.READ, scoped=True)
def list_messages(
    call: Call,
    *,
    to: Annotated[str | None, "Only those addressed to this tool, role or team."] = None,
    unread: Annotated[bool, "Only those for you that you have not read."] = False,
    query: Query = "",
    archived: Archived = False,
    all_projects: AllProjects = False,
    limit: Limit = 20,
) -> Messages:
    """List messages, newest first. This marks none as read."""
    reader = Reader(call)
    conditions, values = _matching(query, archived)
    if to:
        address = addresses.resolve(call, to)
        conditions.append("recipient = ?")
        values.append(address)
        if unread:  # Or a flood of announcements would hide these.
            reader.reaching = [each for each in reader.reaching if each.casefold() == address.casefold()]
    if unread:
        seqs = reader.unread(fields.projects_in_scope(call, all_projects))
        where = " AND ".join([*conditions, f"seq IN ({marks(seqs)})"])
        return reader.views(
            numbered([row[0] for row in sql(f"SELECT seq FROM message NOT INDEXED WHERE {where}", *values, *seqs)])[
                :limit
            ]
        )
    return reader.views(_newest(call, conditions, values, all_projects, limit, bool(query.strip())))


@operation("message.threads", Effect.READ, scoped=True)
def list_threads(
    call: Call,
    *,
    query: Query = "",
    archived: Archived = False,
    all_projects: AllProjects = False,
    limit: Limit = 20,
) -> Threads:
    """List threads, the most recently active first."""
    reader = Reader(call)
    conditions, values = _matching(query, archived)
    if not query.strip():
        conditions.append(_IS_LAST)
    latest: dict[str, Message] = {}
    for message in _newest(call, conditions, values, all_projects, limit, bool(query.strip())):
        latest.setdefault(message.thread_id, message)
    waiting = reader.unread(fields.projects_in_scope(call, all_projects))
    with_unread = {row[0] for row in sql(f"SELECT thread_id FROM message WHERE seq IN ({marks(waiting)})", *waiting)}
    threads = []
    for id, last in latest.items():
        in_thread = "thread_id = ?"
        (first,) = Message.where(f"{in_thread} ORDER BY created_at, seq LIMIT 1", id)
        count = Message.count(in_thread, id)
        threads.append(Thread(id, reader.view(first), reader.view(last), count, id in with_unread))
    return Threads(threads)


@operation("message.show", Effect.READ)
def show(call: Call, id: fields.MessageId) -> MessageView:
    """Show one message."""
    return Reader(call).view(Message.find(id))


@operation("message.thread", Effect.READ)
def show_thread(call: Call, id: fields.MessageId, *, limit: Limit = 200) -> Messages:
    """Show the thread that a message is in, oldest first."""
    return Reader(call).views(thread_of(Message.find(id), limit))


@operation("message.read", Effect.WRITE, scoped=True, lock="manual")
def read(
    call: Call,
    id: Annotated[str | None, "A message whose thread to read. Default: all that you have not read."] = None,
    *,
    all_projects: AllProjects = False,
    limit: Limit = 20,
) -> Messages:
    """Show your unread messages, oldest first, and mark them as read."""
    with call.transaction():
        presence.check_in(call)
        reader = Reader(call)
        if id:
            messages = thread_of(Message.find(id), limit)
        else:
            messages = numbered(reader.unread(fields.projects_in_scope(call, all_projects)))[::-1][:limit]
        shown = reader.views(messages)
        unread.mark_read(reader.holder.name, [message for message in messages if reader.has_not_read(message)])
    return shown


def _matching(query: str, archived: bool) -> tuple[list[str], list[Any]]:
    conditions = ["deleted_at IS NULL", "archived_at IS NOT NULL" if archived else "archived_at IS NULL"]
    if query.strip():
        condition, patterns = holding_words("message", query)
        return [condition, *conditions], list(patterns)
    return conditions, []


def _newest(
    call: Call, conditions: list[str], values: list[Any], everywhere: bool, limit: int, is_search: bool
) -> list[Message]:
    """One walk down an index for each project, however many messages the others hold."""
    where = " AND ".join(conditions)
    order = "ORDER BY created_at DESC, seq DESC LIMIT ?"
    if is_search and "archived_at IS NULL" in conditions:
        # It may have to read every message, which is twice as quick in the order that they arrived in.
        scope, scope_values = in_scope(call, everywhere)
        latest = f"SELECT seq FROM message NOT INDEXED WHERE {where} AND {scope} ORDER BY seq DESC LIMIT ?"
        return Message.where(f"seq IN ({latest}) {order}", *values, *scope_values, limit, limit)
    if everywhere or call.scope.is_open:
        return Message.where(f"{where} {order}", *values, limit)
    project = "+project_id" if "archived_at IS NOT NULL" in conditions else "project_id"  # The archive has its own.
    found = [
        message
        for project_id in fields.projects_in_scope(call)
        for message in Message.where(f"{project} IS ? AND {where} {order}", project_id, *values, limit)
    ]
    return sorted(found, key=lambda message: (message.created_at, message.seq), reverse=True)[:limit]
