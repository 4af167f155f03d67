"""JSON. Comments and trailing commas are always accepted; the rest of JSON5 only where the tool accepts it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from memhub.configs import splice as brackets
from memhub.configs.splice import (
    Brackets,
    Item,
    Key,
    KeyPath,
    Malformed,
    indent_at,
    insert_lines,
    line_number,
    newline_of,
    skip,
)
from memhub.core.text import Text

_TRIVIA = re.compile(r"(?>(?:\s++|//[^\r\n]*|/\*.*?\*/)*)", re.DOTALL)
_FIRST_INDENT = re.compile(r"""^([ \t]+)["'\w]""", re.MULTILINE)
_NAME = re.compile(r"(?!\d)[\w$]+")
_STRING = re.compile(r""""(?>(?:[^"\\\n]++|\\\r\n|\\.)*)"|'(?>(?:[^'\\\n]++|\\\r\n|\\.)*)'""", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(?:(?P<hex>0[xX][\da-fA-F]+)|Infinity|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)")
_ESCAPE = re.compile(r"\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(\r\n|.))", re.DOTALL)
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}
_DECODER = json.JSONDecoder()


class JsonSyntax:
    def __init__(self, *, json5: bool) -> None:
        self._json5 = json5

    def parse(self, text: str) -> Any:
        start = skip(_TRIVIA, text, 0)
        if start == len(text):
            return {}
        value, end = self._value(text, start)
        if (end := skip(_TRIVIA, text, end)) < len(text):
            raise _expected(Text("the end of the file"), text, end)
        return value

    def insert(self, text: str, parent: KeyPath, key: Key, value: Any) -> Iterator[str]:
        if skip(_TRIVIA, text, 0) == len(text):
            text = insert_lines(text, len(text), ["{}"])
        box, step = self._brackets_at(text, parent), _indent_step(text)
        label = f"{_dump(key)}: " if isinstance(key, str) else ""
        is_minified = bool(parent) and "\n" not in text.strip()
        spread = None if is_minified else lambda: (label + _dump(value, step)).split("\n")
        yield brackets.add(text, box, label + _dump(value), spread, step)

    def replace(self, text: str, path: KeyPath, value: Any) -> Iterator[str]:
        item = self._brackets_at(text, path[:-1]).find(path[-1])
        step = _indent_step(text) if "\n" in text[item.value_start : item.end] else None
        source = _dump(value, step).replace("\n", newline_of(text) + indent_at(text, item.start))
        yield text[: item.value_start] + source + text[item.end :]

    def delete(self, text: str, path: KeyPath) -> Iterator[str]:
        yield brackets.drop(text, self._brackets_at(text, path[:-1]), path[-1])

    def _brackets_at(self, text: str, path: KeyPath) -> Brackets:
        box, _ = self._collection(text, skip(_TRIVIA, text, 0))
        for key in path:
            box, _ = self._collection(text, box.find(key).value_start)
        return box

    def _value(self, text: str, start: int) -> tuple[Any, int]:
        if self._json5 and (scalar := _json5_scalar(text, start)):
            return scalar
        try:
            return _DECODER.raw_decode(text, start)  # Most of any file is plain JSON, and this is far quicker.
        except ValueError:
            if not text.startswith(("{", "["), start):
                raise _expected(Text("a value"), text, start) from None
        box, values = self._collection(text, start)
        keys = [item.key for item in box.items]
        return dict(zip(keys, values, strict=True)) if text[start] == "{" else values, box.end

    def _collection(self, text: str, start: int) -> tuple[Brackets, list[Any]]:
        closer = "}" if text[start] == "{" else "]"
        items: list[Item] = []
        values = []
        position = skip(_TRIVIA, text, start + 1)
        while not text.startswith(closer, position):
            if items and items[-1].comma is None:
                raise _expected(Text("a comma or {closer}", closer=closer), text, position)
            key, value_start = self._name(text, position) if closer == "}" else (len(items), position)
            value, end = self._value(text, value_start)
            after = skip(_TRIVIA, text, end)
            has_comma = text.startswith(",", after)
            items.append(Item(key, position, value_start, end, after if has_comma else None))
            values.append(value)
            position = skip(_TRIVIA, text, after + has_comma)
        return Brackets(start, position + 1, items), values

    def _name(self, text: str, start: int) -> tuple[Key, int]:
        """A member's name, and where its value starts."""
        if self._json5 and (bare := _NAME.match(text, start)):
            name, end = bare[0], bare.end()
        elif text.startswith(('"', "'") if self._json5 else '"', start):
            name, end = self._value(text, start)
        else:
            raise _expected(Text("a name in double quotes"), text, start)
        colon = skip(_TRIVIA, text, end)
        if not text.startswith(":", colon):
            raise _expected(Text("a colon"), text, colon)
        return name, skip(_TRIVIA, text, colon + 1)


def _json5_scalar(text: str, start: int) -> tuple[Any, int] | None:
    if string := _STRING.match(text, start):
        unescaped = _ESCAPE.sub(
            lambda m: _ESCAPED.get(m[3], m[3]) if m[3] else chr(int(m[1] or m[2], 16)), string[0][1:-1]
        )
        return unescaped.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass"), string.end()
    if number := _NUMBER.match(text, start):
        is_whole = number["hex"] or number[0].lstrip("+-").isdigit()
        return int(number[0], 16 if number["hex"] else 10) if is_whole else float(number[0]), number.end()
    return None


def _expected(what: str, text: str, position: int) -> Malformed:
    cause = Text("the file ends too soon") if position >= len(text) else Text("expected {what}", what=what)
    return Malformed(line_number(text, min(position, len(text.rstrip()))), cause)


def _indent_step(text: str) -> str:
    found = _FIRST_INDENT.search(text)
    return found[1] if found else "  "


def _dump(value: Any, step: str | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=step)
