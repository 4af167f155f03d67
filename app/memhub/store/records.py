"""The base of every table, and of every record that has a history and can travel between devices."""

import json
from collections.abc import Container, Mapping, Sized
from contextlib import suppress
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

import peewee

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, NotFound, nearest
from memhub.core.ids import clean_id, new_id
from memhub.core.text import Text
from memhub.store import local
from memhub.store.database import db, insert, sql

_BOOKKEEPING = ("seq", "id", "revision", "origin", "updated_at", "deleted_at")


class Ref(NamedTuple):
    """Any record, by its table and id."""

    type: str
    id: str


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def json_field(**options: Any) -> Any:
    """A column that holds JSON text."""
    return _JsonField(**options)


class _JsonField(peewee.Field):
    field_type = "TEXT"

    def db_value(self, value: Any) -> str | None:
        return None if value is None else to_json(value)

    def python_value(self, value: str | None) -> Any:
        if value in ("[]", "{}"):  # Most are, and a long list has thousands.
            return [] if value == "[]" else {}
        return None if value is None else json.loads(value)


def worded_field(**options: Any) -> Any:
    """A text column that may hold a sentence of ours. Its template and values go in the column `NAME_wording`."""
    return _WordedField(**options)


class _WordedAccessor(peewee.FieldAccessor):
    def __get__(self, row: Any, model: Any = None) -> Any:
        text = super().__get__(row, model)  # type: ignore[no-untyped-call]
        if row is not None and (wording := row.__data__.get(f"{self.name}_wording")):
            with suppress(LookupError, TypeError, ValueError, AttributeError):  # It may be from another device.
                if (sentence := Text.from_stored(wording)) == text:
                    return sentence
        return text

    def __set__(self, row: Any, value: Any) -> None:
        if isinstance(value, Text) or row.__data__.get(self.name) not in (None, "", value):
            setattr(row, f"{self.name}_wording", value.stored() if isinstance(value, Text) else None)
        super().__set__(row, str(value) if isinstance(value, Text) else value)


class _WordedField(peewee.TextField):
    accessor_class = _WordedAccessor


class Table(peewee.Model):
    """A table. Its SQL is in `store.migrations`; a test holds the two together."""

    class Meta:
        database = db
        legacy_table_names = False

    @classmethod
    def where(cls, condition: str = "1", *values: Any) -> list[Self]:
        """The rows that meet a condition in SQL, which may end in ORDER BY or LIMIT. Deleted records are left out.

        A `+` before a column keeps SQLite from using that column's index, where another narrows the search more.
        """
        return cls._read(cls._live_rows(), condition, values)

    @classmethod
    def first(cls, condition: str, *values: Any) -> Self | None:
        return next(iter(cls.where(f"{condition} LIMIT 1", *values)), None)

    @classmethod
    def latest(cls, condition: str, *values: Any) -> Self | None:
        """Of the rows that meet a condition, the one added last."""
        return cls.first(f"{condition} ORDER BY seq DESC", *values)

    @classmethod
    def count(cls, condition: str = "1", *values: Any) -> int:
        return int(sql(f"SELECT count(*) FROM {cls._live_rows()} WHERE {condition}", *values).get)

    @classmethod
    def find(cls, id_or_prefix: str) -> Self:
        """The row with this id, or with this unique prefix."""
        prefix, what = id_prefix(cls, id_or_prefix)
        found: list[Any] = cls.where("id >= ? AND id < ? LIMIT 6", prefix, prefix + "~")
        if not found:
            cls._explain_absence(prefix, what)
        require_one(prefix, what, [row.id for row in found])
        row: Self = found[0]
        return row

    @classmethod
    def _explain_absence(cls, prefix: str, what: str) -> None:
        """Raise, if there is more to say than that there is no such row."""

    @classmethod
    def _live_rows(cls) -> str:
        return f'"{cls._meta.table_name}"'

    @classmethod
    def _read(cls, source: str, condition: str, values: tuple[Any, ...]) -> list[Self]:
        """Peewee's query builder would take several times as long."""
        names, converted = cls._meta.sorted_field_names, _converted_fields(cls)
        records = []
        for row in sql(f"SELECT {_column_list(cls)} FROM {source} WHERE {condition}", *values):
            data = dict(zip(names, row, strict=True))
            for field in converted:
                data[field.name] = field.python_value(data[field.name])
            record = cls(__no_default__=True)
            record.__dict__["__data__"] = data
            records.append(record)
        return records

    def insert_row(self) -> int:
        """Insert this new row, several times faster than the query builder would."""
        values = [field.db_value(getattr(self, field.name)) for field in self._meta.sorted_fields]
        return insert(
            f'INSERT INTO "{self._meta.table_name}" ({_column_list(type(self))}) VALUES ({marks(values)})', *values
        )

    def store(self) -> None:
        """Insert this row, in place of any that has its key."""
        type(self).insert(**self.__data__).on_conflict_replace().execute()


@cache
def _column_list(model: type[Table]) -> str:
    return ", ".join(f'"{field.column_name}"' for field in model._meta.sorted_fields)


@cache
def _converted_fields(model: type[Table]) -> list[peewee.Field]:
    return [field for field in model._meta.sorted_fields if isinstance(field, _JsonField | peewee.BooleanField)]


def id_prefix(model: type[Table], given: str) -> tuple[str, str]:
    """An id or its start, tidied, and what to call a row of this table."""
    prefix, what = clean_id(given)[:80], model._meta.table_name.replace("_", " ")
    if not prefix:
        raise InvalidInput("The id is empty. Give the id of a {what}.", what=what)
    return prefix, what


def require_one(prefix: str, what: str, ids: list[str]) -> None:
    if not ids:
        raise NotFound("There is no {what} '{name}'. List or search to find its id.", what=what, name=prefix)
    if len(ids) > 1:
        raise InvalidInput(
            "'{id}' fits more than one {what}: {nearest}. Give more of the id.", id=prefix, what=what, nearest=ids
        )


class Revision(Table):
    """One state of one record. A revision without content is a tombstone, or was erased by one."""

    seq = peewee.AutoField()
    id = peewee.TextField()
    record_type = peewee.TextField()
    record_id = peewee.TextField()
    # The revision that it follows. One that joins two devices' edits names both, with a space between.
    parent = peewee.TextField(null=True)
    device = peewee.TextField()
    author = peewee.TextField()
    action = peewee.TextField()
    created_at = peewee.TextField()
    content: dict[str, Any] | None = json_field(null=True)


def latest_revision() -> int:
    return int(sql("SELECT coalesce(max(seq), 0) FROM revision").get)


class Record(Table):
    """A row with a global id, a chain of revisions and a tombstone. Change it only through `commit` and `erase`."""

    # Columns that are derived from the others or mean something on this device alone.
    LOCAL_FIELDS: ClassVar[tuple[str, ...]] = ()
    # What each column that holds users' content becomes when the record is erased.
    ERASED: ClassVar[dict[str, Any]] = {}
    # SQL for what no two live records share, if it includes `name`. Of two from different devices, one is renamed.
    UNIQUE_BY: ClassVar[str] = ""
    # The only values that these columns may arrive with from elsewhere.
    CHOICES: ClassVar[dict[str, Container[Any]]] = {}
    # The columns that say who wrote it. In a conflict they go with the version that is shown or chosen.
    CREDIT: ClassVar[tuple[str, ...]] = ()

    seq = peewee.AutoField()
    id = peewee.TextField(default=new_id)
    revision = peewee.TextField()
    origin = peewee.TextField()
    created_at = peewee.TextField(default=clock.now)
    updated_at = peewee.TextField()
    deleted_at = peewee.TextField(null=True)

    @classmethod
    def record_type(cls) -> str:
        return str(cls._meta.table_name)

    @property
    def ref(self) -> Ref:
        return Ref(self.record_type(), self.id)

    @classmethod
    def ever(cls, condition: str, *values: Any) -> list[Self]:
        """`where`, with the tombstones of deleted records."""
        return cls._read(super()._live_rows(), condition, values)

    @classmethod
    def ever_with_id(cls, id: str) -> Self | None:
        return next(iter(cls.ever("id = ?", id)), None)

    @classmethod
    def _live_rows(cls) -> str:
        table = super()._live_rows()
        return f"(SELECT * FROM {table} WHERE deleted_at IS NULL) AS {table}"  # SQLite flattens it.

    @classmethod
    def _explain_absence(cls, prefix: str, what: str) -> None:
        if sql("SELECT 1 FROM trash WHERE record_id = ? AND record_type = ?", prefix, cls.record_type()).fetchone():
            raise NotFound("The {what} {id} was deleted. It can be restored from the trash.", id=prefix, what=what)
        if cls.ever_with_id(prefix):
            raise NotFound("The {what} {id} was deleted. List or search to find another.", id=prefix, what=what)
        recent = sql(f'SELECT id FROM "{cls.record_type()}" WHERE deleted_at IS NULL ORDER BY seq DESC LIMIT 500')
        if close := nearest(prefix, (row[0] for row in recent)):
            raise NotFound(
                "There is no {what} '{name}'. Did you mean: {nearest}?", what=what, name=prefix, nearest=close
            )

    def content(self) -> dict[str, Any]:
        """What a revision keeps."""
        skipped = _BOOKKEEPING + self.LOCAL_FIELDS
        return {name: self.__data__.get(name) for name in self._meta.sorted_field_names if name not in skipped}

    @classmethod
    def validate(cls, content: dict[str, Any]) -> None:
        """Raise `InvalidInput` if content from elsewhere, though of the right types, could not have been made here."""

    @classmethod
    def never_masked(cls, content: dict[str, Any]) -> tuple[str, ...]:
        """The columns that travel as they are, even if they look like a secret."""
        return ()

    @classmethod
    def is_private(cls, content: Mapping[str, Any]) -> bool:
        """Whether a record of one's own that says this is kept from a team."""
        return bool(content.get("private"))

    def require_revision(self, expected: str | None) -> None:
        """Refuse an edit that was made from an older revision."""
        if expected and expected != self.revision:
            raise Conflict(
                "{id} was changed after you read it. Read it again and redo your edit.",
                id=self.id,
                revision=self.revision,
            )

    def place(self) -> None:
        """Write the row as it stands, with no new revision: for one that came from elsewhere."""
        if self.seq is None:
            self.seq = self.insert_row()
        else:
            self.save()

    def discard(self) -> None:
        """Delete the row, leaving no tombstone. Only for a record whose revisions have gone, and never left here."""
        sql(f'DELETE FROM "{self.record_type()}" WHERE id = ?', self.id)
        local.note_erased(self.record_type())

    def commit(self, call: Call, action: str, *, quiet: bool = False, follows_all: bool = False) -> Self:
        """Save the record as a new revision. `action` is a past participle; unless `quiet`, it shows as activity.

        With `follows_all` it follows every version that waits in a conflict, and not only the one on show.
        """
        parent = " ".join(self._heads()) or None if follows_all else self.revision
        is_new, device = self.seq is None, local.device_id()
        self.revision = new_id()
        self.updated_at = clock.now() if parent else self.created_at
        if is_new:
            self.origin = device
        self.place()
        Revision(
            id=self.revision,
            record_type=self.record_type(),
            record_id=self.id,
            parent=parent,
            device=device,
            author=call.caller.name,
            action=action,
            created_at=self.updated_at,
            content=None if self.deleted_at else self.content(),
        ).insert_row()
        if parent and not self.deleted_at:
            self.note_change(parent.split()[0], self.content(), call.caller.name, action)
        if not quiet:
            call.touch(action, self.record_type(), self.id, getattr(self, "project_id", None))
        return self

    def erase(self, call: Call, action: str = "deleted", *, quiet: bool = False) -> None:
        """Leave only a tombstone: the content goes from the row and from every revision."""
        for name, blank in self.ERASED.items():
            setattr(self, name, blank)
        self.deleted_at = clock.now()
        sql("UPDATE revision SET content = NULL WHERE record_id = ?", self.id)
        self.commit(call, action, quiet=quiet, follows_all=True)
        local.note_erased(self.record_type())

    def note_change(self, revision_before: str, content: dict[str, Any], author: str, action: str) -> None:
        """The record has a new revision with this content, made here or elsewhere."""

    def belongings(self) -> list["Record"]:
        """The records that are erased with this one, and that the trash keeps with it."""
        return []

    def _heads(self) -> list[str]:
        rows = sql("SELECT id, coalesce(parent, '') FROM revision WHERE record_id = ?", self.id).fetchall()
        return sorted({id for id, _ in rows} - {parent for _, parents in rows for parent in parents.split()})

    def history(self) -> list[Revision]:
        """Every revision, oldest first."""
        return Revision.where("record_id = ? ORDER BY seq", self.id)


class LocalRow(Table):
    """A row with an id and a project, which stays on this device."""

    seq = peewee.AutoField()
    id = peewee.TextField(default=new_id)
    created_at = peewee.TextField(default=clock.now)
    project_id = peewee.TextField(null=True)


def marks(values: Sized) -> str:
    return ", ".join("?" * len(values))


def in_scope(call: Call, all_projects: bool = False) -> tuple[str, list[Any]]:
    """SQL for the call's project with what is global; outside any project, for everything."""
    if all_projects or call.scope.is_open:
        return "1", []
    ids = call.scope.project_ids[1:]
    return f"(+project_id IS NULL OR +project_id IN ({marks(ids)}))", ids
