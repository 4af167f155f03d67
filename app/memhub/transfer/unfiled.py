"""What agents saved while their project was not known, and filing it."""

from typing import Annotated

from msgspec import Meta, Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import InvalidInput, NotFound
from memhub.core.operation import Effect, Limit, operation
from memhub.memory.models import CURRENT
from memhub.memory.nearest import compare_moved
from memhub.projects.models import GLOBAL, UNFILED, refuse_unfiled
from memhub.projects.resolve import identify_project
from memhub.store.database import sql
from memhub.store.labels import find_ref, label
from memhub.store.records import Ref
from memhub.transfer.move_records import move_records, tables_of_records
from memhub.transfer.records.duplicates import rename_namesakes

# What is worth filing, by table. An entity, a reply and a workflow's step go with what they belong to.
_WAITING = {
    "memory": CURRENT,
    "task": "finished_at IS NULL AND coalesce(expires_at > ?1, 1) AND id NOT IN (SELECT task_id FROM workflow_step)",
    "handoff": "status = 'waiting'",
    "message": "id = thread_id AND archived_at IS NULL",
    **dict.fromkeys(("workflow", "shared_state", "context_pack"), "1"),
}


class Unfiled(Struct):
    id: str
    type: str
    label: str
    author: str
    created_at: str


class Waiting(Struct):
    records: list[Unfiled]
    total: int


class Filed(Struct):
    filed: list[str]
    project: str


@operation("project.unfiled", Effect.READ)
def unfiled(call: Call, *, limit: Limit = 30) -> Waiting:
    """List what agents saved while their project was not known, newest first. No tool is briefed on it."""
    query = " UNION ALL ".join(
        f"SELECT id, '{table}', author, created_at FROM {table} "
        f"WHERE {condition} AND project_id = '{UNFILED}' AND deleted_at IS NULL"
        for table, condition in _WAITING.items()
    )
    rows = sql(f"{query} ORDER BY created_at DESC", clock.now()).fetchall()
    return Waiting(
        [Unfiled(id, type, label(Ref(type, id)) or "", *rest) for id, type, *rest in rows[:limit]], len(rows)
    )


@operation("project.file", Effect.WRITE, person_only=True, lock="manual", about_all_projects=True)
def file(
    call: Call,
    name: Annotated[str, "The project's name, alias, id or folder, or 'global'."],
    ids: Annotated[list[str], Meta(min_length=1, max_length=1000), "The unfiled records' ids."],
) -> Filed:
    """Put unfiled memories, tasks and other records in a project."""
    destination = identify_project(name, call.caller.folder)
    if destination is None:
        raise InvalidInput("Name the project to file them in, or 'global'.")
    with call.transaction():
        refs = list(dict.fromkeys(map(_find_unfiled, ids)))
        scope = destination.register(call)
        refuse_unfiled(scope.project_id)
        move_records(call, (ref.id for ref in refs), UNFILED, scope.project_id)
        rename_namesakes(call)
        for ref in refs:
            call.touch("filed", ref.type, ref.id, scope.project_id)
    compare_moved(call, [ref.id for ref in refs])
    return Filed([ref.id for ref in refs], scope.name or GLOBAL)


def _find_unfiled(id: str) -> Ref:
    ref = find_ref(id)
    query = 'SELECT 1 FROM "{}" WHERE id = ? AND project_id = ? AND deleted_at IS NULL'
    if not (ref and ref.type in tables_of_records() and sql(query.format(ref.type), ref.id, UNFILED).fetchone()):
        raise NotFound("Nothing unfiled has the id '{id}'. List them with 'memhub project unfiled'.", id=id[:80])
    return ref
