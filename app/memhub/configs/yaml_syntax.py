"""YAML, spliced at the positions that the parser reports. Dumping it again would re-indent and re-quote it."""

import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from memhub.configs import splice as brackets
from memhub.configs.splice import Brackets, Item, Key, KeyPath, Malformed, insert_lines, line_start, next_line, skip
from memhub.core.text import Text

_TRIVIA = re.compile(r"(?>(?:\s|#[^\n]*)*)")
_COLON = re.compile(r"[ \t]*:")
_DASH = re.compile(r"^[ -]*?(-)(?=\s)", re.MULTILINE)
# Text that every version of YAML reads as text.
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)(?:[A-Za-z_/]|--[a-z])[\w./-]*", re.ASCII)
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass
class _Node:
    start: int
    end: int
    text: str = ""
    is_flow: bool = False
    entries: "dict[Key, _Entry]" = field(default_factory=dict)


@dataclass
class _Entry:
    start: int
    # Just past the colon or the dash.
    lead_end: int
    value: _Node

    @property
    def end(self) -> int:
        return self.value.end if self.value.end > self.value.start else self.lead_end


class YamlSyntax:
    def parse(self, text: str) -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                value = YAML(typ="safe", pure=True).load(text)
        except (YAMLError, ValueError, TypeError) as error:
            mark = getattr(error, "problem_mark", None)
            cause = (getattr(error, "problem", None) or Text("this is not YAML")).partition(" with value")[0]
            raise Malformed(mark.line + 1 if mark else 1, cause) from None
        return {} if value is None else value

    def insert(self, text: str, parent: KeyPath, key: Key, value: Any) -> Iterator[str]:
        node = _node_at(text, parent)
        addition = {key: value} if isinstance(key, str) else [value]
        if node.is_flow and parent and not node.entries:
            yield from self.replace(text, parent, addition)
        if node.is_flow:
            yield brackets.add(text, _brackets(text, node), _flow(addition)[1:-1])
        elif node.entries:
            first = next(iter(node.entries.values()))
            lines = _block(addition, _column(text, first.start))
            yield insert_lines(text, next_line(text, node.end - 1), lines)
            # A last value of several lines can run on into whatever follows it.
            yield insert_lines(text, line_start(text, first.start), lines)
        else:
            yield insert_lines(text, len(text), _block(addition, 0))

    def replace(self, text: str, path: KeyPath, value: Any) -> Iterator[str]:
        parent = _node_at(text, path[:-1])
        entry = parent.entries[path[-1]]
        if value and isinstance(value, dict | list) and not parent.is_flow:
            emptied = text[: entry.lead_end] + text[entry.end :]
            lines = _block(value, _column(text, entry.start) + 2)
            yield insert_lines(emptied, next_line(emptied, entry.lead_end), lines)
        yield f"{text[: entry.lead_end]}{' ' if entry.lead_end > entry.start else ''}{_flow(value)}{text[entry.end :]}"

    def delete(self, text: str, path: KeyPath) -> Iterator[str]:
        parent = _node_at(text, path[:-1])
        if parent.is_flow:
            yield brackets.drop(text, _brackets(text, parent), path[-1])
            return
        entry = parent.entries[path[-1]]
        after = next_line(text, entry.end - 1)
        without = text[: line_start(text, entry.start)] + text[after:]
        if len(parent.entries) == 1 and len(path) > 1:  # With nothing under it, the parent would read as null.
            colon = _node_at(text, path[:-2]).entries[path[-2]].lead_end
            empty = " {}" if isinstance(path[-1], str) else " []"
            yield without[:colon] + empty + without[colon:]
            yield text[:colon] + empty + text[entry.end :]
        yield without
        yield text[: entry.start] + text[after:].lstrip(" ")  # The first key of a list's item shares the dash's line.


def _node_at(text: str, path: KeyPath) -> _Node:
    stream = iter(list(YAML(typ="safe", pure=True).parse(text)))
    first = next((event for event in stream if isinstance(event, events.NodeEvent)), None)
    node = _node(text, first, stream) if first else _Node(0, 0)
    for key in path:
        node = node.entries[key].value
    return node


def _node(text: str, event: Any, stream: Iterator[Any]) -> _Node:
    start, end = event.start_mark.index, event.end_mark.index
    if not isinstance(event, events.CollectionStartEvent):
        return _Node(start, start + len(text[start:end].rstrip()), getattr(event, "value", ""))
    node = _Node(end - 1 if event.flow_style else start, start, is_flow=bool(event.flow_style))
    while not isinstance(child := next(stream), events.CollectionEndEvent):
        first = _node(text, child, stream)
        key: Key = len(node.entries)
        if isinstance(event, events.MappingStartEvent):
            key, entry = (
                first.text,
                _Entry(first.start, skip(_COLON, text, first.end), _node(text, next(stream), stream)),
            )
        elif node.is_flow:
            entry = _Entry(first.start, first.start, first)
        else:
            dash = _DASH.search(text, node.end if node.entries else line_start(text, start))
            entry = _Entry(dash.start(1), dash.end(1), first) if dash else _Entry(first.start, first.start, first)
        node.entries[key], node.end = entry, entry.end
    if node.is_flow:
        node.end = child.end_mark.index
    return node


def _brackets(text: str, node: _Node) -> Brackets:
    items = []
    for key, entry in node.entries.items():
        after = skip(_TRIVIA, text, entry.end)
        items.append(Item(key, entry.start, entry.value.start, entry.end, after if text[after] == "," else None))
    return Brackets(node.start, node.end, items)


def _column(text: str, position: int) -> int:
    return position - line_start(text, position)


def _block(value: dict[Any, Any] | list[Any], column: int) -> list[str]:
    lines = []
    pairs = [(f"{_flow(k)}:", v) for k, v in value.items()] if isinstance(value, dict) else [("-", v) for v in value]
    for lead, item in pairs:
        if not (item and isinstance(item, dict | list)):
            lines.append(f"{lead} {_flow(item)}")
        elif lead == "-":
            first, *rest = _block(item, 2)
            lines += [f"-{first[1:]}", *rest]
        else:
            lines += [lead, *_block(item, 2)]
    return [" " * column + line for line in lines]


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))
