"""Writing to the terminal. Stored text is shown, never obeyed: control characters are made visible."""

import io
import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, Self

from memhub.core.errors import HubError

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MIN_COLUMN = 24


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2), flush=True)


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(_visible(line))
    sys.stdout.flush()


def warn(text: str) -> None:
    print(_visible(text), file=sys.stderr)


def report_failure(error: HubError, as_json: bool) -> None:
    if as_json:
        print_json({"error": error.describe()})
    warn(f"Error: {error}")


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> list[str]:
    """Aligned columns. On a terminal, the widest is cut to fit."""
    from shutil import get_terminal_size

    cells = [[" ".join(plain(cell).split()) for cell in row] for row in (headings, *rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    room = get_terminal_size().columns if sys.stdout.isatty() else 200
    widest = widths.index(max(widths))
    widths[widest] = min(widths[widest], max(_MIN_COLUMN, room - sum(widths) + widths[widest] - 2 * len(widths)))
    return ["  ".join(_fit(cell, width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in cells]


def the_rest(total: int, shown: Sequence[Any], *, or_more: bool = False) -> list[str]:
    """What ends a list that was cut short."""
    rest = total - len(shown)
    return [f"And {rest}{'+' if or_more else ''} more."] if rest > 0 else []


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def facts(pairs: Iterable[tuple[str, Any]]) -> list[str]:
    """Names and values, one pair a line, leaving out the empty ones."""
    shown = [(name, plain(value)) for name, value in pairs if plain(value)]
    width = max((len(name) for name, _ in shown), default=0) + 2
    return [name.ljust(width) + value.replace("\n", "\n" + " " * width) for name, value in shown]


def plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(plain, value))
    if isinstance(value, dict):
        return ", ".join(f"{name} {plain(item)}" for name, item in value.items())
    return "" if value is None else str(value)


class ProgressLine:
    """A percentage that rewrites itself on a terminal, and every tenth as a line elsewhere."""

    def __init__(self) -> None:
        self._shown = -1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown >= 0 and sys.stderr.isatty():
            sys.stderr.write("\r\x1b[K")

    def __call__(self, done: int, total: int) -> None:
        percent = 100 * done // max(total, 1)
        if sys.stderr.isatty() and percent != self._shown:
            sys.stderr.write(f"\r[{'#' * (percent // 4):<25}] {percent}%")
        elif not sys.stderr.isatty() and percent // 10 != self._shown // 10 and (self._shown >= 0 or percent < 100):
            sys.stderr.write(f"{percent}%\n")
        sys.stderr.flush()
        self._shown = percent


def _visible(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n").removesuffix("\r"))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _fit(text: str, width: int) -> str:
    if _width(text) > width:
        text = text[:width]
        while _width(text) >= width:
            text = text[:-1]
        text += "…"
    return text + " " * (width - _width(text))
