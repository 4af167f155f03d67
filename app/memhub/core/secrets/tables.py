"""Finding credentials in the column of a table whose heading is a label: Markdown, CSV or aligned text."""

import re
from collections.abc import Iterator

from memhub.core.secrets import Span, values
from memhub.core.secrets.labels import Kind, Label
from memhub.core.secrets.values import Value
from memhub.core.secrets.weighing import Link, is_credential

# What a cell is, by what divides the cells.
_CELLS = {
    "|": r"(?:\\\||[^|])+",
    "\t": r"[^\t]+",
    ",": r'"[^"]*+"|[^,]+',
    ";": r"[^;]+",
    "  ": r"[^ ]++(?>(?: [^ ]++)*)",
}
_LONGEST_ROW = 1000
_MOST_LABELS_IN_A_HEADING = 8


def find(text: str, labels: list[Label]) -> Iterator[Span]:
    if "\n" not in text:
        return
    done = 0
    for index, label in enumerate(labels):
        if label.start < done:
            continue
        start, end = text.rfind("\n", 0, label.start) + 1, text.find("\n", label.end)
        if end < 0:
            return
        done = end
        if end - start > _LONGEST_ROW or not (cell := _cell_pattern(text[start:end].strip())):
            continue
        headings = _cells(text, start, end, cell)
        columns = {
            number: label
            for label in labels[index : index + _MOST_LABELS_IN_A_HEADING]
            for number, heading in enumerate(headings)
            if heading.start <= label.start and label.end == heading.end
        }
        while columns and (row := _row_after(text, done, cell, len(headings))):
            done, cells = row
            for number, column in columns.items():
                if _is_credential(cells[number], column):
                    yield cells[number].start, cells[number].end


def _cell_pattern(heading: str) -> str | None:
    """How the line is divided into cells, if it can be a heading: a few words in each cell, and no code."""
    divider = next((divider for divider in _CELLS if divider in heading), None)
    if divider is None or re.search(r"[=:{}\[\]]" if divider == "|" else r"[=:{}\[\]().#]|[,;] |[,;]$", heading):
        return None
    return _CELLS[divider]


def _row_after(text: str, position: int, cell: str, width: int) -> tuple[int, list[Value]] | None:
    """The end and the cells of the next line, if it belongs to the table."""
    line = re.compile(r"\n(?:[-+|: ]++\r?\n)?([^\n]*)").match(text, position, position + _LONGEST_ROW)
    cells = _cells(text, *line.span(1), cell) if line else []
    return (line.end(), cells) if line and len(cells) == width > 1 else None


def _cells(text: str, start: int, end: int, cell: str) -> list[Value]:
    line = text[start:end]
    start, end = start + len(line) - len(line.lstrip()), start + len(line.rstrip())
    cells = []
    for found in re.compile(cell).finditer(text, start, end):
        content = found[0].strip().removeprefix("**").removesuffix("**").strip('`"')
        cells.append(Value(content, found.start() + found[0].find(content)))
    return cells


def _is_credential(cell: Value, column: Label) -> bool:
    if not re.fullmatch(f"{values.CHARACTER}+", cell.text):
        return False
    link = Link.FIELD if column.kind is Kind.PASSWORD else Link.STATED
    return is_credential(cell, column, link)
