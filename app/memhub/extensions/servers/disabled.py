"""Entries that were taken out of a tool's config: one owner-only file each, never synced or exported."""

import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from memhub.configs.document import BadConfig
from memhub.configs.draft import digest
from memhub.core.paths import Home

ASIDE_FOLDER = "set-aside"


class SetAside(Struct):
    client: str
    name: str
    entry: Any
    # While the config's text still has this digest, putting this piece back restores it, comments and all.
    digest: str = ""
    start: int = 0
    end: int = 0
    # Named so that a diff masks it.
    secret_text: str = ""

    def put_back(self, text: str) -> str:
        """The config as it was with the entry, if it has not changed since; otherwise `text` itself."""
        is_unchanged = bool(text) and self.digest == digest(text.encode())
        return text[: self.start] + self.secret_text + text[self.end :] if is_unchanged else text

    def as_text(self) -> str:
        return json.dumps(msgspec.structs.asdict(self), indent=2, default=str) + "\n"


def aside_path(home: Home, client: str, name: str) -> Path:
    """A server's name may hold anything, so the file's name is made safe and then told apart by a digest."""
    readable = "".join(letter for letter in name if letter.isascii() and letter.isalnum())[:40]
    return home.root / ASIDE_FOLDER / f"{client}-{readable}-{digest(name.encode(errors='replace'))[:8]}.json"


def aside_files(home: Home) -> list[Path]:
    return sorted((home.root / ASIDE_FOLDER).glob("*.json"))


def read_aside(path: Path) -> SetAside:
    try:
        return msgspec.convert(json.loads(path.read_bytes()), SetAside)
    except ValueError:
        raise BadConfig(
            "{path} holds a server that was switched off, and is damaged. Correct it or move it away.", path=path
        ) from None
