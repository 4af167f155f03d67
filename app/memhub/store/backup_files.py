"""Copying the store while it is in use, and knowing that the copy is good."""

import re
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import apsw

from memhub.core import clock
from memhub.core.errors import Unavailable
from memhub.core.ids import new_id
from memhub.core.paths import Home
from memhub.store.sqlite import connect

MANUAL, SCHEDULED = "manual", "scheduled"
KEPT_DAYS, KEPT_WEEKS = 7, 4
KEPT_PRECAUTIONS, PRECAUTION_DAYS = 20, 30
_NAME = re.compile(r"(\d{8}T\d{6}\.\d{3}Z)-([\w-]+)\.db")


class Backup(NamedTuple):
    path: Path
    created_at: str
    # "manual", "scheduled", or what it came before, such as "before-import".
    reason: str
    bytes: int


def moment_for_name() -> str:
    return clock.now().replace(":", "").replace("-", "")


def back_up(home: Home, label: str) -> Path:
    """Copy all that is committed. The copy gets its name only once it is verified and on the disk."""
    path = home.folder(home.backups.name) / f"{moment_for_name()}-{label}.db"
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
    """Newest first."""
    found = []
    for path in sorted(home.backups.glob("*.db"), reverse=True):
        if name := _NAME.fullmatch(path.name):
            with suppress(FileNotFoundError):  # Another process has just pruned it.
                found.append(Backup(path, clock.stamp(datetime.fromisoformat(name[1])), name[2], path.stat().st_size))
    return found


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


def expired(backups: list[Backup]) -> list[Backup]:
    """Those that retention lets go. The newest and every manual one always stay."""
    days: dict[object, Backup] = {}
    weeks: dict[object, Backup] = {}
    precautions = []
    for backup in backups:
        day = datetime.fromisoformat(backup.created_at).date()
        if backup.reason == SCHEDULED:
            days.setdefault(day, backup)
            weeks.setdefault(day.isocalendar()[:2], backup)
        elif backup.reason != MANUAL and clock.seconds_since(backup.created_at) < PRECAUTION_DAYS * 86400:
            precautions.append(backup)
    kept = {*list(days.values())[:KEPT_DAYS], *list(weeks.values())[:KEPT_WEEKS], *precautions[:KEPT_PRECAUTIONS]}
    return [backup for backup in backups[1:] if backup.reason != MANUAL and backup not in kept]
