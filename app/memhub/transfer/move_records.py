"""Moving some of a project's records to another, with whatever has to go along."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from memhub.core.call import Call
from memhub.memory.entities import ensure_entity, find_entity
from memhub.memory.models import Entity, Memory
from memhub.memory.replacing import RESEMBLES
from memhub.store.database import sql
from memhub.store.links import Link
from memhub.transfer.merge_projects import join_entity
from memhub.transfer.record_types import RECORD_TYPES, tables_with_projects

_IDS = "(SELECT value FROM json_each(?1))"
# This device's rows about a record, each with the column that names the record.
_FOLLOWERS = {
    "lease": "subject",
    "workspace": "id",
    "job": "subject_id",
    "approval": "task_id",
    "activity": "record_id",
}


def tables_of_records() -> list[str]:
    """Those whose records belong to a project."""
    return [table for table in tables_with_projects() if table in RECORD_TYPES]


def move_records(call: Call, ids: Iterable[str], source_id: str, target_id: str | None) -> int:
    """Each gets a new revision. Returns how many were moved; one that is not in the source project stays."""
    chosen = json.dumps(_with_dependents(list(ids)))
    condition = f"id IN {_IDS} AND +project_id = ?2"
    moved: list[Any] = []
    for table in tables_of_records():
        if table != Entity.record_type():
            moved += RECORD_TYPES[table].where(condition, chosen, source_id)
    for record in moved:
        record.project_id = target_id
        record.commit(call, "moved", quiet=True)
    names = {record.entity for record in moved if isinstance(record, Memory) and record.entity}
    for name in names | {entity.name for entity in Entity.where(condition, chosen, source_id)}:
        _move_entity(call, name, source_id, target_id)
    _part_near_copies(call, chosen)
    for table, column in _FOLLOWERS.items():
        update = f"UPDATE OR IGNORE {table} SET project_id = ?3 WHERE {column} IN {_IDS} AND project_id = ?2"
        sql(update, chosen, source_id, target_id)
    return len(moved)


def _with_dependents(ids: Collection[str]) -> list[str]:
    """A thread and a workflow stay whole."""
    rows = sql(
        f"SELECT id FROM message WHERE thread_id IN {_IDS} UNION "
        f"SELECT task_id FROM workflow_step WHERE workflow_id IN {_IDS} UNION "
        f"SELECT value FROM json_each(?1) WHERE value NOT IN (SELECT id FROM message WHERE id IN {_IDS})",
        json.dumps(list(ids)),
    )
    return [id for (id,) in rows]


def _part_near_copies(call: Call, chosen: str) -> None:
    """Memories of two projects are no rivals, and a decision between them would take one from its project."""
    project = "(SELECT project_id FROM memory WHERE id = {})"
    are_apart = f"{project.format('source_id')} != {project.format('target_id')}"
    condition = f"(source_id IN {_IDS} OR target_id IN {_IDS}) AND +relation = ?2 AND +deleted_at IS NULL"
    for link in Link.ever(f"{condition} AND {are_apart}", chosen, RESEMBLES):
        link.erase(call, quiet=True)


def _move_entity(call: Call, name: str, source_id: str, target_id: str | None) -> None:
    """It is in both projects while both have memories about it."""
    entity = find_entity(source_id, name)
    about = "SELECT 1 FROM memory WHERE entity != '' AND entity = ? AND +project_id = ? LIMIT 1"
    if entity is None or sql(about, name, source_id).fetchone():
        copy = ensure_entity(call, target_id, name)
        if entity and copy and entity.kind and not copy.kind:
            copy.kind = entity.kind
            copy.commit(call, "edited", quiet=True)
    elif duplicate := find_entity(target_id, name):
        join_entity(call, entity, duplicate)
    else:
        entity.project_id = target_id
        entity.commit(call, "moved", quiet=True)
