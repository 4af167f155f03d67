"""Putting a backup in the store's place, while other processes have the store open or when it is damaged."""

from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import apsw

from memhub.core import clock
from memhub.core.errors import InvalidInput, Unavailable
from memhub.core.ids import new_id
from memhub.core.paths import Home
from memhub.store import identity, migrations
from memhub.store.backup_files import back_up, copy_store, find_fault, is_lost, moment_for_name
from memhub.store.database import db
from memhub.store.sqlite import connect, transaction

# These describe the world outside the store, which a restore does not turn back.
_KEPT_TABLES = ("token", "client_record", "config_change", "config_note", "skill_version", "remote", "runner")
# Nor may it start anything running or sending that the user has stopped since. These are GLOB patterns.
_KEPT_VALUES = ("setting:dispatch.enabled", "setting:paused", "hooks_paused:*", "setting:sync.automatic", "webhook")
# Room for the rows that other processes add while the backup is being prepared.
_COUNTER_MARGIN = 1000


class Replaced(NamedTuple):
    """Where the store that was there has gone."""

    backup: Path | None = None
    set_aside: Path | None = None


def restore(home: Home, backup: Path) -> Replaced:
    """All or nothing: the copy is prepared beside the store, and goes in with one transaction or one rename."""
    require_good(backup)
    staged = home.folder(home.backups.name) / f"{new_id()}.partial"
    has_bytes = home.database.exists() and home.database.stat().st_size > 0
    is_damaged = has_bytes and find_fault(home.database) is not None
    is_whole = has_bytes and not is_damaged and not is_lost(home)
    try:
        copy_store(backup, staged)
        with closing(connect(staged)) as copy:
            _prepare(copy, home, is_whole)
            if is_whole:
                return Replaced(backup=_overwrite(home, copy))
        return Replaced(set_aside=_swap(home, staged, is_damaged))
    finally:
        staged.unlink(missing_ok=True)


def require_good(backup: Path) -> None:
    if fault := find_fault(backup):
        raise InvalidInput(
            "{path} is damaged or is not a backup ({cause}). Choose another backup.", path=backup, cause=fault
        )
    with closing(connect(backup, read_only=True)) as connection:
        if connection.execute("PRAGMA application_id").get != migrations.APPLICATION_ID:
            raise InvalidInput("{path} is not a MemHub backup. To read another tool's data, import it.", path=backup)
        migrations.refuse_newer(connection)


def _prepare(copy: apsw.Connection, home: Home, is_whole: bool) -> None:
    with transaction(copy):
        migrations.apply_missing(copy)
        identity.renew_device(copy)
        # Running processes hold vectors in memory under this mark.
        copy.execute(
            "UPDATE local_value SET value = json_set(value, '$[1]', ?) WHERE name LIKE 'vectors:%'", [new_id()]
        )
        if is_whole:
            _carry_over(copy, home)
        else:
            _drop_what_was_withdrawn(copy, home)
        _end_what_was_under_way(copy)
        copy.execute("DELETE FROM remote_revision")
        copy.execute("UPDATE remote SET pulled_commit = NULL, pushed_seq = 0")
        if is_whole:
            copy.execute(
                "UPDATE local_value SET value = ? WHERE name = 'file'", [str(identity.file_number(home.database))]
            )
        else:
            identity.note_file(copy)


def _end_what_was_under_way(copy: apsw.Connection) -> None:
    """A run or an approval that was pending then has probably been used since, and must not be used again."""
    now = {"now": clock.now()}
    # A worker that is still at one of them watches `is_cancelling`, and stops its tool.
    copy.execute("UPDATE job SET state = 'cancelled', is_cancelling = 1 WHERE state NOT IN ('completed', 'failed')")
    copy.execute(
        "UPDATE run SET outcome = 'abandoned', cause = 'cancelled', finished_at = :now "
        "WHERE finished_at IS NULL AND job_id IS NOT NULL",
        now,
    )
    # A yes to a review or a lesson took effect when it was given, and grants nothing further.
    copy.execute(
        "UPDATE approval SET used_at = :now, expires_at = :now WHERE used_at IS NULL "
        "AND status IN ('approved', 'waived') AND kind NOT IN ('review', 'memory', 'skill')",
        now,
    )


def _carry_over(copy: apsw.Connection, home: Home) -> None:
    db.connection()  # Opening it brings it to this version's format.
    with closing(connect(home.database, read_only=True)) as live:
        for table in _KEPT_TABLES:
            copy.execute(f"DELETE FROM {table}")
            for row in live.execute(f"SELECT * FROM {table}"):
                copy.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        for name in _KEPT_VALUES:
            copy.execute("DELETE FROM local_value WHERE name GLOB ?", [name])
            kept = live.execute("SELECT * FROM local_value WHERE name GLOB ?", [name])
            copy.executemany("INSERT INTO local_value VALUES (?, ?)", kept)
        # Numbers are never used twice, so that a cursor from before the restore misses nothing after it.
        for name, last in live.execute("SELECT name, seq FROM sqlite_sequence"):
            values = (last + _COUNTER_MARGIN, name)
            copy.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", values)
            if not copy.changes():
                copy.execute("INSERT INTO sqlite_sequence (seq, name) VALUES (?, ?)", values)


def _drop_what_was_withdrawn(copy: apsw.Connection, home: Home) -> None:
    """A token revoked or a remote removed since the backup stays so, as far as the damaged store can still tell.

    Dispatch waits to be switched on again, since the backup's tasks may have been run already.
    """
    copy.execute("DELETE FROM local_value WHERE name = 'setting:dispatch.enabled'")
    for table in ("token", "remote"):
        try:
            with closing(connect(home.database, read_only=True)) as damaged:
                ids = [str(row[0]) for row in damaged.execute(f"SELECT id FROM {table}")]
        except (apsw.Error, UnicodeDecodeError):
            continue
        copy.execute(f"DELETE FROM {table} WHERE id NOT IN ({', '.join('?' * len(ids))})", ids)


def _overwrite(home: Home, copy: apsw.Connection) -> Path:
    """SQLite's backup call writes as any transaction does, so open connections simply see the new content."""
    with closing(connect(home.database)) as live:
        live.pragma("synchronous", "FULL")
        with live.backup("main", copy, "main") as writing:
            writing.step(1)  # This takes the write lock and commits nothing, so no write can fall between the two.
            earlier = back_up(home, "before-restore")
            writing.step()
    return earlier


def _swap(home: Home, staged: Path, is_damaged: bool) -> Path | None:
    """A store that is not damaged here is an empty one, which merely opening a lost store leaves behind."""
    db.close()
    folder = home.folder("damaged", moment_for_name()) if is_damaged else None
    try:
        # The journal goes first: left behind, it would be replayed into the restored file.
        for suffix in ("-wal", "-shm"):
            part = home.database.with_name(home.database.name + suffix)
            with suppress(FileNotFoundError):
                part.replace(folder / part.name) if folder else part.unlink()
        if folder:
            _keep(home.database, folder / home.database.name)
        staged.replace(home.database)
    except PermissionError:  # Windows, while any process has it open.
        raise Unavailable(
            "The damaged store is still open in another program. Close your AI tools and MemHub, "
            "then run 'memhub backup restore'."
        ) from None
    return folder and folder / home.database.name


def _keep(path: Path, kept: Path) -> None:
    """By a second name where the disk allows, so that there is no moment without a store."""
    try:
        kept.hardlink_to(path)
    except OSError:
        path.replace(kept)
