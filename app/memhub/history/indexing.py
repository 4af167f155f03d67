"""Keeping up with the tools: what is new is read from where the last pass stopped, and what has gone, goes."""

import json
import os
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import apsw

from memhub.core import clock
from memhub.core.call import Call, Progress
from memhub.history import database, left_out, sources, watching
from memhub.history.database import rows
from memhub.history.readers.events import Item
from memhub.history.readers.formats import UNREADABLE, State
from memhub.history.sources import File
from memhub.history.writing import Writer, drop
from memhub.store import local
from memhub.store.sqlite import DISK_REFUSES, LOCK_WAIT_SECONDS, transaction

# How long the index is locked at a stretch, and how long a search or a hook spends on catching up.
_SLICE_SECONDS, _BUDGET_SECONDS = 0.25, 0.6
_BATCH = 150


class _OutOfTime(Exception):
    pass


def read_all(call: Call, index: apsw.Connection) -> bool:
    """Returns whether anything had changed."""
    before = index.total_changes()
    files = _look(call, index)
    _read(index, sorted(_changed(index, files), key=lambda file: file.modified), call.progress, float("inf"))
    _drop_vanished(index, {file.path for file in files})
    return index.total_changes() != before


@contextmanager
def caught_up(call: Call) -> Iterator[apsw.Connection]:
    """The index, once the newest conversations have been read for a moment. So it is current with the app closed."""
    with database.opened(call.home) as index:
        if watching.has_news(call.home):
            with _briefly(index):
                files = _look(call, index)
                newest = sorted(_changed(index, files), key=lambda file: -file.modified)
                _read(index, newest, lambda *_: None, time.monotonic() + _BUDGET_SECONDS)
                _drop_vanished(index, {file.path for file in files})
        yield index


def catch_up_on(index: apsw.Connection, conversation: int) -> None:
    query = "SELECT DISTINCT path, client FROM source JOIN file USING (path) WHERE conversation = ?"
    files = filter(None, (sources.file_at(*row) for row in rows(index, query, conversation)))
    with _briefly(index):
        _read(index, _changed(index, list(files)), lambda *_: None, time.monotonic() + _BUDGET_SECONDS)


@contextmanager
def _briefly(index: apsw.Connection) -> Iterator[None]:
    index.set_busy_timeout(int(_SLICE_SECONDS * 1500))
    try:
        yield
    except (_OutOfTime, apsw.BusyError, *DISK_REFUSES):
        watching.forget()
    finally:
        index.set_busy_timeout(int(LOCK_WAIT_SECONDS * 1000))


def _look(call: Call, index: apsw.Connection) -> list[File]:
    clients = [client for client in sources.READABLE if client not in left_out.load().tools]
    files = {file.path: file for client in clients for file in sources.files_of(client)}
    known = rows(index, "SELECT path, client FROM file")
    elsewhere = (sources.file_at(path, client) for path, client in known if path not in files and client in clients)
    found = [*files.values(), *filter(None, elsewhere)]
    watching.note(call.home, found, clients)
    return found


def _changed(index: apsw.Connection, files: list[File]) -> list[File]:
    stamps = dict(rows(index, "SELECT path, stamp FROM file"))
    return [file for file in files if stamps.get(file.path) != file.stamp]


def _read(index: apsw.Connection, files: list[File], progress: Progress, deadline: float) -> None:
    done, total = 0, sum(file.size for file in files)
    for file in files:
        problem, is_read = "", True
        try:
            parts = file.format.parts(Path(file.path))
            known = dict(rows(index, "SELECT part, stamp FROM source WHERE path = ?", file.path))
        except UNREADABLE as error:
            problem, parts, known = _worded(error), {}, {}
        for part in (part for part, stamp in parts.items() if known.get(part) != stamp):
            trouble = _read_part(index, file, part, parts[part], deadline)
            problem, is_read = trouble or problem, is_read and trouble is not None
        with transaction(index):
            stamp = file.stamp if is_read else ""
            index.execute("INSERT OR REPLACE INTO file VALUES (?, ?, ?, ?)", (file.path, file.client, stamp, problem))
            # A database that was written meanwhile may have seemed to lack them.
            gone = known.keys() - parts.keys() if sources.file_at(file.path, file.client) == file else set()
            _drop_sources(index, file.client, [(file.path, part) for part in gone])
        if gone:
            database.scrub(index)
        progress(done := done + file.size, total)


def _read_part(index: apsw.Connection, file: File, part: str, stamp: str, deadline: float) -> str | None:
    """What kept it from being read, or "" if nothing did. None if another process has taken it over."""
    path, modified = Path(file.path), clock.stamp(datetime.fromtimestamp(file.modified, UTC))
    query = "SELECT seq, state FROM source WHERE path = ? AND part = ?"
    with transaction(index):
        index.execute("INSERT OR IGNORE INTO file VALUES (?, ?, '', '')", (file.path, file.client))
        index.execute("INSERT OR IGNORE INTO source (path, part) VALUES (?, ?)", (file.path, part))
        seq, stored = index.execute(query, (file.path, part)).get
        writer, state = Writer(index, file.client, seq, left_out.load(), modified), json.loads(stored)
        with suppress(OSError):
            if file.format.is_whole or file.format.was_rewritten(path, state):
                state, stored = {}, "{}"
                index.execute("UPDATE source SET state = '{}', skipped = 0 WHERE seq = ?", (seq,))
                if not file.format.is_whole:
                    writer.clear()
                writer.finish()
    with closing(_records(file, part, state)) as records:
        while True:
            if time.monotonic() > deadline:
                raise _OutOfTime
            with transaction(index):
                if index.execute(query, (file.path, part)).get != (seq, stored) or not database.is_on():
                    return None
                end, skipped = _write_slice(writer, records)
                if end == "" and file.format.is_whole:
                    writer.clear(but_written=True)
                writer.finish()
                stored = json.dumps(state)
                index.execute(
                    "UPDATE source SET state = ?, stamp = ?, skipped = skipped + ? WHERE seq = ?",
                    (stored, stamp if end == "" else "", skipped, seq),
                )
            if end is not None:
                return end
            time.sleep(0.02)  # So that a search or a hook can have the lock.


def _records(file: File, part: str, state: State) -> Generator[list[Item] | str | None, None, None]:
    """Each record's events; and last, as a string, what stopped the reading, if anything did."""
    try:
        yield from file.format.read(Path(file.path), part, state)
    except UNREADABLE as error:
        yield _worded(error)


def _write_slice(writer: Writer, records: Iterator[list[Item] | str | None]) -> tuple[str | None, int]:
    """How the source ended, or None if it goes on; and how many records were not understood."""
    until, skipped = time.monotonic() + _SLICE_SECONDS, 0
    # In batches, since reading and writing by turns would keep neither in the processor's cache.
    while not writer.is_left_out and (batch := list(islice(records, _BATCH if writer.conversation else 1))):
        skipped += batch.count(None)
        writer.write(item for record in batch if isinstance(record, list) for item in record)
        if isinstance(batch[-1], str):
            return batch[-1], skipped
        if time.monotonic() > until:
            return None, skipped
    return "", skipped


def _worded(error: Exception) -> str:
    """Without the error's own words, which may quote the file."""
    if isinstance(error, OSError):
        return error.strerror or "it cannot be opened"
    return str(error) if str(error).startswith("it is larger") else "its format is not known"


def _drop_vanished(index: apsw.Connection, present: set[str]) -> None:
    known = rows(index, "SELECT path, client FROM file")
    gone = [(path, client) for path, client in known if path not in present and not os.path.lexists(path)]
    aged, kept_seconds = "SELECT seq FROM conversation WHERE gone_at <= ?", local.setting("history.keep_days") * 86400
    if not (gone or rows(index, aged, clock.now(-kept_seconds))):
        return
    with transaction(index):
        for path, client in gone:
            _drop_sources(index, client, rows(index, "SELECT path, part FROM source WHERE path = ?", path))
            index.execute("DELETE FROM file WHERE path = ?", (path,))
        drop(index, [seq for (seq,) in rows(index, aged, clock.now(-kept_seconds))])
    database.scrub(index)


def _drop_sources(index: apsw.Connection, client: str, parts: Iterable[tuple[str, str]]) -> None:
    """A conversation that its tool cleaned up through age is kept. One that went sooner was deleted on purpose."""
    for key in parts:
        seq = index.execute("DELETE FROM source WHERE path = ? AND part = ? RETURNING conversation", key).get
        if not seq or index.execute("SELECT 1 FROM source WHERE conversation = ? AND NOT is_subagent", (seq,)).get:
            continue
        updated_at, days = (
            index.execute("SELECT updated_at FROM conversation WHERE seq = ?", (seq,)).get,
            sources.kept_days(client),
        )
        if updated_at and days is not None and clock.seconds_since(updated_at) > (days - 1) * 86400:
            index.execute("UPDATE conversation SET gone_at = ? WHERE seq = ?", (clock.now(), seq))
        else:
            drop(index, [seq])
