"""Telling a running conversation that a memory it was told has been edited, replaced, revoked or forgotten."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from memhub.agent_text import memory_entry
from memhub.briefing.selector import Item, Request
from memhub.memory.models import Memory
from memhub.memory.replacing import successors_of
from memhub.memory.views import Viewer
from memhub.store.database import sql
from memhub.store.records import Revision

_CHANGED = (
    "SELECT key, value FROM json_each(?) WHERE EXISTS "
    "(SELECT 1 FROM revision WHERE record_id = key AND +seq > value AND record_type = 'memory')"
)


class Correction(NamedTuple):
    item: Item
    # The memory that it shows in the old one's place.
    successor_id: str | None = None


def corrections(request: Request, served: dict[str, int]) -> Iterator[Correction]:
    def entry(memory: Memory) -> str:
        return memory_entry(Viewer(request.allowed.scope).fields(memory), length=request.item_length)

    for id, as_of in sql(_CHANGED, json.dumps(served)).fetchall():
        memory = Memory.first("id = ?", id)
        before = Revision.latest("record_id = ? AND +seq <= ?", id, as_of)
        told = (before and before.content) or {}
        if told and told["state"] != "active":
            continue
        if memory and request.allowed.accept([memory.seq]):
            if told and (told["text"], told["reason"]) != (memory.text, memory.reason):
                yield Correction(Item(id, f"- Now reads: {entry(memory)}"))
        elif memory and (newer := _current_successor(request, memory)):
            if newer.id not in served:
                yield Correction(Item(id, f"- [{id}] is replaced by: {entry(newer)}"), newer.id)
            else:
                yield Correction(Item(id, f"- [{id}] is replaced by [{newer.id}]."))
        elif memory is None or memory.state in ("revoked", "superseded"):
            # Its words are not repeated, since they may have been withdrawn as unsafe.
            yield Correction(Item(id, f"- [{id}] was withdrawn. Do not rely on it."))


def _current_successor(request: Request, memory: Memory | None) -> Memory | None:
    for _ in range(10):  # It may have been replaced several times since.
        later = successors_of(memory) if memory else []
        memory = Memory.first("id = ?", later[0]) if later else None
        if memory is None or request.allowed.accept([memory.seq]):
            return memory
    return None
