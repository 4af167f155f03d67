"""A conversation and its events, as they are read back from the index."""

import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import apsw
from msgspec import Struct

from memhub.core.call import Call
from memhub.core.errors import NotFound
from memhub.core.ids import clean_id
from memhub.history import places
from memhub.history.database import rows, span_of
from memhub.history.readers.events import Kind

Ending = Literal["answered", "unfinished", "limit", "error", "interrupted"]
_EVENT_COLUMNS = "seq, kind, at, text, status, error, is_subagent"


class ConversationView(Struct, kw_only=True):
    id: str
    # The tool's own id for it.
    session: str
    client: str
    project: str
    folder: str
    # What names its project to another operation. Empty if it is in none.
    destination: str
    branch: str
    # The start of its first request.
    title: str
    # "unfinished" is in mid-turn: it was stopped, or is still at work.
    ending: Ending
    started_at: str
    updated_at: str
    turns: int


class Conversation(NamedTuple):
    seq: int
    id: str
    session: str
    client: str
    place: int
    branch: str
    title: str
    ending: Ending
    started_at: str
    updated_at: str
    turns: int


class Happening(NamedTuple):
    seq: int
    kind: Kind
    at: str
    text: str
    # A command's exit code, or 1 for an edit that failed; None while it is not known.
    status: int | None
    error: str
    is_subagent: bool


def select(
    index: apsw.Connection,
    among: Sequence[int] | None,
    condition: str = "1",
    *values: Any,
    limit: int = -1,
    offset: int = 0,
) -> list[Conversation]:
    """Those in these places, or with None in any, in which something was said. The latest come first."""
    query = (
        f"SELECT {', '.join(Conversation._fields)} FROM conversation WHERE turns AND ({condition}) "
        "AND (? IS NULL OR place IN (SELECT value FROM json_each(?))) ORDER BY updated_at DESC, seq DESC "
        "LIMIT ? OFFSET ?"
    )
    chosen = None if among is None else json.dumps(list(among))
    return [Conversation(*row) for row in rows(index, query, *values, chosen, chosen, limit, offset)]


def find(call: Call, index: apsw.Connection, id: str) -> Conversation:
    """By our id or the tool's own, or the start of either. For an agent, another project's does not exist."""
    among = places.visible(call, index) if call.caller.is_agent and not places.are_all_open() else None
    start = clean_id(id)
    found = select(
        index, among, "substr(id, 1, ?1) = ?2 OR lower(substr(session, 1, ?1)) = ?2", len(start), start, limit=2
    )
    if len(found) != 1 or not start:
        raise NotFound("There is no one conversation '{name}'. List or search History to find its id.", name=id[:80])
    return found[0]


def happenings(
    index: apsw.Connection, conversation: int, condition: str = "1", *values: Any, latest: int = -1
) -> list[Happening]:
    """In their order. With `latest`, only so many from the end."""
    query = (
        f"SELECT {_EVENT_COLUMNS} FROM event WHERE seq BETWEEN ? AND ? AND ({condition}) ORDER BY at DESC, "
        "seq DESC LIMIT ?"
    )
    return [Happening(*row) for row in reversed(rows(index, query, *span_of(conversation), *values, latest))]


def order_of_events(index: apsw.Connection, conversation: int) -> list[int]:
    """Files that were merely read are left out."""
    query = "SELECT seq FROM event WHERE seq BETWEEN ? AND ? AND kind != 'read' ORDER BY at, seq"
    return [seq for (seq,) in rows(index, query, *span_of(conversation))]


def next_to(index: apsw.Connection, conversation: int, seq: int, kind: Kind, *, before: bool) -> str:
    """The text of the nearest event of a kind, before or after this one."""
    first, last = span_of(conversation)
    query = (
        "SELECT text FROM event WHERE seq BETWEEN ? AND ? AND kind = ? AND NOT is_subagent "
        f"AND at {'<=' if before else '>='} (SELECT at FROM event WHERE seq = ?) ORDER BY seq "
        f"{'DESC' if before else ''} LIMIT 1"
    )
    return str(index.execute(query, (*((first, seq - 1) if before else (seq + 1, last)), kind, seq)).get or "")


def answer_to(index: apsw.Connection, conversation: int, seq: int) -> str:
    """The last answer of the turn that this event is in."""
    following = index.execute(
        "SELECT min(seq) FROM event WHERE seq BETWEEN ? AND ? AND kind = 'user'", (seq + 1, span_of(conversation)[1])
    ).get
    found = happenings(
        index,
        conversation,
        "kind = 'answer' AND NOT is_subagent AND seq > ? AND seq < coalesce(?, seq + 1)",
        seq,
        following,
        latest=1,
    )
    return found[0].text if found else ""


def first_request(index: apsw.Connection, conversation: int) -> Happening | None:
    query = f"SELECT {_EVENT_COLUMNS} FROM event WHERE seq BETWEEN ? AND ? AND kind = 'user' LIMIT 1"
    return next((Happening(*row) for row in rows(index, query, *span_of(conversation))), None)


class Viewer:
    def __init__(self, call: Call, index: apsw.Connection) -> None:
        self.places, self._translate = places.all_places(index), call.translate
        self._names: dict[int, tuple[str, str]] = {}

    def fields(self, conversation: Conversation) -> dict[str, Any]:
        place = self.places[conversation.place]
        if conversation.place not in self._names:
            self._names[conversation.place] = place.name() or self._translate("No folder"), place.destination()
        own = {name: value for name, value in conversation._asdict().items() if name not in ("seq", "place")}
        project, destination = self._names[conversation.place]
        return own | {"project": project, "folder": place.folder, "destination": destination}

    def view(self, conversation: Conversation) -> ConversationView:
        return ConversationView(**self.fields(conversation))


def shown_path(path: str, place: places.Place) -> str:
    """From the project's top, or from the conversation's folder."""
    path = path.replace("\\", "/")
    tops = (f"{top.replace(chr(92), '/').rstrip('/')}/" for top in (place.root, place.folder) if top)
    return next((path.removeprefix(top) for top in tops if path.startswith(top)), path)
