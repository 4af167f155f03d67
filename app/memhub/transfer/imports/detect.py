"""Telling a source's format from its name and its content."""

import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memhub.core.errors import InvalidInput
from memhub.core.text import flag
from memhub.transfer.imports import discover, places, transcripts
from memhub.transfer.imports.databases import tables_in
from memhub.transfer.imports.formats import beads, bridge, graph, markdown, memory_hub, observations, ours, table
from memhub.transfer.imports.items import was_read
from memhub.transfer.imports.json_values import values_of
from memhub.transfer.imports.row import Row
from memhub.transfer.imports.source import Reader, Source
from memhub.transfer.imports.text import lines_of

_STORES_IN_A_FOLDER = (
    "bridge.db",
    "memory.json",
    "memory.jsonl",
    ".shared-memory/memory.json",
    "claude-mem.db",
    "engram.db",
)
_JSON_START = re.compile(r'[\s\x00]*(?:\{|\[\s*(?:[{\[\]"]|$)|"\{)')
_VALUES_TRIED = 50


class Format(NamedTuple):
    name: str
    read: Reader
    # What names no project belongs to the one that the source lies in.
    goes_by_place: bool = False


_JSON_FORMATS = (
    (ours.recognises, Format("memhub", ours.read)),
    (graph.recognises, Format("knowledge-graph", graph.read, goes_by_place=True)),
    (bridge.recognises, Format("agent-memory-bridge", bridge.read_export)),
    (beads.recognises, Format("beads", beads.read, goes_by_place=True)),
    (memory_hub.recognises_row, Format("ai-memory-hub", memory_hub.read)),
    (table.recognises, Format("json", table.read_json)),
)
_MARKDOWN = Format("markdown", markdown.read, goes_by_place=True)
# By the tables that each has.
_DATABASES = (
    ({"observations", "sdk_sessions"}, Format("claude-mem", observations.read_claude_mem)),
    ({"observations", "sessions"}, Format("engram", observations.read_engram)),
    ({"memories"}, Format("agent-memory-bridge", bridge.read_database)),
)


def detect(source: Source) -> Format:
    """For a folder that holds a single store, `source.path` becomes that file."""
    path = source.path
    if path.is_dir():
        return _of_folder(source)
    if not path.is_file():
        if was_read(path) and path.parent.is_dir():  # It was deleted, so what it said is retired.
            return _MARKDOWN
        raise InvalidInput("There is no file or folder {path}. Check the path.", path=path)
    with path.open("rb") as file:
        start = file.read(100)
    if start.startswith(b"SQLite format 3\0"):
        if start[68:72] == b"MHub":
            raise InvalidInput(
                "{path} is a MemHub store or backup. To restore it: {option}.",
                path=path,
                option=flag("memhub backup restore"),
            )
        return _of_database(path)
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
    if folder.name == places.BEADS:
        source.path = next(
            (path for path in (folder / "issues.jsonl", folder / "beads.jsonl") if path.is_file()), folder
        )
        if source.path == folder:
            raise InvalidInput(
                "{path} has no issues.jsonl. Have beads write one: bd export -o .beads/issues.jsonl", path=folder
            )
        return detect(source)
    for notes in (folder / "memory", folder) if folder.parent.name == "projects" else (folder,):
        if notes.is_dir() and (markdown.files_of(notes) or was_read(notes)):
            source.path = notes
            return _MARKDOWN._replace(name="claude-code") if places.is_claude_notes(notes) else _MARKDOWN
    if folder.parent.name == "projects" and any(folder.glob("*.jsonl")):
        raise transcripts.refusal(folder)
    if inner := discover.below(folder) or sorted(f"{each.parent.name}/memory" for each in folder.glob("*/memory")):
        raise InvalidInput(
            "{path} holds several sources. Import each by itself: {paths}.", path=folder, paths=inner[:12]
        )
    raise InvalidInput("{path} holds nothing that can be imported. Give a store's own folder, or a file.", path=folder)


def _of_database(path: Path) -> Format:
    tables = tables_in(path)
    if found := next((format for needed, format in _DATABASES if needed <= tables), None):
        return found
    if any(needed <= tables for needed in transcripts.TABLES):
        raise transcripts.refusal(path)
    raise InvalidInput("{path} is a database, but not one that can be imported.", path=path)


def _of_text(source: Source) -> Format:
    path, suffix = source.path, source.path.suffix.lower()
    lines = list(islice((line for line in lines_of(source, path) if line.strip()), 5))
    if not (lines or was_read(path)):
        raise InvalidInput("{path} is empty, so there is nothing to import.", path=path)
    if not lines or suffix in places.SUFFIXES or places.applies_in(path):
        return _MARKDOWN
    if any(map(_JSON_START.match, lines)) or suffix in (".json", ".jsonl", ".ndjson"):
        return _of_json(source)
    header = table.find_header(source)
    if suffix in (".csv", ".tsv") or (header and table.is_plausible(header)):
        return Format("csv", table.read_csv)
    if suffix in (".txt", "") or lines[0].startswith(("#", "- ", "* ", "---", "<!--")):
        return _MARKDOWN
    raise _unknown(path)


def _of_json(source: Source) -> Format:
    damage = None
    for number, value in islice(values_of(source, source.path), _VALUES_TRIED):
        if isinstance(value, InvalidInput):
            damage = damage or InvalidInput("{path}, line {line}: {cause}", path=source.path, line=number, cause=value)
        elif isinstance(value, dict):
            row = Row(value, source)
            if not ours.recognises(row) and transcripts.is_transcript(row):
                raise transcripts.refusal(source.path)
            if found := next((format for recognises, format in _JSON_FORMATS if recognises(row)), None):
                return found
    raise damage or _unknown(source.path)


def _unknown(path: Path) -> InvalidInput:
    return InvalidInput(
        "{path} is in no format that can be imported. Use Markdown, or CSV or JSON with a field called 'text'.",
        path=path,
    )
