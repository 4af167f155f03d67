"""Is it still true? Feedback from those who were told a memory, and the list of those in doubt."""

import math
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.operation import AllProjects, Effect, Limit, operation
from memhub.memory import fields
from memhub.memory.anchors import Staleness
from memhub.memory.filters import Filter
from memhub.memory.models import DOUBTS, Feedback, Memory
from memhub.memory.views import MemoryView, Viewer
from memhub.store.database import sql

Verdict = Literal["helpful", "irrelevant", "misleading", "outdated", "none"]
_VOTES = {"helpful": 1.0, "irrelevant": -0.3, "misleading": -1.0, "outdated": -0.9}
_REPORTED = (
    "SELECT memory.seq FROM feedback CROSS JOIN memory ON memory.id = memory_id "
    f"WHERE verdict IN {DOUBTS} AND feedback.deleted_at IS NULL"
)


class Stale(Struct):
    memories: list[MemoryView]
    total: int


@operation("memory.feedback", Effect.WRITE)
def feedback(
    call: Call,
    id: fields.MemoryId,
    verdict: Annotated[Verdict, "How it served you; 'none' takes your verdict back."],
    *,
    reason: Annotated[str, Meta(max_length=280), "What was wrong with it."] = "",
) -> MemoryView:
    """Say whether a memory helped.

    Each author has one verdict on a memory. Verdicts move it a little in search results. One that is reported as
    misleading is not told to tools unasked until someone confirms it.
    """
    memory = Memory.find(id)
    own = next((item for item in _verdicts(memory) if item.author == call.caller.name), None)
    if verdict != "none":
        own = own or Feedback(memory_id=memory.id, author=call.caller.name)
        own.verdict, own.reason = verdict, fields.tidy_text(reason)
        own.commit(call, "rated", quiet=True)
    elif own:
        own.erase(call, quiet=True)
    tally(memory)
    call.touch("rated", "memory", memory.id, memory.project_id)
    return Viewer(call.scope, call.translate).view(memory)


@operation("memory.stale", Effect.READ, scoped=True)
def stale(
    call: Call,
    *,
    all_projects: AllProjects = False,
    limit: Limit = 20,
) -> Stale:
    """List memories that may no longer be true: a file of theirs is gone or rewritten, or a tool said so."""
    condition, values = Filter(call.scope, all_projects).where()
    doubted = {
        row[0] for row in sql(f"SELECT seq FROM memory NOT INDEXED WHERE seq IN ({_REPORTED}) AND {condition}", *values)
    }
    staleness = Staleness(call.scope, call.translate)
    # Memories of one version of a file have the same anchor.
    for project_id, anchors, seqs in sql(
        "SELECT project_id, anchors, json_group_array(seq) FROM memory INDEXED BY memory_anchored "
        f"WHERE anchors != '[]' AND ({condition}) IS TRUE GROUP BY project_id, anchors",
        *values,
    ):
        if staleness.file_reasons(project_id, msgspec.json.decode(anchors)):
            doubted.update(msgspec.json.decode(seqs))
    newest = Memory.numbered(sorted(doubted, reverse=True)[:limit])
    return Stale(Viewer(call.scope, call.translate).views(newest), len(doubted))


@operation("memory.confirm", Effect.WRITE, lock="manual")
def confirm(call: Call, id: fields.MemoryId) -> MemoryView:
    """Say that a memory is still true. It is tied to its files as they are now, and reports against it are cleared."""
    seen = Memory.find(id)
    anchors = Staleness(call.scope, call.translate).renewed(seen)
    with call.transaction():
        memory = Memory.find(seen.id)
        memory.require_revision(seen.revision)
        for report in _verdicts(memory):
            if report.verdict in DOUBTS:
                report.erase(call, quiet=True)
        tally(memory)
        memory.anchors = anchors
        memory.provenance = memory.provenance | {"confirmed_at": clock.now()}
        return Viewer(call.scope, call.translate).view(memory.commit(call, "confirmed"))


def _verdicts(memory: Memory) -> list[Feedback]:
    return Feedback.where("memory_id = ?", memory.id)


def tally(memory: Memory) -> None:
    verdicts = _verdicts(memory)
    # Never exactly zero while there is a verdict: zero is how readers know not to look for any.
    memory.feedback_score = math.tanh(sum(_VOTES[item.verdict] for item in verdicts) / 2) or (1e-9 if verdicts else 0.0)
    Memory.update(feedback_score=memory.feedback_score).where(Memory.seq == memory.seq).execute()
