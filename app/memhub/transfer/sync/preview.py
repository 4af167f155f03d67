"""What the next sync would send to a remote, as the remote would have it."""

from collections import Counter
from typing import Annotated, Any

from msgspec import Meta, Struct

from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.operation import Effect, Limit, operation
from memhub.memory.models import Memory
from memhub.store.database import reading
from memhub.store.records import marks, to_json
from memhub.transfer.models import Remote
from memhub.transfer.sync.outgoing import Outgoing
from memhub.transfer.sync.remotes import all_remotes, find_remote
from memhub.transfer.sync.scope import Share

_WORDS = ("title", "name", "text", "value", "details", "reason", "description", "goal", "done", "next", "relation")
_LISTED = 20


class Item(Struct):
    type: str
    id: str
    # Its words, the first of which names it; none if it is being deleted or withdrawn.
    words: list[str]
    # All of it.
    content: dict[str, Any] | None


class Preview(Struct):
    remote: str
    items: list[Item]
    # How many go, of each type and in all.
    counts: dict[str, int]
    total: int
    # How many come after those listed.
    rest: int
    # The memories of the shared projects that stay here.
    private: int


@operation("sync.preview", Effect.READ, person_only=True)
def preview(
    call: Call,
    remote: Annotated[str | None, "The remote's name. Default: the only team's."] = None,
    *,
    limit: Limit = 200,
    offset: Annotated[int, Meta(ge=0), "How many to skip."] = 0,
) -> Preview:
    """Show what the next sync would send to a remote. Nothing is sent."""
    if remote:
        return preview_of(call, find_remote(remote), limit, offset)
    teams = [each for each in all_remotes() if each.project_ids is not None]
    found = [each for each in teams if each.stage != "running"] or teams or all_remotes()
    if len(found) != 1:
        raise InvalidInput("Name the remote. 'memhub sync status' lists them.")
    return preview_of(call, found[0], limit, offset)


def preview_of(call: Call, remote: Remote, limit: int = _LISTED, offset: int = 0) -> Preview:
    items, counts = [], Counter[str]()
    with reading():
        for place, parcel in enumerate(Outgoing(call.quietly(), remote)):
            counts[parcel.type] += 1
            if offset <= place < offset + limit:
                content = parcel.steps[-1].content
                items.append(Item(parcel.type, parcel.id, _words(content or {}), content))
        ids = list(Share(remote.project_ids or []).ids)
        private = Memory.count(
            f"project_id IN ({marks(ids)}) AND owner = '' AND coalesce(private, kind = 'preference')", *ids
        )
    return Preview(remote.name, items, dict(counts), counts.total(), max(counts.total() - offset - limit, 0), private)


def _words(content: dict[str, Any]) -> list[str]:
    files = [*(anchor["path"] for anchor in content.get("anchors", ())), *content.get("files", ())]
    others = [*(note["text"] for note in content.get("notes", ())), *(f"#{tag}" for tag in content.get("tags", ()))]
    found = [*(content.get(name) for name in (*_WORDS, "entity", "state_reason", "verdict", "status")), *files, *others]
    words = [word for word in found if word and word not in ("active", "open")]
    if content and not words:  # Such as a gate, with its commands.
        return [to_json({name: value for name, value in content.items() if value and name != "created_at"})]
    return words
