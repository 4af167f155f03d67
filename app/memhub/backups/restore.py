"""Going back to a backup. It works when the store is damaged too."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import apsw
from msgspec import Struct

from memhub.backups.operations import find_backup, newest_good
from memhub.backups.turn_back import TurningBack
from memhub.core.call import Call
from memhub.core.errors import CannotWrite, Conflict, NotFound
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.core.text import N_
from memhub.store import backup_order, local, replacement
from memhub.store import restore as restoring
from memhub.store.backup_files import SCHEDULED, back_up, find_fault, list_backups
from memhub.store.database import CANNOT_WRITE, sql
from memhub.transfer.record_types import RECORD_TYPES

Name = Annotated[
    str | None, Verbatim, "A backup's name or file. Default: the newest good one that no restore has undone."
]


class Restored(Struct):
    restored: str
    # The backup of the store as it was; restoring that undoes this.
    previous: str | None
    # Where a damaged store was moved.
    set_aside: str | None


class Afresh(Struct):
    # Where the damaged store now is.
    set_aside: str


@operation("backup.restore", Effect.DESTROY, person_only=True, lock="manual")
def restore(call: Call, name: Name = None) -> Restored:
    """Go back to a backup, on every device. Tools may stay open.

    What has been added since goes to the trash, and what limits agents stays as it is. The store as it is now is
    backed up first or, if it is damaged, set aside.
    """
    path = find_backup(call, name) if name else _to_recover(call)
    previous, set_aside = _put_in_place(call, path, "restored")
    _note_restored(call, path)
    if sql("SELECT 1 FROM remote").fetchone():
        call.notice("The next sync brings back what your remotes have that was added after this backup.")
    if not previous and sql("SELECT 1 FROM token UNION SELECT 1 FROM remote").fetchone():
        call.notice("Tokens and remotes come from the backup. If you have removed one since, check that it is gone.")
    return Restored(path.stem, previous.stem if previous else None, str(set_aside) if set_aside else None)


@operation("backup.start_afresh", Effect.DESTROY, person_only=True, lock="manual")
def start_afresh(call: Call) -> Afresh:
    """Set a damaged store aside and begin with an empty one. What can still be read of it goes to the trash."""
    if not (call.home.database.exists() and find_fault(call.home.database)):
        raise Conflict("The store is not damaged, so there is nothing to mend.")
    with restoring.empty_store(call.home) as empty:
        set_aside = _put_in_place(call, empty, N_("started afresh")).set_aside
    call.notice("The damaged store was set aside as {path}.", path=set_aside)
    return Afresh(str(set_aside))


def _put_in_place(call: Call, path: Path, action: str) -> restoring.Replaced:
    with suppress(CannotWrite):
        replacement.settle(call.home)

    def reconcile(replaced: apsw.Connection, is_whole: bool) -> None:
        turning = TurningBack(call, replaced)
        if is_whole:
            turning.run()
        else:
            turning.salvage()

    replaced = restoring.restore(call.home, path, reconcile)
    with call.transaction():
        call.touch(action, "backup", None)
        for record_type in RECORD_TYPES:
            local.note_erased(record_type)
    return replaced


def _to_recover(call: Call) -> Path:
    if good := newest_good(call):
        return good.path
    if rejected := newest_good(call, is_rejected=True):
        raise NotFound(
            "The only good backups hold what a restore has replaced. To go back to that all the same, give its "
            "name: {name}.",
            name=rejected.path.stem,
        )
    raise NotFound(
        "There is no good backup in {path}. Give a backup's file, or run 'memhub backup start-afresh'.",
        path=call.home.backups,
    )


def _note_restored(call: Call, path: Path) -> None:
    listed = next((each.path for each in list_backups(call.home) if each.path.resolve() == path.resolve()), None)
    backup_order.note(call.home, "restored", listed.stem if listed else "")
    if not listed:  # Recovery would otherwise have nothing but what this restore has replaced.
        with suppress(*CANNOT_WRITE, OSError):
            back_up(call.home, SCHEDULED)
