"""Finding memories, and saying why each was found."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import peewee
from msgspec import Meta, Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import HubError
from memhub.core.ids import ID_LENGTH, clean_id
from memhub.core.operation import AllProjects, Effect, operation
from memhub.core.periods import asks_only_when, period_in
from memhub.core.terms import is_all_stop_words
from memhub.events import MemoriesSeen, NothingRecalled, publish
from memhub.memory import filters, worth
from memhub.memory.browse import newest
from memhub.memory.hits import Found, Hit, as_heirs, in_final_order, newer_first, with_challenger
from memhub.memory.models import KEYWORDS, VECTORS, Memory
from memhub.memory.replacing import successors_of
from memhub.memory.views import Viewer
from memhub.search import model as loaded
from memhub.search.index import Partitions
from memhub.search.keywords import KeywordQuery
from memhub.search.ranking import Ranked, rank_by_keywords
from memhub.search.vectors import Packed
from memhub.store.database import CANNOT_WRITE, best_effort_write, sql, unsynced, writing
from memhub.store.records import Table, json_field
from memhub.system.app_client import running_app

if TYPE_CHECKING:
    from memhub.search.encoder import Encoder
    from memhub.search.hybrid import HybridSearch

Mode = Literal["hybrid", "keyword", "newest"]
Query = Annotated[str, "A question, or any words, name or path. Empty lists the newest."]
Limit = Annotated[int, Meta(ge=1, le=100), "The most to return."]

MAX_QUERY_LENGTH = 4000
# How far below the limit hits are looked at, since feedback or a pin may raise one.
_REORDER_MARGIN = 10


class Recalled(Struct):
    results: list[Hit]
    mode: Mode
    # The project that was searched; None outside any.
    project: str | None


@operation("memory.recall", Effect.READ, scoped=True)
def recall(
    call: Call,
    query: Query = "",
    *,
    limit: Limit = 5,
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
    typing: Annotated[bool, "The last word may be unfinished."] = False,
) -> Recalled:
    """Find memories by meaning and by their words, best first.

    A time in the query, such as "last week" or "昨天", narrows it.
    It looks in the project, in those that its folder holds, and among global memories; outside any project,
    everywhere. Each hit is strong or weak: a weak one is the nearest there is, and may be beside the point.
    """
    filters.mention_unknown_project(call)
    allowed = filters.Filter(
        call.scope, all_projects, kind, tags, author, since, until, linked_to, entity, state, tier, pinned
    )
    found, mode = _in_its_period(call, query, allowed, limit) or search(call, query, allowed, limit, is_typing=typing)
    if mode != "newest":
        found = with_challenger(found, allowed)[:limit]
    if not found:
        filters.mention_unknown_kind(call, kind)
    if mode == "keyword" and loaded.is_missing(call.home):
        call.notice("Searched by keywords only: the search model is not installed ('memhub model install').")
    if mode != "newest" and call.caller.via != "window" and not any(item.ranked.is_strong for item in found):
        named = None if call.scope.root or call.scope.is_open else call.scope.project_id or call.scope.name or "global"
        call.after_commit.append(lambda: publish(call, NothingRecalled(query, call.scope.root or named)))
    note_recall(call, found, is_search=mode != "newest")
    viewer = Viewer(call.scope, call.translate)
    return Recalled([item.as_hit(viewer) for item in found], mode, call.scope.name)


def _in_its_period(call: Call, query: str, allowed: filters.Filter, limit: int) -> tuple[list[Found], Mode] | None:
    """For a query that names a time. None if nothing of that time fits it, as the words may be no time at all."""
    period = None if allowed.since or allowed.until else period_in(query[:MAX_QUERY_LENGTH])
    if period is None:
        return None
    within = replace(allowed, since=clock.stamp(period.start), until=clock.stamp(period.end))
    if asks_only_when(period):
        return search(call, "", within, limit)
    found, mode = search(call, period.rest, within, limit)
    return (found, mode) if any(item.ranked.is_strong for item in found) else None


def search(
    call: Call, query: str, allowed: filters.Filter, limit: int, *, is_typing: bool = False
) -> tuple[list[Found], Mode]:
    query = query.strip()[:MAX_QUERY_LENGTH]
    if query in ("", "*"):
        found = [Found(memory, Ranked(memory.seq, 0, is_strong=True)) for memory in newest(allowed, limit)]
        return newer_first(found), "newest"
    named = _named_by_id(query)
    if named and (call.caller.is_person or named.state != "revoked"):
        successor = next(iter(successors_of(named)), None)
        return [Found(named, Ranked(named.seq, 1, is_strong=True), newer=successor)], "keyword"
    ranked, mode = rank(call, query, allowed, is_typing=is_typing)
    return in_final_order(ranked[: limit + _REORDER_MARGIN])[:limit], mode


def rank(
    call: Call, query: str, allowed: filters.Filter, *, is_typing: bool = False, also: Sequence[int] = ()
) -> tuple[list[Ranked], Mode]:
    partitions = KEYWORDS.partitions(allowed.partition_names)
    keywords = KeywordQuery(KEYWORDS, query, partitions, is_typing=is_typing)
    try:
        encoder = loaded.encoder(call.home)
    except HubError as error:
        encoder = None
        call.notices.append(error.text)
    accept = replace(allowed, or_replaced=allowed.state == "active").accept
    if encoder is None or not encoder.understands(query) or is_all_stop_words(query):
        return as_heirs(rank_by_keywords(keywords, accept, also), allowed), "keyword"
    return as_heirs(search_by_meaning(call, encoder, partitions).rank(query, keywords, accept, also), allowed), "hybrid"


def search_by_meaning(call: Call, encoder: "Encoder", partitions: Partitions) -> "HybridSearch":
    """The app encodes in the background. Without it, each search works off some of the backlog."""
    from memhub.search.hybrid import HybridSearch

    hybrid = HybridSearch(VECTORS, encoder, call.home.database, partitions, 12 if running_app(call.home) else 64)
    call.after_commit.append(partial(_keep_vectors, encoder.identity, hybrid.fresh))
    return hybrid


def _keep_vectors(model: str, encoded: dict[int, tuple[str, Packed]]) -> None:
    # Only a saving of work: a search never waits for the write lock, or fails for a full disk.
    if encoded:
        with suppress(*CANNOT_WRITE), unsynced(), writing(wait_seconds=0):
            VECTORS.save(model, encoded)


def _named_by_id(query: str) -> Memory | None:
    id = clean_id(query)
    return Memory.first("id = ?", id) if len(id) == ID_LENGTH else None


KEPT_RECALLS = 20_000


class Recall(Table):
    seq = peewee.AutoField()
    created_at = peewee.TextField(default=clock.now)
    client = peewee.TextField()
    project_id = peewee.TextField(null=True)
    memory_ids: list[str] = json_field(default=list)


def note_recall(call: Call, found: list[Found], *, is_search: bool) -> None:
    """Once the read has ended, and unless the store stays busy. A person's own searches are not noted."""
    ids = [item.memory.id for item in found]
    strong = [item.memory.id for item in found if item.ranked.is_strong]

    def write() -> None:
        seq = Recall(client=call.caller.name, project_id=call.scope.project_id, memory_ids=ids).insert_row()
        sql("DELETE FROM recall WHERE seq <= ?", seq - KEPT_RECALLS)
        worth.note_used(strong if is_search else [])
        if call.session and strong:
            publish(call, MemoriesSeen(tuple(strong)))

    if not call.caller.is_person:
        call.after_commit.append(lambda: best_effort_write(call, write))
