"""The schema, as steps applied in order. `PRAGMA user_version` is the number applied so far.

A step is a module here with `apply(connection)`. Once released it never changes: add another.
"""

from importlib import import_module

import apsw

from memhub.core.errors import Refused
from memhub.core.paths import Home
from memhub.store.backup_files import back_up, refuse_lost
from memhub.store.sqlite import transaction

STEPS = ["first", "second"]
APPLICATION_ID = int.from_bytes(b"MHub")


def version(connection: apsw.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").get)


def refuse_newer(connection: apsw.Connection) -> int:
    found = version(connection)
    if found > len(STEPS):
        raise Refused(
            "A newer MemHub has upgraded this store (format {found}; this one knows {known}). "
            "Update MemHub, or restart the tool that is still running the old one.",
            found=found,
            known=len(STEPS),
        )
    return found


def upgrade(connection: apsw.Connection, home: Home) -> None:
    """Apply the missing steps in one transaction, after a backup."""
    if refuse_newer(connection) == len(STEPS):
        return
    backup = None
    try:
        with transaction(connection):
            applied = refuse_newer(connection)  # Another process may have got here first.
            if not applied:
                _require_new(connection, home)
            elif applied < len(STEPS):
                backup = back_up(home, f"before-format-{len(STEPS)}")
            apply_missing(connection)
    except Exception:
        if backup:  # The store is as it was, and a backup for each attempt would fill the disk.
            backup.unlink(missing_ok=True)
        raise


def _require_new(connection: apsw.Connection, home: Home) -> None:
    if connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise Refused("{path} is not a MemHub store. Move it aside, or choose another home.", path=home.database)
    refuse_lost(home)


def upgraded_copy(connection: apsw.Connection) -> apsw.Connection:
    """An older store in this version's format, in memory, for when it cannot be upgraded where it is."""
    copy = apsw.Connection(":memory:")
    with copy.backup("main", connection, "main") as backup:
        backup.step()
    copy.pragma("foreign_keys", "ON")
    with transaction(copy):
        apply_missing(copy)
    return copy


def apply_missing(connection: apsw.Connection) -> None:
    for step in STEPS[version(connection) :]:
        import_module(f"{__name__}.{step}").apply(connection)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {len(STEPS)}")


def run_script(connection: apsw.Connection, script: str) -> None:
    """Run several statements, inside the open transaction."""
    connection.execute(script).fetchall()
