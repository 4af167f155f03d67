"""Telling a running conversation that a memory it was told has been edited, replaced, revoked or forgotten."""

import json
from collections.abc import Iterator

from memhub.agent_text import memory_entry
from memhub.briefing.models import Conversation
from memhub.briefing.selector import Item, Offer, Request, Section
from memhub.memory.lifecycle import successors_of
from memhub.memory.models import Memory
from memhub.memory.views import Viewer
from memhub.store.database import sql
from memhub.store.records import Revision

_CHANGED = (
    "SELECT DISTINCT record_id FROM json_each(?) CROSS JOIN revision ON record_id = value "
    "WHERE +seq > ? AND record_type = 'memory'"
)


def section(known: Conversation) -> Section:
    def offer(request: Request) -> Offer:
        items = list(_items(request, known)) if known.as_of is not None else []
        return Offer(items, len(items))

    return Section("corrections", "Changed since you were told", 1, offer)


def _items(request: Request, known: Conversation) -> Iterator[Item]:
    viewer = Viewer(request.allowed.scope)

    def entry(memory: Memory) -> str:
        return memory_entry(viewer.fields(memory), length=request.item_length)

    for (id,) in sql(_CHANGED, json.dumps(known.served), known.as_of).fetchall():
        memory = Memory.first("id = ?", id)
        before = Revision.latest("record_id = ? AND +seq <= ?", id, known.as_of)
        told = (before and before.content) or {}
        if told and told["state"] != "active":
            continue
        if memory and request.allowed.accept([memory.seq]):
            if told and (told["text"], told["reason"]) != (memory.text, memory.reason):
                yield Item(id, f"- Now reads: {entry(memory)}")
        elif memory and (newer := _current_successor(request, memory)):
            yield Item(newer.id, f"- [{id}] is replaced by: {entry(newer)}")
        elif memory is None or memory.state in ("revoked", "superseded"):
            # Its words are not repeated, since they may have been withdrawn as unsafe.
            yield Item(id, f"- [{id}] was withdrawn. Do not rely on it.")


def _current_successor(request: Request, memory: Memory | None) -> Memory | None:
    for _ in range(10):  # It may have been replaced several times since.
        later = successors_of(memory) if memory else []
        memory = Memory.first("id = ?", later[0]) if later else None
        if memory is None or request.allowed.accept([memory.seq]):
            return memory
    return None
