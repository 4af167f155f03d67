"""What is already saved and close in meaning to a memory. Only its writer or a person can tell if it reverses one."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from msgspec import Struct

from memhub.core.call import Call, Scope
from memhub.core.errors import HubError
from memhub.core.operation import Effect, operation
from memhub.memory import fields, similar, worth
from memhub.memory.filters import Filter
from memhub.memory.models import KEYWORDS, Memory
from memhub.memory.replacing import pair_up
from memhub.memory.views import MemoryView, Viewer
from memhub.search import model
from memhub.search.vectors import pack
from memhub.store.database import CANNOT_WRITE, db

MOST_SHOWN = 3
# In a project of 100 memories, three saves in four have a neighbour this close. A higher line hides reversals.
_LEAST_COSINE = 0.28
# One save in 25 passes the first. A memory that speaks of a change need only pass the second.
_LIKELY_COSINE, _LIKELY_IF_CHANGED = 0.54, 0.33
_SPEAKS_OF_CHANGE = re.compile(
    r"(?i)\b(?:now|no longer|any ?more|instead|after all|(?:switch|mov|chang|migrat)(?:ed|ing)|dropp(?:ed|ing)|"
    r"replac(?:ed|es|ing)|stop(?:ped)?|t(?:ook|akes|aken) over|from (?:here|today|next))\b"
    r"|改[为成用走]|换成|不再|以后|今后|现在|迁移到|弃用|取消|接手"
)
# A change is announced at the start. Further into a long text, such words come by chance.
_OPENING = 160
_MOST_COMPARED = 300


class Nearest(Struct):
    memories: list[MemoryView] = []
    # Those of them that it may well reverse or repeat.
    likely: list[str] = []
    # It reads like a note of progress, or an instruction for one moment.
    is_passing: bool = False


@operation("memory.nearest", Effect.READ, internal=True)
def nearest(call: Call, id: fields.MemoryId) -> Nearest:
    """Among the current memories of its project, and the global ones."""
    from memhub.memory.recall import search_by_meaning

    memory, encoder = Memory.find(id), model.encoder(call.home)
    if encoder is None or not encoder.understands(memory.text):
        return Nearest()
    allowed, encoded = Filter(Scope(memory.project_id, is_open=False)), encoder.begin(memory.searchable_text).result()
    search = search_by_meaning(call, encoder, KEYWORDS.partitions(allowed.partition_names))
    found = search.neighbours(encoded, allowed.accept)
    cosines = dict([(seq, each) for seq, each in found if seq != memory.seq and each >= _LEAST_COSINE][:MOST_SHOWN])
    close = Memory.numbered(list(cosines))
    line = _LIKELY_IF_CHANGED if _SPEAKS_OF_CHANGE.search(memory.text[:_OPENING]) else _LIKELY_COSINE
    return Nearest(
        Viewer(allowed.scope, call.translate).views(close),
        [each.id for each in close if cosines[each.seq] >= line and not similar.are_apart(memory, each)],
        worth.passing_sort(encoder.identity, pack(encoded))[1] >= worth.LIKELY_PASSING,
    )


def get_ready(call: Call, draft: Memory) -> None:
    """Have the model read a memory while it is being saved, so that `compare` waits less."""
    if _may_compare(call):
        model.begin_if_loaded(draft.searchable_text)


def _may_compare(call: Call) -> bool:
    """Nothing may wait for the model under the lock, as it would within another write."""
    return not (call.is_unattended or db.connection().in_transaction)


def compare(call: Call, id: str, *, but: Collection[str] = ()) -> Nearest:
    """Once a memory is committed: find its nearest, and have the likeliest wait for a decision."""
    if not (_may_compare(call) and model.chosen_identity(call.home)):
        return Nearest()
    found = Nearest()
    with suppress(HubError, *CANNOT_WRITE):  # The memory is saved, whatever becomes of this.
        found = call.quietly().run(nearest, id)
        rival = next((each for each in found.likely if each not in but), None)
        if rival and not similar.were_paired(id, rival):
            with call.transaction():
                pair_up(call, Memory.find(id), Memory.find(rival))
    return found


def compare_moved(call: Call, ids: Sequence[str]) -> None:
    """Once they are committed: set the newest of them against what their new project already held."""
    moved = frozenset(ids)
    current = [each for id in ids[-_MOST_COMPARED:] for each in Memory.where("id = ? AND +state = 'active'", id)]
    for done, memory in enumerate(current):
        copy = next((each for each in similar.near_copies(memory) if each.id not in moved), None)
        if copy is None:
            compare(call, memory.id, but=moved)
        elif not similar.were_paired(memory.id, copy.id):
            with call.transaction():
                pair_up(call, memory, copy)
        call.progress(done, len(current))
