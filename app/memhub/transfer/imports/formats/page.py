"""One Markdown file that is being imported: its text, what its front matter says, and where it lies."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from memhub.configs.markdown import BEGIN, END, front_matter_fields
from memhub.core import clock
from memhub.core.errors import InvalidInput
from memhub.core.ids import derived_id
from memhub.core.text import Text
from memhub.memory.fields import tidy_text
from memhub.transfer.imports.dates import read_time
from memhub.transfer.imports.formats import status
from memhub.transfer.imports.formats.outline import Block
from memhub.transfer.imports.places import INSTRUCTIONS
from memhub.transfer.imports.row import label, plain_name
from memhub.transfer.imports.source import Draft, Found, LeftOut, Source, given

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n?^---[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_FIELDS = re.compile(r"(?:\s*#.*\n)*\s*(?:[\w-]+ *:[\s\S]*)?")
_OUR_BLOCK = re.compile(f"{re.escape(BEGIN)}.*?{re.escape(END)}", re.DOTALL)
_WHY = re.compile(r"(?:^|\n)\s*\*\*Why:?\*\*:?[ \t]*")
# A line that only points to another file, or to a place in this one.
_POINTER = re.compile(
    r"@\S+|\[[^\]\n]*\]\((?:[^):\n]+\.md|#[^)\n]*)\)(?:\s*[—–:-].*)?|(?:\[?!\[[^\n]*?\)\]?(?:\([^)]*\))?\s*)+"
)


@dataclass
class Page:
    source: Source
    path: Path
    # Without its front matter and our own block, and with every line where it was.
    text: str
    # The front matter, by names in lower case and without signs.
    facts: dict[str, str]
    # What each of its memories gets.
    common: dict[str, Any]

    @classmethod
    def of(cls, source: Source, path: Path, text: str) -> "Page":
        text = text.replace("\xa0", " ")  # Pasted from a page, it would hide a bullet.
        text = "\n".join(line.rstrip() for line in text.split("\n"))
        facts: dict[str, str] = {}
        # Cursor puts its own before that of a rule which is pasted in. Prose between two rules of dashes is none.
        while (front := _FRONT_MATTER.match(text)) and _FIELDS.fullmatch(front[1]):
            facts |= {plain_name(name): value for name, value in front_matter_fields(front[1]).items() if value}
            text = _blanked(front) + text[front.end() :]
        written = clock.stamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
        with suppress(InvalidInput):
            written = read_time(facts.get("date") or facts.get("created") or "", source.dates)
        top = Path(source.project or "")
        name = path.relative_to(top).as_posix() if top.is_absolute() and path.is_relative_to(top) else path.name
        # Saying the state brings back what was retired while the file did not say it.
        common = {"created_at": written, "provenance": {"file": name}, "state": "active", "state_reason": ""}
        common |= status.not_current(status.in_words(facts.get("status", "")))
        return cls(source, path, _OUR_BLOCK.sub(_blanked, text), facts, common)

    @property
    def home(self) -> str:
        """Its project, as far as ids depend on that."""
        return (self.source.project or "").replace("\\", "/").rpartition("/")[2].casefold()

    def memory(self, line: int, fields: dict[str, Any], key: str | None = None, project: str | None = None) -> Found:
        """Its id comes from its words unless it has a `key`, so that two files which say the same make one memory."""
        fields = self.common | fields
        parts = (key or fields["text"], *fields.get("applies_to", ()))
        return Found(
            self.path,
            line + 1,
            [Draft("memory", derived_id("markdown", project or self.home, *parts), fields, project)],
        )

    def statements(self, blocks: list[Block], project: str | None = None, **more: Any) -> Iterator[Found]:
        """A line keeps the headings above it, since any of them may turn its meaning round."""
        plain_titles = {plain_name(each) for each in (self.path.name, self.path.stem, self.home, *INSTRUCTIONS)}
        for block in blocks:
            if block.kind == "comment":
                yield self.left_out(block.line, Text("A comment"))
            elif block.kind == "empty heading":
                yield self.left_out(block.line, Text("A heading with nothing under it: {words}", words=block.text[:80]))
            elif _POINTER.fullmatch(block.text):
                yield self.left_out(
                    block.line, Text("A line that only points elsewhere: {words}", words=block.text[:80])
                )
            else:
                titles = block.under[1:] if block.under and plain_name(block.under[0]) in plain_titles else block.under
                under = " › ".join(titles)
                separator = ":\n" if block.text.startswith(("```", "|", "1.")) else ": "
                fields = text_and_reason(f"{under}{separator}{block.text}" if under else block.text)
                fields |= given(tags=[label(titles[-1])] if titles else None)
                fields["provenance"] = self.common["provenance"] | given(under=under)
                found = self.memory(block.line, fields | more, project=project)
                for draft in found.outcome if isinstance(found.outcome, list) else ():
                    draft.former_id = derived_id("markdown", self.home, text_and_reason(block.text)["text"])
                yield found

    def left_out(self, line: int, cause: Text) -> Found:
        return Found(self.path, line + 1, LeftOut(cause))


def text_and_reason(text: str) -> dict[str, Any]:
    said, *why = _WHY.split(text, maxsplit=1)
    if not why or not said.strip():
        return {"text": tidy_text(text)}
    # Claude Code's notes go on with how to apply the rule, which belongs to the rule.
    reason, label_, how = why[0].partition("**How to apply")
    return {"text": tidy_text(f"{said.rstrip()}\n{label_}{how}"), "reason": tidy_text(reason)}


def _blanked(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")
