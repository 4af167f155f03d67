"""Copying the store while it is in use, and knowing that the copy is good."""

import re
from contextlib import closing, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple, cast

import apsw

from memhub.core import clock
from memhub.core.errors import Unavailable
from memhub.core.ids import new_id
from memhub.core.paths import Home
from memhub.store import backup_order
from memhub.store.sqlite import connect

MANUAL, SCHEDULED = "manual", "scheduled"
# Making a backup is no change to back up, but restoring one is.
LAST_CHANGE = (
    "SELECT seq, created_at FROM activity WHERE record_type != 'backup' OR action = 'restored' "
    "ORDER BY seq DESC LIMIT 1"
)
_NAME = re.compile(r"(\d{8}T\d{6}\.\d{3}Z)-[\w-]+")


class Backup(NamedTuple):
    path: Path
    created_at: str
    # "manual", "scheduled", or what it came before, such as "before-import".
    reason: str
    bytes: int
    # It holds a state that a restore turned away from, so it is restored only by name.
    is_rejected: bool


def moment_for_name(offset_seconds: float = 0) -> str:
    return clock.now(offset_seconds).replace(":", "").replace("-", "")


def back_up(home: Home, label: str) -> Path:
    """Copy all that is committed. The copy gets its name only once it is verified and on the disk."""
    folder, taken = home.folder(home.backups.name), {name for _, name in backup_order.events(home)}
    names = (f"{moment_for_name(step / 1000)}-{label}" for step in count())  # A clock may stand still, or repeat.
    path = folder / f"{next(name for name in names if name not in taken)}.db"
    # Noted first, so that a copy of the state before a restore is never taken for one made after it.
    backup_order.note(home, "made", path.stem)
    staged = path.with_suffix(f".{new_id()}.partial")
    try:
        copy_store(home.database, staged)
        if fault := find_fault(staged):
            raise Unavailable(
                "The store is damaged ({cause}), so no backup was made. Run 'memhub health check' for the way out.",
                cause=fault,
            )
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
    return path


def copy_store(source: Path, target: Path) -> None:
    """Copying the file alone would miss what is still in the write-ahead log."""
    target.touch(mode=0o600)
    with closing(connect(source, read_only=True)) as original, closing(connect(target)) as copy:
        copy.pragma("journal_mode", "OFF")  # A copy that is cut short is thrown away whole.
        with copy.backup("main", original, "main") as backup:
            backup.step()
        copy.pragma("journal_mode", "DELETE")


def find_fault(path: Path) -> str | None:
    """What is damaged in a database, or None. A busy or failing disk is raised, since that is no fault of the file."""
    try:
        with closing(connect(path, read_only=True)) as connection:
            verdict = str(connection.execute("PRAGMA integrity_check(1)").get)
    except UnicodeDecodeError:  # SQLite's message quotes the damaged bytes.
        return "malformed database schema"
    except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError) as error:
        return str(error)
    return None if verdict == "ok" else verdict.splitlines()[-1]


def list_backups(home: Home) -> list[Backup]:
    """The last made first, whatever the clock said."""
    paths = _paths(home)
    order, found = history(home), []
    for name in filter(paths.__contains__, reversed(order.names)):
        with suppress(FileNotFoundError):  # Another process has just pruned it.
            size, reason = paths[name].stat().st_size, name.partition("-")[2]
            found.append(Backup(paths[name], str(moment_in(name)), reason, size, name not in order.accepted))
    return found


def history(home: Home) -> backup_order.Order:
    paths = _paths(home)
    events = [(event, name) for event, name in backup_order.events(home) if event != "made" or moment_in(name)]
    # Those of version 0.1.0, and any that were copied here, count as older and go by how much had happened.
    unnoted = paths.keys() - {name for event, name in events if event == "made"}
    earlier = sorted(unnoted, key=lambda name: ((last_change(paths[name]) or (0, ""))[0], name))
    return backup_order.replay([("made", name) for name in earlier] + events)


def moment_in(name: str) -> str | None:
    """What the clock said when a backup was made. None if this is no backup's name."""
    if found := _NAME.fullmatch(name):
        with suppress(ValueError):
            return clock.stamp(datetime.fromisoformat(found[1]))
    return None


def _paths(home: Home) -> dict[str, Path]:
    return {path.stem: path for path in home.backups.glob("*.db") if moment_in(path.stem)}


def last_change(path: Path) -> tuple[int, str] | None:
    """The number and time of the last change that a backup holds."""
    with suppress(apsw.Error, UnicodeDecodeError), closing(connect(path, read_only=True)) as copy:
        return cast(tuple[int, str] | None, copy.execute(LAST_CHANGE).fetchone())
    return None


def is_lost(home: Home) -> bool:
    """Whether the store was deleted or emptied, while a good backup shows that there was one."""
    backups = list_backups(home)
    if backups and home.database.exists():
        with closing(connect(home.database, read_only=True)) as connection:
            if connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                return False
    return any(not find_fault(backup.path) for backup in backups)


def refuse_lost(home: Home) -> None:
    """A new store in its place would hide the loss until retention had deleted the backups too."""
    if is_lost(home):
        raise Unavailable(
            "{path} is missing or empty, but it has backups. Run 'memhub backup restore' to go back to the newest, "
            "or move {backups} aside to start afresh.",
            path=home.database,
            backups=home.backups,
        )
