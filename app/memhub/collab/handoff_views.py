"""Handoffs as callers see them."""

from contextlib import suppress
from typing import Any

from msgspec import Struct

from memhub.collab import addresses
from memhub.collab.models import Handoff
from memhub.core.call import Call
from memhub.core.errors import NotFound, Refused
from memhub.projects.models import project_names


class HandoffView(Struct):
    id: str
    goal: str
    done: str
    next: str
    files: list[str]
    branch: str
    status: str
    task_id: str | None
    author: str
    source: str
    to: str
    participants: list[str]
    project: str
    created_at: str
    updated_at: str
    revision: str


class Relevant(Struct):
    id: str
    text: str


class HandoffDetail(HandoffView):
    # Those that are still current.
    memories: list[Relevant]


def handoff_view(handoff: Handoff) -> HandoffView:
    return HandoffView(**_fields(handoff))


def handoff_detail(call: Call, handoff: Handoff) -> HandoffDetail:
    from memhub.memory.browsing import show as show_memory  # Most tasks have no handoff.

    memories = []
    for id in handoff.memory_ids:
        with suppress(NotFound, Refused):
            memory = call.run(show_memory, id)
            if memory.state == "active":
                memories.append(Relevant(id, memory.text))
    return HandoffDetail(**_fields(handoff), memories=memories)


def _fields(handoff: Handoff) -> dict[str, Any]:
    own = {name: getattr(handoff, name) for name in HandoffView.__struct_fields__ if hasattr(handoff, name)}
    named = {"goal": handoff.title, "to": addresses.shown(handoff.recipient)}
    return own | named | {"project": project_names()[handoff.project_id]}
