"""Opening an SQLite file. Always with APSW: two libraries in one process would drop each other's locks."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import apsw

LOCK_WAIT_SECONDS = 30.0
# How SQLite says that the disk is full or read-only.
DISK_REFUSES = (apsw.FullError, apsw.IOError, apsw.ReadOnlyError, apsw.CantOpenError)
# How it says that a file is damaged. Its message may quote bytes that are not text.
DAMAGED = (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, UnicodeDecodeError)


class _UnlockedFile(apsw.VFSFile):
    def xLock(self, level: int) -> None:
        pass

    def xUnlock(self, level: int) -> None:
        pass


class _Unlocked(apsw.VFS):
    """SQLite's own "unix-none" would drop the locks of this process's other connections when it closes the file."""

    def xOpen(self, name: Any, flags: Any) -> apsw.VFSFile:
        return _UnlockedFile("", name, flags)


_UNLOCKED = _Unlocked("unlocked", "")


def connect(path: Path, *, read_only: bool = False) -> apsw.Connection:
    """To read, it needs no room on the disk and no right to write."""
    if not read_only:
        return _connect(path, apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE)
    # Beside a read-only file SQLite would create a read-only index, which outlasts the file's being made writable.
    if os.access(path, os.W_OK) or beside(path, "-shm").exists():
        connection = _connect(path, apsw.SQLITE_OPEN_READONLY)
        try:
            with suppress(*DAMAGED):  # The caller's first query meets it.
                connection.pragma("schema_version")
        except DISK_REFUSES:
            connection.close()
        else:
            return connection
    return look_at(path)


def look_at(path: Path, *, with_journal: bool = True) -> apsw.Connection:
    """Read a file without locking or creating anything. The write-ahead log's index is built in memory."""
    if not (with_journal and size_of(beside(path, "-wal"))):
        uri = path.absolute().as_uri()
        if not uri.startswith("file:///"):  # SQLite takes a network share's host as part of the path.
            uri = uri.replace("file://", "file:////")
        return apsw.Connection(f"{uri}?immutable=1", flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)
    connection = apsw.Connection(os.path.realpath(path), flags=apsw.SQLITE_OPEN_READONLY, vfs="unlocked")
    checkpoint_on_close(connection, False)
    connection.pragma("locking_mode", "EXCLUSIVE")
    return connection


def _connect(path: Path, flags: int) -> apsw.Connection:
    connection = apsw.Connection(str(path), flags=flags)
    connection.set_busy_timeout(int(LOCK_WAIT_SECONDS * 1000))
    return connection


def checkpoint_on_close(connection: apsw.Connection, is_wanted: bool) -> None:
    """Whether the last connection to close folds the write-ahead log into the file, and deletes it."""
    connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, int(not is_wanted))


def beside(path: Path, suffix: str) -> Path:
    """A file that goes with a database. SQLite keeps these beside the file that a link leads to."""
    return Path(os.path.realpath(path) + suffix)


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


@contextmanager
def transaction(connection: apsw.Connection) -> Iterator[None]:
    """Hold the write lock of a connection other than the thread's own."""
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")
