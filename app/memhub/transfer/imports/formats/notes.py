"""The notes that tools keep for themselves in Markdown: Claude Code's, Codex's and basic-memory's."""

import re
from collections.abc import Iterator
from itertools import groupby

from memhub.core.ids import derived_id
from memhub.core.text import Text
from memhub.memory.models import KINDS
from memhub.projects.models import GLOBAL, UNFILED
from memhub.transfer.imports import places
from memhub.transfer.imports.formats import outline
from memhub.transfer.imports.formats.page import Page, text_and_reason
from memhub.transfer.imports.row import label
from memhub.transfer.imports.source import Draft, Found, link

_CLAUDE_KINDS = {"user": "preference", "feedback": "correction", "project": "fact", "reference": "reference"}
_CODEX_GROUP = "Task Group:"
_CODEX_KINDS = {
    "user preferences": "preference",
    "reusable knowledge": "fact",
    "failures and how to do differently": "lesson",
}
_OBSERVATION = re.compile(r"\[([^\[\]]{2,40})\] +(.+)", re.DOTALL)
_RELATION = re.compile(r"([\w -]{0,40}?) *\[\[([^\]]+)\]\](?: *\(.*\))?")


def is_claude_note(page: Page) -> bool:
    return page.facts.get("type", "").lower() in _CLAUDE_KINDS and "name" in page.facts


def read_claude_note(page: Page) -> Iterator[Found]:
    """Its description says when it is to be used, so it stays unless the note has all its words."""
    description = " ".join(page.facts.get("description", "").split())
    fields = text_and_reason(page.text.strip() or description)
    key = fields["text"]
    if (
        not all(word in page.text.casefold() for word in re.findall(r"\w+", description.casefold()))
        and page.text.strip()
    ):
        fields["text"] = f"{description.rstrip('.。')}: {key}"
    fields |= {"author": "claude-code", "kind": _CLAUDE_KINDS[page.facts["type"].lower()]}
    yield page.memory(0, fields, key)


def is_codex_memory(page: Page) -> bool:
    is_summary = page.path.name == "memory_summary.md" and page.path.parent.name == "memories"
    return is_summary or bool(re.search(f"(?m)^# {_CODEX_GROUP}", page.text))


def read_codex_memory(page: Page) -> Iterator[Found]:
    """Each group names the folder that it was learned in. The summary is about the user, wherever they work."""
    page.common |= {"author": "codex", "private": True}
    for top, group in groupby(outline.blocks(page.text), key=lambda block: block.under[:1]):
        blocks = list(group)
        if top and top[0].startswith(_CODEX_GROUP):
            yield from _codex_group(page, top[0].removeprefix(_CODEX_GROUP).strip(), blocks)
        elif page.path.name == "memory_summary.md" and top and not top[0].lower().startswith("what"):
            yield from page.statements(blocks)
        else:
            yield page.left_out(blocks[0].line, Text("An index of Codex's conversations, which History can search"))


def _codex_group(page: Page, title: str, blocks: list[outline.Block]) -> Iterator[Found]:
    header = "\n".join(block.text for block in blocks if len(block.under) == 1)
    folder, rule = (re.search(rf"{name}= *`?([^;`\n]+)", header) for name in ("cwd", "reuse_rule"))
    project = None if page.source.has_chosen_project else places.at_folder(folder[1].strip()) if folder else UNFILED
    for section, group in groupby(
        (block for block in blocks if len(block.under) > 1), key=lambda block: block.under[1]
    ):
        said = list(group)
        if section.lower() not in _CODEX_KINDS:
            yield page.left_out(said[0].line, Text("An index of Codex's conversations, which History can search"))
            continue
        for block in said:
            block.under = [title, *block.under[2:]]
            block.text = re.sub(r"\s*\[Task \d+\]", "", block.text)
        more = {"kind": _CODEX_KINDS[section.lower()], "tier": "working", "reason": rule[1].strip() if rule else ""}
        yield from page.statements(said, project, **more)


def is_basic_memory(page: Page) -> bool:
    return "permalink" in page.facts and "type" in page.facts


def read_basic_memory(page: Page) -> Iterator[Found]:
    """A note's title is the subject of each of its observations."""
    title = page.facts.get("title") or page.path.stem
    tags = list(filter(None, (label(each.strip("[]#'\" ")) for each in page.facts.get("tags", "").split(","))))
    for block in outline.blocks(page.text):
        block.under = [
            each for each in block.under if each != title and each.lower() not in ("observations", "relations")
        ]
        if relation := _RELATION.fullmatch(block.text):
            ends = [_entity(page, name) for name in (title, relation[2].partition("|")[0])]
            word = "_".join(relation[1].lower().replace("-", " ").split()) or "links_to"
            yield Found(page.path, block.line + 1, [*ends, link(("entity", ends[0].id), word, ("entity", ends[1].id))])
            continue
        observation = _OBSERVATION.fullmatch(block.text)
        kind = label(observation[1]) if observation else ""
        if observation and kind in KINDS:  # Any other category, such as [rejected], stays in the words.
            block.text = observation[2]
        more = {"entity": title, "kind": kind if kind in KINDS else "note", "tags": tags, "tier": "working"}
        for found in page.statements([block], None, **more):
            for draft in found.outcome if isinstance(found.outcome, list) else ():
                draft.id, draft.former_id = derived_id(draft.id, title), None
            yield found


def _entity(page: Page, name: str) -> Draft:
    return Draft("entity", derived_id("basic-memory", page.home or GLOBAL, name), {"name": name}, is_stub=True)
