"""Removing forgotten memories from where they outlive forgetting: the backups, and the sync branch's history."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.errors import Conflict, HubError
from memhub.core.ids import clean_id
from memhub.core.operation import Effect, operation
from memhub.memory.copies import Copies, find_copies
from memhub.memory.entities import find_entity
from memhub.memory.forget import is_unused
from memhub.memory.models import KEYWORDS, Memory
from memhub.store import local
from memhub.store.backup_files import list_backups
from memhub.store.database import sql
from memhub.store.links import links_of
from memhub.store.records import Record, require_one
from memhub.store.restore import rewriting
from memhub.transfer.models import Remote
from memhub.transfer.sync.exchange import Exchanged, Failure, exchange
from memhub.transfer.sync.remotes import all_remotes, exclusively, repository_of

# Forgotten by a person: what waits in the trash is not yet anyone's choice to erase.
_FORGOTTEN = "SELECT id FROM memory WHERE deleted_at IS NOT NULL AND id NOT IN (SELECT record_id FROM trash)"


class Scrubbed(Struct):
    ok: bool
    # The backups and the remotes that were cleared, and the files that still hold a copy.
    cleared: Copies
    failures: list[Failure]


@operation("memory.scrub", Effect.DESTROY, person_only=True, lock="manual")
def scrub(
    call: Call, ids: Annotated[list[str] | None, "The forgotten memories' ids. Default: all that are forgotten."] = None
) -> Scrubbed:
    """Remove forgotten memories from every backup, and from the history of the sync branch.

    The branch is replaced by one commit that holds all its records. Other devices follow at their next sync.
    """
    ids = [_forgotten(id) for id in ids] if ids else [id for (id,) in sql(_FORGOTTEN)]
    copies = find_copies(call.home, ids)
    result = Scrubbed(True, Copies(files=copies.files), [])
    for backup in list_backups(call.home):
        if backup.path.stem in copies.backups:
            with _noting_failure(call, result, backup.path.stem):
                _scrub_backup(call, backup.path, ids)
                result.cleared.backups.append(backup.path.stem)
    with exclusively(call):
        for remote in all_remotes():
            if remote.name in copies.remotes:
                with _noting_failure(call, result, remote.name):
                    _scrub_remote(call, remote)
                    result.cleared.remotes.append(remote.name)
    for path in copies.files:
        call.notice("{path} may still hold a copy. Delete it yourself if you do not need it.", path=path)
    return result


@contextmanager
def _noting_failure(call: Call, result: Scrubbed, name: str) -> Iterator[None]:
    try:
        yield
    except HubError as error:
        result.ok = False
        result.failures.append(Failure(name, error.code, error.message(call.translate)))


def _forgotten(given: str) -> str:
    prefix = clean_id(given)[:80]
    ids = [id for (id,) in sql("SELECT id FROM memory WHERE id >= ?1 AND id < ?1 || '~' LIMIT 6", prefix)]
    require_one(prefix, "memory", ids)
    if not sql(f"{_FORGOTTEN} AND id = ?", ids[0]).fetchone():
        raise Conflict("{id} is still here, or in the trash. Forget it first.", id=ids[0])
    return str(ids[0])


def _scrub_backup(call: Call, path: Path, ids: list[str]) -> None:
    """It is left with no tombstone either, which a restore would carry to other devices as a new deletion."""
    with rewriting(call.home, path):
        for id in ids:
            sql("DELETE FROM trash WHERE record_id = ?", id)
            for memory in Memory.ever("id = ?", id):
                for record in (*memory.belongings(), *links_of(id), memory):
                    _discard(record)
                entity = find_entity(memory.project_id, memory.entity) if memory.entity else None
                if entity and is_unused(entity):
                    _discard(entity)
        KEYWORDS.scrub()


def _discard(record: Record) -> None:
    sql("DELETE FROM revision WHERE record_id = ?", record.id)
    sql("DELETE FROM fork WHERE record_id = ?", record.id)
    record.discard()


def _scrub_remote(call: Call, remote: Remote) -> None:
    """The sync takes the text out of the newest files, and then only those are kept."""
    exchange(call, remote, Exchanged(remote.name))
    tip = sql("SELECT pulled_commit FROM remote WHERE id = ?", remote.id).get
    if tip:
        commit = repository_of(call, remote).drop_history(tip, local.device_id())
        with call.transaction():
            sql("UPDATE remote SET pulled_commit = ? WHERE id = ?", commit, remote.id)
