"""Telling a source's format from its content."""

import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memhub.core.errors import InvalidInput
from memhub.transfer.imports.formats import bridge, graph, markdown, memory_hub, ours, table
from memhub.transfer.imports.json_values import values_of
from memhub.transfer.imports.row import Row
from memhub.transfer.imports.source import Reader, Source
from memhub.transfer.imports.text import lines_of

_STORES_IN_A_FOLDER = ("bridge.db", "memory.json", "memory.jsonl", ".shared-memory/memory.json")
_JSON_START = re.compile(r'[\s\x00]*(?:\{|\[\s*(?:[{\[\]"]|$)|"\{)')
_VALUES_TRIED = 50


class Format(NamedTuple):
    name: str
    read: Reader


_JSON_FORMATS = (
    (ours.recognises, Format("memhub", ours.read)),
    (graph.recognises, Format("knowledge-graph", graph.read)),
    (bridge.recognises, Format("agent-memory-bridge", bridge.read_export)),
    (memory_hub.recognises_row, Format("ai-memory-hub", memory_hub.read)),
    (table.recognises, Format("json", table.read_json)),
)
_MARKDOWN = Format("markdown", markdown.read)


def detect(source: Source) -> Format:
    """For a folder that holds a single store, `source.path` becomes that file."""
    path = source.path
    if path.is_dir():
        return _of_folder(source)
    if not path.is_file():
        raise InvalidInput("There is no file or folder {path}. Check the path.", path=path)
    with path.open("rb") as file:
        start = file.read(100)
    if start.startswith(b"SQLite format 3\0"):
        if start[68:72] == b"MHub":
            raise InvalidInput("{path} is a MemHub store or backup. Use 'memhub backup restore' for it.", path=path)
        return Format("agent-memory-bridge", bridge.read_database)
    if start.startswith((b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise InvalidInput("{path} is an archive or a document. Unpack it, or save it as CSV or text.", path=path)
    found = _of_text(source)
    source.done = 0
    return found


def _of_folder(source: Source) -> Format:
    folder = source.path
    if memory_hub.recognises(folder):
        return Format("ai-memory-hub", memory_hub.read)
    if store := next((folder / name for name in _STORES_IN_A_FOLDER if (folder / name).is_file()), None):
        source.path = store
        return detect(source)
    for notes in (folder / "memory", folder) if folder.parent.name == "projects" else (folder,):
        if notes.is_dir() and markdown.files_in(notes):
            source.path = notes
            return Format("claude-code", markdown.read) if is_claude_notes(notes) else _MARKDOWN
    raise InvalidInput("{path} holds nothing that can be imported. Give a store's own folder, or a file.", path=folder)


def is_claude_notes(folder: Path) -> bool:
    return folder.name == "memory" and folder.parent.parent.name == "projects"


def _of_text(source: Source) -> Format:
    path, suffix = source.path, source.path.suffix.lower()
    lines = list(islice((line for line in lines_of(source, path) if line.strip()), 5))
    if not lines:
        raise InvalidInput("{path} is empty, so there is nothing to import.", path=path)
    is_json = _JSON_START.match(lines[0]) or (suffix not in markdown.SUFFIXES and any(map(_JSON_START.match, lines)))
    if is_json or suffix in (".json", ".jsonl", ".ndjson"):
        return _of_json(source)
    header = table.find_header(source)
    is_plain_table = header and header.line == 1 and len(header.names) > 1
    if suffix in (".csv", ".tsv") or is_plain_table or (header and suffix not in markdown.SUFFIXES):
        return Format("csv", table.read_csv)
    if suffix in (*markdown.SUFFIXES, ".txt", "") or lines[0].startswith(("#", "- ", "* ", "---", "<!--")):
        return _MARKDOWN
    raise _unknown(path)


def _of_json(source: Source) -> Format:
    damage = None
    for number, value in islice(values_of(source, source.path), _VALUES_TRIED):
        if isinstance(value, InvalidInput):
            damage = damage or InvalidInput("{path}, line {line}: {cause}", path=source.path, line=number, cause=value)
        elif isinstance(value, dict):
            row = Row(value, source)
            if found := next((format for recognises, format in _JSON_FORMATS if recognises(row)), None):
                return found
    raise damage or _unknown(source.path)


def _unknown(path: Path) -> InvalidInput:
    return InvalidInput(
        "{path} is in no format that can be imported. Use Markdown, or CSV or JSON with a field called 'text'.",
        path=path,
    )
