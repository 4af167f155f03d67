"""The format of an export and of sync's files: a header, then one record with its revisions on each line."""

import json
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import apsw
import msgspec
from msgspec import Meta, Struct

from memhub.core.errors import Refused
from memhub.store import migrations
from memhub.store.database import db, insert, sql
from memhub.store.records import to_json
from memhub.transfer.record_types import RECORD_TYPES

FORMAT = 2
# The device of the revisions that every store starts with.
STOCK = "stock"
_STEPS_A_LINE = 50

Id = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9_-]{3,63}\Z")]
Label = Annotated[str, Meta(max_length=256)]


class Header(Struct, omit_defaults=True):
    # The version of this format.
    memhub: int
    # The writer's store format, which tells a newer kind of record from a damaged one.
    store: int = 0
    records: int | None = None

    @classmethod
    def ours(cls, records: int | None = None) -> "Header":
        return cls(FORMAT, len(migrations.STEPS), records)

    @property
    def is_from_newer(self) -> bool:
        return self.store > len(migrations.STEPS)


class Step(Struct):
    """A revision. Without content it is a tombstone or, if another follows it, was erased or withheld."""

    id: Id
    parents: list[Id]
    device: Id
    author: Label
    action: Label
    at: str
    content: dict[str, Any] | None


class Entry(Struct):
    type: Label
    id: Id
    revisions: Annotated[list[Step], Meta(min_length=1, max_length=1000)]


def needs_update() -> Refused:
    return Refused("A newer MemHub wrote this data, which was left as it is. Update MemHub, then try again.")


def line(value: Struct) -> bytes:
    return msgspec.json.encode(value) + b"\n"


def lines(record_type: str, id: str, steps: list[Step]) -> Iterator[bytes]:
    """A long history takes several lines, so that none passes the limit of a line."""
    for start in range(0, len(steps), _STEPS_A_LINE):
        yield line(Entry(record_type, id, steps[start : start + _STEPS_A_LINE]))


def steps_of(record_id: str, store: apsw.Connection | None = None) -> dict[int, Step]:
    """A record's revisions by their number in this store, or in another, in the order in which they came."""
    rows: Iterable[Any] = (store or db.connection()).execute(
        "SELECT seq, id, parent, device, author, action, created_at, content FROM revision WHERE record_id = ?",
        [record_id],
    )
    return {
        seq: Step(id, (parent or "").split(), device, author, action, at, content and json.loads(content))
        for seq, id, parent, device, author, action, at, content in sorted(rows)
    }


def add_step(record_type: str, record_id: str, step: Step) -> int:
    return insert(
        "INSERT INTO revision (id, record_type, record_id, parent, device, author, action, created_at, content) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        step.id,
        record_type,
        record_id,
        " ".join(step.parents) or None,
        step.device,
        step.author,
        step.action,
        step.at,
        None if step.content is None else to_json(step.content),
    )


def changed_records(after_seq: int = 0) -> list[tuple[str, str]]:
    """The type and id of each record with a later revision. What others refer to comes first."""
    return sql(
        "SELECT record_type, record_id FROM revision NOT INDEXED WHERE seq > ? "
        "AND record_type IN (SELECT value FROM json_each(?)) "
        "GROUP BY record_id ORDER BY record_type != 'project', min(seq)",
        after_seq,
        json.dumps(list(RECORD_TYPES)),
    ).fetchall()


def last_seq() -> int:
    return int(sql("SELECT coalesce(max(seq), 0) FROM revision").fetchone()[0])
