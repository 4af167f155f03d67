"""The records of a JSON file, whether it has one a line, is pretty-printed or is one list, past any damage."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from memhub.core.errors import InvalidInput
from memhub.core.text import Text
from memhub.transfer.imports.row import Row
from memhub.transfer.imports.source import Draft, Found, Source, attempt
from memhub.transfer.imports.text import MAX_PIECE_CHARACTERS, lines_of, too_long

# Besides a list's own signs: padding, code fences and comments.
_BETWEEN = re.compile(r"(?>(?:[\s,\[\]\x00\x1a\x1e\ufeff]+|```\w*|(?://|#)[^\n]*)*)")
_DECODER = json.JSONDecoder()


def values_of(source: Source, path: Path) -> Iterator[tuple[int, Any]]:
    """Each record with its line's number. A damaged one is an `InvalidInput`."""
    piece: list[str] = []
    first, size, is_open = 1, 0, False
    for number, line in enumerate(lines_of(source, path), 1):
        if piece and not is_open and line.lstrip().startswith("{"):
            yield from _values("".join(piece), first)
            piece, first, size = [], number, 0
        piece.append(line)
        if (size := size + len(line)) > MAX_PIECE_CHARACTERS:
            raise too_long(path)
        is_open = line.rstrip().endswith((",", "[", ":")) if line.strip() else is_open
    yield from _values("".join(piece), first)


def rows_of(source: Source, path: Path, read: Callable[[Row], Iterable[Draft]]) -> Iterator[Found]:
    for number, value in values_of(source, path):
        if isinstance(value, InvalidInput):
            yield Found(path, number, value)
        else:
            yield attempt(path, number, lambda value: read(Row(value, source)), value)


def _values(text: str, number: int) -> Iterator[tuple[int, Any]]:
    position = counted = 0
    while (position := _BETWEEN.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        number, counted = number + text.count("\n", counted, position), position
        try:
            value, position = _DECODER.raw_decode(text, position)
            yield number, json.loads(value) if isinstance(value, str) and value.startswith("{") else value
        except (ValueError, RecursionError) as error:
            position = _next_record(text, position)
            # In a record of many lines, the fault's own line is the one to name.
            fault = min(getattr(error, "pos", counted), len(text[:position].rstrip()) if position < 1e6 else position)
            cause = (
                Text("nested too deep")
                if isinstance(error, RecursionError)
                else getattr(error, "msg", Text("a bad number"))
            )
            yield (
                number + text.count("\n", counted, fault),
                InvalidInput(
                    "It is not valid JSON ({cause}).", cause=cause.removesuffix(" at").removesuffix(" starting")
                ),
            )


def _next_record(text: str, start: int) -> int:
    """The next line that opens an object and is indented no further than the damaged one."""
    indent = start - text.rfind("\n", 0, start) - 1
    found = re.compile(rf"\n[ \t]{{0,{min(indent, 64)}}}\{{").search(text, start)
    return found.start() if found else len(text)
