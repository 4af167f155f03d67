"""The result of an action on memories, with what it takes to undo it."""

from collections.abc import Iterable

from memhub.core.call import Call
from memhub.memory.models import Memory
from memhub.memory.views import Memories, Viewer
from memhub.store.database import sql


class Changed(Memories):
    # For `memory undo`: each memory that was changed, as its id, its revision before, and its revision after.
    undo: list[str]


def changed(call: Call, shown: Iterable[Memory], start: int) -> Changed:
    """The result of a write that began when `start` was the latest revision."""
    steps: dict[str, tuple[str, str]] = {}
    query = "SELECT record_id, parent, id FROM revision WHERE seq > ? AND +record_type = 'memory' ORDER BY seq"
    for id, parent, revision in sql(query, start):
        if parent:
            steps[id] = (steps[id][0] if id in steps else parent.split()[0], revision)
    undo = [":".join((id, *revisions)) for id, revisions in steps.items()]
    return Changed(Viewer(call.scope, call.translate).views(shown), undo)
