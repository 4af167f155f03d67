"""The store's file and its write-ahead log. SQLite pairs them by name alone, and replays a log into any file."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from memhub.store.sqlite import DAMAGED, look_at

_LAST_ACTIVITY = "SELECT seq, created_at FROM activity ORDER BY seq DESC LIMIT 1"


class Content(NamedTuple):
    """What the file says without its log."""

    # False for a backup or an empty file, which never has a log.
    uses_journal: bool = False
    # The number of the file that the store takes itself to be; see `identity`.
    file: str | None = None
    # How much activity there has been. No checkpoint lowers it.
    changes: int = 0


def content_of(path: Path) -> Content | None:
    """None if it cannot be told, as when the file is damaged or a checkpoint is under way."""
    with suppress(apsw.Error, UnicodeDecodeError), closing(look_at(path, with_journal=False)) as alone:
        if not alone.execute("SELECT 1 FROM sqlite_master").fetchone():
            return Content(_uses_journal(path))
        file = alone.execute("SELECT value FROM local_value WHERE name = 'file'").get
        changes = alone.execute("SELECT seq FROM sqlite_sequence WHERE name = 'activity'").get
        return Content(_uses_journal(path), file, changes or 0)
    return None


def salt_of(journal: Path) -> str:
    """What tells one log from another. It changes each time that the log starts over."""
    try:
        with journal.open("rb", buffering=0) as file:
            return file.read(24)[16:].hex()
    except FileNotFoundError:
        return ""


def is_whole(path: Path, *, with_journal: bool) -> bool:
    with suppress(*DAMAGED), closing(look_at(path, with_journal=with_journal)) as connection:
        return bool(connection.execute("PRAGMA integrity_check(1)").get == "ok")
    return False


def belongs(path: Path) -> bool:
    """Whether the log carries on from this file: together they are whole, and keep the file's own history."""
    if not (path.exists() and _uses_journal(path) and is_whole(path, with_journal=True)):
        return False
    with closing(look_at(path, with_journal=False)) as alone, closing(look_at(path)) as together:
        last = last_activity(alone)
        continues = "SELECT 1 FROM activity WHERE (seq, created_at) = (?1, ?2) OR seq > ?1 AND action = 'restored'"
        with suppress(apsw.SQLError):
            return last is None or together.execute(continues, last).fetchone() is not None
    return False


def last_activity(connection: apsw.Connection) -> Any:
    with suppress(*DAMAGED):
        return connection.execute(_LAST_ACTIVITY).fetchone()
    return None


def _uses_journal(path: Path) -> bool:
    # Through SQLite, since closing a descriptor of our own would drop this process's locks on the file.
    file = apsw.VFSFile("", str(path), [apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_MAIN_DB, 0])
    try:
        return file.xRead(20, 0)[18:] == b"\x02\x02"
    finally:
        file.xClose()
