"""What happens to a memory after it is saved, short of forgetting it. Every step is a revision."""

from collections.abc import Callable
from typing import Annotated, get_args

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput
from memhub.core.ids import clean_id
from memhub.core.operation import Effect, operation
from memhub.core.text import N_
from memhub.memory import fields
from memhub.memory.models import CURRENT, Memory, Tier
from memhub.memory.recover import from_trash
from memhub.memory.views import Memories, Viewer
from memhub.store import links, local, trash

SUPERSEDES = "supersedes"
RESEMBLES = "resembles"
Why = Annotated[str, "Why, for its history."]


def replace(call: Call, old: Memory, new: Memory) -> list[Memory]:
    """Make `new` the current word on what `old` said. Returns the near copies of `old`, which `new` now faces."""
    if old.state == "superseded":
        successors = successors_of(old)
        if new.id in successors:
            return []
        raise Conflict(
            "{id} was already replaced by {successor}. Replace that one instead.",
            id=old.id,
            successor=successors,
        )
    if old.state != "revoked":  # That says more, and only a person may undo it.
        old.state, old.state_reason = "superseded", ""
        old.commit(call, "superseded")
    links.connect(call, new.ref, SUPERSEDES, old.ref)
    _inherit(call, new, old)
    if old.project_id is None and new.project_id:
        call.notice(
            "{old} applied to every project, and {new} applies to one. If the others still need it, restore it.",
            old=old.id,
            new=new.id,
        )
    return _hand_on_near_copies(call, old, new)


def _inherit(call: Call, winner: Memory, loser: Memory) -> None:
    """A changed rule must stay in every briefing, as the rule was."""
    tier = min(winner.tier, loser.tier, key=get_args(Tier).index)
    if (tier, winner.pinned or loser.pinned) != (winner.tier, winner.pinned):
        action = "pinned" if tier == winner.tier else "promoted"
        winner.tier, winner.pinned = tier, winner.pinned or loser.pinned
        winner.commit(call, action, quiet=True)


def successors_of(memory: Memory) -> list[str]:
    return [link.source_id for link in _supersessions_of(memory)]


def part_from_successors(call: Call, memory: Memory) -> None:
    for link in _supersessions_of(memory):
        link.erase(call, quiet=True)


def pair_up(call: Call, first: Memory, second: Memory) -> None:
    """Have two near copies wait for a decision."""
    older, newer = sorted((first, second), key=lambda memory: (memory.created_at, memory.seq))
    links.connect(call, newer.ref, RESEMBLES, older.ref)


def _hand_on_near_copies(call: Call, old: Memory, new: Memory) -> list[Memory]:
    """Otherwise a still older version, never decided on, would pass for current again."""
    pairs = [(link.source_id, link.target_id) for link in links.links_of(old.id) if link.relation == RESEMBLES]
    ids = sorted({id for pair in pairs for id in pair} - {old.id, new.id})
    copies = [copy for id in ids for copy in Memory.where(f"id = ? AND +{CURRENT}", id, clock.now())]
    for copy in copies:
        pair_up(call, copy, new)
    return copies


@operation("memory.archive", Effect.WRITE)
def archive(call: Call, ids: fields.MemoryIds, *, reason: Why = "") -> Memories:
    """Put memories away: they leave search and briefings, and can be restored."""
    return _change(call, ids, N_("archived"), lambda memory: _set_state(memory, "archived", reason))


@operation("memory.revoke", Effect.WRITE)
def revoke(call: Call, ids: fields.MemoryIds, *, reason: Why = "") -> Memories:
    """Mark memories as wrong or unsafe. No tool is told them again, and only a person can restore them."""
    local.note_erased(Memory.record_type())
    return _change(call, ids, N_("revoked"), lambda memory: _set_state(memory, "revoked", reason))


@operation("memory.restore", Effect.WRITE)
def restore(call: Call, ids: fields.MemoryIds) -> Memories:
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

    restored = _change(call, others, N_("restored"), make_current).memories
    return Memories([*Viewer(call.scope, call.translate).views(recovered), *restored])


@operation("memory.pin", Effect.WRITE)
def pin(call: Call, ids: fields.MemoryIds) -> Memories:
    """Have every tool told these memories first when it starts."""

    def set_pinned(memory: Memory) -> None:
        if memory.shown_state != "active":
            raise Conflict("{id} is {state}. Restore it first.", id=memory.id, state=memory.shown_state)
        memory.pinned = True

    return _change(call, ids, N_("pinned"), set_pinned)


@operation("memory.unpin", Effect.WRITE)
def unpin(call: Call, ids: fields.MemoryIds) -> Memories:
    """Take the pin off memories."""
    return _change(call, ids, N_("unpinned"), lambda memory: setattr(memory, "pinned", False))


@operation("memory.promote", Effect.WRITE)
def promote(
    call: Call,
    ids: fields.MemoryIds,
    *,
    tier: Annotated[Tier, "Core is in every briefing, working where there is room, archive in none."] = "core",
    kind: fields.Kind = None,
) -> Memories:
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
) -> Memories:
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
def expire(call: Call, ids: fields.MemoryIds, *, at: fields.Expires = None) -> Memories:
    """Set when memories stop being true. Without a time, that is now."""
    moment = clock.parse_expiry(at) if at else clock.now()
    return _change(
        call, ids, N_("edited") if at else N_("expired"), lambda memory: setattr(memory, "expires_at", moment)
    )


def find_all(ids: list[str]) -> list[Memory]:
    return list({memory.id: memory for memory in map(Memory.find, ids)}.values())


def _change(call: Call, ids: list[str], action: str, change: Callable[[Memory], None]) -> Memories:
    memories = find_all(ids)
    for memory in memories:
        before = dict(memory.__data__)
        change(memory)
        if memory.__data__ != before:
            memory.commit(call, action)
    return Memories(Viewer(call.scope, call.translate).views(memories))


def _set_state(memory: Memory, state: str, reason: str) -> None:
    if memory.state == "revoked" and state != "revoked":
        return  # Archiving would let an agent restore it.
    memory.state, memory.state_reason = state, fields.tidy_text(reason)


def _supersessions_of(memory: Memory) -> list[links.Link]:
    return [link for link in links.links_of(memory.id) if link.relation == SUPERSEDES and link.target_id == memory.id]
