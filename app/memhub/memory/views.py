"""A memory as callers see it."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from memhub.core.call import Scope
from memhub.core.text import Translate
from memhub.memory.anchors import Staleness
from memhub.memory.models import Memory
from memhub.projects.models import project_names
from memhub.store import people


class MemoryView(Struct, kw_only=True):
    id: str
    text: str
    reason: str
    kind: str
    tags: list[str]
    project: str
    project_id: str | None
    author: str
    via: str
    created_at: str
    updated_at: str
    revision: str
    state: str
    state_reason: str
    tier: str
    pinned: bool
    # It is kept from a team; or it goes to one, since its project is shared.
    private: bool
    shared: bool
    # A teammate's rule, which is none here until it is accepted.
    proposed: bool
    from_teammate: bool
    expires_at: str | None
    entity: str
    files: list[str]
    # The patterns of the only files that it holds for, if it has any.
    applies_to: list[str]
    # Why it may no longer be true; empty if nothing suggests so.
    stale: list[str]


class Memories(Struct):
    memories: list[MemoryView]


class Viewer:
    """Makes the views of one call, looking up what they share only once."""

    def __init__(self, scope: Scope, translate: Translate = str) -> None:
        self._projects, self._shared = project_names(), people.shared_projects()
        self._staleness = Staleness(scope, translate)

    def fields(self, memory: Memory) -> dict[str, Any]:
        same = (
            "id",
            "text",
            "reason",
            "kind",
            "tags",
            "project_id",
            "via",
            "created_at",
            "updated_at",
        )
        same_too = ("revision", "state_reason", "tier", "pinned", "expires_at", "entity", "applies_to")
        return {name: getattr(memory, name) for name in same + same_too} | {
            "project": self._projects[memory.project_id],
            "author": people.shown(memory.author),
            "private": memory.is_kept_private,
            "shared": memory.project_id in self._shared and not memory.is_kept_private,
            "proposed": memory.is_proposed,
            "from_teammate": bool(memory.owner),
            "state": memory.shown_state,
            "files": [anchor["path"] for anchor in memory.anchors],
            "stale": self._staleness.reasons(memory),
        }

    def view(self, memory: Memory) -> MemoryView:
        return MemoryView(**self.fields(memory))

    def views(self, memories: Iterable[Memory]) -> list[MemoryView]:
        return [self.view(memory) for memory in memories]
