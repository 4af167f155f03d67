"""Forgetting: the text goes from the file, its history, the indexes and the write-ahead log.

What anyone but the person forgets waits in the trash.
"""

import threading
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput
from memhub.core.ids import new_id
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.memory import fields
from memhub.memory.copies import Copies, find_copies
from memhub.memory.entities import find_entity
from memhub.memory.lifecycle import find_all
from memhub.memory.models import KEYWORDS, Entity, Memory
from memhub.memory.recover import bring_back, from_trash
from memhub.memory.replacing import lose_successor
from memhub.memory.views import Memories, Viewer
from memhub.store import trash
from memhub.store.database import empty_journal, sql
from memhub.store.links import links_of
from memhub.store.trash import Copy

# A longer undo might not fit in a request, so the app holds it for a while and hands out its name.
_LONGEST_UNDO, _HELD_SECONDS = 1024 * 1024, 600
_held: dict[str, str] = {}


class Forgotten(Struct):
    forgotten: list[str]
    # All that `memory.undo_forget` needs. The store keeps none of it.
    undo: str | None
    # They are in the trash, because it was not the person who forgot them.
    trashed: bool = False
    # Where their text remains outside the store.
    copies: Copies = msgspec.field(default_factory=Copies)


class _Undo(Struct):
    id: str
    content: dict[str, Any]
    # Each revision's content, by its id.
    history: dict[str, dict[str, Any] | None]
    feedback: list[Copy] = []


@operation("memory.forget", Effect.DESTROY)
def forget(
    call: Call,
    ids: fields.MemoryIds,
    *,
    undoable: Annotated[bool, "Also return what `memory undo-forget` needs to bring them back."] = False,
) -> Forgotten:
    """Erase memories for good, with their history. To hide one but keep it, archive it.

    What an agent forgets waits in the trash for 30 days, where no tool sees it.
    """
    is_user = call.caller.is_user
    emptied = {id for given in ids for id in _out_of_trash(call, given)} if is_user else set()
    memories = find_all(ids)
    if not is_user and (revoked := next((memory for memory in memories if memory.state == "revoked"), None)):
        raise Conflict(
            "{id} was revoked, and is kept so that nobody saves it again. Only the user can forget it.", id=revoked.id
        )
    undo = _undo_for(call, memories) if undoable else None
    for memory in memories:
        entity = find_entity(memory.project_id, memory.entity) if memory.entity else None
        trash.delete(call, memory, trash.EMPTIED if memory.id in emptied else "forgot")
        if entity and is_unused(entity):
            entity.erase(call, quiet=True)
    for memory in memories:
        lose_successor(call, memory)
    KEYWORDS.scrub()
    result = Forgotten([memory.id for memory in memories], undo, trashed=not is_user)
    if is_user:
        call.after_commit.append(lambda: _look_for_copies(call, result))
    return result


@operation("memory.undo_forget", Effect.WRITE, person_only=True)
def undo_forget(call: Call, undo: Annotated[str, Verbatim, "What `memory forget --undoable` returned."]) -> Memories:
    """Bring back memories that were forgotten with `--undoable`."""
    try:
        forgotten = msgspec.json.decode(_held.get(undo, undo), type=list[_Undo])
    except msgspec.DecodeError:
        raise InvalidInput("That is not what forgetting returned as 'undo'. Pass it unchanged.") from None
    restored = []
    for each in forgotten:
        found = Memory.ever("id = ? AND deleted_at IS NOT NULL", each.id)
        if not found or "text" not in each.content or not each.content.keys() <= found[0].content().keys():
            raise Conflict("{id} is not a forgotten memory of this store, so there is nothing to undo.", id=each.id)
        revisions = [row | {"content": each.history.get(row["id"])} for row in trash.revision_rows(each.id)]
        own = Copy(type=Memory.record_type(), id=each.id, content=each.content, revisions=revisions)
        restored.append(bring_back(call, [own, *each.feedback]))
        trash.drop_returned(restored[-1])
    return Memories(Viewer(call.scope, call.translate).views(restored))


def _out_of_trash(call: Call, id: str) -> list[str]:
    """A memory in the trash is erased like any other, so that every device's trash lets it go."""
    items = trash.find(id, Memory.record_type())
    if not items or Memory.where("id = ?", items[0].record_id):
        return []
    touches = len(call.touches)
    (memory,) = from_trash(call, items[:1])
    del call.touches[touches:]
    return [memory.id]


def _undo_for(call: Call, memories: list[Memory]) -> str:
    undos = [
        _Undo(own["id"], own["content"], {row["id"]: row["content"] for row in own["revisions"]}, feedback)
        for own, *feedback in map(trash.copies_of, memories)
    ]
    undo = msgspec.json.encode(undos).decode()
    if len(undo.encode()) <= _LONGEST_UNDO or call.caller.via == "cli":
        return undo
    name = new_id(24)
    _held[name] = undo
    letting_go = threading.Timer(_HELD_SECONDS, _held.pop, [name])
    letting_go.daemon = True
    letting_go.start()
    return name


def is_unused(entity: Entity) -> bool:
    """An entity that only a forgotten memory named is part of what that memory said."""
    named = "SELECT 1 FROM memory WHERE entity != '' AND entity = ? AND project_id IS ?"
    return not (entity.kind or links_of(entity.id) or sql(named, entity.name, entity.project_id).fetchone())


def _look_for_copies(call: Call, result: Forgotten) -> None:
    if not empty_journal():
        call.notice("Another program is reading the store, so its journal holds a copy until that program is done.")
    result.copies = find_copies(call.home, result.forgotten)
