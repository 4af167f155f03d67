"""Putting a backup in the store's place, while other processes have the store open or when it is damaged."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from memhub.core import clock
from memhub.core.errors import InvalidInput, Unavailable
from memhub.core.ids import new_id
from memhub.core.paths import Home
from memhub.store import identity, migrations
from memhub.store.backup_files import back_up, copy_store, find_fault, is_lost, moment_for_name
from memhub.store.database import db
from memhub.store.records import marks
from memhub.store.sqlite import DAMAGED, connect, transaction

# A local value: when a backup was last restored.
RESTORED_AT = "restored_at"
# These describe the world outside the store, which a restore does not turn back.
_KEPT_TABLES = (
    "token",
    "client_record",
    "config_change",
    "config_note",
    "skill_version",
    "remote",
    "runner",
    "notice",
)
# Nor may it start anything that the user has stopped since, or loosen a limit. These are GLOB patterns.
_KEPT_VALUES = (
    "setting:dispatch.*",
    "setting:claims.*",
    "setting:backup.*",
    "setting:notifications.*",
    "setting:paused",
    "setting:sync.automatic",
    "hooks_paused:*",
    "webhook",
    "exports",
)

# Given the store that is being replaced and whether it is whole, this settles the records that differ.
Reconcile = Callable[[apsw.Connection, bool], None]


class Replaced(NamedTuple):
    """Where the store that was there has gone."""

    backup: Path | None = None
    set_aside: Path | None = None


def restore(home: Home, backup: Path, reconcile: Reconcile) -> Replaced:
    """All or nothing: the copy is prepared beside the store, and goes in with one transaction or one rename."""
    require_good(backup)
    has_bytes = home.database.exists() and home.database.stat().st_size > 0
    is_damaged = has_bytes and find_fault(home.database) is not None
    with _staged(home, backup) as (staged, copy):
        if has_bytes and not is_damaged and not is_lost(home):
            return Replaced(backup=_overwrite(home, copy, reconcile))
        with db.writing_to(copy):
            _renew(copy)
            if is_damaged:
                _salvage(copy, home, reconcile)
            # The backup's tasks may have been run already.
            copy.execute("DELETE FROM local_value WHERE name = 'setting:dispatch.enabled'")
            _start_sync_afresh(copy)
            identity.note_file(copy)
        copy.close()
        return Replaced(set_aside=_swap(home, staged, is_damaged))


@contextmanager
def rewriting(home: Home, backup: Path) -> Iterator[None]:
    """Have this thread's queries go to a copy of a backup, which then takes its place with no trace of what went."""
    require_good(backup)
    with _staged(home, backup) as (staged, copy):
        with db.writing_to(copy):
            yield
        copy.execute("VACUUM")
        copy.close()
        staged.replace(backup)


@contextmanager
def empty_store(home: Home) -> Iterator[Path]:
    path = home.folder(home.backups.name) / f"{new_id()}.partial"
    try:
        with closing(connect(path)) as connection, transaction(connection):
            migrations.apply_missing(connection)
        yield path
    finally:
        path.unlink(missing_ok=True)


@contextmanager
def _staged(home: Home, backup: Path) -> Iterator[tuple[Path, apsw.Connection]]:
    """A copy of a backup, in this version's format."""
    staged = home.folder(home.backups.name) / f"{new_id()}.partial"
    try:
        copy_store(backup, staged)
        with closing(connect(staged)) as copy:
            copy.pragma("foreign_keys", "ON")
            with transaction(copy):
                migrations.apply_missing(copy)
            yield staged, copy
    finally:
        staged.unlink(missing_ok=True)


def require_good(backup: Path) -> None:
    if fault := find_fault(backup):
        raise InvalidInput(
            "{path} is damaged or is not a backup ({cause}). Choose another backup.", path=backup, cause=fault
        )
    require_ours(backup)


def require_ours(backup: Path) -> None:
    with closing(connect(backup, read_only=True)) as connection:
        application = None
        with suppress(*DAMAGED):
            application = connection.execute("PRAGMA application_id").get
        if application != migrations.APPLICATION_ID:
            raise InvalidInput("{path} is not a MemHub backup. To read another tool's data, import it.", path=backup)
        migrations.refuse_newer(connection)


def _renew(copy: apsw.Connection) -> None:
    identity.renew_device(copy)
    # Running processes hold vectors in memory under this mark.
    copy.execute("UPDATE local_value SET value = json_set(value, '$[1]', ?) WHERE name LIKE 'vectors:%'", [new_id()])
    copy.execute("INSERT OR REPLACE INTO local_value VALUES (?, json_quote(?))", (RESTORED_AT, clock.now()))
    _end_what_was_under_way(copy)


def _start_sync_afresh(copy: apsw.Connection) -> None:
    copy.execute("DELETE FROM remote_revision")
    copy.execute("UPDATE remote SET pulled_commit = NULL, pushed_seq = 0")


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


def _overwrite(home: Home, copy: apsw.Connection, reconcile: Reconcile) -> Path:
    """SQLite's backup call writes as any transaction does, so open connections simply see the new content."""
    db.connection()  # Opening it brings it to this version's format.
    with closing(connect(home.database)) as target:
        target.pragma("synchronous", "FULL")
        with target.backup("main", copy, "main") as writing:
            # This takes the write lock and commits nothing, so no write can fall between here and the end.
            writing.step(1)
            earlier = back_up(home, "before-restore")
            with closing(connect(earlier, read_only=True)) as live, db.writing_to(copy):
                _carry_over(copy, live)
                _note_former_devices(copy, live)
                _renew(copy)
                for keep in (_keep_values, _keep_policy, _keep_rejections):
                    keep(copy, live)
                reconcile(live, True)
                _start_sync_afresh(copy)
                number = str(identity.file_number(home.database))
                copy.execute("UPDATE local_value SET value = ? WHERE name = 'file'", [number])
            writing.step()
    return earlier


def _carry_over(copy: apsw.Connection, live: apsw.Connection) -> None:
    for table in _KEPT_TABLES:
        copy.execute(f"DELETE FROM {table}")
        _insert(copy, table, live.execute(f"SELECT * FROM {table}").fetchall())
    # Numbers are never used twice, so that a cursor from before the restore misses nothing after it.
    for name, last in live.execute("SELECT name, seq FROM sqlite_sequence"):
        copy.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (last, name))
        if not copy.changes():
            copy.execute("INSERT INTO sqlite_sequence (seq, name) VALUES (?, ?)", (last, name))


def _note_former_devices(copy: apsw.Connection, live: apsw.Connection) -> None:
    """The next sync reads this store's own revisions as a remote's, and a later restore must still know them."""
    ids = live.execute(
        "SELECT json_group_array(id.value) FROM local_value, json_each(local_value.value) id "
        "WHERE name IN ('device', 'former_devices')"
    ).get
    copy.execute("INSERT OR REPLACE INTO local_value VALUES ('former_devices', ?)", [ids])


def _keep_values(copy: apsw.Connection, live: apsw.Connection) -> None:
    for name in _KEPT_VALUES:
        kept = live.execute("SELECT * FROM local_value WHERE name GLOB ?", [name]).fetchall()
        copy.execute("DELETE FROM local_value WHERE name GLOB ?", [name])
        _insert(copy, "local_value", kept)


def _keep_policy(copy: apsw.Connection, live: apsw.Connection) -> None:
    """The rules are those of now. Of those that have been deleted since, only the ones that deny come back."""
    rules = live.execute("SELECT * FROM policy_rule").fetchall()
    copy.execute("DELETE FROM policy_rule WHERE decision != 'deny'")
    _insert_by_id(copy, "policy_rule", rules)


def _keep_rejections(copy: apsw.Connection, live: apsw.Connection) -> None:
    _insert_by_id(copy, "approval", live.execute("SELECT * FROM approval WHERE status = 'rejected'").fetchall())


def _insert_by_id(copy: apsw.Connection, table: str, rows: list[Any]) -> None:
    """As the latest rows, in place of any with the same id. Each begins with its number and its id."""
    _insert(copy, table, [(None, *row[1:]) for row in rows])


def _insert(copy: apsw.Connection, table: str, rows: list[Any]) -> None:
    for row in rows:
        copy.execute(f"INSERT OR REPLACE INTO {table} VALUES ({marks(row)})", row)


def _salvage(copy: apsw.Connection, home: Home, reconcile: Reconcile) -> None:
    """What was withdrawn or forbidden since the backup stays so, as far as the damaged store can still tell."""
    with suppress(apsw.Error), closing(connect(home.database, read_only=True)) as damaged:
        for keep in (_drop_withdrawn("token"), _drop_withdrawn("remote"), _keep_values, _keep_policy, _keep_rejections):
            with suppress(apsw.Error, UnicodeDecodeError), copy:
                keep(copy, damaged)
        reconcile(damaged, False)


def _drop_withdrawn(table: str) -> Callable[[apsw.Connection, apsw.Connection], None]:
    def drop(copy: apsw.Connection, damaged: apsw.Connection) -> None:
        ids = [str(row[0]) for row in damaged.execute(f"SELECT id FROM {table}")]
        copy.execute(f"DELETE FROM {table} WHERE id NOT IN ({marks(ids)})", ids)

    return drop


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
