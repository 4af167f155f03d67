"""Where the tools' conversations are on this computer."""

import os
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from memhub.clients.catalog import CLIENTS
from memhub.clients.locations import Locator, Machine
from memhub.history.readers.formats import UNREADABLE, Database, Format, file_stamp

READABLE = tuple(id for id, client in CLIENTS.items() if client.history)
# Those whose readers the tests run against the real program.
PROVEN = ("claude-code", "codex", "gemini", "qwen", "copilot", "opencode")


class File(NamedTuple):
    path: str
    client: str
    format: Format
    stamp: str

    @property
    def modified(self) -> float:
        return max(int(each.partition(":")[0]) for each in self.stamp.split()) / 1e9

    @property
    def size(self) -> int:
        return int(self.stamp.split()[0].partition(":")[2])


def roots_of(client: str) -> list[Path]:
    entry = CLIENTS[client]
    return Locator(Machine(), entry.moves).candidates(entry.history.folders if entry.history else ())


def files_of(client: str) -> Iterator[File]:
    for root in roots_of(client):
        for pattern, format in _reader(client).FORMATS.items():
            # claude-mem holds conversations of its own with Claude, about the user's.
            paths = (path for path in _matching(str(root), pattern.split("/")) if "observer-sessions" not in path)
            yield from filter(None, (_file(path, client, format) for path in paths))


def file_at(path: str, client: str) -> File | None:
    """One that is known. It may lie in a folder that only another process has been told of."""
    formats = _reader(client).FORMATS.items()
    return next((_file(path, client, format) for pattern, format in formats if Path(path).match(pattern)), None)


def kept_days(client: str) -> float | None:
    """After how long the tool deletes a conversation by itself. None if it never does."""
    if not hasattr(reader := _reader(client), "kept_days"):
        return None
    with suppress(*UNREADABLE):
        return float(reader.kept_days(roots_of(client)[0]))
    return 30


def _reader(client: str) -> ModuleType:
    history = CLIENTS[client].history
    return import_module(f"memhub.history.readers.{history and history.reader}")


def _file(path: str, client: str, format: Format) -> File | None:
    stamps = []
    with suppress(OSError):
        stamps.append(file_stamp(path))
        if isinstance(format, Database):
            stamps.append(file_stamp(f"{path}-wal"))
    return File(path, client, format, " ".join(stamps)) if stamps else None


def _matching(folder: str, steps: list[str]) -> Iterator[str]:
    """`Path.glob` takes five times as long, and a search waits for this."""
    entries: list[os.DirEntry[str]] = []
    with suppress(OSError), os.scandir(folder) as listed:
        entries = [
            entry for entry in listed if entry.is_dir() == (len(steps) > 1) and fnmatchcase(entry.name, steps[0])
        ]
    for entry in entries:
        yield from _matching(entry.path, steps[1:]) if len(steps) > 1 else [entry.path] if entry.is_file() else []
