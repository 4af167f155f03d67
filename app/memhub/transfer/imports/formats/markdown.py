"""Markdown, in a file or a folder: which kind each file is."""

import re
from collections.abc import Iterator
from pathlib import Path

from memhub.core.errors import InvalidInput
from memhub.core.text import Text
from memhub.transfer.escapes import MARKDOWN_MARK
from memhub.transfer.imports import places, transcripts
from memhub.transfer.imports.formats import decisions, markdown_export, notes, rules
from memhub.transfer.imports.formats.page import Page
from memhub.transfer.imports.source import Found, LeftOut, Source
from memhub.transfer.imports.text import lines_of

_MAX_BYTES = 4 * 1024**2
_GOES_STALE = ("activecontext", "progress")
_CODEX_FILES = ("MEMORY.md", "memory_summary.md")


def read(source: Source) -> Iterator[Found]:
    if source.path.is_file():
        yield from read_file(source, source.path)
        return
    files, found = files_of(source.path), list[Found]()
    for done, path in enumerate(files):
        source.done, source.total = done, len(files)
        try:
            found += read_file(source, path)
        except InvalidInput as error:  # One file must not stop the rest.
            found.append(Found(path, 1, error))
    decisions.note_supersessions(found)
    yield from found


def files_of(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.is_file() else []
    return places.files_in(path, is_deep=is_basic_memory(path))


def is_basic_memory(folder: Path) -> bool:
    """By the front matter of its first note."""
    notes_in = (path for depth in ("*.md", "*/*.md", "*/*/*.md") for path in folder.glob(depth) if path.is_file())
    if (first := next(notes_in, None)) is None:
        return False
    with first.open("rb") as file:
        start = file.read(2000)
    return all(re.search(rb"(?m)^%s:" % name, start) for name in (b"permalink", b"type"))


def read_file(source: Source, path: Path, kind: str = "") -> Iterator[Found]:
    lines = lines_of(source, path)
    first = next(lines, "")
    if first.strip() == MARKDOWN_MARK:
        yield from markdown_export.read(path, lines)
        return
    if path.stat().st_size > _MAX_BYTES:
        yield Found(path, 1, InvalidInput("It is larger than the limit of 4 MB for Markdown. Split it into several."))
        return
    page = Page.of(source, path, first + "".join(lines))
    if not places.applies_in(path) and transcripts.is_chat(page.text):
        raise transcripts.refusal(path)
    source.whole_files.append(path)
    if cause := path != source.path and _passed_over(path):
        yield Found(path, 1, LeftOut(cause))
        return
    if kind:
        page.common["kind"] = kind
    if places.is_claude_notes(path.parent) or places.is_gemini_notes(path.parent):  # A tool's notes are its user's own.
        page.common["private"] = True
    readers = (
        (notes.is_claude_note, notes.read_claude_note),
        (notes.is_codex_memory, notes.read_codex_memory),
        (notes.is_basic_memory, notes.read_basic_memory),
        (decisions.recognises, decisions.read),
    )
    yield from next((reader for recognises, reader in readers if recognises(page)), rules.read)(page)


def _passed_over(path: Path) -> Text | None:
    """Of a folder's files. Named by itself, such a file is read."""
    if path.parent.name == places.MEMORY_BANK and re.sub(r"[-_]", "", path.stem).lower() in _GOES_STALE:
        return Text("It says how the work stood on one day, and goes stale")
    if (
        path.parent.name == "memories"
        and (path.parent / "memory_summary.md").exists()
        and path.name not in _CODEX_FILES
    ):
        return Text("Codex's raw notes, which it has summed up in MEMORY.md")
    return None
