"""A device's id. A store that was copied or restored takes a new one, so that two stores never share it."""

import json
from contextlib import suppress
from pathlib import Path

import apsw

from memhub.core.ids import new_id
from memhub.store.sqlite import transaction


def file_number(path: Path) -> int | None:
    """What tells this file from a copy of it. Moving it within its disk keeps the number."""
    try:
        return path.stat().st_ino
    except OSError:
        return None


def note_file(connection: apsw.Connection) -> None:
    path = Path(connection.filename)
    connection.execute("INSERT OR REPLACE INTO local_value VALUES ('file', ?)", (json.dumps(file_number(path)),))


def renew_device(connection: apsw.Connection) -> None:
    connection.execute("UPDATE local_value SET value = json_quote(?) WHERE name = 'device'", (new_id(),))


def renew_if_copied(connection: apsw.Connection, path: Path) -> None:
    def is_copy() -> bool:
        noted = connection.execute("SELECT value FROM local_value WHERE name = 'file'").fetchone()
        return noted is not None and json.loads(noted[0]) != file_number(path)

    if is_copy():
        with suppress(apsw.Error), transaction(connection):  # A store that cannot be written can still be read.
            if is_copy():
                renew_device(connection)
                note_file(connection)
