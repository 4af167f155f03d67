"""Reading records out of a store other than the one in use, of this format or an earlier one."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import apsw

from memhub.memory.models import Feedback
from memhub.projects.models import Project
from memhub.store.records import Record
from memhub.store.trash import Copy
from memhub.transfer.records.forks import heads_of
from memhub.transfer.records.wire import steps_of


def rows(store: apsw.Connection, query: str, *values: Any) -> Iterable[Any]:
    return store.execute(query, values)


def copies_from(store: apsw.Connection, record_type: str, id: str) -> list[Copy]:
    """A live record as the trash keeps one: with its feedback and, in case that is missing here too, its project."""
    first = _copy(store, record_type, id)
    feedback = rows(store, "SELECT id FROM feedback WHERE memory_id = ? AND deleted_at IS NULL", id)
    copies = [first, *(_copy(store, Feedback.record_type(), each) for (each,) in list(feedback))]
    if project_id := first["content"].get("project_id"):
        copies.append(_copy(store, Project.record_type(), project_id))
    return copies


def _copy(store: apsw.Connection, record_type: str, id: str) -> Copy:
    steps = steps_of(id, store).values()
    revisions = [
        {
            "id": step.id,
            "record_type": record_type,
            "record_id": id,
            "parent": " ".join(step.parents) or None,
            "device": step.device,
            "author": step.author,
            "action": step.action,
            "created_at": step.at,
            "content": step.content,
        }
        for step in steps
    ]
    return Copy(type=record_type, id=id, content=heads_of(steps)[-1].content or {}, revisions=revisions)


def still_readable(damaged: apsw.Connection, model: type[Record]) -> Iterator[Copy]:
    """Live records from their own table alone, up to any damage in it: the indexes and the history may be gone."""
    with suppress(apsw.Error, ValueError):
        cursor = damaged.execute(f'SELECT * FROM "{model.record_type()}" NOT INDEXED WHERE deleted_at IS NULL')
        for row in cursor:
            stored = zip((name for name, _ in cursor.get_description()), row, strict=True)
            fields = model._meta.fields
            record = model(**{name: fields[name].python_value(value) for name, value in stored if name in fields})
            yield Copy(type=model.record_type(), id=record.id, content=record.content(), revisions=[])
