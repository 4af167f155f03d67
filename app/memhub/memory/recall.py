"""Finding memories, and saying why each was found."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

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
from memhub.memory.models import KEYWORDS, VECTORS, Memory
from memhub.memory.replacing import successors_of
from memhub.memory.similar import undecided
from memhub.memory.views import MemoryView, Viewer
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

# The most that feedback and a pin add to a score, where the best match scores 1.
_FEEDBACK_BOUND = 0.12
_PIN_BONUS = 0.02
# Within this, two hits fit a query about as well. Words cannot say so for a query that shares none with either.
_NEAR_TIE = 0.25
MAX_QUERY_LENGTH = 4000
# How far below the limit those adjustments are looked for.
_REORDER_MARGIN = 10


class Hit(MemoryView, kw_only=True):
    strength: Literal["strong", "weak"]
    score: float
    # The memory that replaced it, or a newer one that says nearly the same while nobody has decided between them.
    newer: str | None


class Recalled(Struct):
    results: list[Hit]
    mode: Mode
    # The project that was searched; None outside any.
    project: str | None


@dataclass
class Found:
    memory: Memory
    ranked: Ranked
    adjustment: float = 0.0
    newer: str | None = None

    @property
    def score(self) -> float:
        return self.ranked.score + self.adjustment

    def hit_fields(self, viewer: Viewer) -> dict[str, Any]:
        strength = "strong" if self.ranked.is_strong else "weak"
        return viewer.fields(self.memory) | {"strength": strength, "score": round(self.score, 3), "newer": self.newer}

    def as_hit(self, viewer: Viewer) -> Hit:
        return Hit(**self.hit_fields(viewer))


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
        return _newer_first(found), "newest"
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
    if encoder is None or not encoder.understands(query) or is_all_stop_words(query):
        return rank_by_keywords(keywords, allowed.accept, also), "keyword"
    return search_by_meaning(call, encoder, partitions).rank(query, keywords, allowed.accept, also), "hybrid"


def search_by_meaning(call: Call, encoder: "Encoder", partitions: Partitions) -> "HybridSearch":
    """The app encodes in the background. Without it, each search works off some of the backlog."""
    from memhub.search.hybrid import HybridSearch

    hybrid = HybridSearch(VECTORS, encoder, call.home.database, partitions, 12 if running_app(call.home) else 64)
    call.after_commit.append(partial(_keep_vectors, encoder.identity, hybrid.fresh))
    return hybrid


def in_final_order(ranked: list[Ranked]) -> list[Found]:
    """After what the text cannot say: feedback, pins, and which of two near copies is newer."""
    by_seq = {item.seq: item for item in ranked}
    found = [
        Found(memory, by_seq[memory.seq], _FEEDBACK_BOUND * memory.feedback_score + _PIN_BONUS * memory.pinned)
        for memory in Memory.numbered(list(by_seq))
    ]
    return _newer_first(sorted(found, key=lambda item: -item.score))


def _keep_vectors(model: str, encoded: dict[int, tuple[str, Packed]]) -> None:
    # Only a saving of work: a search never waits for the write lock, or fails for a full disk.
    if encoded:
        with suppress(*CANNOT_WRITE), unsynced(), writing(wait_seconds=0):
            VECTORS.save(model, encoded)


def _named_by_id(query: str) -> Memory | None:
    id = clean_id(query)
    return Memory.first("id = ?", id) if len(id) == ID_LENGTH else None


def _newer_first(found: list[Found]) -> list[Found]:
    """Of two memories that say nearly the same, put the newer first, unless the query is after the older alone."""
    by_id = {item.memory.id: item for item in found}
    pairs = [(by_id[newer], by_id[older]) for newer, older in undecided(by_id) if newer in by_id]
    for newer, older in sorted(pairs, key=lambda pair: pair[0].memory.seq):
        if newer.memory.shown_state != "active":
            continue
        older.newer = newer.memory.id
        fits_too = newer.ranked.keywords.terms >= older.ranked.keywords.terms and older.score - newer.score <= _NEAR_TIE
        if fits_too and found.index(newer) > found.index(older):
            newer.ranked.is_strong |= older.ranked.is_strong
            found.remove(newer)
            found.insert(found.index(older), newer)
    return found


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
