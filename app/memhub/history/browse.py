"""`history list` and `history show`."""

import re
from typing import Annotated, Any

from msgspec import Meta, Struct

from memhub.clients.catalog import CLIENTS, find_client
from memhub.clients.launcher import shell_line
from memhub.clients.locations import this_system
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.operation import AllProjects, Effect, Limit, operation
from memhub.history import conversations, places
from memhub.history.conversations import Conversation, ConversationView, Viewer, shown_path
from memhub.history.indexing import caught_up
from memhub.history.readers.events import Kind

ConversationId = Annotated[str, "The conversation's id, or the tool's own id for it, or the start of either."]
ClientFilter = Annotated[str | None, "Only those with this tool."]
Since = Annotated[str | None, "Only those that went on from this date, or within a span such as 7d."]
Until = Annotated[str | None, "Only those that began by this date."]
Offset = Annotated[int, Meta(ge=0), "How many to pass over."]


class Conversations(Struct):
    conversations: list[ConversationView]
    total: int


class EventView(Struct):
    id: str
    kind: Kind
    at: str
    # The words, the command or the file.
    text: str
    # A command's exit code, or 1 for an edit that failed; None where it is not known.
    status: int | None
    error: str
    by_subagent: bool


class Transcript(ConversationView, kw_only=True):
    events: list[EventView]
    # The place of the first of them, and how many it has in all.
    offset: int
    total: int
    # The command that takes it up again in its own tool, in its folder; None if that has none.
    resume: str | None


def conditions(call: Call, client: str | None, since: str | None, until: str | None) -> tuple[Any, ...]:
    """SQL and its values. An agent already has its own conversation."""
    return (
        "client = coalesce(?, client) AND updated_at >= ? AND started_at <= ? AND NOT (client = ? AND session IS ?)",
        find_client(client).id if client else None,
        clock.parse_moment(since) if since else "",
        clock.parse_moment(until, end_of_day=True) if until else "9",
        call.caller.name,
        call.caller.session or call.session,
    )


@operation("history.list", Effect.READ, scoped=True, lock="manual")
def list_conversations(
    call: Call,
    *,
    limit: Limit = 20,
    offset: Offset = 0,
    all_projects: AllProjects = False,
    client: ClientFilter = None,
    since: Since = None,
    until: Until = None,
) -> Conversations:
    """List past conversations with any tool, the latest first."""
    with caught_up(call) as index:
        among, viewer = places.visible(call, index, all_projects=all_projects), Viewer(call, index)
        found = conversations.select(index, among, *conditions(call, client, since, until))
        return Conversations(list(map(viewer.view, found[offset : offset + limit])), len(found))


@operation("history.show", Effect.READ, scoped=True, lock="manual")
def show(
    call: Call,
    id: ConversationId,
    *,
    limit: Limit = 200,
    offset: Offset = 0,
    around: Annotated[int | None, "Begin shortly before this event, as a search names it."] = None,
) -> Transcript:
    """Show a conversation: what was said, which commands ran, and which files changed."""
    with caught_up(call) as index:
        found, viewer = conversations.find(call, index, id), Viewer(call, index)
        order = conversations.order_of_events(index, found.seq)
        if around in order and order.index(around) >= limit - 2:
            offset = max(order.index(around) - limit // 4, 0)
        chosen = order[offset : offset + limit]
        events = [each for seq in chosen for each in conversations.happenings(index, found.seq, "seq = ?", seq)]
    place = viewer.places[found.place]
    views = [
        EventView(
            str(seq), kind, at, shown_path(text, place) if kind == "edit" else text, status, error, bool(is_subagent)
        )
        for seq, kind, at, text, status, error, is_subagent in events
    ]
    return Transcript(**viewer.fields(found), events=views, offset=offset, total=len(order), resume=_resume_line(found))


def _resume_line(conversation: Conversation) -> str | None:
    client = CLIENTS[conversation.client]
    if not (
        client.history and client.history.resume_flags and re.fullmatch(r"\w[\w-]*", conversation.session, re.ASCII)
    ):
        return None
    words = [client.programs[0], *client.history.resume_flags, conversation.session]
    return shell_line(words, "powershell" if this_system() == "windows" else "posix")
