"""Taking back one action, whatever it changed in however many memories."""

from typing import Annotated, Any

from msgspec import Meta

from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput
from memhub.core.operation import Effect, operation
from memhub.memory.changed import Changed, changed
from memhub.memory.models import Memory, Stance
from memhub.memory.replacing import part_from_successors, rejoin_successor
from memhub.projects.models import survivor_of
from memhub.store.records import latest_revision


@operation("memory.undo", Effect.WRITE, person_only=True)
def undo(call: Call, changes: Annotated[list[str], Meta(min_length=1), "What a result gave as 'undo'."]) -> Changed:
    """Put memories back as they were before an action. If any has been changed since, none is."""
    start, memories = latest_revision(), []
    for change in changes:
        id, before, after = (*change.split(":"), "", "")[:3]
        memory = Memory.find(id)
        if (content := memory.content_at(before)) is None:
            raise InvalidInput("'{name}' is not a change. Give what a result gave as 'undo'.", name=change[:80])
        if memory.revision != after:
            raise Conflict("{id} has been changed since, so nothing was undone. Its history shows how.", id=id)
        if memory.state == "superseded" != content["state"]:
            part_from_successors(call, memory)
        elif content["state"] == "superseded" != memory.state:
            rejoin_successor(call, memory)
        if not memory.is_own:
            content |= _prominence_before(memory, content)
        for name, value in ({"private": None} | content | {"project_id": survivor_of(content["project_id"])}).items():
            setattr(memory, name, value)
        memories.append(memory.commit(call, "restored"))
    return changed(call, memories, start)


def _prominence_before(memory: Memory, content: dict[str, Any]) -> dict[str, Any]:
    """A revision that changed nothing stands for a change of stance, which has a history of its own."""
    stance = Stance.on(memory.id) if content == memory.content() else None
    if stance is None:
        return {"pinned": memory.pinned, "tier": memory.tier}
    before = [{"pinned": False, "tier": "working"}, *(each.content for each in stance.history() if each.content)][-2]
    return {"pinned": before["pinned"], "tier": before["tier"]}
