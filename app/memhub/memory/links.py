"""Typed links from memories and entities to any record, and the graph that they make."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from memhub.core.call import Call
from memhub.core.errors import InvalidInput, NotFound
from memhub.core.ids import ID_LENGTH, clean_id
from memhub.core.operation import AllProjects, Effect, operation
from memhub.memory.entities import find_entity
from memhub.memory.filters import Filter
from memhub.memory.models import Entity, Memory
from memhub.memory.replacing import SUPERSEDES, replace
from memhub.store import links, people, trash
from memhub.store.database import sql
from memhub.store.labels import find_ref, label
from memhub.store.records import Ref

RELATIONS = ("supports", "contradicts", "depends_on", "derived_from", "related_to", SUPERSEDES)
ABOUT = "about"

End = Annotated[str, "A record's id, or an entity's name."]
Relation = Annotated[str, Meta(max_length=64), f"How they relate: {', '.join(RELATIONS)}, or a word of your own."]


class LinkView(Struct):
    relation: str
    direction: Literal["out", "in"]
    type: str
    id: str
    label: str
    author: str


class Links(Struct):
    id: str
    links: list[LinkView]


class Node(Struct):
    id: str
    type: str
    label: str


class Edge(Struct, frozen=True):
    source: str
    relation: str
    target: str


class Graph(Struct):
    nodes: list[Node]
    edges: list[Edge]
    has_more: bool


def link_views(record_id: str) -> list[LinkView]:
    views = []
    for found in links.links_of(record_id):
        other = found.other_end(record_id)
        if (text := label(other)) is not None:
            direction: Literal["out", "in"] = "out" if found.source_id == record_id else "in"
            views.append(LinkView(found.relation, direction, other.type, other.id, text, people.shown(found.author)))
    return views


@operation("memory.link", Effect.WRITE, scoped=True)
def link(call: Call, source: End, relation: Relation, target: End) -> Links:
    """Link a memory or an entity to another record. Linking with `supersedes` replaces the target."""
    first, second, relation = _end(call, source), _end(call, target), _tidy_relation(relation)
    if first == second:
        raise InvalidInput("A record cannot be linked to itself. Give two different ones.")
    if relation == SUPERSEDES:
        newer = Memory.find(first.id)
        if newer.shown_state != "active":
            raise InvalidInput("{id} is {state}. Restore it first.", id=newer.id, state=newer.shown_state)
        replace(call, Memory.find(second.id), newer)
    elif not links.find_link(first.id, relation, second.id):
        links.connect(call, first, relation, second)
        call.touch("linked", first.type, first.id, call.scope.project_id)
    return Links(first.id, link_views(first.id))


@operation("memory.unlink", Effect.WRITE, scoped=True)
def unlink(call: Call, source: End, relation: Relation, target: End) -> Links:
    """Remove a link."""
    first, second, relation = _end(call, source), _end(call, target), _tidy_relation(relation)
    found = links.find_link(first.id, relation, second.id)
    if found is None:
        raise NotFound("There is no such link. Show {id} to see its links.", id=first.id)
    if relation == SUPERSEDES:
        raise InvalidInput("To undo a replacement, restore the older memory ({id}).", id=second.id)
    remove_link(call, found)
    call.touch("unlinked", first.type, first.id, call.scope.project_id)
    return Links(first.id, link_views(first.id))


def remove_link(call: Call, doomed: links.Link) -> None:
    """Unless the person does it, a copy goes to the trash, with the entities at its ends, which may go next."""
    if not call.caller.is_user:
        ends = Entity.where("id IN (?, ?)", doomed.source_id, doomed.target_id)
        trash.put([copy for each in (doomed, *ends) for copy in trash.copies_of(each)], "agent", call.caller.name)
    doomed.erase(call, quiet=True)


@operation("memory.graph", Effect.READ, scoped=True)
def graph(
    call: Call,
    around: Annotated[str | None, "A record's id or an entity's name. Default: all that is linked."] = None,
    *,
    all_projects: AllProjects = False,
    depth: Annotated[int, Meta(ge=1, le=5), "How many links to follow."] = 2,
    limit: Annotated[int, Meta(ge=2, le=500), "The most records to include."] = 80,
) -> Graph:
    """Show linked memories and entities as nodes and edges."""
    frontier = [_end(call, around)] if around else _linked(Filter(call.scope, all_projects), limit)
    nodes: dict[str, Node] = {}
    edges: dict[Edge, None] = {}
    for _ in range(depth + 1):
        reached = []
        for ref in frontier:
            if ref.id not in nodes and len(nodes) < limit and (text := label(ref)) is not None:
                nodes[ref.id] = Node(ref.id, ref.type, text)
                for edge, other in _edges(ref, limit):
                    edges[edge] = None
                    reached.append(other)
        frontier = reached
    shown = [edge for edge in edges if edge.source in nodes and edge.target in nodes]
    return Graph(list(nodes.values()), shown, has_more=len(nodes) == limit)


def _edges(ref: Ref, limit: int) -> list[tuple[Edge, Ref]]:
    found = [
        (Edge(each.source_id, each.relation, each.target_id), each.other_end(ref.id)) for each in links.links_of(ref.id)
    ]
    if ref.type == "memory":
        memory = Memory.find(ref.id)
        if entity := memory.entity and find_entity(memory.project_id, memory.entity):
            found.append((Edge(ref.id, ABOUT, entity.id), entity.ref))
    elif ref.type == "entity":
        subject = Entity.find(ref.id)
        condition = "entity != '' AND entity = ? AND +project_id IS ? AND +state = 'active' LIMIT ?"
        about = Memory.where(condition, subject.name, subject.project_id, limit)
        found += [(Edge(memory.id, ABOUT, ref.id), memory.ref) for memory in about]
    return found


def _linked(allowed: Filter, limit: int) -> list[Ref]:
    """Where a whole project's graph starts: its newest entities and linked memories."""
    condition, values = allowed.where()
    memories = sql(
        "SELECT DISTINCT id FROM (SELECT source_id FROM link WHERE deleted_at IS NULL ORDER BY seq DESC LIMIT 5000) "
        f"CROSS JOIN memory ON id = source_id WHERE {condition} LIMIT ?",
        *values,
        limit // 2,
    ).fetchall()
    in_project, project = allowed.conditions.get("project", ("1", []))
    entities = Entity.where(f"{in_project} ORDER BY seq DESC LIMIT ?", *project, limit // 3)
    return [entity.ref for entity in entities] + [Ref("memory", row[0]) for row in memories]


def _end(call: Call, name: str) -> Ref:
    entity = find_entity(call.scope.project_id, name.strip()) or find_entity(None, name.strip())
    if entity:
        return entity.ref
    ref = find_ref(name) if len(clean_id(name)) == ID_LENGTH else None
    return ref if ref and label(ref) is not None else Memory.find(name).ref


def _tidy_relation(relation: str) -> str:
    tidied = links.tidy_relation(relation)
    if not tidied:
        raise InvalidInput("The relation is empty. Use one such as: {nearest}.", nearest=RELATIONS)
    return tidied
