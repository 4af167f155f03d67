"""A change to several files, worked out in memory."""

import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from memhub.configs.document import Format
from memhub.configs.draft import Draft, Origin, read_bytes
from memhub.store.database import sql


class FileChange(NamedTuple):
    """None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    format: Format = "text"
    # For a file that is new.
    mode: int = 0o600
    # For a file whose permissions change too: those before, and those after.
    modes: tuple[int, int] | None = None

    def reversed(self) -> "FileChange":
        return self._replace(before=self.after, after=self.before, modes=self.modes and self.modes[::-1])


class Plan:
    """Reads each file once. Nothing is written until `applying.carry_out`."""

    def __init__(self) -> None:
        self.saved_notes: dict[str, Any] = {
            name: msgspec.json.decode(value) for name, value in sql("SELECT name, value FROM config_note")
        }
        # Saved with the files, and restored by undo. Replace a value; never change it in place.
        self.notes = dict(self.saved_notes)
        self._drafts: dict[Path, Draft] = {}
        self._copies: dict[Path, FileChange] = {}
        self._modes: dict[Path, tuple[int, int]] = {}
        self._real_path = cache(real_path)

    def draft(self, path: Path, format: Format) -> Draft:
        """The file to edit. Two paths that lead to one file give one draft."""
        real = self._real_path(path)
        if real not in self._drafts:
            origin = msgspec.convert(self.notes.get(f"file:{real}"), Origin | None)
            self._drafts[real] = Draft(path, format, origin)
        return self._drafts[real]

    def write(self, path: Path, content: bytes | None, format: Format = "text", mode: int = 0o600) -> None:
        """Replace a whole file, which need not be text, or with None delete it."""
        self._copies[self._real_path(path)] = FileChange(path, read_bytes(path), content, format, mode)

    def set_mode(self, path: Path, mode: int) -> None:
        """Give an existing file these permissions, if the plan changes its content or writes it whole."""
        if (now := path.stat().st_mode & 0o777) != mode:
            self._modes[self._real_path(path)] = (now, mode)

    def changes(self) -> list[FileChange]:
        edited = [FileChange(d.path, d.before, d.after, d.document.format) for d in self._drafts.values()]
        rewritten = self._modes.keys() & self._copies.keys()
        return [
            change._replace(modes=self._modes.get(self._real_path(change.path)))
            for change in (*edited, *self._copies.values())
            if change.before != change.after or self._real_path(change.path) in rewritten
        ]

    def made(self, path: Path) -> bool:
        """Whether we created this file, or this folder and all that is in it."""
        real = self._real_path(path)
        if f"folder:{real}" in self.notes and real.is_dir():
            return all(map(self.made, real.iterdir()))
        return bool(self.notes.get(f"file:{real}", {}).get("is_ours"))

    def note_origins(self) -> None:
        for real, draft in self._drafts.items():
            if draft.origin.edits and draft.after is not None:
                self.notes[f"file:{real}"] = msgspec.json.decode(msgspec.json.encode(draft.origin))
            else:
                self.notes.pop(f"file:{real}", None)


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))
