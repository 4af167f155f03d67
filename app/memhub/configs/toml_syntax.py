"""TOML, edited a statement at a time. A round trip through a TOML library would regroup scattered tables."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from memhub.configs import splice as brackets
from memhub.configs.splice import (
    Brackets,
    Item,
    Key,
    KeyPath,
    Malformed,
    append_paragraph,
    indent_at,
    insert_lines,
    line_number,
    line_start,
    next_line,
    paragraph_start,
    skip,
)

# These only find where things are: `tomllib` has already judged the text.
_TRIVIA = re.compile(r"(?>(?:\s|#[^\n]*)*)")
_KEY = re.compile(r"""(?>(?:[\w.\- \t]|"(?>(?:[^"\\]++|\\.)*)"|'[^']*')+)""")
_SCALAR = re.compile(
    r'''"""(?>(?:[^"\\]++|\\.|"(?!""))*)"{3,5}|"(?>(?:[^"\\]++|\\.)*)"'''
    r"""|'{3}.*?'{3,5}|'[^']*'|[^\s,\]}#]+(?: \d\d:[^\s,\]}#]+)?""",
    re.DOTALL,
)


class _Statement(NamedTuple):
    """A table's header, or a key with its value."""

    path: KeyPath
    table: KeyPath
    start: int
    value_start: int | None
    end: int


class TomlSyntax:
    def parse(self, text: str) -> Any:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            cause, _, place = str(error).rpartition(" (at ")
            line = re.match(r"line (\d+)", place)
            raise Malformed(int(line[1]) if line else line_number(text, len(text.rstrip())), cause) from None

    def insert(self, text: str, parent: KeyPath, key: Key, value: Any) -> Iterator[str]:
        statements = _statements(text)
        if box := _inline_brackets(text, statements, parent):
            yield brackets.add(text, box, _pair((key,), value) if isinstance(key, str) else _inline(value))
            return
        if isinstance(key, int):
            yield append_paragraph(text, [f"[[{_dotted(parent)}]]", *(_pair((k,), v) for k, v in value.items())])
            return
        if isinstance(value, dict):
            yield append_paragraph(text, _tables((*parent, key), value))
        # A key goes after its siblings, under whichever header they have.
        siblings = [s for s in statements if _within(s.path, parent) and _within(parent, s.table)]
        if siblings:
            last = siblings[-1]
            line = indent_at(text, last.start) + _pair((*parent[len(last.table) :], key), value)
            yield insert_lines(text, next_line(text, last.end), [line])
        elif parent:
            yield append_paragraph(text, _tables(parent, {key: value}))
        else:
            yield insert_lines(text, 0, [_pair((key,), value)])

    def replace(self, text: str, path: KeyPath, value: Any) -> Iterator[str]:
        statements = _statements(text)
        box = _inline_brackets(text, statements, path[:-1])
        found = box.find(path[-1]) if box else next((s for s in statements if s.path == path), None)
        if found and found.value_start is not None:
            yield text[: found.value_start] + _inline(value) + text[found.end :]
        else:
            for without in self.delete(text, path):
                yield from self.insert(without, path[:-1], path[-1], value)

    def delete(self, text: str, path: KeyPath) -> Iterator[str]:
        statements = _statements(text)
        if box := _inline_brackets(text, statements, path[:-1]):
            yield brackets.drop(text, box, path[-1])
            return
        for statement in reversed(statements):
            if _within(statement.path, path):
                start = (paragraph_start if statement.value_start is None else line_start)(text, statement.start)
                text = text[:start] + text[next_line(text, statement.end) :]
        yield text


def _statements(text: str) -> list[_Statement]:
    found = []
    table: KeyPath = ()
    last_index: dict[KeyPath, int] = {}
    position = 0
    while (start := skip(_TRIVIA, text, position)) < len(text):
        depth = 2 if text.startswith("[[", start) else int(text[start] == "[")
        names, after = _names(text, start + depth)
        if depth:
            table = ()
            for number, name in enumerate(names, 1):
                table += (name,)
                if depth == 2 and number == len(names):
                    last_index[table] = last_index.get(table, -1) + 1
                if table in last_index:
                    table += (last_index[table],)
            found.append(_Statement(table, table, start, None, after + depth))
        else:
            value_start = skip(_TRIVIA, text, after + 1)
            found.append(_Statement(table + names, table, start, value_start, _value_end(text, value_start)))
        position = found[-1].end
    return found


def _names(text: str, start: int) -> tuple[KeyPath, int]:
    """The parts of the dotted key at `start`, and where it ends."""
    end = skip(_KEY, text, start)
    names: KeyPath = ()
    level = tomllib.loads(f"{text[start:end]} = 0")
    while level:
        ((name, level),) = level.items()
        names += (name,)
    return names, end


def _value_end(text: str, start: int) -> int:
    return _collection(text, start).end if text[start] in "[{" else skip(_SCALAR, text, start)


def _collection(text: str, start: int) -> Brackets:
    items: list[Item] = []
    position = skip(_TRIVIA, text, start + 1)
    while text[position] not in "]}":
        key: Key = len(items)
        value_start = position
        if text[start] == "{":
            names, after = _names(text, position)
            key, value_start = ".".join(map(str, names)), skip(_TRIVIA, text, after + 1)
        end = _value_end(text, value_start)
        after = skip(_TRIVIA, text, end)
        has_comma = text[after] == ","
        items.append(Item(key, position, value_start, end, after if has_comma else None))
        position = skip(_TRIVIA, text, after + has_comma)
    return Brackets(start, position + 1, items)


def _inline_brackets(text: str, statements: list[_Statement], path: KeyPath) -> Brackets | None:
    """The collection at `path`, if it is written as a value and not under headers."""
    for statement in statements:
        if statement.value_start is not None and _within(path, statement.path):
            box = _collection(text, statement.value_start)
            for key in path[len(statement.path) :]:
                box = _collection(text, box.find(key).value_start)
            return box
    return None


def _within(path: KeyPath, outer: KeyPath) -> bool:
    return path[: len(outer)] == outer


def _tables(path: KeyPath, table: dict[Any, Any]) -> list[str]:
    pairs = [_pair((key,), value) for key, value in table.items() if not isinstance(value, dict)]
    lines = [f"[{_dotted(path)}]", *pairs] if pairs or not table else []
    for key, value in table.items():
        if isinstance(value, dict):
            lines += ([""] if lines else []) + _tables((*path, key), value)
    return lines


def _pair(path: KeyPath, value: Any) -> str:
    return f"{_dotted(path)} = {_inline(value)}"


def _dotted(path: KeyPath) -> str:
    names = [key for key in path if isinstance(key, str)]
    return ".".join(name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _inline(name) for name in names)


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pair((key,), item) for key, item in value.items()) + " }" if value else "{}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
