"""Bringing a memory, an entity or a link back from a copy: the trash's, an undo's or a backup's."""

from memhub.core.call import Call
from memhub.core.ids import derived_id
from memhub.memory.entities import ensure_entity
from memhub.memory.feedback import tally
from memhub.memory.models import Entity, Feedback, Memory
from memhub.memory.replacing import regain_successor
from memhub.projects.models import Project, survivor_of
from memhub.store import links, trash
from memhub.store.records import Ref
from memhub.store.trash import Copy, TrashItem


def from_trash(call: Call, items: list[TrashItem]) -> list[Memory]:
    """The newest copy becomes the memory again. One with other words becomes a memory beside it."""
    for item in items:
        item.delete_instance()
    return [bring_back(call, item.copies) for item in items]


def bring_back(call: Call, copies: list[Copy]) -> Memory:
    memory = trash.revive(call, Memory, copies[0], {"project_id": project_for(call, copies)})
    ensure_entity(call, memory.project_id, memory.entity)
    for copy in copies:
        # Under a new id, since other devices erase a forgotten memory's feedback for themselves.
        id = derived_id(copy["id"], memory.id)
        is_new = not Feedback.ever(
            "id = ? OR (id = ? AND memory_id = ? AND deleted_at IS NULL)", id, copy["id"], memory.id
        )
        if copy["type"] == Feedback.record_type() and is_new:
            Feedback(id=id, **copy["content"] | {"memory_id": memory.id}).commit(call, "rated", quiet=True)
    tally(memory)
    regain_successor(call, memory)
    return memory


def entity_from(call: Call, copy: Copy, *, with_kind: bool = True) -> Entity:
    """By its name, since a memory about it may have made it again meanwhile."""
    entity = ensure_entity(call, project_for(call, [copy]), copy["content"]["name"])
    assert entity
    if with_kind and not entity.kind:
        entity.kind = copy["content"]["kind"]
        entity.commit(call, trash.RECOVERED)
    return entity


def link_from(call: Call, copies: list[Copy]) -> links.Link:
    """The copies are the link's, then those of the entities at its ends."""
    link = copies[0]["content"]
    entities = {copy["id"]: entity_from(call, copy, with_kind=False).ref for copy in copies[1:]}
    source, target = (
        entities.get(link[f"{end}_id"], Ref(link[f"{end}_type"], link[f"{end}_id"])) for end in ("source", "target")
    )
    call.touch("linked", source.type, source.id, None)
    return links.connect(call, source, link["relation"], target)


def project_for(call: Call, copies: list[Copy]) -> str | None:
    """Where the first copy belongs now. A project that went with it, as in a restore, comes back with it."""
    for copy in copies:
        if copy["type"] == Project.record_type() and not Project.ever_with_id(copy["id"]):
            trash.revive(call, Project, copy, {"merged_into": None})
    return survivor_of(copies[0]["content"].get("project_id"))
