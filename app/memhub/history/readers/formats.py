"""The three ways that tools store conversations: a log that grows, a file that is rewritten, and a database."""

import io
import json
import os
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import apsw

from memhub.history.readers.events import About, Event, Item, Items, Outcome, Rewound
from memhub.store.sqlite import look_at

# Longer lines and files are mostly images, and parsing them would swell the app.
MAX_LINE_BYTES, MAX_FILE_BYTES = 12 * 2**20, 32 * 2**20
# What a record that is not as its reader expects may raise.
NOT_UNDERSTOOD = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError, OSError)
# And a source as a whole.
UNREADABLE = (*NOT_UNDERSTOOD, apsw.Error)
_HEAD_BYTES, _MOST_HELD = 256, 20_000

# How far a source has been read, with whatever its reader must remember. It is stored as JSON.
State = dict[str, Any]
Parse = Callable[[Any, Path, State], Items]


@dataclass(frozen=True)
class Format:
    # From one record to its events. The state's "place" tells the record from any other of its source.
    parse: Parse
    # Each pass gives all of a conversation, so what is missing from it has been deleted.
    is_whole = False

    def parts(self, path: Path) -> dict[str, str]:
        """The conversations in a file, each with a stamp that changes when it does."""
        return {"": file_stamp(path)}

    def was_rewritten(self, path: Path, state: State) -> bool:
        return False

    def records(self, path: Path, part: str, state: State) -> Iterator[Any]:
        raise NotImplementedError

    def read(self, path: Path, part: str, state: State) -> Generator[list[Item] | None, None, None]:
        """Each new record's events, or None for one that is not understood. `state` is kept in step."""
        for record in self.records(path, part, state):
            try:
                items = list(self.parse(json.loads(record) if isinstance(record, bytes) else record, path, state))
            except NOT_UNDERSTOOD:
                yield None
            else:
                yield list(map(_bounded, items)) if all(map(_is_sound, items)) else None


class Lines(Format):
    """JSON Lines. A last line that is not yet whole waits for the next pass."""

    def was_rewritten(self, path: Path, state: State) -> bool:
        if not state.get("offset") or path.suffix == ".zst":
            return False
        return bool(path.stat().st_size < state["offset"] or _head(path, state["offset"]) != state["head"])

    def records(self, path: Path, part: str, state: State) -> Iterator[bytes | None]:
        with _opened_at(path, state.setdefault("offset", 0)) as file:
            while line := file.readline(MAX_LINE_BYTES):
                size, last = len(line), line
                while last and not last.endswith(b"\n"):
                    size += len(last := file.readline(2**20))
                if not last:
                    return
                state["place"], state["offset"] = state["offset"], state["offset"] + size
                if state["place"] < _HEAD_BYTES:
                    state["head"] = _head(path, state["offset"])
                if size > len(line) or not line.isspace():
                    yield line if size == len(line) else None


@dataclass(frozen=True)
class Document(Format):
    # From the file to its records.
    split: Callable[[Path], Iterator[Any]]
    is_whole = True

    def records(self, path: Path, part: str, state: State) -> Iterator[Any]:
        return _numbered(self.split(path), state)


@dataclass(frozen=True)
class Database(Format):
    """It is read without a lock and without creating anything beside it. A pass that meets a write is made again."""

    # SQL for each conversation's id and stamp.
    listing: str
    split: Callable[[apsw.Connection, str, State], Iterator[Any]]
    is_whole: bool = True

    def parts(self, path: Path) -> dict[str, str]:
        with closing(look_at(path)) as database:
            return {str(id): str(stamp) for id, stamp in database.execute(self.listing)}

    def records(self, path: Path, part: str, state: State) -> Iterator[Any]:
        with closing(look_at(path)) as database:
            yield from _numbered(self.split(database, part, state), state)


def file_stamp(path: Path | str) -> str:
    status = os.stat(path)  # noqa: PTH116 - thousands are looked at
    return f"{status.st_mtime_ns}:{status.st_size}"


def whole_file(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError("it is larger than 32 MB")
    return path.read_bytes()


def json_in(path: Path, default: Any) -> Any:
    """A file beside a conversation, which may be missing."""
    try:
        return json.loads(whole_file(path))
    except (OSError, ValueError):
        return default


@contextmanager
def decompressed(file: IO[bytes], offset: int = 0) -> Iterator[IO[bytes]]:
    import zstandard

    try:
        with zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True) as stream:
            stream.seek(offset)
            yield io.BufferedReader(stream)
    except zstandard.ZstdError as error:
        raise ValueError(error) from None


@contextmanager
def _opened_at(path: Path, offset: int) -> Iterator[IO[bytes]]:
    with path.open("rb", buffering=2**18) as file:
        if path.suffix == ".zst":
            with decompressed(file, offset) as stream:
                yield stream
        else:
            file.seek(offset)
            yield file


def _head(path: Path, offset: int) -> int:
    with path.open("rb") as file:
        return zlib.crc32(file.read(min(offset, _HEAD_BYTES)))


def _numbered(records: Iterator[Any], state: State) -> Iterator[Any]:
    for state["place"], record in enumerate(records):
        yield record


def _is_sound(item: Item) -> bool:
    """A reader passes on what it finds, which in another version of the format may be anything."""
    match item:
        case About(str(), str(), str()) | Event(str(), _, str()) | Rewound(str()):
            return True
        case Outcome(str(), int(status), str()):
            return abs(status) < 2**33
    return False


def _bounded(item: Item) -> Item:
    """Far more than is kept, and little enough for many to be held at once."""
    if isinstance(item, Outcome) and len(item.output) > _MOST_HELD:
        return item._replace(output=item.output[-_MOST_HELD:])
    if isinstance(item, Event) and len(item.text) > 2 * _MOST_HELD:
        return item._replace(text=f"{item.text[:_MOST_HELD]}\n{item.text[-_MOST_HELD:]}")
    return item
