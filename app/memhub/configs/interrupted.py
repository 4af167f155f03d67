"""Tidying up after a change whose process was killed. Call these only under the lock of `planning`."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from memhub.configs.draft import read_bytes
from memhub.configs.models import ConfigChange
from memhub.core.call import Call
from memhub.core.errors import HubError
from memhub.system.files import delete_staged, write_atomically

# In the data folder: the receipt of the change that is being made.
UNDER_WAY = "configs.pending"
_FIELDS = ("id", "created_at", "action", "subject", "files")


def note_start(call: Call, receipt: ConfigChange) -> None:
    if receipt.files:
        write_atomically(call.home.root / UNDER_WAY, msgspec.json.encode({f: getattr(receipt, f) for f in _FIELDS}))


def note_end(call: Call) -> None:
    with suppress(OSError):  # The change stands, and the next one will find its receipt.
        (call.home.root / UNDER_WAY).unlink()


def tidy_up(call: Call, all_backups: Path) -> None:
    """Delete its temporary copies, which may hold credentials. What it did write gets a receipt, for undo."""
    try:
        receipt = ConfigChange(**msgspec.json.decode((call.home.root / UNDER_WAY).read_bytes()), notes={})
    except (FileNotFoundError, msgspec.DecodeError):
        return
    if not ConfigChange.where("id = ?", receipt.id):
        backups = all_backups / receipt.id
        for file in receipt.files:
            delete_staged(Path(file["path"]))
        receipt.files = [file for file in receipt.files if _was_written(file, backups)]
        if receipt.files:
            needed = {file["backup"] for file in receipt.files}
            for spare in [path for path in backups.glob("*") if path.name not in needed]:
                spare.unlink()
            with call.transaction():
                receipt.insert_row()
        else:
            shutil.rmtree(backups, ignore_errors=True)
    note_end(call)


def _was_written(file: dict[str, Any], backups: Path) -> bool:
    if file["backup"] and not (backups / file["backup"]).exists():
        return False  # Every backup is made before the first write.
    try:
        return read_bytes(Path(file["path"])) != ((backups / file["backup"]).read_bytes() if file["backup"] else None)
    except (HubError, OSError):
        return True
