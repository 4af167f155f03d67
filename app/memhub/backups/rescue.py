"""Taking single memories out of a backup, leaving everything else as it is."""

from contextlib import closing
from typing import Annotated

import apsw
from msgspec import Struct

from memhub.backups.operations import find_backup
from memhub.backups.read import copies_from, rows
from memhub.core.call import Call
from memhub.core.errors import Conflict
from memhub.core.ids import clean_id
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, Limit, operation
from memhub.memory import fields
from memhub.memory.models import Memory, fingerprint
from memhub.memory.recover import bring_back
from memhub.memory.views import Memories, Viewer
from memhub.projects.models import GLOBAL
from memhub.store import trash
from memhub.store.database import reading, sql
from memhub.store.records import require_one
from memhub.store.restore import require_ours
from memhub.store.sqlite import connect

Name = Annotated[str, Verbatim, "A backup's name or file."]


class Missing(Struct):
    id: str
    text: str
    reason: str
    project: str
    author: str
    created_at: str
    # What it says now; None if it is gone.
    now: str | None


class Missed(Struct):
    memories: list[Missing]
    total: int


@operation("backup.memories", Effect.READ, person_only=True, lock="manual")
def memories(
    call: Call, name: Name, *, query: Annotated[str, "Only those with all of these words."] = "", limit: Limit = 50
) -> Missed:
    """List a backup's memories that are gone now, or worded differently, newest first."""
    words, found = query.casefold().split(), []
    with closing(_open(call, name)) as backup, reading():
        for id, text, reason, project, author, created_at in rows(
            backup,
            "SELECT memory.id, text, reason, project.name, author, memory.created_at FROM memory "
            "LEFT JOIN project ON project.id = project_id WHERE memory.deleted_at IS NULL ORDER BY memory.seq DESC",
        ):
            if all(word in f"{text}\n{reason}".casefold() for word in words) and not _is_here(id, text, reason):
                now = sql("SELECT text FROM memory WHERE id = ? AND deleted_at IS NULL", id).get
                found.append(Missing(id, text, reason, project or GLOBAL, author, created_at, now))
    return Missed(found[:limit], len(found))


@operation("backup.rescue", Effect.WRITE, person_only=True, lock="manual")
def rescue(call: Call, name: Name, ids: fields.MemoryIds) -> Memories:
    """Bring memories back from a backup, on every device. One that is worded differently now is added beside it."""
    with closing(_open(call, name)) as backup:
        wanted = [copies_from(backup, Memory.record_type(), id) for id in {_find(backup, id) for id in ids}]
    with call.transaction():
        rescued = []
        for copies in wanted:
            id, content = copies[0]["id"], copies[0]["content"]
            if _is_here(id, content["text"], content["reason"]):
                raise Conflict("{id} is here, with the same words. There is nothing to bring back.", id=id)
            rescued.append(bring_back(call, copies))
            trash.drop_returned(rescued[-1])
        return Memories(Viewer(call.scope, call.translate).views(rescued))


def _open(call: Call, name: str) -> apsw.Connection:
    path = find_backup(call, name)
    require_ours(path)
    return connect(path, read_only=True)


def _is_here(id: str, text: str, reason: str) -> bool:
    """As itself, or as the memory that an earlier rescue put beside it."""
    for project_id, *words in sql("SELECT project_id, text, reason FROM memory WHERE id = ?", id):
        duplicate = "SELECT 1 FROM memory WHERE fingerprint = ? AND text = ? AND reason = ?"
        return words == [text, reason] or bool(sql(duplicate, fingerprint(project_id, text), text, reason).fetchone())
    return False


def _find(backup: apsw.Connection, given: str) -> str:
    prefix = clean_id(given)[:80]
    query = "SELECT id FROM memory WHERE id >= ?1 AND id < ?1 || '~' AND deleted_at IS NULL LIMIT 6"
    ids: list[str] = [id for (id,) in rows(backup, query, prefix)]
    require_one(prefix, "memory", ids)
    return ids[0]
