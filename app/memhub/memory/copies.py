"""Where a forgotten memory's text remains outside the store."""

import json
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import apsw
from msgspec import Struct

from memhub.core import clock
from memhub.core.paths import Home
from memhub.store import local
from memhub.store.backup_files import list_backups
from memhub.store.database import sql
from memhub.store.sqlite import connect

_AMONG = "record_id IN (SELECT value FROM json_each(?))"
_EXPORTS, _EXPORTS_KEPT = "exports", 100


class Copies(Struct):
    # The names of the backups that hold it, and of the remotes whose git history does. `memory.scrub` clears both.
    backups: list[str] = []
    remotes: list[str] = []
    # Exports made while it was here, and damaged stores that were set aside. Only the user deletes these.
    files: list[str] = []


def find_copies(home: Home, ids: list[str]) -> Copies:
    remotes = sql(
        "SELECT DISTINCT name FROM revision CROSS JOIN remote_revision ON revision_seq = revision.seq "
        f"CROSS JOIN remote ON remote.id = remote_id WHERE {_AMONG} ORDER BY name",
        json.dumps(ids),
    )
    return Copies(
        backups=[backup.path.stem for backup in list_backups(home) if _holds_any(backup.path, ids)],
        remotes=[name for (name,) in remotes],
        files=[
            str(path) for path in (*_exports(), *sorted(home.root.glob("damaged/*"))) if _is_from_its_time(path, ids)
        ],
    )


def note_exports(*paths: str) -> None:
    """Under the write lock."""
    local.put(_EXPORTS, list(dict.fromkeys([*local.get(_EXPORTS, []), *paths]))[-_EXPORTS_KEPT:])


def _exports() -> list[Path]:
    return [Path(path) for path in local.get(_EXPORTS, [])]


def _is_from_its_time(path: Path, ids: list[str]) -> bool:
    try:
        written_at = clock.stamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
    except OSError:
        return False
    # A file's time is coarser than ours.
    lifetime = "?1 BETWEEN substr(created_at, 1, 19) AND deleted_at AND id IN (SELECT value FROM json_each(?2))"
    return bool(sql(f"SELECT 1 FROM memory WHERE {lifetime}", written_at, json.dumps(ids)).fetchone())


def _holds_any(store: Path, ids: list[str]) -> bool:
    """Whether another store has the words of any of these records. One that cannot be read may."""
    try:
        with closing(connect(store, read_only=True)) as other:
            places = [f"revision WHERE content IS NOT NULL AND {_AMONG}"]
            if other.table_exists(None, "trash"):
                places.append(f"trash WHERE {_AMONG}")
            return any(other.execute(f"SELECT 1 FROM {place} LIMIT 1", [json.dumps(ids)]).get for place in places)
    except (apsw.Error, UnicodeDecodeError):
        return store.exists()
