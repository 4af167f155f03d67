"""What happens to a memory after it is saved, short of forgetting it. Every step is a revision."""

from collections.abc import Callable
from typing import Annotated

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput
from memhub.core.ids import clean_id
from memhub.core.operation import Effect, operation
from memhub.core.text import N_
from memhub.memory import fields
from memhub.memory.changed import Changed, changed
from memhub.memory.models import Memory, Tier
from memhub.memory.recover import from_trash
from memhub.memory.replacing import part_from_successors
from memhub.memory.views import Viewer
from memhub.store import local, trash
from memhub.store.records import latest_revision

Why = Annotated[str, "Why, for its history."]


@operation("memory.archive", Effect.WRITE)
def archive(call: Call, ids: fields.MemoryIds, *, reason: Why = "") -> Changed:
    """Put memories away: they leave search and briefings, and can be restored."""
    return _change(call, ids, N_("archived"), lambda memory: _set_state(memory, "archived", reason))


@operation("memory.revoke", Effect.WRITE)
def revoke(call: Call, ids: fields.MemoryIds, *, reason: Why = "") -> Changed:
    """Mark memories as wrong or unsafe. No tool is told them again, and only a person can restore them."""
    local.note_erased(Memory.record_type())
    return _change(call, ids, N_("revoked"), lambda memory: _set_state(memory, "revoked", reason))


@operation("memory.restore", Effect.WRITE)
def restore(call: Call, ids: fields.MemoryIds) -> Changed:
    """Bring memories back from the trash, or make archived, expired, superseded or revoked ones current again."""
    in_trash = {items[0].record_id: items for id in ids if (items := trash.find(id, Memory.record_type()))}
    if in_trash and not call.caller.is_person:
        raise Conflict("{id} is in the trash. Ask the user to restore it in the MemHub window.", id=min(in_trash))
    # One comes out of the trash as it went in: a revoked memory stays revoked.
    recovered = [memory for items in in_trash.values() for memory in from_trash(call, items)]
    others = [id for id in ids if not any(each.startswith(clean_id(id)) for each in in_trash)]

    def make_current(memory: Memory) -> None:
        if memory.state == "revoked" and not call.caller.is_person:
            raise Conflict("{id} was revoked. Ask the user to restore it in the MemHub window.", id=memory.id)
        part_from_successors(call, memory)
        memory.state, memory.state_reason = "active", ""
        if memory.shown_state == "expired":
            memory.expires_at = None

    restored = _change(call, others, N_("restored"), make_current)
    return Changed([*Viewer(call.scope, call.translate).views(recovered), *restored.memories], restored.undo)


@operation("memory.pin", Effect.WRITE)
def pin(call: Call, ids: fields.MemoryIds) -> Changed:
    """Have every tool told these memories first when it starts."""

    def set_pinned(memory: Memory) -> None:
        if memory.shown_state != "active":
            raise Conflict("{id} is {state}. Restore it first.", id=memory.id, state=memory.shown_state)
        memory.pinned = True

    return _change(call, ids, N_("pinned"), set_pinned)


@operation("memory.unpin", Effect.WRITE)
def unpin(call: Call, ids: fields.MemoryIds) -> Changed:
    """Take the pin off memories."""
    return _change(call, ids, N_("unpinned"), lambda memory: setattr(memory, "pinned", False))


@operation("memory.promote", Effect.WRITE)
def promote(
    call: Call,
    ids: fields.MemoryIds,
    *,
    tier: Annotated[Tier, "Core is in every briefing, working where there is room, archive in none."] = "core",
    kind: fields.Kind = None,
) -> Changed:
    """Move memories to another tier, and optionally make them another kind. Their ids stay."""

    def move(memory: Memory) -> None:
        memory.tier, memory.kind = tier, fields.tidy_label(kind or "") or memory.kind

    return _change(call, ids, N_("promoted") if tier == "core" else N_("edited"), move)


@operation("memory.annotate", Effect.WRITE)
def annotate(
    call: Call,
    ids: fields.MemoryIds,
    *,
    note: Annotated[str, "A remark to keep with them."] = "",
    add_tags: Annotated[list[str] | None, "Tags to add."] = None,
    remove_tags: Annotated[list[str] | None, "Tags to take off."] = None,
) -> Changed:
    """Add a note to memories or change their tags, leaving their text as it is."""
    note, unwanted = fields.tidy_text(note), fields.tidy_tags(remove_tags or ())
    if not (note or add_tags or unwanted):
        raise InvalidInput("There is nothing to add. Give a note, or tags to add or remove.")

    def add(memory: Memory) -> None:
        memory.tags = [tag for tag in fields.tidy_tags(memory.tags + (add_tags or [])) if tag not in unwanted]
        if note:
            memory.notes = [
                *memory.notes,
                {"author": call.caller.name, "created_at": clock.now(), "text": note},
            ]

    return _change(call, ids, N_("annotated"), add)


@operation("memory.expire", Effect.WRITE)
def expire(call: Call, ids: fields.MemoryIds, *, at: fields.Expires = None) -> Changed:
    """Set when memories stop being true. Without a time, that is now."""
    moment = clock.parse_expiry(at) if at else clock.now()
    return _change(
        call, ids, N_("edited") if at else N_("expired"), lambda memory: setattr(memory, "expires_at", moment)
    )


def find_all(ids: list[str]) -> list[Memory]:
    return list({memory.id: memory for memory in map(Memory.find, ids)}.values())


def _change(call: Call, ids: list[str], action: str, change: Callable[[Memory], None]) -> Changed:
    start, memories = latest_revision(), find_all(ids)
    for memory in memories:
        before = dict(memory.__data__)
        change(memory)
        if memory.__data__ != before:
            memory.commit(call, action)
    return changed(call, memories, start)


def _set_state(memory: Memory, state: str, reason: str) -> None:
    if memory.state == "revoked" and state != "revoked":
        return  # Archiving would let an agent restore it.
    memory.state, memory.state_reason = state, fields.tidy_text(reason)
