"""Markdown: CLAUDE.md and its kin, Claude Code's own memory notes, and our export."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from markdown_it import MarkdownIt

from memhub.configs.markdown import BEGIN, END, front_matter_fields
from memhub.core import clock
from memhub.core.errors import InvalidInput
from memhub.core.ids import derived_id
from memhub.memory.fields import tidy_text
from memhub.transfer.escapes import MARKDOWN_MARK, from_inert_markdown
from memhub.transfer.imports.dates import read_time
from memhub.transfer.imports.row import label
from memhub.transfer.imports.source import Draft, Found, Source, attempt, given
from memhub.transfer.imports.text import lines_of

SUFFIXES = (".md", ".markdown", ".mdc")
_MAX_BYTES = 4 * 1024**2
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_OUR_BLOCK = re.compile(f"{re.escape(BEGIN)}.*?{re.escape(END)}", re.DOTALL)
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])[ \t]*")
# A line that only points to another file.
_POINTER = re.compile(r"@\S+|\[[^\]\n]*\]\([^):\n]+\.md\)(?:\s*[—–:-].*)?")
_WHY = re.compile(r"(?:^|\n)\s*\*\*Why:?\*\*:?[ \t]*")
# Without such a heading, "Push to main" would say the opposite of what was meant.
_FORBIDS = re.compile(
    r"\b(?:never|not|no|don['’]?ts?|avoid|forbidden|prohibited|banned|disallowed|deprecated|obsolete|rejected|bad|wrong"
    r"|mistakes|anti-?patterns?|non-?goals?|out of scope)\b|不要|不得|不能|不可|不准|禁止|严禁|避免|切勿|废弃|❌|🚫|⛔",
    re.IGNORECASE,
)
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_\n]{1,80}\1")
_NOTE_KINDS = {"user": "preference", "feedback": "correction", "project": "fact", "reference": "reference"}


@dataclass
class _Block:
    line: int
    end: int
    heading: str
    text: str
    # The heading above it that turns its meaning round.
    ban: str


def read(source: Source) -> Iterator[Found]:
    files = files_in(source.path) if source.path.is_dir() else [source.path]
    for done, path in enumerate(files):
        if source.path.is_dir():
            source.done, source.total = done, len(files)
        yield from read_file(source, path)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and path.is_file())


def read_file(source: Source, path: Path, kind: str = "") -> Iterator[Found]:
    lines = lines_of(source, path)
    first = next(lines, "")
    if first.strip() == MARKDOWN_MARK:
        yield from _read_export(path, lines)
        return
    if path.stat().st_size > _MAX_BYTES:
        yield Found(path, 1, InvalidInput("It is larger than the limit of 4 MB for Markdown. Split it into several."))
        return
    text = (first + "".join(lines)).replace("\xa0", " ")  # Pasted from a page, it would hide a bullet.
    front = _FRONT_MATTER.match(text)
    facts = {name.lower(): value for name, value in front_matter_fields(front[1] if front else "").items()}
    text = _OUR_BLOCK.sub(_blanked, _FRONT_MATTER.sub(_blanked, text))
    written = clock.stamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
    common = given(created_at=written, provenance={"file": path.name}, kind=kind)
    if (note_kind := _NOTE_KINDS.get(facts.get("type", "").lower())) and "name" in facts:
        fields = _text_and_reason(text.strip() or facts.get("description", "")) | {"author": "claude-code"}
        yield Found(path, 1, [_draft(source, common | fields | {"kind": note_kind})])
        return
    for block in _blocks(text):
        if block.text and not _POINTER.fullmatch(block.text):
            said = f"{block.ban}: {block.text}" if block.ban else block.text
            fields = _text_and_reason(said) | given(tags=[label(block.heading)] if block.heading else None)
            yield Found(path, block.line + 1, [_draft(source, common | fields)])


def _blocks(text: str) -> list[_Block]:
    """Each bullet and paragraph stands alone. Numbered steps, code and what a colon introduces stay with their lead."""
    lines, tokens = text.split("\n"), MarkdownIt().enable("table").disable("inline").parse(text)
    blocks: list[_Block] = []
    heading, in_bullets, can_join, is_led = "", False, False, False
    above: dict[str, str] = {}
    for index, token in enumerate(tokens):
        if token.map is None or token.level > in_bullets:
            in_bullets &= not (token.type == "bullet_list_close" and token.level == 0)
            continue
        start, end = token.map
        own = textwrap.dedent("\n".join(lines[start:end])).strip("\n")
        is_led = can_join and _leads(blocks[-1].text) and token.level == 0
        if token.type == "heading_open":
            heading, can_join = "" if token.tag == "h1" else tokens[index + 1].content, False
            above = {tag: title for tag, title in above.items() if tag < token.tag}
            above[token.tag] = tokens[index + 1].content.strip("*_:： ")
        elif token.type == "hr" or (token.type == "html_block" and own.lstrip().startswith("<!--")):
            can_join = False
        elif is_led or (can_join and token.type in ("fence", "code_block")):
            blocks[-1].text = f"{blocks[-1].text}\n{own.rstrip()}"
        elif token.type == "bullet_list_open":
            in_bullets = True
        else:
            ban = next((title for title in reversed(above.values()) if _FORBIDS.search(title)), "")
            blocks.append(_Block(start, end, heading, tidy_text(_unbulleted(own) if token.level else own), ban))
            can_join = True
    return blocks


def _leads(text: str) -> bool:
    return text.rstrip("*").endswith((":", "：")) or bool(_BOLD_LINE.fullmatch(text) and _FORBIDS.search(text))


def _unbulleted(item: str) -> str:
    first, _, rest = item.partition("\n")
    return _BULLET.sub("", first, count=1) + "\n" + textwrap.dedent(rest)


def _read_export(path: Path, lines: Iterator[str]) -> Iterator[Found]:
    project, start, item = None, 0, list[str]()
    for number, line in enumerate(lines, 2):
        if item and line.startswith(("- ", "#")):
            yield attempt(path, start, _exported, "".join(item), project)
            item = []
        if line.startswith("## "):
            project = from_inert_markdown(line[3:].strip())
        elif line.startswith("- ") or item:
            start = start if item else number
            item.append(line.removeprefix("  " if item else "- "))
    if item:
        yield attempt(path, start, _exported, "".join(item), project)


def _exported(item: str, project: str | None) -> Iterator[Draft]:
    text, _, last = from_inert_markdown(item).strip().rpartition("\n")
    listed, _, entity = last.strip("* ").partition(" · about “")
    facts = listed.split(" · ")
    if len(facts) < 4 or not re.fullmatch(r"[a-z0-9]{10}", facts[0]):  # Someone added it by hand.
        fields = _text_and_reason(item)
        yield Draft("memory", derived_id("markdown", project or "", fields["text"]), dict(fields), project)
        return
    id, kind, author, written, *marks = facts
    more = given(
        kind=kind,
        author=author,
        created_at=read_time(written, None),
        tags=[mark[1:] for mark in marks if mark != "pinned"],
        pinned="pinned" in marks or None,
        entity=entity.removesuffix("”"),
    )
    yield Draft("memory", id, _text_and_reason(text) | more, project)


def _text_and_reason(text: str) -> dict[str, str]:
    said, *why = _WHY.split(text, maxsplit=1)
    if not why or not said.strip():
        return {"text": tidy_text(text)}
    # Claude Code's notes go on with how to apply the rule, which belongs to the rule.
    reason, label_, how = why[0].partition("**How to apply")
    return {"text": tidy_text(f"{said.rstrip()}\n{label_}{how}"), "reason": tidy_text(reason)}


def _draft(source: Source, fields: dict[str, object]) -> Draft:
    home = (source.project or "").replace("\\", "/").rpartition("/")[2]
    return Draft("memory", derived_id("markdown", home.casefold(), str(fields["text"])), fields)


def _blanked(match: re.Match[str]) -> str:
    """Line numbers stay as they were."""
    return "\n" * match[0].count("\n")
