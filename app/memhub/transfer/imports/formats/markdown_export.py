"""Our own export as Markdown, which a person may have added to."""

import re
from collections.abc import Iterator
from pathlib import Path

from memhub.core.ids import derived_id
from memhub.transfer.escapes import from_inert_markdown
from memhub.transfer.imports.dates import read_time
from memhub.transfer.imports.formats.page import text_and_reason
from memhub.transfer.imports.source import Draft, Found, attempt, given


def read(path: Path, lines: Iterator[str]) -> Iterator[Found]:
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
        fields = text_and_reason(item)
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
    yield Draft("memory", id, text_and_reason(text) | more, project)
