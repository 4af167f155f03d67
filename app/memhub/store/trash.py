"""The trash: this device's copies of records that went without its person choosing so.

The record itself is erased like any other, so no query, tool, export or remote can come upon what the trash holds.
"""

from typing import Any, Literal, TypedDict, TypeVar

import peewee

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.ids import clean_id
from memhub.store.database import sql
from memhub.store.records import Record, Revision, Table, json_field, require_one

KEPT_SECONDS = 30 * 86400
# The actions of an agent's deletion, of a person erasing what the trash holds, and of coming back from a deletion.
TRASHED, EMPTIED, RECOVERED = "trashed", "emptied", "recovered"
# What the trash takes, with the columns that hold someone's words. The first names the record.
WORDS = {
    "memory": ("text", "reason", "notes"),
    "context_pack": ("title",),
    "prompt": ("name", "description", "text"),
    "task": ("title", "details"),
    "handoff": ("title", "done", "next"),
    "shared_state": ("name", "value"),
    "agent": ("name", "persona", "bio"),
    "role": ("name", "description"),
    "team": ("name", "description"),
}
# Kept only on the device where an agent removed them, since others come and go with the memories that they join.
_GRAPH_WORDS = {"entity": ("name", "kind"), "link": ("relation",)}

# An agent or a teammate deleted it; another device deleted it without having seen these words; a restore took it away.
Cause = Literal["agent", "conflict", "restore"]
R = TypeVar("R", bound=Record)


class Copy(TypedDict):
    """A record as it was, with the rows of its revisions."""

    type: str
    id: str
    content: dict[str, Any]
    revisions: list[dict[str, Any]]


class TrashItem(Table):
    class Meta:
        table_name = "trash"

    seq = peewee.AutoField()
    record_type = peewee.TextField()
    record_id = peewee.TextField()
    cause = peewee.TextField()
    removed_by = peewee.TextField()
    removed_at = peewee.TextField(default=clock.now)
    # The person has been told on Home.
    is_seen = peewee.BooleanField(default=False)
    # The record, then its belongings.
    copies: list[Copy] = json_field()

    @property
    def content(self) -> dict[str, Any]:
        return self.copies[0]["content"]


def words(record_type: str, content: dict[str, Any]) -> list[Any]:
    return [content.get(name) for name in WORDS.get(record_type) or _GRAPH_WORDS[record_type]]


def copies_of(record: Record) -> list[Copy]:
    """The record, then its belongings."""
    return [
        Copy(type=each.record_type(), id=each.id, content=each.content(), revisions=revision_rows(each.id))
        for each in (record, *record.belongings())
    ]


def revision_rows(record_id: str) -> list[dict[str, Any]]:
    revisions = Revision.where("record_id = ? ORDER BY seq", record_id)
    return [{name: value for name, value in each.__data__.items() if name != "seq"} for each in revisions]


def put(copies: list[Copy], cause: Cause, removed_by: str) -> None:
    """Keep a record, unless the trash has these words of it already."""
    first = copies[0]
    for item in items_of(first["id"]):
        if words(first["type"], item.content) == words(first["type"], first["content"]):
            _join_histories(first, item.copies[0])
            item.delete_instance()
    TrashItem(
        record_type=first["type"],
        record_id=first["id"],
        cause=cause,
        removed_by=removed_by,
        copies=copies,
    ).insert_row()


def delete(call: Call, record: Record, action: str = "deleted") -> None:
    """Erase a record with its belongings. Unless the person does it, a copy goes to the trash."""
    belongings = record.belongings()
    if call.caller.is_user:
        sql("DELETE FROM trash WHERE record_id = ?", record.id)
    else:
        put(copies_of(record), "agent", call.caller.name)
    record.erase(call, action if call.caller.is_user else TRASHED)
    for each in belongings:
        each.erase(call, quiet=True)


def items_of(record_id: str) -> list[TrashItem]:
    """Newest first. There are several if it went more than once, with different words."""
    return TrashItem.where("record_id = ? ORDER BY seq DESC", record_id)


def find(id_or_prefix: str, record_type: str | None = None) -> list[TrashItem]:
    """What the trash holds of the record with this id or unique prefix; empty if nothing."""
    prefix = clean_id(id_or_prefix)[:80]
    query = "SELECT DISTINCT record_id FROM trash WHERE record_id >= ?1 AND record_id < ?1 || '~' AND ?1 != ''"
    ids = [id for (id,) in sql(f"{query} AND record_type = coalesce(?2, record_type) LIMIT 6", prefix, record_type)]
    if ids:
        require_one(prefix, "record", ids)
    return items_of(ids[0]) if ids else []


def revive(call: Call, model: type[R], copy: Copy, changes: dict[str, Any]) -> R:
    """Make a copy live again: as the record itself or, if that has come back with other words, beside it."""
    record = model.ever_with_id(copy["id"]) or model(id=copy["id"])
    restore_history(copy)
    if record.seq is not None and not record.deleted_at:
        if words(copy["type"], record.content()) == words(copy["type"], copy["content"]):
            return record
        return model(**copy["content"] | changes).commit(call, RECOVERED)
    for name, value in (copy["content"] | changes).items():
        setattr(record, name, value)
    record.deleted_at = None
    return record.commit(call, RECOVERED, follows_all=True)


def restore_history(copy: Copy) -> None:
    for row in copy["revisions"]:
        found = Revision.where("record_id = ? AND id = ?", copy["id"], row["id"])
        if not found:
            Revision(**row).insert_row()
        elif row["content"] and not found[0].content:
            found[0].content = row["content"]
            found[0].save()


def drop_returned(record: Record) -> None:
    """The record is live again. Of its copies, only those stay whose words it has never said."""
    items = items_of(record.id)
    said = [words(record.record_type(), each.content) for each in record.history() if each.content] if items else []
    for item in items:
        if words(item.record_type, item.content) in said:
            restore_history(item.copies[0])
            item.delete_instance()


def _join_histories(copy: Copy, earlier: Copy) -> None:
    contents = {row["id"]: row["content"] for row in earlier["revisions"]}
    for row in copy["revisions"]:
        row["content"] = row["content"] or contents.get(row["id"])
