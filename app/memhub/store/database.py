"""The connection to the store, its write lock, and its failures in plain words."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import peewee

from memhub.core.errors import HubError, Unavailable, disk_full
from memhub.core.paths import Home
from memhub.store import identity, migrations

LOCK_WAIT_SECONDS = 30.0
# Outlasts an ordinary write, such as the note of a tool's handshake just before its first recall.
JOT_WAIT_SECONDS = 0.25
_PRAGMAS = (
    "synchronous = FULL",  # An acknowledged write survives a power cut.
    "fullfsync = ON",  # macOS needs this for the same.
    "foreign_keys = ON",
    "secure_delete = ON",  # Forgotten text is overwritten, not merely unlinked.
    "journal_size_limit = 8388608",
    "temp_store = MEMORY",
)
_BULK_PRAGMAS = {"cache_size": -32_000, "wal_autocheckpoint": 10_000}


class _Database(peewee.SqliteDatabase):
    """One connection for each thread, to the home that the thread last chose."""

    def __init__(self) -> None:
        super().__init__("memhub")
        self._chosen = threading.local()

    def use(self, home: Home) -> None:
        if getattr(self._chosen, "path", None) != home.database:
            self.close()
            self._chosen.path, self._chosen.home = home.database, home
        elif not self.is_closed() and self._chosen.file != identity.file_number(home.database):
            self.close()  # The file was found damaged, and a backup has taken its name.

    def _connect(self) -> sqlite3.Connection:
        connection = open_connection(self._chosen.home)
        self._chosen.file = identity.file_number(self._chosen.path)
        return connection


db = _Database()


def sql(statement: str, *values: Any) -> sqlite3.Cursor:
    """Run SQL that the query builder cannot express, or would build too slowly for a hot path."""
    connection: sqlite3.Connection = db.connection()
    return connection.execute(statement, values)


def open_connection(home: Home) -> sqlite3.Connection:
    """Open the store, creating or upgrading it if need be."""
    home.create()
    with suppress(FileExistsError):  # SQLite would let others read a file that it creates itself.
        os.close(os.open(home.database, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    connection = sqlite3.connect(home.database, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
    try:
        _enable_wal(connection)
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        migrations.upgrade(connection, home)
        identity.renew_if_copied(connection, home.database)
    except BaseException:
        connection.close()
        raise
    return connection


def _enable_wal(connection: sqlite3.Connection) -> None:
    # The switch ignores the busy timeout when several processes open a new store together.
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


@contextmanager
def writing(wait_seconds: float | None = None) -> Iterator[None]:
    """Hold the write lock, taken before anything is read. Nested use is a savepoint."""
    if db.connection().in_transaction:
        with db.savepoint():
            yield
        return
    _take_write_lock(LOCK_WAIT_SECONDS if wait_seconds is None else wait_seconds)
    with _finishing():
        migrations.refuse_newer(db.connection())  # This process may have outlived an upgrade.
        yield


@contextmanager
def jotting() -> Iterator[None]:
    """A write that may be lost, beside a read: it waits a moment for the lock, and not for the disk."""
    if db.connection().in_transaction:
        yield
        return
    sql("PRAGMA synchronous = NORMAL")
    try:
        with writing(JOT_WAIT_SECONDS):
            yield
    finally:
        sql("PRAGMA synchronous = FULL")


@contextmanager
def reading() -> Iterator[None]:
    """See one state of the store throughout. It blocks nobody."""
    if db.connection().in_transaction:
        yield
        return
    sql("BEGIN")
    with _finishing():
        migrations.refuse_newer(db.connection())
        yield


@contextmanager
def _finishing() -> Iterator[None]:
    try:
        yield
        sql("COMMIT")
    finally:
        if db.connection().in_transaction:  # On a full disk SQLite has already rolled back.
            sql("ROLLBACK")


def _take_write_lock(wait_seconds: float) -> None:
    # SQLite's own handler backs off to 100 ms between tries, which starves a writer among busy ones.
    deadline = time.monotonic() + wait_seconds
    with _waiting_at_most(min(wait_seconds, 0.02)):
        while True:
            try:
                sql("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() >= deadline:
                    raise


@contextmanager
def _waiting_at_most(seconds: float) -> Iterator[None]:
    sql(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
    try:
        yield
    finally:
        sql(f"PRAGMA busy_timeout = {int(LOCK_WAIT_SECONDS * 1000)}")


@contextmanager
def in_bulk() -> Iterator[None]:
    """For many large writes in a row. Ids are random, so each touches pages all over the indexes."""
    usual = {name: sql(f"PRAGMA {name}").fetchone()[0] for name in _BULK_PRAGMAS}
    try:
        for name, value in _BULK_PRAGMAS.items():
            sql(f"PRAGMA {name} = {value}")
        yield
    finally:
        for name, value in usual.items():
            sql(f"PRAGMA {name} = {value}")


def empty_journal() -> bool:
    """Fold the write-ahead log into the file and empty it, so that no old page lingers there."""
    with _waiting_at_most(2):
        return bool(sql("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0)


def store_bytes() -> int:
    return int(sql("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0])


def data_version() -> int:
    """A number that changes when another connection commits."""
    return int(sql("PRAGMA data_version").fetchone()[0])


def explain_failure(error: BaseException, path: Path) -> HubError | None:
    """The message for a failure of the disk or the file; None for anything else, which is our bug."""
    cause: BaseException | None = error
    while cause is not None and not isinstance(cause, sqlite3.Error):
        cause = cause.__cause__ or cause.__context__
    match getattr(cause, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_FULL:
            return disk_full()
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return Unavailable(
                "Another program has locked {path}, so nothing was saved. Try again, or close that program.",
                path=path,
            )
        case sqlite3.SQLITE_IOERR:
            return Unavailable(
                "The disk refused to read or write {path}; it may be full. Nothing was saved. "
                "Free some space and try again.",
                path=path,
            )
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return Unavailable(
                "{path} cannot be opened for writing. Check its permissions and that the disk is not full.",
                path=path,
            )
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return Unavailable(
                "{path} is damaged or is not a MemHub store, and was left untouched. "
                "Run 'memhub backup restore' to set it aside and go back to the newest good backup.",
                path=path,
            )
    return None
