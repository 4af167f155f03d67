"""Entities: the named things that memories are about."""

from msgspec import Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.operation import AllProjects, Effect, Limit, operation
from memhub.memory.filters import in_projects
from memhub.memory.models import CURRENT, Entity
from memhub.projects.models import project_names
from memhub.store.database import sql

MAX_NAME_LENGTH = 500


class EntityView(Struct):
    id: str
    name: str
    kind: str
    project: str
    memories: int


class Entities(Struct):
    entities: list[EntityView]


def find_entity(project_id: str | None, name: str) -> Entity | None:
    return Entity.first("name = ? AND project_id IS ?", name, project_id)


def ensure_entity(call: Call, project_id: str | None, name: str) -> Entity | None:
    if not name:
        return None
    if len(name) > MAX_NAME_LENGTH:
        raise InvalidInput("An entity's name has at most {limit} characters. Shorten it.", limit=MAX_NAME_LENGTH)
    return find_entity(project_id, name) or Entity(project_id=project_id, name=name).commit(call, "added", quiet=True)


@operation("memory.entities", Effect.READ, scoped=True)
def entities(
    call: Call,
    *,
    all_projects: AllProjects = False,
    limit: Limit = 200,
) -> Entities:
    """List the things that memories are about."""
    scope, ids = in_projects(call.scope)
    rows = sql(
        "SELECT id, name, kind, project_id, (SELECT count(*) FROM memory WHERE entity != '' AND entity = e.name "
        f"AND +project_id IS e.project_id AND +{CURRENT}) FROM entity e "
        f"WHERE deleted_at IS NULL AND (? OR {scope}) ORDER BY name LIMIT ?",
        clock.now(),
        all_projects or call.scope.is_open,
        *ids,
        limit,
    )
    names = project_names()
    return Entities([EntityView(id, name, kind, names[project], count) for id, name, kind, project, count in rows])
