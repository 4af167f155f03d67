"""Telling cheaply whether any tool has written, without looking at each of thousands of files."""

import os
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from memhub.core.paths import Home

if TYPE_CHECKING:
    from memhub.history.sources import File

_NEWEST_FILES, _MOST_FOLDERS = 40, 300
# An old conversation that is taken up again shows in no folder's time, so all are looked at this often.
_FULL_LOOK_SECONDS = 20


class _Look(NamedTuple):
    paths: list[str]
    stamps: list[tuple[int, int] | None]
    at: float


_looks: dict[str, _Look] = {}


def note(home: Home, files: Sequence["File"], clients: Sequence[str]) -> None:
    """Watch the newest files, and the folders in which new ones would appear."""
    from memhub.history.sources import roots_of

    newest = sorted(files, key=lambda file: -file.modified)
    roots = [str(root) for client in clients for root in roots_of(client)]
    folders = dict.fromkeys(roots)
    for file in newest:
        folder = os.path.dirname(file.path)  # noqa: PTH120 - thousands are looked at
        while len(folders) < _MOST_FOLDERS and folder not in folders and folder.startswith(tuple(roots)):
            folders[folder], folder = None, os.path.dirname(folder)  # noqa: PTH120
    hot = [file.path for file in newest[:_NEWEST_FILES]]
    paths = [*hot, *(f"{path}-wal" for path in hot if path.endswith("db")), *folders]
    _looks[str(home.root)] = _Look(paths, _stamps(paths), time.monotonic())


def has_news(home: Home) -> bool:
    look = _looks.get(str(home.root))
    return look is None or time.monotonic() - look.at > _FULL_LOOK_SECONDS or _stamps(look.paths) != look.stamps


def forget() -> None:
    """A pass was cut short, or what it covers has changed."""
    _looks.clear()


def _stamps(paths: list[str]) -> list[tuple[int, int] | None]:
    return list(map(_stamp, paths))


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
