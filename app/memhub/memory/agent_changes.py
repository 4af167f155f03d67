"""What agents did to the person's pinned and core memories: listed until the person keeps or undoes each."""

from typing import Any

from msgspec import Struct

from memhub.core.call import PERSON, Call
from memhub.core.errors import NotFound
from memhub.core.operation import Effect, Limit, operation
from memhub.memory import fields
from memhub.memory.lifecycle import archive, restore
from memhub.memory.models import FORCE, AgentChange, Memory
from memhub.memory.replacing import successors_of
from memhub.memory.views import MemoryView, Viewer
from memhub.projects.models import survivor_of
from memhub.store import people


class ChangeView(Struct):
    memory: MemoryView
    author: str
    created_at: str
    # What each changed field was before.
    before: dict[str, Any]
    # The memories that the agent put in its place.
    replaced_by: list[MemoryView]


class Changes(Struct):
    changes: list[ChangeView]
    total: int


@operation("memory.changes", Effect.READ, person_only=True)
def changes(call: Call, *, limit: Limit = 20) -> Changes:
    """List what agents have changed in your pinned and core memories, newest first."""
    viewer, found = Viewer(call.scope, call.translate), []
    for change in AgentChange.where("1 ORDER BY created_at DESC"):
        for memory in Memory.where("id = ?", change.memory_id):
            is_put_away = memory.state != "active" and memory.history()[-1].author == PERSON
            if not is_put_away and (before := _before(memory, change)):
                successors = viewer.views(_successors(memory))
                found.append(
                    ChangeView(viewer.view(memory), people.shown(change.author), change.created_at, before, successors)
                )
    return Changes(found[:limit], len(found))


@operation("memory.keep_change", Effect.WRITE, person_only=True)
def keep_change(call: Call, id: fields.MemoryId) -> MemoryView:
    """Accept what an agent did to a pinned or core memory."""
    memory = Memory.find(id)
    _change_to(memory).delete_instance()
    if memory.is_proposed:
        memory.accept(call)
    for successor in (each for each in _successors(memory) if not each.is_own):
        successor.pinned, successor.tier = memory.pinned, memory.tier
        successor.take_stance(call)
        successor.place()
    # As a revision, so that the person's other devices stop asking too.
    return Viewer(call.scope, call.translate).view(memory.commit(call, "confirmed"))


@operation("memory.undo_change", Effect.WRITE, person_only=True)
def undo_change(call: Call, id: fields.MemoryId) -> MemoryView:
    """Take back what an agent did to a pinned or core memory. A memory that it put in its place is archived."""
    memory = Memory.find(id)
    change = _change_to(memory)
    before = _before(memory, change)
    change.delete_instance()
    if before.pop("state", None):
        archive(call, [successor.id for successor in _successors(memory)])
        restore(call, [memory.id])
        memory = Memory.find(memory.id)
    if before:
        for name, value in before.items():
            setattr(memory, name, value)
        memory.commit(call, "edited")
    return Viewer(call.scope, call.translate).view(memory)


def _change_to(memory: Memory) -> AgentChange:
    change = AgentChange.first("memory_id = ?", memory.id)
    if change is None:
        raise NotFound("No agent's change to {id} is waiting. Its history shows every change.", id=memory.id)
    return change


def _before(memory: Memory, change: AgentChange) -> dict[str, Any]:
    content = memory.content_at(change.revision_before)
    if content is None:
        return {}
    content["project_id"] = survivor_of(content["project_id"])
    now = memory.content()
    return {name: content[name] for name in FORCE if content[name] != now[name]}


def _successors(memory: Memory) -> list[Memory]:
    """The current memories that have come to stand in its place, however often it was replaced."""
    found, seen, ids = [], {memory.id}, successors_of(memory)
    while ids:
        if (id := ids.pop()) not in seen:
            seen.add(id)
            for each in Memory.ever("id = ?", id):
                ids += successors_of(each)
                if each.shown_state == "active":
                    found.append(each)
    return found
