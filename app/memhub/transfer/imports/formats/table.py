"""Memories as rows: CSV with any usual separator, or JSON objects with the same names."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from memhub.core.errors import InvalidInput
from memhub.core.ids import ID_PATTERN, derived_id
from memhub.transfer.escapes import CSV_COLUMNS, from_cell
from memhub.transfer.imports.dates import order_shown_by
from memhub.transfer.imports.json_values import rows_of
from memhub.transfer.imports.row import Row, plain_name
from memhub.transfer.imports.source import Draft, Found, Source, attempt, given
from memhub.transfer.imports.text import lines_of

_NAMES = {
    "text": ("text", "content", "memory", "note", "observation", "body", "fact", "内容"),
    "reason": ("reason", "why", "原因"),
    "kind": ("kind", "type", "category", "类型"),
    "tags": ("tags", "tag", "labels", "标签"),
    "project": ("project", "namespace", "项目"),
    "author": ("author", "source", "by", "actor", "createdby", "作者"),
    "created_at": ("createdat", "created", "date", "ts", "timestamp", "time", "日期"),
    "expires_at": ("expiresat", "expires", "validuntil"),
}
_KNOWN = {*(name for names in _NAMES.values() for name in names), *map(plain_name, CSV_COLUMNS), "title"}
_TITLE_LINES = 20


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def recognises(row: Row) -> bool:
    return row.raw(*_NAMES["text"]) is not None


def find_header(source: Source) -> Header | None:
    """The line that names the most columns that we know, if one is the text. A title may stand above it."""
    found = []
    for number, line in enumerate(islice(lines_of(source, source.path), _TITLE_LINES), 1):
        for separator in ",;\t|":
            names = [plain_name(cell) for cell in line[:2000].split(separator)]
            # Further down, a lone word such as "note" is more likely a value than a heading.
            is_likely = number == 1 or "text" in names or len(_KNOWN.intersection(names)) > 1
            if is_likely and not line.lstrip().startswith(("|", "- ", "* ")):
                found.append(Header(number, separator, names))
    best = max(found, key=lambda header: len(_KNOWN.intersection(header.names)), default=None)
    return best if best and set(best.names) & set(_NAMES["text"]) else None


def is_plausible(header: Header) -> bool:
    """For a file whose name does not say. "Note, the tests are slow" and "Use Box, Text, Button" are no headers."""
    names = [name for name in header.names if name]
    known = len(_KNOWN.intersection(names))
    return known > 1 or len(names) == 1 or (header.separator == "\t" and known > 0) or set(names) <= {"id", *_KNOWN}


def read_json(source: Source) -> Iterator[Found]:
    return rows_of(source, source.path, lambda row: _drafts(source, row.over(row.row("metadata"))))


def read_csv(source: Source) -> Iterator[Found]:
    header = find_header(source)
    if header is None:
        raise InvalidInput(
            "{path} has no column of text. Name one 'text' in a header row, and try again.", path=source.path
        )
    named = [name for name in header.names if name]
    if twice := next((name for name in named if name in _KNOWN and named.count(name) > 1), None):
        raise InvalidInput("Two columns are called '{name}'. Rename one, and try again.", name=twice)
    used = next(name for name in _NAMES["text"] if name in named)
    if unread := [name for name in named if name not in _KNOWN or (name in _NAMES["text"] and name != used)]:
        source.notice("These columns were not read: {names}.", names=unread[:20])
    dated = [index for index, name in enumerate(header.names) if name in _NAMES["created_at"] + _NAMES["expires_at"]]
    if dated and not source.dates:
        times = (
            cells[i] for _, cells in _rows(source, header) if isinstance(cells, list) for i in dated if i < len(cells)
        )
        orders = set(map(order_shown_by, times)) - {None}
        source.dates = orders.pop() if len(orders) == 1 else None
    source.done = 0
    for number, cells in _rows(source, header):
        if isinstance(cells, InvalidInput):
            yield Found(source.path, number, cells)
        else:
            yield attempt(source.path, number, _from_cells, source, header, cells)


def _rows(source: Source, header: Header) -> Iterator[tuple[int, list[str] | InvalidInput]]:
    """After a quote that never closes, reading goes on from the next line, so that it swallows no other row."""
    csv.field_size_limit(1024**2)
    lines = islice(enumerate(lines_of(source, source.path), 1), header.line, None)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while numbered := again.popleft() if again else next(lines, None):
            if not taken and numbered[1].strip() == "```":  # It was copied from a chat.
                continue
            taken.append(numbered)
            yield re.sub(rf'" +(?={re.escape(header.separator)}|$)', '"', numbered[1]) if is_lenient else numbered[1]

    is_lenient = False
    while True:
        taken.clear()
        try:
            cells = next(csv.reader(feed(), delimiter=header.separator, strict=True, skipinitialspace=True), None)
        except csv.Error:
            again.extendleft(reversed(taken[is_lenient:]))
            if is_lenient:
                yield taken[0][0], InvalidInput("Its quotes do not pair up, or a cell is far too long.")
            is_lenient = not is_lenient  # Try once more, without the spaces that follow closing quotes.
            continue
        is_lenient = False
        if cells is None:
            return
        if any(cell.strip() for cell in cells) and [plain_name(cell[:64]) for cell in cells] != header.names:
            yield taken[0][0], cells


def _from_cells(source: Source, header: Header, cells: list[str]) -> Iterator[Draft]:
    if any(cell.strip() for cell in cells[len(header.names) :]):
        raise InvalidInput("It has more cells than the header. Put quotes around text that holds the separator.")
    values = {name: from_cell(cell.strip()) for name, cell in zip(header.names, cells, strict=False)}
    return _drafts(source, Row(values, source))


def _drafts(source: Source, row: Row) -> Iterator[Draft]:
    title, text, state = row.text("title"), row.required(*_NAMES["text"]), row.word("state")
    project = row.text(*_NAMES["project"]).removeprefix("project:") or None
    fields = given(
        text=text if title.casefold() in text.casefold() else f"{title}\n{text}",
        reason=row.text(*_NAMES["reason"]),
        kind=row.word(*_NAMES["kind"]),
        tags=row.tags(*_NAMES["tags"]),
        entity=row.text("entity"),
        state="" if state in ("active", "expired") else state,
        tier=row.word("tier"),
        pinned=row.flag("pinned") or None,
        author=row.text(*_NAMES["author"]),
        created_at=row.time(*_NAMES["created_at"]),
        expires_at=row.time(*_NAMES["expires_at"]),
    )
    id = row.word("id")
    if not re.fullmatch(ID_PATTERN, id):
        said = (fields.get(name, "") for name in ("text", "reason", "entity", "state"))
        id = derived_id("row", (project or source.project or "").casefold(), *said)
    yield Draft("memory", id, fields, project)
