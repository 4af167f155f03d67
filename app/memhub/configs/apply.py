"""Carrying out a plan: all of it, or none.

with planning(call) as plan:
    plan.draft(path, "json").document.set(("mcpServers", "name"), entry)
    outcome = carry_out(call, plan, "synced", "cursor", dry_run=dry_run)
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from memhub.configs import interrupted
from memhub.configs.diff import unified_diff
from memhub.configs.document import BadConfig
from memhub.configs.draft import digest, read_bytes
from memhub.configs.models import ConfigChange, ConfigNote
from memhub.configs.plan import FileChange, Plan, real_path
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, HubError, Unavailable
from memhub.core.ids import new_id
from memhub.system.files import locked, write_atomically

# In the data folder. These are copies of files that hold credentials: never sync or export them.
BACKUP_FOLDER = "config-backups"
RECEIPTS_KEPT = 100
_LOCK_WAIT_SECONDS = 30


class ShownChange(Struct):
    path: str
    action: Literal["create", "edit", "delete"]
    diff: str


class Outcome(Struct):
    changes: list[ShownChange]
    # For `client.undo`; None if no file was changed.
    receipt: str | None = None


@contextmanager
def planning(call: Call) -> Iterator[Plan]:
    """A new plan. Until it is done with, no other MemHub process changes a config."""
    busy = Unavailable("MemHub is busy changing another config. Try again in a moment.")
    with locked(call.home.folder() / "configs.lock", _LOCK_WAIT_SECONDS, busy):
        interrupted.tidy_up(call, call.home.root / BACKUP_FOLDER)
        yield Plan()


def carry_out(
    call: Call, plan: Plan, action: str, subject: str, *, dry_run: bool = False, kind: str = "client"
) -> Outcome:
    """`action` is a past participle and `subject` names a thing of that `kind`, as the activity feed shows them."""
    changes = plan.changes()
    for change in changes:
        require_writable(change.path)
    shown = [ShownChange(str(change.path), _action(change), unified_diff(change)) for change in changes]
    if dry_run:
        return Outcome(shown)

    plan.note_origins()
    receipt = ConfigChange(id=new_id(), created_at=clock.now(), action=action, subject=subject)
    backups = call.home.root / BACKUP_FOLDER / receipt.id
    written: list[FileChange] = []
    try:
        receipt.files = [_describe(number, change) for number, change in enumerate(changes, 1)]
        interrupted.note_start(call, receipt)
        for file, change in zip(receipt.files, changes, strict=True):
            if change.before is not None:
                write_atomically(call.home.folder(BACKUP_FOLDER, receipt.id) / file["backup"], change.before)
        for change in changes:
            _write(change, plan.notes)
            written.append(change)
        _remove_empty_folders(changes, plan.notes)
        with call.transaction():
            receipt.notes = _save_notes(plan)
            if changes:
                receipt.insert_row()
                call.touch(action, kind, subject)
    except BaseException as error:
        _roll_back(written, backups, error)
        _remove_empty_folders(changes, dict.fromkeys(plan.notes.keys() - plan.saved_notes.keys(), True))
        shutil.rmtree(backups, ignore_errors=True)
        interrupted.note_end(call)
        raise
    interrupted.note_end(call)
    _forget_old_receipts(call)
    return Outcome(shown, receipt.id if changes else None)


def _action(change: FileChange) -> Literal["create", "edit", "delete"]:
    return "create" if change.before is None else "delete" if change.after is None else "edit"


def require_writable(file: Path) -> None:
    """Replacing a file ignores its own permissions, and so does root; the user's intent counts all the same."""
    target = real_path(file)
    folder = next(parent for parent in target.parents if parent.exists())
    if not folder.is_dir():
        raise BadConfig("{path} is a file where a folder should be. Move it away and try again.", path=folder)
    for path in (target, folder):
        is_marked = path.exists() and not path.stat().st_mode & 0o222 and (path == target or os.name != "nt")
        if is_marked or (path.exists() and not os.access(path, os.W_OK)):
            raise BadConfig(
                "{path} is read-only, so nothing was changed. Make it writable, or make the change by hand.", path=path
            )


def _describe(number: int, change: FileChange) -> dict[str, Any]:
    name, mode = None, change.mode
    if change.before is not None:
        name = f"{number}-{change.path.name}"
        with suppress(FileNotFoundError):
            mode = change.path.stat().st_mode & 0o777
    left = None if change.after is None else digest(change.after)
    file = {"path": str(change.path), "format": change.format, "mode": mode, "backup": name, "digest": left}
    return file | {"is_mode_changed": change.modes is not None}


def _write(change: FileChange, notes: dict[str, Any]) -> None:
    def require_unchanged() -> None:
        if read_bytes(change.path) != change.before:
            raise Conflict(
                "{path} was changed by another program just now, so nothing was changed. Try again.", path=change.path
            )

    if change.after is None:
        require_unchanged()
        change.path.unlink()
        return
    for folder in reversed(real_path(change.path).parents):
        if not folder.exists():
            folder.mkdir()
            notes[f"folder:{folder}"] = True
    with _changing_mode(change):
        write_atomically(change.path, change.after, mode=change.mode, before_replace=require_unchanged)


@contextmanager
def _changing_mode(change: FileChange) -> Iterator[None]:
    """The stricter of the two holds during the write, so that neither content is ever open to more readers."""
    if change.modes is None:
        yield
        return
    mode, wanted = change.modes
    change.path.chmod(mode & wanted)
    try:
        yield
        mode = wanted
    finally:
        change.path.chmod(mode)


def _remove_empty_folders(changes: list[FileChange], notes: dict[str, Any]) -> None:
    """Only those that we made."""
    for change in changes:
        with suppress(OSError):
            for folder in real_path(change.path).parents:
                if f"folder:{folder}" not in notes:
                    break
                if folder.exists():
                    folder.rmdir()
                del notes[f"folder:{folder}"]


def _roll_back(written: list[FileChange], backups: Path, error: BaseException) -> None:
    stuck = []
    for change in reversed(written):
        try:
            _write(change.reversed(), {})
        except (OSError, HubError):
            stuck.append(change.path)
    if stuck:
        raise Unavailable(
            "The change failed halfway, and these files could not be put back: {paths}. "
            "Their earlier content is in {backups}.",
            paths=stuck,
            backups=backups,
        ) from error


def _save_notes(plan: Plan) -> dict[str, Any]:
    """Returns what the changed notes said before."""
    names = [name for name in plan.notes | plan.saved_notes if plan.notes.get(name) != plan.saved_notes.get(name)]
    for name in names:
        ConfigNote.delete().where(ConfigNote.name == name).execute()
        if name in plan.notes:
            ConfigNote(name=name, value=plan.notes[name]).insert_row()
    return {name: plan.saved_notes.get(name) for name in names}


def _forget_old_receipts(call: Call) -> None:
    for receipt in ConfigChange.where("1 ORDER BY seq DESC LIMIT -1 OFFSET ?", RECEIPTS_KEPT):
        with suppress(HubError), call.transaction():
            receipt.delete_instance()
            shutil.rmtree(call.home.root / BACKUP_FOLDER / receipt.id, ignore_errors=True)
