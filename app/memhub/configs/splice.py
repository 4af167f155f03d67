"""What the editors share: key paths, lines, and the fault of a text that cannot be read."""

import re
from collections.abc import Callable
from typing import NamedTuple

# The way to a value: names in objects, positions in lists.
Key = str | int
KeyPath = tuple[Key, ...]

_INDENT = re.compile(r"[ \t]*")


class Malformed(Exception):
    """The cause never quotes the file, which may hold secrets."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line, self.cause = line, cause


def newline_of(text: str) -> str:
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def line_number(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def next_line(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)


def indent_at(text: str, position: int) -> str:
    start = line_start(text, position)
    return text[start : skip(_INDENT, text, start)]


def starts_line(text: str, position: int) -> bool:
    return not text[line_start(text, position) : position].strip()


def skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def insert_lines(text: str, position: int, lines: list[str]) -> str:
    """Add whole lines at the start of a line, or at the end of the text."""
    newline, head = newline_of(text), text[:position]
    if head and not head.endswith("\n"):
        head += newline
    return head + "".join(line + newline for line in lines) + text[position:]


def append_paragraph(text: str, lines: list[str]) -> str:
    return insert_lines(text, len(text), ["", *lines] if text else lines)


def paragraph_start(text: str, position: int) -> int:
    """The start of this line, or of the empty line above it: what `append_paragraph` added."""
    start = line_start(text, position)
    above = line_start(text, start - 1) if start else 0
    return above if text[above:start] in ("\n", "\r\n") else start


_REST_OF_LINE = re.compile(r"(?>(?:[ \t]|/\*.*?\*/|(?://|#)[^\r\n]*)*)\r?\n", re.DOTALL)


class Item(NamedTuple):
    key: Key
    start: int
    value_start: int
    end: int
    comma: int | None


class Brackets(NamedTuple):
    start: int
    end: int
    items: list[Item]

    def find(self, key: Key) -> Item:
        """Of repeated keys the last counts, as it does for the tools."""
        return {item.key: item for item in self.items}[key]


def add(text: str, box: Brackets, inline: str, spread: Callable[[], list[str]] | None = None, step: str = "  ") -> str:
    """Add a last item, laid out as its neighbours are. `spread` gives it as several lines, where those are allowed."""
    last = box.items[-1] if box.items else None
    has_own_line = last is not None and starts_line(text, last.start)
    indent = indent_at(text, last.start) if last and has_own_line else indent_at(text, box.start) + step
    lines = [indent + line for line in (spread() if spread else [inline])]

    if last is None and spread and not text[box.start + 1 : box.end - 1].strip():
        inside = newline_of(text).join(["", *lines, indent_at(text, box.start)])
        return text[: box.start + 1] + inside + text[box.end - 1 :]
    after = box.start + 1 if last is None else last.end if last.comma is None else last.comma + 1
    rest = _REST_OF_LINE.match(text, after)
    if rest is None:
        position, comma = (last.end, ", ") if last else (after, "")
        return text[:position] + comma + inline + text[position:]
    if last and last.comma is not None:
        lines[-1] += ","
    text = insert_lines(text, rest.end(), lines)
    return f"{text[:after]},{text[after:]}" if last and last.comma is None else text


def drop(text: str, box: Brackets, key: Key) -> str:
    """Remove an item and one comma. Comments around it stay."""
    item = box.find(key)
    index = box.items.index(item)
    comma_before = box.items[index - 1].comma if index else None
    if comma_before is not None and not starts_line(text, item.start):
        between = text[comma_before + 1 : item.start]
        return text[:comma_before] + (between if between.strip() else "") + text[item.end :]

    head, tail = text[: item.start], text[item.end :]
    if item.comma is not None:
        tail = text[item.end : item.comma] + text[item.comma + 1 :].lstrip(" ")
    if starts_line(text, item.start) and not tail[: next_line(tail, 0)].strip():
        head, tail = head[: line_start(text, item.start)], tail[next_line(tail, 0) :]
    if item.comma is None and comma_before is not None:
        head = head[:comma_before] + head[comma_before + 1 :]
    if len(box.items) == 1 and not head[box.start + 1 :].strip() and tail.lstrip().startswith(("}", "]")):
        head, tail = head[: box.start + 1], tail.lstrip()
    return head + tail
