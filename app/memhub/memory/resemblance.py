"""Memories that say nearly the same. They are pointed out and wait for a decision; none is dropped by guesswork."""

import json
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

from memhub.core import clock
from memhub.core.call import Call, Scope
from memhub.core.errors import InvalidInput
from memhub.core.operation import Effect, operation
from memhub.core.shapes import AllProjects
from memhub.memory.filters import Filter
from memhub.memory.lifecycle import RESEMBLES, replace
from memhub.memory.models import KEYWORDS, Memory
from memhub.memory.views import Memories, MemoryView, Viewer
from memhub.search.overlap import likely_neighbours, overlap
from memhub.search.terms import query_terms
from memhub.store import links
from memhub.store.database import sql

_MIN_OVERLAP = 0.6
_MAX_SHOWN = 3
# Each pair counted is two memories read.
MOST_PAIRS = 200


class Pair(Struct):
    newer: MemoryView
    older: MemoryView


class Pairs(Struct):
    pairs: list[Pair]
    total: int


def note_resemblance(call: Call, memory: Memory) -> list[Memory]:
    """The current memories that `memory` closely resembles. The closest is linked to it, to be decided on."""
    terms = query_terms(memory.text)
    allowed = Filter(Scope(memory.project_id, is_open=False))
    seqs = allowed.accept(likely_neighbours(KEYWORDS, terms, KEYWORDS.shelves(allowed.shelf_names), but=memory.seq))
    scored = [
        (overlap(terms, query_terms(other.text)), other.seq, other)
        for other in Memory.numbered(seqs)
        if other.entity == memory.entity or not (other.entity and memory.entity)
    ]
    similar = [other for score, _, other in sorted(scored, reverse=True) if score >= _MIN_OVERLAP][:_MAX_SHOWN]
    if similar:
        links.connect(call, memory.ref, RESEMBLES, similar[0].ref)
    return similar


def undecided(ids: Iterable[str]) -> list[tuple[str, str]]:
    """The (newer, older) pairs still waiting, in which one of `ids` is the older."""
    return sql(
        "SELECT source_id, target_id FROM link WHERE target_id IN (SELECT value FROM json_each(?)) "
        "AND +relation = ? AND +deleted_at IS NULL",
        json.dumps(list(ids)),
        RESEMBLES,
    ).fetchall()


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
        "AND (?3 OR newer.project_id IS NULL OR newer.project_id = ?4) ORDER BY link.seq DESC LIMIT ?5",
        clock.now(),
        RESEMBLES,
        all_projects or call.scope.is_open,
        call.scope.project_id,
        MOST_PAIRS,
    ).fetchall()
    viewer = Viewer(call.scope, call.translate)
    return Pairs([Pair(*viewer.views(map(Memory.find, row))) for row in rows[:limit]], len(rows))


@operation("memory.settle", Effect.WRITE)
def settle(
    call: Call,
    newer: Annotated[str, "The newer memory's id."],
    older: Annotated[str, "The older memory's id."],
    *,
    keep: Annotated[Literal["newer", "older", "both"], "Which stays current; the other is superseded."] = "newer",
) -> Memories:
    """Decide between two similar memories. `memory restore` undoes it."""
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
        if loser.pinned and not winner.pinned:
            winner.pinned = True
            winner.commit(call, "pinned", quiet=True)
    return Memories(Viewer(call.scope, call.translate).views((first, second)))
