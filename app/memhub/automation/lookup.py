"""Finding the rows of automation's tables."""

from typing import Any, TypeVar

from memhub.core.call import Call
from memhub.store.records import Table, id_prefix, require_one

T = TypeVar("T", bound=Table)


def find(model: type[T], id_or_prefix: str) -> T:
    """The row of a device-local table that has this id or unique prefix."""
    prefix, what = id_prefix(model, id_or_prefix)
    query = f'SELECT * FROM "{model._meta.table_name}" WHERE id >= ? AND id < ? LIMIT 6'
    found: list[Any] = list(model.raw(query, prefix, prefix + "~"))
    require_one(prefix, what, [row.id for row in found])
    row: T = found[0]
    return row


def in_scope(call: Call, model: Any) -> Any:
    """A query for the rows of the call's project and the global ones; outside any project, for all."""
    if call.scope.is_open:
        return model.select()
    return model.select().where(model.project_id.is_null() | (model.project_id == call.scope.project_id))
