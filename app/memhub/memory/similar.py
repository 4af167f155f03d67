"""Memories that repeat or may reverse each other. They wait for a decision: none is dropped by guesswork."""

import json
from collections.abc import Iterable
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from memhub.core import clock
from memhub.core.call import Call, Scope
from memhub.core.errors import InvalidInput
from memhub.core.limits import MOST_PAIRS
from memhub.core.operation import AllProjects, Effect, operation
from memhub.core.terms import query_terms
from memhub.memory.changed import Changed, changed
from memhub.memory.filters import Filter
from memhub.memory.history import Span, changed_words
from memhub.memory.models import CURRENT, KEYWORDS, Memory
from memhub.memory.replacing import RESEMBLES, pair_up, replace
from memhub.memory.views import MemoryView, Viewer
from memhub.search.overlap import likely_neighbours, overlap
from memhub.store import links
from memhub.store.database import sql
from memhub.store.records import latest_revision

_MIN_OVERLAP = 0.6
_MAX_SHOWN = 3


class Pair(Struct):
    newer: MemoryView
    older: MemoryView
    # How the newer's text differs, word by word. Empty if the two are alike only in meaning.
    spans: list[Span]


class Pairs(Struct):
    pairs: list[Pair]
    total: int


class Gist(NamedTuple):
    """What resemblance is judged by."""

    terms: list[str]
    entity: str
    project_id: str | None

    @classmethod
    def of(cls, memory: Memory) -> "Gist":
        return cls(query_terms(memory.text), memory.entity, memory.project_id)

    def resembles(self, other: "Gist") -> bool:
        return not are_apart(self, other) and overlap(self.terms, other.terms) >= _MIN_OVERLAP


def are_apart(first: Gist | Memory, second: Gist | Memory) -> bool:
    """They are about different things, or for different projects."""
    subjects = ((first.entity, second.entity), (first.project_id, second.project_id))
    return any(ours and theirs and ours != theirs for ours, theirs in subjects)


def were_paired(first_id: str, second_id: str) -> bool:
    """They wait for a decision, or someone has chosen to keep both."""
    either_way = "(source_id = ?1 AND target_id = ?2 OR source_id = ?2 AND target_id = ?1) AND +relation = ?3"
    return bool(links.Link.ever(either_way, first_id, second_id, RESEMBLES))


def note_resemblance(call: Call, memory: Memory) -> list[Memory]:
    """The current memories that `memory` closely resembles. The closest is linked to it, to be decided on."""
    similar = near_copies(memory)[:_MAX_SHOWN]
    if similar:
        links.connect(call, memory.ref, RESEMBLES, similar[0].ref)
    return similar


def judge_again(call: Call, memory: Memory, before: Gist) -> None:
    """After an edit, part the pairs that it set apart and point out one that it made. What was decided stays so."""
    after = Gist.of(memory)
    if after == before:
        return
    for link in links.links_of(memory.id):
        if link.relation == RESEMBLES and (found := Memory.ever("id = ?", link.other_end(memory.id).id)):
            other = Gist.of(found[0])
            # A pair that was never alike in words, as one made by hand, outlasts a small edit.
            if not after.resembles(other) and (before.resembles(other) or not before.resembles(after)):
                link.erase(call, quiet=True)
    if copies := [copy for copy in near_copies(memory) if not before.resembles(Gist.of(copy))]:
        pair_up(call, memory, copies[0])


def near_copies(memory: Memory) -> list[Memory]:
    """Closest first."""
    gist, allowed = Gist.of(memory), Filter(Scope(memory.project_id, is_open=False))
    seqs = likely_neighbours(KEYWORDS, gist.terms, KEYWORDS.partitions(allowed.partition_names), but=memory.seq)
    scored = [
        (overlap(gist.terms, theirs.terms), other.seq, other)
        for other in Memory.numbered(allowed.accept(seqs))
        if gist.resembles(theirs := Gist.of(other))
    ]
    return [other for _, _, other in sorted(scored, reverse=True)]


def undecided(ids: Iterable[str]) -> list[tuple[str, str]]:
    """The (newer, older) pairs still waiting, in which one of `ids` is the older."""
    return sql(
        "SELECT source_id, target_id FROM link WHERE target_id IN (SELECT value FROM json_each(?)) "
        "AND +relation = ? AND +deleted_at IS NULL",
        json.dumps(list(ids)),
        RESEMBLES,
    ).fetchall()


def challengers(memory: Memory, allowed: Filter) -> list[Memory]:
    """The current memories that may reverse a current one while nobody has decided, newest first."""
    ids = [id for id, _ in undecided([memory.id])] if memory.shown_state == "active" else []
    newer = {each.seq: each for id in ids for each in Memory.where(f"id = ? AND +{CURRENT}", id, clock.now())}
    return [newer[seq] for seq in allowed.accept(sorted(newer, reverse=True))] if newer else []


@operation("memory.similar", Effect.READ, scoped=True)
def similar(
    call: Call,
    *,
    all_projects: AllProjects = False,
    limit: Annotated[int, Meta(ge=1, le=MOST_PAIRS), "The most pairs to list."] = 20,
) -> Pairs:
    """List the pairs of similar memories that wait for a decision, newest first. The total stops at 200."""
    current = "{0}.state = 'active' AND coalesce({0}.expires_at > ?1, 1)"
    rows = sql(
        "SELECT source_id, target_id FROM link CROSS JOIN memory newer ON newer.id = source_id "
        "CROSS JOIN memory older ON older.id = target_id WHERE relation = ?2 AND link.deleted_at IS NULL "
        f"AND {current.format('newer')} AND {current.format('older')} "
        "AND (?3 OR newer.project_id IS NULL OR newer.project_id IN (SELECT value FROM json_each(?4))) "
        "ORDER BY link.seq DESC LIMIT ?5",
        clock.now(),
        RESEMBLES,
        all_projects or call.scope.is_open,
        json.dumps(call.scope.project_ids),
        MOST_PAIRS,
    ).fetchall()
    viewer = Viewer(call.scope, call.translate)
    return Pairs([_pair(*viewer.views(map(Memory.find, row))) for row in rows[:limit]], len(rows))


def _pair(newer: MemoryView, older: MemoryView) -> Pair:
    return Pair(newer, older, difference(newer.text, older.text))


def difference(newer: str, older: str) -> list[Span]:
    """Marking nearly every word would show nothing."""
    return changed_words(older, newer) if overlap(query_terms(newer), query_terms(older)) >= _MIN_OVERLAP / 2 else []


@operation("memory.settle", Effect.WRITE)
def settle(
    call: Call,
    newer: Annotated[str, "The newer memory's id."],
    older: Annotated[str, "The older memory's id."],
    *,
    keep: Annotated[Literal["newer", "older", "both"], "Which stays current; the other is superseded."] = "newer",
) -> Changed:
    """Decide between two similar memories. The one that stays takes the other's pin, and its tier if that is higher."""
    start = latest_revision()
    first, second = Memory.find(newer), Memory.find(older)
    if first.id == second.id:
        raise InvalidInput("Both ids name the same memory. Give two different ones.")
    if keep == "both":
        for link in filter(
            None, (links.find_link(a.id, RESEMBLES, b.id) for a, b in ((first, second), (second, first)))
        ):
            link.erase(call, quiet=True)
        call.touch("kept", "memory", first.id, first.project_id)
    else:
        winner, loser = (first, second) if keep == "newer" else (second, first)
        if winner.shown_state != "active":
            raise InvalidInput("{id} is {state}. Restore it first.", id=winner.id, state=winner.shown_state)
        replace(call, loser, winner)
    return changed(call, (first, second), start)
