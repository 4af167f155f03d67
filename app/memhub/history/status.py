"""What the tools hold, what the index holds, and bringing the one up to the other."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import apsw
from msgspec import Struct

from memhub.clients.catalog import CLIENTS
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.history import database, indexing, left_out, meaning, places, sources
from memhub.history.database import rows
from memhub.history.places import Place
from memhub.history.readers.events import About
from memhub.history.readers.formats import UNREADABLE
from memhub.search import model

_HEAD_RECORDS, _SKIPPED_IN_VAIN = 40, 3


class ToolHistory(Struct):
    id: str
    name: str
    conversations: int
    # Its reader has been run against the real program.
    is_proven: bool
    # Records that were not understood, and files that could not be read.
    skipped: int = 0
    unreadable: int = 0
    # Why its latest conversations cannot be read; empty while they can.
    problem: str = ""


class ProjectHistory(Struct):
    name: str
    folder: str
    conversations: int


class Holdings(Struct, kw_only=True):
    conversations: int = 0
    since: str | None = None
    tools: list[ToolHistory] = []
    projects: list[ProjectHistory] = []


class Status(Holdings, kw_only=True):
    enabled: bool
    # Passages that wait for the search model, and are found by their words meanwhile.
    waiting: int = 0
    index_bytes: int = 0
    left_out_tools: list[str]
    left_out_folders: list[str]
    forgotten: int


class Indexed(Struct):
    # So that the window and the tray are drawn again.
    has_news: bool


@operation("history.find", Effect.READ, person_only=True, lock="manual")
def find(call: Call) -> Holdings:
    """Count the conversations that your tools have kept, by tool and project. Nothing of them is stored."""
    files, place_of = [file for client in sources.READABLE for file in sources.files_of(client)], cache(Place.of)
    found: dict[tuple[str, str], tuple[str, Place]] = {}
    for done, file in enumerate(files):
        with suppress(*UNREADABLE):
            for about in filter(None, (_about(file, part) for part in file.format.parts(Path(file.path)))):
                found.setdefault((file.client, about.session), (file.client, place_of(about.folder)))
        call.progress(done, len(files))
    oldest = min((file.modified for file in files), default=None)
    since = clock.stamp(datetime.fromtimestamp(oldest, UTC)) if found and oldest else None
    return Holdings(conversations=len(found), since=since, **_counted(Counter(found.values())))


@operation("history.status", Effect.READ, person_only=True, lock="manual")
def status(call: Call) -> Status:
    """Show whether History is on, what it holds, and what it could not read."""
    out = left_out.load()
    found = Status(
        enabled=database.is_on(),
        left_out_tools=out.tools,
        left_out_folders=out.folders,
        forgotten=len(out.conversations),
    )
    if not found.enabled:
        return found
    with indexing.caught_up(call) as index:
        every = places.all_places(index)
        counts = rows(
            index, "SELECT client, place, count(*), min(started_at) FROM conversation WHERE turns GROUP BY 1, 2"
        )
        seen = [client for (client,) in rows(index, "SELECT DISTINCT client FROM file")]
        held = _counted(Counter({(client, every[place]): count for client, place, count, _ in counts}), seen)
        found.tools, found.projects = [_with_troubles(call, index, tool) for tool in held["tools"]], held["projects"]
        found.conversations, found.since = sum(row[2] for row in counts), min((row[3] for row in counts), default=None)
        found.waiting = meaning.waiting(index) if model.chosen_identity(call.home) else 0
        found.index_bytes = index.pragma("page_count") * index.pragma("page_size")
    return found


@operation("history.index", Effect.WRITE, person_only=True, lock="manual")
def index_all(call: Call) -> Status:
    """Read and encode all that is new, and return when none is left. The app does this by itself."""
    with database.opened(call.home) as index:
        indexing.read_all(call, index)
        meaning.encode_all(call, index)
    return status(call)


@operation("history.keep_up", Effect.WRITE, lock="manual", internal=True)
def keep_up(call: Call) -> Indexed:
    """Read what is new."""
    if not database.is_on():
        return Indexed(has_news=False)
    with database.opened(call.home) as index:
        return Indexed(indexing.read_all(call, index))


@operation("history.encode", Effect.WRITE, lock="manual", internal=True)
def encode(call: Call) -> Struct:
    """It is a job of its own, so that words keep up while a backlog is encoded."""
    if database.is_on():
        with database.opened(call.home) as index:
            meaning.encode_all(call, index)
    return Struct()


def _about(file: sources.File, part: str) -> About | None:
    with closing(file.format.read(Path(file.path), part, {})) as records:
        items = (item for record in islice(records, _HEAD_RECORDS) for item in record or ())
        first = next((item for item in items if isinstance(item, About)), None)
    return first if first and not first.is_subagent else None


def _counted(counts: Counter[tuple[str, Place]], also: Sequence[str] = ()) -> dict[str, Any]:
    tools, tops = Counter(dict.fromkeys(also, 0)), Counter[str]()
    for (client, place), count in counts.items():
        tools[client] += count
        tops[place.top] += count
    named = {place.top: place for _, place in counts}
    return {
        "tools": [ToolHistory(id, CLIENTS[id].name, count, id in sources.PROVEN) for id, count in tools.most_common()],
        "projects": [ProjectHistory(named[top].name(), top, count) for top, count in tops.most_common() if top],
    }


def _with_troubles(call: Call, index: apsw.Connection, tool: ToolHistory) -> ToolHistory:
    files = rows(
        index,
        "SELECT problem, total(skipped), max(coalesce(turns, 0) + coalesce(is_left_out + is_subagent, 0)) FROM file "
        "LEFT JOIN source USING (path) LEFT JOIN conversation ON conversation.seq = conversation "
        "WHERE file.client = ? GROUP BY path ORDER BY file.stamp DESC",
        tool.id,
    )
    tool.skipped, tool.unreadable = int(sum(row[1] for row in files)), sum(bool(row[0]) for row in files)
    # One that was opened and closed at once says nothing either way.
    problem, skipped, is_read = next((row for row in files if any(row)), ("", 0, 1))
    if problem or (skipped >= _SKIPPED_IN_VAIN and not is_read):
        tool.problem = call.translate("Its latest conversations cannot be read. A newer MemHub may know their format.")
    return tool
