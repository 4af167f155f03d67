"""Making, listing, checking and pruning backups. All but making one work when the store is damaged."""

import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import apsw
from msgspec import Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import HubError, unknown
from memhub.core.inputs import Verbatim
from memhub.core.operation import Deleted, Effect, operation
from memhub.store import local, restore
from memhub.store.backup_files import LAST_CHANGE, MANUAL, SCHEDULED, Backup, back_up, last_change, list_backups
from memhub.store.database import sql
from memhub.store.retention import expired
from memhub.store.sqlite import connect

_ABANDONED_SECONDS = 3600


class BackupView(Struct):
    name: str
    path: str
    created_at: str
    reason: str
    bytes: int
    # None if the file cannot be read.
    memories: int | None
    # It holds a state that a restore has replaced.
    rejected: bool


class Backups(Struct):
    folder: str
    backups: list[BackupView]


class Pruned(Struct):
    applied: bool
    backups: list[BackupView]


class Verdict(Struct):
    name: str
    fault: str | None


class Verified(Struct):
    ok: bool
    backups: list[Verdict]


@operation("backup.now", Effect.WRITE, lock="manual")
def now(call: Call) -> BackupView:
    """Back up the store and verify the copy. A backup that a person makes is kept until they delete it."""
    sql("SELECT 1")  # A new home has no store until it is opened.
    path = back_up(call.home, MANUAL if call.caller.is_person else SCHEDULED)
    if not call.caller.is_person:  # An agent in a loop must not fill the disk.
        apply_retention(call)
    with call.transaction():
        call.touch("made", "backup", None)
    return _view(next(backup for backup in list_backups(call.home) if backup.path == path))


@operation("backup.scheduled", Effect.WRITE, lock="manual")
def scheduled(call: Call) -> Backups:
    """Back up if one is due, and prune. The app does this by itself; without the app, run it from a timer."""
    hours = local.setting("backup.every_hours")
    latest = next((backup for backup in accepted(call) if backup.reason == SCHEDULED), None)
    is_due = latest is None or not 0 <= clock.seconds_since(latest.created_at) < hours * 3600
    if hours and is_due and has_changed_since(latest):
        back_up(call.home, SCHEDULED)
    apply_retention(call)
    return list_all(call)


@operation("backup.list", Effect.READ, lock="manual")
def list_all(call: Call) -> Backups:
    """List the backups, newest first."""
    return Backups(str(call.home.backups), [_view(backup) for backup in list_backups(call.home)])


@operation("backup.verify", Effect.READ, person_only=True, lock="manual")
def verify(
    call: Call, name: Annotated[str | None, Verbatim, "A backup's name or file. Default: all."] = None
) -> Verified:
    """Read backups through, and say whether each could be restored."""
    paths = [find_backup(call, name)] if name else [backup.path for backup in list_backups(call.home)]
    verdicts = [Verdict(path.stem, _fault(call, path)) for path in paths if path.exists()]
    return Verified(not any(verdict.fault for verdict in verdicts), verdicts)


@operation("backup.prune", Effect.DESTROY, person_only=True, lock="manual")
def prune(call: Call, *, apply: Annotated[bool, "Delete them. Without this, they are only listed."] = False) -> Pruned:
    """List or delete the backups that are past retention.

    Kept are 7 daily and 4 weekly ones, the last 20 made before a risky step within 30 days, the newest, and every
    manual one.
    """
    doomed = [_view(backup) for backup in expired(call.home)]
    if apply:
        apply_retention(call)
    return Pruned(apply, doomed)


@operation("backup.delete", Effect.DESTROY, person_only=True, lock="manual")
def delete(call: Call, name: Annotated[str, "The backup's name."]) -> Deleted:
    """Delete one backup for good."""
    backups = {backup.path.stem: backup for backup in list_backups(call.home)}
    if name not in backups:
        raise unknown("backup", name, backups)
    backups[name].path.unlink()
    return Deleted([name])


def accepted(call: Call) -> list[Backup]:
    """The backups that lead up to the store as it is, newest first."""
    return [backup for backup in list_backups(call.home) if not backup.is_rejected]


def newest_good(call: Call, *, is_rejected: bool = False) -> Backup | None:
    backups = (backup for backup in list_backups(call.home) if backup.is_rejected == is_rejected)
    return next((backup for backup in backups if not _fault(call, backup.path)), None)


def has_changed_since(backup: Backup | None) -> bool:
    """Told by what the backup holds, and not by when it was made."""
    return bool(sql(LAST_CHANGE).fetchone() != (last_change(backup.path) if backup else None))


def apply_retention(call: Call) -> None:
    for backup in expired(call.home):
        backup.path.unlink(missing_ok=True)
    for partial in call.home.backups.glob("*.partial*"):  # Left by a process that was killed.
        with suppress(FileNotFoundError):  # One that was still being made, and has just got its name.
            if abs(time.time() - partial.stat().st_mtime) > _ABANDONED_SECONDS:
                partial.unlink()


def find_backup(call: Call, name: str) -> Path:
    known = {backup.path.stem: backup.path for backup in list_backups(call.home)}
    path = known.get(name.removesuffix(".db")) or call.path(name)
    if not path.is_file():
        raise unknown("backup", name, known if Path(name).name == name else ())
    return path


def _fault(call: Call, path: Path) -> str | None:
    try:
        restore.require_good(path)
    except HubError as error:
        return error.message(call.translate)
    return None


def _view(backup: Backup) -> BackupView:
    try:
        with closing(connect(backup.path, read_only=True)) as copy:
            counted = "SELECT coalesce(sum(memories), 0) FROM memory_count WHERE facet = 'state' AND value = 'active'"
            memories = copy.execute(counted).get
    except (apsw.Error, UnicodeDecodeError):
        memories = None
    path = backup.path
    return BackupView(
        path.stem, str(path), backup.created_at, backup.reason, backup.bytes, memories, backup.is_rejected
    )
