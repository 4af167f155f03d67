"""The trash's commands. What goes there, and why, is in `store/trash.py`."""

from typing import Annotated

from msgspec import Meta, Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import NotFound
from memhub.core.operation import Deleted, Effect, Limit, operation
from memhub.memory.copies import Copies, find_copies
from memhub.memory.forget import forget
from memhub.memory.models import Entity, Memory
from memhub.memory.recover import entity_from, from_trash, link_from, project_for
from memhub.projects.models import project_names, survivor_of
from memhub.store import people, trash
from memhub.store.database import change, empty_journal, sql
from memhub.store.labels import label
from memhub.store.links import Link
from memhub.store.records import Record, Ref
from memhub.store.trash import Cause, TrashItem
from memhub.transfer.record_types import RECORD_TYPES
from memhub.transfer.records import duplicates

Ids = Annotated[list[str], Meta(min_length=1), "The ids of what is in the trash."]


class TrashView(Struct):
    id: str
    type: str
    # A memory's text, or another record's title or name.
    text: str
    # The rest of its words, such as a memory's reason.
    details: str
    # None if its project is gone from here too, and for a link that no entity places.
    project: str | None
    cause: Cause
    removed_by: str
    removed_at: str
    expires_at: str


class Trash(Struct):
    items: list[TrashView]
    total: int


class Recovered(Struct):
    restored: list[str]


class Erased(Deleted):
    # Where the text of the memories among them remains outside the store.
    copies: Copies


class Counted(Struct):
    count: int


@operation("trash.list", Effect.READ, person_only=True)
def list_trash(
    call: Call,
    *,
    unseen: Annotated[bool, "Only what Home has still to tell you of."] = False,
    limit: Limit = 50,
    offset: Annotated[int, Meta(ge=0, le=10**9), "How many to skip."] = 0,
) -> Trash:
    """List what an agent, another device or a restore removed in the last 30 days, newest first."""
    condition = "NOT is_seen" if unseen else "1"
    items = TrashItem.where(f"{condition} ORDER BY seq DESC LIMIT ? OFFSET ?", limit, offset)
    names = project_names()
    return Trash([_view(item, names) for item in items], sql(f"SELECT count(*) FROM trash WHERE {condition}").get)


@operation("trash.restore", Effect.WRITE, person_only=True)
def restore(call: Call, ids: Ids) -> Recovered:
    """Bring records back from the trash, on every device."""
    restored = []
    for items in _find_all(ids):
        model = RECORD_TYPES[items[0].record_type]
        if model is Memory:
            restored += [memory.id for memory in from_trash(call, items)]
            continue
        for item in items:
            item.delete_instance()
            restored.append(_revive(call, model, item).id)
    duplicates.rename_namesakes(call)
    return Recovered(restored)


@operation("trash.delete", Effect.DESTROY, person_only=True)
def delete(call: Call, ids: Annotated[list[str] | None, "The ids of what to erase. Default: all."] = None) -> Erased:
    """Erase what is in the trash for good, now."""
    ids = ids if ids is not None else [id for (id,) in sql("SELECT DISTINCT record_id FROM trash")]
    doomed = [items[0] for items in _find_all(ids)]
    # A memory that has come back by itself stays, and only its copy goes.
    memories = [
        item.record_id
        for item in doomed
        if item.record_type == Memory.record_type() and not Memory.where("id = ?", item.record_id)
    ]
    if memories:
        forget(call, memories)
    for item in doomed:
        sql("DELETE FROM trash WHERE record_id = ?", item.record_id)
    call.after_commit.append(empty_journal)
    return Erased([item.record_id for item in doomed], find_copies(call.home, memories))


@operation("trash.dismiss", Effect.WRITE, person_only=True)
def dismiss(call: Call) -> Counted:
    """Have Home stop telling you of what is in the trash now."""
    return Counted(change("UPDATE trash SET is_seen = 1 WHERE NOT is_seen"))


@operation("trash.tidy", Effect.WRITE, lock="manual")
def tidy(call: Call) -> Counted:
    """Erase what has been in the trash for 30 days. The app does this daily."""
    with call.transaction():
        count = change("DELETE FROM trash WHERE removed_at < ?", clock.now(-trash.KEPT_SECONDS))
    if count:
        empty_journal()
    return Counted(count)


def _find_all(ids: list[str]) -> list[list[TrashItem]]:
    found = {}
    for id in ids:
        items = trash.find(id)
        if not items:
            raise NotFound("'{name}' is not in the trash. List the trash to find its id.", name=id[:80])
        found[items[0].record_id] = items
    return list(found.values())


def _revive(call: Call, model: type[Record], item: TrashItem) -> Record:
    if model is Entity:
        return entity_from(call, item.copies[0])
    if model is Link:
        return link_from(call, item.copies)
    place = {"project_id": project_for(call, item.copies)} if "project_id" in item.content else {}
    return trash.revive(call, model, item.copies[0], place)


def _as_statement(link: TrashItem) -> str:
    """Other ends than entities are looked up now, so that the trash holds no words of a memory forgotten since."""
    names = {copy["id"]: copy["content"]["name"] for copy in link.copies[1:]}
    ends = (Ref(link.content[f"{end}_type"], link.content[f"{end}_id"]) for end in ("source", "target"))
    source, target = (names.get(end.id) or label(end) or "…" for end in ends)
    return f"{source} → {link.content['relation']} → {target}"


def _view(item: TrashItem, names: dict[str | None, str]) -> TrashView:
    text, *details = (each for each in trash.words(item.record_type, item.content) if isinstance(each, str))
    project_id = item.content.get("project_id")
    if item.record_type == Link.record_type():
        text, project_id = _as_statement(item), item.copies[-1]["content"].get("project_id", "")
    return TrashView(
        id=item.record_id,
        type=item.record_type,
        text=text,
        details="\n".join(filter(None, details)),
        project=names[survivor_of(project_id)] if project_id in names else None,
        cause=item.cause,  # type: ignore[arg-type]
        removed_by=people.shown(item.removed_by),
        removed_at=item.removed_at,
        expires_at=clock.now(trash.KEPT_SECONDS - clock.seconds_since(item.removed_at)),
    )
