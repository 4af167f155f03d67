"""Listing memories, and reading one in full."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any, get_args

from msgspec import Meta, Struct

from memhub.core import clock
from memhub.core.call import PERSON, Call
from memhub.core.operation import AllProjects, Effect, Limit, builtins, operation
from memhub.memory import fields, filters
from memhub.memory.filters import Filter
from memhub.memory.links import LinkView, link_views
from memhub.memory.models import Feedback, Memory, State, partition_name
from memhub.memory.views import MemoryView, Viewer
from memhub.projects.models import project_names
from memhub.store import people
from memhub.store.database import sql


class Page(Struct):
    memories: list[MemoryView]
    has_more: bool
    total: int


class FeedbackView(Struct):
    author: str
    verdict: str
    reason: str
    updated_at: str


class MemoryDetail(MemoryView, kw_only=True):
    provenance: dict[str, str]
    notes: list[dict[str, str]]
    links: list[LinkView]
    feedback: list[FeedbackView]


@operation("memory.list", Effect.READ, scoped=True)
def list_memories(
    call: Call,
    *,
    all_projects: AllProjects = False,
    kind: filters.KindFilter = None,
    tags: filters.TagsFilter = None,
    author: filters.AuthorFilter = None,
    since: filters.Since = None,
    until: filters.Until = None,
    linked_to: filters.LinkedTo = None,
    entity: filters.EntityFilter = None,
    state: filters.StateFilter = "active",
    tier: filters.TierFilter = None,
    pinned: filters.PinnedFilter = False,
    limit: Limit = 30,
    offset: Annotated[int, Meta(ge=0, le=10**9), "How many to skip."] = 0,
) -> Page:
    """List memories, newest first: the project's and the global ones, or all when outside any project."""
    filters.mention_unknown_project(call)
    allowed = filters.Filter(
        call.scope, all_projects, kind, tags, author, since, until, linked_to, entity, state, tier, pinned
    )
    memories = newest(allowed, limit, offset)
    total = offset + len(memories) if 0 < len(memories) < limit else _total(allowed)
    return Page(Viewer(call.scope, call.translate).views(memories), total > offset + limit, total)


def _total(allowed: Filter) -> int:
    if _is_narrowed(allowed):
        condition, values = allowed.where()
        return int(sql(f"SELECT count(*) FROM memory WHERE {condition}", *values).get)
    states = ((value, count) for _, facet, value, count in _counts(allowed) if facet == "state")
    return sum(count for state, count in states if allowed.state in (state, "all"))


def _is_narrowed(allowed: Filter) -> bool:
    return bool(allowed.conditions.keys() - {"state", "project"})


def newest(allowed: filters.Filter, limit: int, offset: int = 0) -> list[Memory]:
    condition, values = allowed.where()
    order = "ORDER BY created_at DESC, seq DESC"
    # One walk down the index for each project and state: with OR, SQLite would sort them all.
    projects: list[dict[str, Any]]
    projects = [{}] if allowed.partition_names is None else [{"project_id": id} for id in allowed.scope.project_ids]
    states = [{"state": state} for state in get_args(State)] if allowed.state == "all" else [{}]
    found: list[tuple[str, int]] = []
    for walk in (project | state for project in projects for state in states):
        narrowed = "".join(f"{column} IS ? AND " for column in walk) + condition
        query = f"SELECT created_at, seq FROM memory WHERE {narrowed} {order} LIMIT ?"
        found += sql(query, *walk.values(), *values, limit + offset)
    seqs = [seq for _, seq in sorted(found, reverse=True)[offset : offset + limit]]
    return Memory.numbered(seqs)


@operation("memory.show", Effect.READ)
def show(call: Call, id: fields.MemoryId) -> MemoryDetail:
    """Show one memory in full, with its links, notes and feedback."""
    memory = Memory.find(id)
    feedback = Feedback.where("memory_id = ? ORDER BY seq", memory.id)
    return MemoryDetail(
        **Viewer(call.scope, call.translate).fields(memory),
        provenance=memory.provenance,
        notes=[note | {"author": people.shown(note["author"])} for note in memory.notes],
        links=link_views(memory.id),
        feedback=[
            FeedbackView(people.shown(item.author), item.verdict, item.reason, item.updated_at) for item in feedback
        ],
    )


_MAX_TAGS = 100
_FACETS = ("kind", "tier", "author", "project", "tag")


class Stats(Struct):
    current: int
    pinned: int
    states: dict[str, int]
    # These count current memories alone, most frequent first.
    kinds: dict[str, int]
    tiers: dict[str, int]
    authors: dict[str, int]
    projects: dict[str, int]
    tags: dict[str, int]


@operation("memory.stats", Effect.READ, scoped=True)
def stats(
    call: Call,
    *,
    all_projects: AllProjects = False,
    kind: filters.KindFilter = None,
    tags: filters.TagsFilter = None,
    author: filters.AuthorFilter = None,
    since: filters.Since = None,
    entity: filters.EntityFilter = None,
    state: filters.StateFilter = "active",
    tier: filters.TierFilter = None,
    pinned: filters.PinnedFilter = False,
) -> Stats:
    """Count memories by state, kind, tier, author, project and tag. Each count heeds every filter but its own."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    names = project_names()
    allowed = Filter(call.scope, all_projects, kind, tags, author, since, None, None, entity, state, tier, pinned)
    is_plain = state == "active" and not _is_narrowed(allowed)
    for partition, facet, value, count in _counts(allowed) if is_plain else _counts_within(allowed):
        if facet == "author" and (person_id := people.split(value)[0]):  # As the filter does, with their tools.
            value = builtins(people.shown(people.name_of(person_id, PERSON)), call.translate)
        counts[facet][value] += count
        if (facet, value) == ("state", "active"):
            counts["project"][names[partition or None]] += count
    kinds, tiers, authors, projects, used = (_ranked(counts[facet]) for facet in _FACETS)
    states, used = dict(+counts["state"]), dict(islice(used.items(), _MAX_TAGS))
    return Stats(counts["state"]["active"], counts["pinned"]["1"], states, kinds, tiers, authors, projects, used)


def _counts_within(allowed: Filter) -> Iterator[tuple[str, str, str, int]]:
    shown_state = f"iif(state = 'active' AND expires_at <= '{clock.now()}', 'expired', state)"
    for facet, column, source, others in (
        ("state", shown_state, "memory", replace(allowed, state="all")),
        ("kind", "kind", "memory", replace(allowed, kind=None)),
        ("tier", "tier", "memory", replace(allowed, tier=None)),
        ("author", "author", "memory", replace(allowed, author=None)),
        ("pinned", "pinned", "memory", replace(allowed, pinned=False)),
        ("tag", "tag.value", "memory, json_each(memory.tags) tag", replace(allowed, tags=None)),
    ):
        condition, values = others.where()
        query = f"SELECT project_id, {column}, count(*) FROM {source} WHERE {condition} GROUP BY 1, 2"
        yield from ((partition_name(id), facet, str(value), count) for id, value, count in sql(query, *values))


def _counts(allowed: Filter) -> Iterator[tuple[str, str, str, int]]:
    """Triggers keep `memory_count` in step with every write. Expiry is no write, so it is made up for here."""
    expired = replace(allowed, state="expired")
    partitions = expired.partition_names
    for row in sql("SELECT * FROM memory_count WHERE (facet, value) != ('state', 'forgotten')"):
        if partitions is None or row[0] in partitions:
            yield row
    condition, values = expired.where()
    for project_id, kind, tier, author, pinned, tags in sql(
        f"SELECT project_id, kind, tier, author, pinned, tags FROM memory INDEXED BY memory_expiring WHERE {condition}",
        *values,
    ):
        partition, facets = (
            partition_name(project_id),
            {"state": "active", "kind": kind, "tier": tier, "author": author},
        )
        yield partition, "state", "expired", 1
        yield from ((partition, facet, str(value), -1) for facet, value in (facets | {"pinned": pinned}).items())
        yield from ((partition, "tag", tag, -1) for tag in json.loads(tags))


def _ranked(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted((+counts).items(), key=lambda each: (-each[1], each[0])))
