"""MemHub's own JSONL export."""

from collections.abc import Iterator

import msgspec

from memhub.core.errors import InvalidInput
from memhub.transfer.imports.json_values import values_of
from memhub.transfer.imports.row import Row
from memhub.transfer.imports.source import Found, Ours, Source
from memhub.transfer.records import wire


def recognises(row: Row) -> bool:
    return "memhub" in row.values or {"type", "id", "revisions"} <= row.values.keys()


def read(source: Source) -> Iterator[Found]:
    header, ids, damaged = wire.Header(wire.FORMAT), set(), 0
    for number, value in values_of(source, source.path):
        if isinstance(value, dict) and "memhub" in (values := Row(value, source).values):
            try:
                header = msgspec.convert(values, wire.Header, strict=False)
            except msgspec.ValidationError as error:
                yield Found(source.path, number, InvalidInput("This is not a MemHub record ({cause}).", cause=error))
            if header.memhub > wire.FORMAT:
                raise wire.needs_update()
        else:
            if isinstance(value, dict) and "revisions" in value:  # A long history takes several lines.
                ids.add(str(value.get("id")))
            damaged += isinstance(value, InvalidInput)
            outcome = value if isinstance(value, InvalidInput) else Ours(value, header.is_from_newer)
            yield Found(source.path, number, outcome)
    if (count := len(ids) + damaged) < (header.records or 0):
        source.notice(
            "The file was cut short: it has {count} of its {total} records.", count=count, total=header.records
        )
