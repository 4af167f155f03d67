"""The connection to the store, its write lock, and its failures in plain words."""

import atexit
import errno
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar

import apsw
import peewee
from playhouse.apsw_ext import APSWDatabase

from memhub.core.call import Call
from memhub.core.errors import CannotWrite, HubError, Unavailable, disk_full, read_only
from memhub.core.paths import Home
from memhub.store import identity, migrations, replacement
from memhub.store.replacement import Watch, stamp_of
from memhub.store.sqlite import DISK_REFUSES, LOCK_WAIT_SECONDS, beside, connect, size_of, transaction

# Outlasts an ordinary write, such as the note of a tool's handshake just before its first recall.
_BEST_EFFORT_SECONDS = 0.25
Written = TypeVar("Written")
_PRAGMAS = (
    "synchronous = FULL",  # An acknowledged write survives a power cut.
    "fullfsync = ON",  # macOS needs this for the same.
    "foreign_keys = ON",
    "secure_delete = ON",  # Forgotten text is overwritten, not merely unlinked.
    "journal_size_limit = 8388608",
    "temp_store = MEMORY",
)
_BULK_PRAGMAS = {"cache_size": -32_000, "wal_autocheckpoint": 10_000}
# The store is busy, full, read-only or has been replaced. Peewee has one class for most of these.
CANNOT_WRITE = (apsw.BusyError, apsw.LockedError, *DISK_REFUSES, peewee.OperationalError, CannotWrite)
_DISK_REFUSES_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM)


class _ReadOnly:
    """A connection for when the disk is full or read-only. It may hold no lock, so it lasts until the files change."""

    def __init__(self, home: Home) -> None:
        self._store, self._journal = home.database, beside(home.database, "-wal")
        self._stamps = stamp_of(self._store), stamp_of(self._journal)
        self.connection = connect(home.database, read_only=True)
        if migrations.refuse_newer(self.connection) < len(migrations.STEPS):
            with closing(self.connection) as older:
                self.connection = migrations.upgraded_copy(older)
        self.connection.pragma("temp_store", "MEMORY")
        self.connection.pragma("query_only", True)

    def is_intact(self) -> bool:
        return self._stamps == (stamp_of(self._store), stamp_of(self._journal))

    def require_unchanged(self) -> None:
        if self._stamps[0] != stamp_of(self._store):
            raise Unavailable("{path} changed while it was being read. Try again.", path=self._store)

    def close(self) -> None:
        self.connection.close()


class _Database(APSWDatabase):  # type: ignore[misc]
    """One connection for each thread, to the home that the thread last chose."""

    def __init__(self) -> None:
        super().__init__("memhub")
        self._chosen = threading.local()

    def use(self, home: Home) -> None:
        if getattr(self._chosen, "path", None) != home.database:
            self.close()
            self._chosen.path, self._chosen.home = home.database, home
        elif not self.is_closed() and not self.connection().in_transaction and not self.opened().is_intact():
            self.close()  # Another file has taken the store's name, as after a recovery.

    def opened(self) -> Watch | _ReadOnly:
        self.connection()
        opened: Watch | _ReadOnly = self._chosen.opened
        return opened

    def writable(self, *, may_reopen: bool) -> Watch:
        """The disk may have been freed or made writable since. If not, opening the store again says what is wrong."""
        if may_reopen and isinstance(self.opened(), _ReadOnly):
            _open_to_write(self._chosen.home).close()
            self.close()
        if isinstance(opened := self.opened(), _ReadOnly):
            raise read_only(self._chosen.path)
        return opened

    @contextmanager
    def writing_to(self, other: apsw.Connection) -> Iterator[None]:
        """Have this thread's queries go to another store, such as a backup's copy, in one transaction."""
        self.close()
        self._state.set_connection(other)
        try:
            with transaction(other):
                yield
        finally:
            self._state.reset()

    def _connect(self) -> apsw.Connection:
        home = self._chosen.home
        try:
            opened: Watch | _ReadOnly = _open_to_write(home)
        except replacement.LogIsElsewhere:
            raise
        except (*DISK_REFUSES, CannotWrite, OSError) as error:
            if not size_of(home.database) or (isinstance(error, OSError) and error.errno not in _DISK_REFUSES_ERRNOS):
                raise
            opened = _ReadOnly(home)
        self._chosen.opened = opened
        return opened.connection

    def _close(self, connection: apsw.Connection) -> None:
        self._chosen.opened.close()


db = _Database()
atexit.register(db.close)


class Rows(Protocol):
    """A cursor. What its columns hold is known to the query alone."""

    @property
    def get(self) -> Any:
        """The one value of a query that gives one; None if it gave no row."""

    def fetchone(self) -> Any: ...
    def fetchall(self) -> list[Any]: ...
    def __iter__(self) -> Iterator[Any]: ...


def sql(statement: str, *values: Any) -> Rows:
    """Run SQL that the query builder cannot express, or would build too slowly for a hot path."""
    connection: apsw.Connection = db.connection()
    return connection.execute(statement, values)


def change(statement: str, *values: Any) -> int:
    """Run an UPDATE or a DELETE, and return how many rows it changed."""
    sql(statement, *values)
    return int(db.connection().changes())


def insert(statement: str, *values: Any) -> int:
    """Run an INSERT, and return the new row's number."""
    sql(statement, *values)
    return int(db.connection().last_insert_rowid())


def _open_to_write(home: Home) -> Watch:
    """Open the store, creating or upgrading it if need be."""
    home.create()
    if home.database.exists() and not os.access(home.database, os.W_OK):
        raise read_only(home.database)
    watch = replacement.watch(home, lambda: _open_file(home.database))
    try:
        migrations.upgrade(watch.connection, home)
        identity.renew_if_copied(watch.connection, home.database)
    except BaseException:
        watch.close()
        raise
    return watch


def _open_file(path: Path) -> apsw.Connection:
    with suppress(FileExistsError):  # SQLite would let others read a file that it creates itself.
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    connection = connect(path)
    try:
        _enable_wal(connection)
        for pragma in (*_PRAGMAS, "schema_version"):  # Reading is what opens the log and its index.
            connection.execute(f"PRAGMA {pragma}").fetchall()
    except BaseException:
        connection.close()
        raise
    return connection


def _enable_wal(connection: apsw.Connection) -> None:
    # The switch ignores the busy timeout when several processes open a new store together.
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.pragma("journal_mode", "WAL")
            return
        except apsw.BusyError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.01)


@contextmanager
def writing(wait_seconds: float | None = None) -> Iterator[None]:
    """Hold the write lock, taken before anything is read. Nested use is a savepoint."""
    if db.connection().in_transaction:
        with db.savepoint():
            yield
        return
    watch = db.writable(may_reopen=wait_seconds is None)
    watch.require_intact()
    _take_write_lock(LOCK_WAIT_SECONDS if wait_seconds is None else wait_seconds)
    with _finishing():
        watch.require_own_journal()
        migrations.refuse_newer(db.connection())  # This process may have outlived an upgrade.
        yield
        watch.require_intact()
    watch.require_intact()  # Nothing is acknowledged that went to a file which is no longer the store.
    watch.note_journal()


def best_effort_write(call: Call, write: Callable[[], Written]) -> Written | None:
    """A write beside a read, which can do without it: it waits a moment for the lock, and not for the disk.

    It gives what `write` gives, or None if the store is busy, full or read-only.
    """
    with suppress(*CANNOT_WRITE), unsynced(), call.transaction(_BEST_EFFORT_SECONDS):
        return write()
    return None


@contextmanager
def unsynced() -> Iterator[None]:
    if db.connection().in_transaction:
        yield
        return
    sql("PRAGMA synchronous = NORMAL")
    try:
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
    if isinstance(opened := db.opened(), _ReadOnly):
        opened.require_unchanged()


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
            except apsw.BusyError:
                if time.monotonic() >= deadline:
                    raise


@contextmanager
def _waiting_at_most(seconds: float) -> Iterator[None]:
    db.connection().set_busy_timeout(int(seconds * 1000))
    try:
        yield
    finally:
        db.connection().set_busy_timeout(int(LOCK_WAIT_SECONDS * 1000))


@contextmanager
def in_bulk() -> Iterator[None]:
    """For many large writes in a row. Ids are random, so each touches pages all over the indexes."""
    usual = {name: sql(f"PRAGMA {name}").get for name in _BULK_PRAGMAS}
    try:
        for name, value in _BULK_PRAGMAS.items():
            sql(f"PRAGMA {name} = {value}")
        yield
    finally:
        for name, value in usual.items():
            sql(f"PRAGMA {name} = {value}")


def empty_journal() -> bool:
    """Fold the write-ahead log into the file and empty it, so that no old page lingers there."""
    watch = db.opened()
    if isinstance(watch, _ReadOnly) or not watch.is_intact():
        return False
    with _waiting_at_most(2):
        is_emptied = sql("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
    watch.note_journal()
    return bool(is_emptied)


def store_bytes() -> int:
    return int(sql("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").get)


def data_version() -> int:
    """A number that changes when another connection commits."""
    return int(sql("PRAGMA data_version").get)


def explain_failure(error: BaseException, path: Path) -> HubError | None:
    """The message for a failure of the disk or the file; None for anything else, which is our bug."""
    cause: BaseException | None = error
    while cause is not None and not isinstance(cause, apsw.Error):
        cause = cause.__cause__ or cause.__context__
    match getattr(cause, "result", None):
        case apsw.SQLITE_FULL:
            return disk_full()
        case apsw.SQLITE_BUSY | apsw.SQLITE_LOCKED:
            return Unavailable(
                "Another program has locked {path}, so nothing was saved. Try again, or close that program.",
                path=path,
            )
        case apsw.SQLITE_IOERR | apsw.SQLITE_CANTOPEN if _is_full(path.parent):
            return disk_full()
        case apsw.SQLITE_READONLY:
            return read_only(path)
        case apsw.SQLITE_IOERR:
            return Unavailable(
                "The disk refused to read or write {path}; it may be full. Nothing was saved. "
                "Free some space and try again.",
                path=path,
            )
        case apsw.SQLITE_CANTOPEN | apsw.SQLITE_PERM:
            return Unavailable(
                "{path} cannot be opened for writing. Check its permissions and that the disk is not full.",
                path=path,
            )
        case apsw.SQLITE_CORRUPT | apsw.SQLITE_NOTADB:
            return Unavailable(
                "{path} is damaged or is not a MemHub store, and was left untouched. "
                "Run 'memhub backup restore' to set it aside and go back to the newest good backup.",
                path=path,
            )
    return None


def _is_full(folder: Path) -> bool:
    """Too full for the index of the write-ahead log, which SQLite reports as a failure of input or output."""
    with suppress(OSError):
        return shutil.disk_usage(folder).free < 32 * 1024
    return False
