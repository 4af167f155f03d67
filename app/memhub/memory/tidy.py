"""Tidy up: what to merge, retire or shorten. Nothing changes until a person accepts it."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from memhub.core import clock
from memhub.core.call import PERSON, Call
from memhub.core.errors import Conflict
from memhub.core.ids import clean_id
from memhub.core.limits import MOST_PAIRS
from memhub.core.operation import AllProjects, Effect, operation
from memhub.memory import feedback, similar, worth
from memhub.memory.changed import Changed, changed
from memhub.memory.filters import Filter
from memhub.memory.models import Memory
from memhub.memory.replacing import pair_up, replace
from memhub.memory.views import MemoryView, Viewer
from memhub.store.database import reading, sql
from memhub.store.records import latest_revision

Action = Literal["merge", "retire", "shorten"]
Cause = Literal["repeat", "progress", "one-off", "stale", "unused", "long"]
ProposalIds = Annotated[list[str], Meta(min_length=1, max_length=1000), "The ids of the proposals."]

_MOST_OF_A_CAUSE, _MOST_COMPARED = 150, 2000
_SAME_MEANING = 0.85
_UNUSED_DAYS, _LONG, _SHORT = 60, 800, 300
_SENTENCE_END = re.compile(r"[.!?](?=\s)|[。！？]|(?=\n)")


class Proposal(Struct):
    # It names what was proposed, so accepting it later does just that or nothing.
    id: str
    action: Action
    cause: Cause
    memory: MemoryView
    # For a merge, the newer memory that takes its place; for shortening, the new text.
    into: MemoryView | None = None
    text: str | None = None
    # Safe to accept without a close look.
    is_sure: bool = False


class Proposals(Struct):
    proposals: list[Proposal]
    # Some cause has more than are listed.
    has_more: bool


@operation("tidy.list", Effect.READ, scoped=True)
def list_proposals(call: Call, *, all_projects: AllProjects = False) -> Proposals:
    """Propose what to merge, retire or shorten: repeats, progress notes, one-offs, and the stale, unused or long."""
    allowed, viewer = Filter(call.scope, all_projects), Viewer(call.scope, call.translate)
    found = (
        _repeats(call, allowed, viewer),
        _passing(allowed, viewer),
        (
            _proposal("retire", "stale", each)
            for each in feedback.stale(call, all_projects=all_projects, limit=1000).memories
        ),
        _unused(allowed, viewer),
        _long(allowed, viewer),
    )
    proposals: list[Proposal] = []
    concerned: set[str] = set()
    has_more = False
    for cause in found:
        first = len(proposals)
        for each in cause:
            if len(proposals) - first == _MOST_OF_A_CAUSE:
                has_more = True
                break
            if each.memory.id not in concerned and not (each.into and each.into.id in _leaving(proposals)):
                proposals.append(each)
                concerned |= {each.memory.id, (each.into or each.memory).id}
    return Proposals(proposals, has_more)


@operation("tidy.accept", Effect.WRITE, person_only=True)
def accept(call: Call, ids: ProposalIds) -> Changed:
    """Carry out proposals, all or none. What is retired is archived, and `memory undo` takes it all back."""
    start, memories = latest_revision(), []
    for action, memory, other in list(map(_named, dict.fromkeys(ids))):
        if other:
            replace(call, Memory.find(memory.id), Memory.find(other.id))
        elif action == "shorten":
            memory.text = _opening(memory.text) or memory.text
            memory.commit(call, "edited")
        else:
            memory.state = "archived"
            memory.commit(call, "archived")
        memories.append(Memory.find(memory.id))
    return changed(call, memories, start)


@operation("tidy.decline", Effect.WRITE, person_only=True, lock="manual")
def decline(call: Call, ids: ProposalIds) -> Changed:
    """Keep these memories as they are, and propose the same no more."""
    with reading():
        start, named = latest_revision(), list(map(_named, dict.fromkeys(ids)))
    for _, memory, other in named:
        if other:
            with call.transaction():
                pair_up(call, memory, other)
                similar.settle(call, other.id, memory.id, keep="both")
        else:
            feedback.confirm(call, memory.id)
    return changed(call, (Memory.find(memory.id) for _, memory, _ in named), start)


def _proposal(action: Action, cause: Cause, memory: MemoryView, into: MemoryView | None = None) -> Proposal:
    id = "-".join((action, memory.id, memory.revision, *([into.id] if into else [])))
    return Proposal(id, action, cause, memory, into)


def _named(proposal_id: str) -> tuple[str, Memory, Memory | None]:
    action, id, revision, other_id = (*map(clean_id, proposal_id.split("-")), "", "", "")[:4]
    memory, other = Memory.first("id = ?", id), Memory.first("id = ?", other_id)
    is_current = memory and memory.revision == revision and (action != "merge" or (other and other.state == "active"))
    if memory is None or not is_current or action not in ("merge", "retire", "shorten"):
        raise Conflict("One of these proposals is out of date, so nothing was changed. Look at them again.")
    return action, memory, other


def _leaving(proposals: list[Proposal]) -> set[str]:
    return {each.memory.id for each in proposals}


def _repeats(call: Call, allowed: Filter, viewer: Viewer) -> Iterator[Proposal]:
    pairs = [
        (each.newer, each.older)
        for each in similar.similar(call, all_projects=allowed.all_projects, limit=MOST_PAIRS).pairs
    ]
    for newer, older in (*pairs, *(viewer.views(pair) for pair in _alike_in_meaning(allowed))):
        if newer.project_id in (None, older.project_id):  # Or the other projects would lose it.
            yield _proposal("merge", "repeat", older, newer)


def _alike_in_meaning(allowed: Filter) -> Iterator[list[Memory]]:
    condition, values = allowed.where()
    newest = f"SELECT seq FROM memory WHERE {condition} ORDER BY seq DESC LIMIT ?"
    query = f"SELECT seq, mean FROM memory_vector WHERE seq IN ({newest}) ORDER BY seq DESC"
    if rows := sql(query, *values, _MOST_COMPARED).fetchall():
        from memhub.search.matrix import closest_pairs

        for older, newer in closest_pairs([mean for _, mean in rows], _SAME_MEANING):
            pair = Memory.numbered([rows[newer][0], rows[older][0]])
            if not (similar.are_apart(*pair) or similar.were_paired(pair[0].id, pair[1].id)):
                yield pair


def _unconfirmed(allowed: Filter, test: str, *values: object) -> list[tuple[Memory, str, float]]:
    condition, own = allowed.where()
    rows = sql(
        f"SELECT seq, sort, {worth.PASSING} FROM memory {worth.JOINED} WHERE {condition} AND {test} "
        "AND NOT pinned AND provenance NOT LIKE '%confirmed_at%' ORDER BY seq LIMIT ?",
        *own,
        *values,
        2 * _MOST_OF_A_CAUSE,
    ).fetchall()
    return [
        (memory, row[1], row[2]) for memory, row in zip(Memory.numbered([row[0] for row in rows]), rows, strict=True)
    ]


def _passing(allowed: Filter, viewer: Viewer) -> Iterator[Proposal]:
    test = f"expires_at IS NULL AND {worth.PASSING} >= {worth.MAYBE_PASSING}"
    for memory, sort, chance in _unconfirmed(allowed, test):
        proposal = _proposal("retire", "progress" if sort == "progress" else "one-off", viewer.view(memory))
        proposal.is_sure = chance >= worth.SURELY_PASSING and memory.author != PERSON
        yield proposal


def _unused(allowed: Filter, viewer: Viewer) -> Iterator[Proposal]:
    """A rule does its work in the briefing, where no use is counted. Nor is any where no tool has ever asked."""
    unused = "standing = 0 AND coalesce(uses, 0) = 0 AND author != ? AND updated_at < ?"
    test = f"tier = 'working' AND (standing < 0 OR {unused})"
    counted_since = sql("SELECT min(created_at) FROM recall").get or clock.now()
    before = clock.now(-_UNUSED_DAYS * 86400)
    for memory, *_ in _unconfirmed(allowed, test, PERSON, before if counted_since < before else ""):
        yield _proposal("retire", "unused", viewer.view(memory))


def _long(allowed: Filter, viewer: Viewer) -> Iterator[Proposal]:
    """A procedure needs all of its steps."""
    for memory, *_ in _unconfirmed(allowed, f"length(text) > {_LONG} AND kind NOT IN ('procedure', 'reference')"):
        proposal = _proposal("shorten", "long", viewer.view(memory))
        proposal.text = _opening(memory.text)
        if proposal.text:
            yield proposal


def _opening(text: str) -> str:
    """Its first whole sentences."""
    return text[: max((end.end() for end in _SENTENCE_END.finditer(text[: _SHORT + 1])), default=0)].strip()
