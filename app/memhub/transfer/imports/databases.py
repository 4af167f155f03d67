"""Reading another tool's SQLite database without touching it."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from memhub.core.errors import InvalidInput


def tables_in(path: Path) -> set[str]:
    with copy_of(path) as database:
        return {row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def rows_in(database: sqlite3.Connection, name: str, rest: str = "", *values: Any) -> sqlite3.Cursor:
    """Older versions lack some tables."""
    if database.execute("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", (name,)).fetchone():
        return database.execute(f"SELECT * FROM {name} {rest}", values)
    return database.cursor()


@contextmanager
def copy_of(path: Path) -> Iterator[sqlite3.Connection]:
    """Even a read-only connection writes beside a database that has a write-ahead log, so a copy is read."""
    with tempfile.TemporaryDirectory(prefix="memhub-import-") as folder:
        for suffix in ("", "-wal"):
            if (part := path.with_name(path.name + suffix)).exists():
                shutil.copyfile(part, Path(folder, f"copy{suffix}"))
        try:
            with closing(sqlite3.connect(Path(folder, "copy"))) as database:
                database.row_factory = sqlite3.Row
                database.text_factory = lambda data: data.decode(errors="surrogateescape")
                yield database
        except (sqlite3.DatabaseError, IndexError) as error:
            raise InvalidInput(
                "{path} could not be read ({cause}). Close the program that uses it, and try again.",
                path=path,
                cause=error,
            ) from None
