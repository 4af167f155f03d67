"""Opening an SQLite file. Always with APSW: two libraries in one process would drop each other's locks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import apsw

LOCK_WAIT_SECONDS = 30.0


def connect(path: Path, *, read_only: bool = False) -> apsw.Connection:
    flags = apsw.SQLITE_OPEN_READONLY if read_only else apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE
    connection = apsw.Connection(str(path), flags=flags)
    connection.set_busy_timeout(int(LOCK_WAIT_SECONDS * 1000))
    return connection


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
