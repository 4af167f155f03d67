"""The store as server-memory's knowledge graph: an observation is a memory about an entity, a relation is a link.

A project's graph also shows the global entities, and those of one name as one. That server lets a relation name an
entity that does not exist; here such an end is an entity with no type and no observations, which is left out
of every list.
"""

from collections.abc import Iterable
from itertools import product
from typing import Annotated

from msgspec import Struct, field

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import InvalidInput, NotFound
from memhub.core.operation import Effect, operation
from memhub.memory.entities import ensure_entity, find_entity
from memhub.memory.fields import check_content, tidy_text
from memhub.memory.filters import in_projects
from memhub.memory.forget import forget
from memhub.memory.links import remove_link
from memhub.memory.models import CURRENT, Entity, Memory
from memhub.store import links, trash
from memhub.store.database import sql

_UNTYPED = "unknown"


class Subject(Struct, rename="camel"):
    name: str
    entity_type: str
    observations: list[str] = []


class Relation(Struct, rename="camel"):
    source: str = field(name="from")
    target: str = field(name="to")
    relation_type: str


class Additions(Struct, rename="camel"):
    entity_name: str
    contents: list[str]


class Deletions(Struct, rename="camel"):
    entity_name: str
    observations: list[str]


class Added(Struct, rename="camel"):
    entity_name: str
    added_observations: list[str]


class NewEntities(Struct):
    entities: list[Subject]


class NewRelations(Struct):
    relations: list[Relation]


class NewObservations(Struct):
    results: list[Added]


class Removed(Struct):
    removed: int


class KnowledgeGraph(Struct):
    entities: list[Subject]
    relations: list[Relation]


Names = Annotated[list[str], "The entities' names."]
Relations = Annotated[list[Relation], "Each has from, to and relationType."]


@operation("graph.create_entities", Effect.WRITE, scoped=True)
def create_entities(
    call: Call, entities: Annotated[list[Subject], "Each has name, entityType and observations."]
) -> NewEntities:
    """Add entities with their observations. One that exists is left as it is."""
    created = []
    for subject in entities:
        if not any(entity.kind for entity in _named(call, subject.name)):
            entity = _own(call, subject.name)
            entity.kind = tidy_text(subject.entity_type) or _UNTYPED
            entity.commit(call, "added")
            created.append(Subject(entity.name, entity.kind, _observe(call, entity, subject.observations)))
    return NewEntities(created)


@operation("graph.create_relations", Effect.WRITE, scoped=True)
def create_relations(call: Call, relations: Relations) -> NewRelations:
    """Relate entities to each other."""
    created = []
    for relation in relations:
        if not _links(call, relation):
            source, target = _own(call, relation.source), _own(call, relation.target)
            links.connect(call, source.ref, relation.relation_type, target.ref)
            call.touch("linked", "entity", source.id, source.project_id)
            created.append(Relation(source.name, target.name, relation.relation_type))
    return NewRelations(created)


@operation("graph.add_observations", Effect.WRITE, scoped=True)
def add_observations(
    call: Call, observations: Annotated[list[Additions], "Each has entityName and contents."]
) -> NewObservations:
    """Add observations to entities that exist. If one does not, nothing is added."""
    results = []
    for additions in observations:
        if not any(entity.kind or _memories_about(entity) for entity in _named(call, additions.entity_name)):
            raise NotFound("Entity with name {name} not found. Create it first.", name=additions.entity_name[:80])
        entity = _own(call, additions.entity_name)
        results.append(Added(entity.name, _observe(call, entity, additions.contents)))
    return NewObservations(results)


@operation("graph.delete_entities", Effect.DESTROY, scoped=True)
def delete_entities(call: Call, names: Names) -> Removed:
    """Erase entities, with their observations and relations. What an agent deletes waits in the trash."""
    entities = {entity.id: entity for name in names for entity in _named(call, name)}.values()
    count = len({entity.name for entity in entities})
    memories = [memory for entity in entities for memory in _memories_about(entity)]
    for entity in entities:
        for link in links.links_of(entity.id):
            _unlink(call, link)
    for entity in (still for each in entities for still in Entity.where("id = ?", each.id)):
        if entity.kind:
            trash.delete(call, entity)
        else:  # It says nothing that its memories do not.
            entity.erase(call)
    _forget(call, memories)
    return Removed(count)


@operation("graph.delete_observations", Effect.DESTROY, scoped=True)
def delete_observations(
    call: Call, deletions: Annotated[list[Deletions], "Each has entityName and observations."]
) -> Removed:
    """Erase observations. What an agent deletes waits in the trash."""
    doomed: dict[str, Memory] = {}
    for deletion in deletions:
        for entity in _named(call, deletion.entity_name):
            texts = set(map(tidy_text, deletion.observations))
            doomed |= {memory.id: memory for memory in _memories_about(entity) if memory.text in texts}
    _forget(call, list(doomed.values()))
    return Removed(len(doomed))


@operation("graph.delete_relations", Effect.DESTROY, scoped=True)
def delete_relations(call: Call, relations: Relations) -> Removed:
    """Remove relations. What an agent deletes waits in the trash."""
    removed = 0
    for relation in relations:
        for link in _links(call, relation):
            _unlink(call, link)
            call.touch("unlinked", "entity", link.source_id, call.scope.project_id)
            removed += 1
    return Removed(removed)


@operation("graph.read", Effect.READ, scoped=True)
def read(call: Call) -> KnowledgeGraph:
    """Show every entity, with its observations and relations."""
    scope, ids = in_projects(call.scope)
    # In the order they were declared, which for the end of a relation may be later than it was first named.
    declared = "(SELECT seq FROM revision WHERE record_id = entity.id AND revision.id = entity.revision)"
    found = Entity.where(f"{scope} ORDER BY {declared}", *ids)
    names = {entity.id: entity.name for entity in found}
    subjects: dict[str, Subject] = {}
    for entity in found:
        subject = subjects.setdefault(entity.name, Subject(entity.name, "", []))
        if entity.kind and (entity.project_id or not subject.entity_type):
            subject.entity_type = entity.kind

    query = f"SELECT entity, text FROM memory WHERE entity != '' AND {scope} AND {CURRENT} ORDER BY seq"
    for name, text in sql(query, *ids, clock.now()):
        if name in subjects:
            subjects[name].observations.append(text)
    between = links.Link.where("source_type = 'entity' ORDER BY seq")
    return KnowledgeGraph(
        [subject for subject in subjects.values() if subject.entity_type or subject.observations],
        [
            Relation(names[link.source_id], names[link.target_id], link.relation)
            for link in between
            if link.source_id in names and link.target_id in names
        ],
    )


@operation("graph.search", Effect.READ, scoped=True)
def search(call: Call, query: Annotated[str, "Text to find in a name, a type or an observation."]) -> KnowledgeGraph:
    """Show the entities that contain some text, in any case, with their relations."""
    graph, wanted = read(call), query.lower()
    return _around(
        graph,
        (e.name for e in graph.entities if any(wanted in t.lower() for t in (e.name, e.entity_type, *e.observations))),
    )


@operation("graph.open", Effect.READ, scoped=True)
def open_entities(call: Call, names: Names) -> KnowledgeGraph:
    """Show entities by name, with their relations."""
    return _around(read(call), map(tidy_text, names))


def _around(graph: KnowledgeGraph, names: Iterable[str]) -> KnowledgeGraph:
    chosen = set(names) & {entity.name for entity in graph.entities}
    return KnowledgeGraph(
        [entity for entity in graph.entities if entity.name in chosen],
        [relation for relation in graph.relations if relation.source in chosen or relation.target in chosen],
    )


def _named(call: Call, name: str) -> list[Entity]:
    """The entities that the graph shows as one, the project's own first."""
    project_ids = dict.fromkeys((call.scope.project_id, *call.scope.project_ids))
    return [entity for id in project_ids if (entity := find_entity(id, tidy_text(name)))]


def _own(call: Call, name: str) -> Entity:
    """What is said of an entity goes in the caller's project, even if the entity is known in every project."""
    entity = ensure_entity(call, call.scope.project_id, tidy_text(name))
    if entity is None:
        raise InvalidInput("An entity's name is empty. Give each one a name.")
    return entity


def _links(call: Call, relation: Relation) -> list[links.Link]:
    ends = product(_named(call, relation.source), _named(call, relation.target))
    return [link for a, b in ends if (link := links.find_link(a.id, relation.relation_type, b.id))]


def _memories_about(entity: Entity) -> list[Memory]:
    condition = f"entity != '' AND entity = ? AND +project_id IS ? AND +{CURRENT}"
    return Memory.where(condition, entity.name, entity.project_id, clock.now())


def _observe(call: Call, entity: Entity, texts: list[str]) -> list[str]:
    """Save the observations that are new, and return them."""
    known = {memory.text for each in _named(call, entity.name) for memory in _memories_about(each)}
    added = [text for text in dict.fromkeys(map(tidy_text, texts)) if text and text not in known]
    caller = call.caller
    for text in added:
        check_content(text, "")
        memory = Memory(project_id=entity.project_id, entity=entity.name, text=text, author=caller.name, via=caller.via)
        memory.provenance = {"session": caller.session} if caller.session else {}
        memory.commit(call, "saved")
    return added


def _forget(call: Call, memories: list[Memory]) -> None:
    if memories:
        forget(call, [memory.id for memory in memories])


def _unlink(call: Call, link: links.Link) -> None:
    """Remove a link, and any entity that was there only to be its end."""
    remove_link(call, link)
    for end in Entity.where("id IN (?, ?) AND kind = ''", link.source_id, link.target_id):
        if not (links.links_of(end.id) or _memories_about(end)):
            end.erase(call, quiet=True)
