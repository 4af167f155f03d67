"""What teammates have saved: their rules, which wait to be accepted, and what is new since the person last looked."""

from typing import Annotated

from msgspec import Meta, Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict
from memhub.core.operation import Effect, Limit, RevisionRead, operation
from memhub.core.text import N_
from memhub.memory import fields
from memhub.memory.models import CURRENT, Memory
from memhub.memory.views import Memories, MemoryView, Viewer
from memhub.store import local
from memhub.store.people import BY_TEAMMATE
from memhub.store.records import latest_revision

_SEEN = "team:seen"
# A teammate's change to a rule of the person's own is shown with what it was before, among the changes.
_PROPOSED = (
    f"is_proposed AND +{CURRENT} AND id NOT IN (SELECT memory_id FROM agent_change UNION SELECT source_id FROM "
    "agent_change JOIN link ON target_id = memory_id AND +relation = 'supersedes' AND deleted_at IS NULL)"
)


class Proposals(Memories):
    total: int


class News(Struct):
    memories: list[MemoryView]
    total: int
    # For `memory seen`.
    upto: int


@operation("memory.proposals", Effect.READ, person_only=True)
def proposals(call: Call, *, limit: Limit = 20) -> Proposals:
    """List the rules and pins of teammates that wait for you to accept or decline them."""
    found = Memory.where(f"{_PROPOSED} ORDER BY seq DESC LIMIT ?", clock.now(), limit)
    return Proposals(Viewer(call.scope, call.translate).views(found), Memory.count(_PROPOSED, clock.now()))


@operation("memory.accept", Effect.WRITE, person_only=True)
def accept(call: Call, id: fields.MemoryId, *, revision: RevisionRead = None) -> MemoryView:
    """Make a teammate's rule or pin your own too. If they reword it, you are asked again."""
    memory = _proposed(id)
    memory.require_revision(revision)
    memory.accept(call)
    return _settled(call, memory, N_("accepted"))


@operation("memory.decline", Effect.WRITE, person_only=True)
def decline(call: Call, id: fields.MemoryId) -> MemoryView:
    """Keep a teammate's rule out of your briefings. It can still be searched for, and nothing changes for them."""
    memory = _proposed(id)
    memory.tier = "archive"
    memory.take_stance(call)
    return _settled(call, memory, N_("declined"))


@operation("memory.news", Effect.READ, person_only=True)
def news(call: Call, *, limit: Limit = 20) -> News:
    """List what teammates have saved or reworded since you last looked."""
    condition = (
        f"id IN (SELECT record_id FROM revision WHERE record_type = 'memory' AND seq > ? AND {BY_TEAMMATE} "
        f"AND action IN ('saved', 'edited', 'shared', 'imported') ORDER BY seq DESC LIMIT 1000) "
        f"AND +{BY_TEAMMATE} AND +{CURRENT} AND NOT is_proposed"
    )
    values = (local.get(_SEEN, 0), clock.now())
    found = Memory.where(f"{condition} ORDER BY +updated_at DESC LIMIT ?", *values, limit)
    return News(Viewer(call.scope, call.translate).views(found), Memory.count(condition, *values), latest_revision())


@operation("memory.seen", Effect.WRITE, person_only=True)
def seen(call: Call, upto: Annotated[int, Meta(ge=0, le=2**53), "What 'memory news' gave as 'upto'."]) -> Struct:
    """Say that you have looked at what teammates saved."""
    local.put(_SEEN, upto)
    return Struct()


def _proposed(id: str) -> Memory:
    memory = Memory.find(id)
    if not memory.is_proposed:
        raise Conflict("{id} is not waiting to be accepted. Pin, promote or demote it instead.", id=memory.id)
    return memory


def _settled(call: Call, memory: Memory, action: str) -> MemoryView:
    """With no revision of the memory, since the team is not told."""
    memory.place()
    call.touch(action, memory.record_type(), memory.id, memory.project_id)
    return Viewer(call.scope, call.translate).view(memory)
