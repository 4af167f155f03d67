"""Merging one project into another."""

from typing import Annotated

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.operation import Effect, operation
from memhub.memory.entities import find_entity
from memhub.memory.models import Entity
from memhub.memory.nearest import compare_moved
from memhub.projects.models import Project, keep_pause, refuse_unfiled
from memhub.projects.operations import changing
from memhub.projects.resolve import require_project
from memhub.projects.views import ProjectView, view
from memhub.store import links, local
from memhub.store.database import sql
from memhub.store.records import Record
from memhub.transfer.record_types import RECORD_TYPES, tables_with_projects


class Merged(Struct):
    project: ProjectView
    # How many records of each type were moved.
    moved: dict[str, int]


@operation("project.merge", Effect.DESTROY, person_only=True, lock="manual", about_all_projects=True)
def merge(
    call: Call,
    name: Annotated[str, "The project to dissolve."],
    into: Annotated[str, "The project that takes everything of it."],
) -> Merged:
    """Move everything of one project into another. Its names and folders then lead there. This cannot be undone."""
    source_id = require_project(name, call.caller.folder).id
    refuse_unfiled(source_id)
    with changing(call, into, "edited") as target:
        source = require_project(source_id, None)
        if source.id == target.id:
            raise InvalidInput("Both names mean project {name}. Give two different projects.", name=target.name)
        memory_ids = [id for (id,) in sql("SELECT id FROM memory WHERE project_id = ? ORDER BY seq", source.id)]
        moved = absorb(call, source, target)
    compare_moved(call, memory_ids)
    return Merged(view(target), moved)


def absorb(call: Call, source: Project, target: Project) -> dict[str, int]:
    """Move everything of `source` into `target`, which is left to be saved."""
    _join_entities(call, source, target)
    moved = _move_rows(call, source, target)
    _move_links(call, source, target)
    move_identity(call, source, target)
    local.note_erased(Project.record_type())
    return moved


def _move_rows(call: Call, source: Project, target: Project) -> dict[str, int]:
    moved = {}
    for table in tables_with_projects():
        if table in RECORD_TYPES:
            ids = sql(f'SELECT id FROM "{table}" WHERE project_id = ? AND deleted_at IS NULL', source.id).fetchall()
            for done, (id,) in enumerate(ids, 1):
                record = RECORD_TYPES[table].find(id)
                record.project_id = target.id  # type: ignore[attr-defined]
                record.commit(call, "moved", quiet=True)
                moved[table] = done
                call.progress(done, len(ids))
        # What is left has no history to keep: tombstones, and this device's folders and activity.
        sql(f'UPDATE OR IGNORE "{table}" SET project_id = ? WHERE project_id = ?', target.id, source.id)
    return moved


def _join_entities(call: Call, source: Project, target: Project) -> None:
    """An entity is its name within a project, so two of one name become one."""
    for entity in Entity.where("project_id = ?", source.id):
        if duplicate := find_entity(target.id, entity.name):
            join_entity(call, entity, duplicate)


def join_entity(call: Call, entity: Entity, duplicate: Entity) -> None:
    if entity.kind and not duplicate.kind:
        duplicate.kind = entity.kind
        duplicate.commit(call, "edited", quiet=True)
    _move_links(call, entity, duplicate)
    entity.erase(call, "merged", quiet=True)


def _move_links(call: Call, old: Record, new: Record) -> None:
    for link in links.links_of(old.id):
        source_id, target_id = (new.id if id == old.id else id for id in (link.source_id, link.target_id))
        if source_id == target_id or links.find_link(source_id, link.relation, target_id):
            link.erase(call, quiet=True)
        else:
            link.source_id, link.target_id = source_id, target_id
            link.commit(call, "moved", quiet=True)


def move_identity(call: Call, source: Project, target: Project) -> None:
    for name in (source.name, *source.aliases):
        if not target.is_called(name):
            target.aliases = [*target.aliases, name]
    target.take_keys([source.key, *source.former_keys, source.id])
    target.root_commit = target.root_commit or source.root_commit
    target.description = target.description or source.description
    keep_pause(source.id, target.id)
    for earlier in Project.ever("merged_into = ?", source.id):
        earlier.merged_into = target.id
        earlier.commit(call, "merged", quiet=True)
    source.merged_into = target.id
    source.commit(call, "merged")
