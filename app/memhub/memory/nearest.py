"""What is already saved and close in meaning to a new memory. Only its writer can tell whether it reverses one."""

from msgspec import Struct

from memhub.core.call import Call, Scope
from memhub.core.operation import Effect, operation
from memhub.memory import fields
from memhub.memory.filters import Filter
from memhub.memory.models import Memory
from memhub.memory.views import MemoryView, Viewer

MOST_SHOWN = 3
# In a project of 100 memories, three saves in four have a neighbour this close. A higher line hides reversals.
_LEAST_COSINE = 0.25


class Nearest(Struct):
    memories: list[MemoryView]


@operation("memory.nearest", Effect.READ, internal=True)
def nearest(call: Call, id: fields.MemoryId) -> Nearest:
    """Among the current memories of its project, and the global ones."""
    from memhub.memory.recall import rank
    from memhub.search.model import chosen_identity

    memory = Memory.find(id)
    if not chosen_identity(call.home):
        return Nearest([])
    scope = Scope(memory.project_id, is_open=False)
    # The text that the memory is encoded from, so that the model runs once for both.
    ranked, _ = rank(call, memory.searchable_text, Filter(scope))
    close = [item.seq for item in ranked if item.closeness and item.closeness.cosine >= _LEAST_COSINE]
    return Nearest(
        Viewer(scope, call.translate).views(Memory.numbered([n for n in close if n != memory.seq][:MOST_SHOWN]))
    )
