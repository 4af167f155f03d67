"""A memory's revisions, with what each changed."""

from difflib import SequenceMatcher
from re import findall
from typing import Any, Literal

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.memory import fields
from memhub.memory.models import Memory
from memhub.projects.models import project_names
from memhub.store import people

_MAX_DIFFED_WORDS = 4000
_WORDED = ("text", "reason")


class Span(Struct):
    change: Literal["same", "removed", "added"]
    text: str


class Change(Struct):
    field: str
    before: Any
    after: Any
    # For text and reason, the same change word by word.
    spans: list[Span]


class RevisionView(Struct):
    revision: str
    parent: str | None
    action: str
    author: str
    created_at: str
    changes: list[Change]
    # Whether `memory revert` to it would change anything.
    differs: bool


class History(Struct):
    id: str
    revisions: list[RevisionView]


@operation("memory.history", Effect.READ)
def history(call: Call, id: fields.MemoryId) -> History:
    """Show every revision of a memory, newest first, with what each changed."""
    memory = Memory.find(id)
    revisions = memory.history()
    projects = project_names()
    contents: dict[str | None, dict[str, Any]] = {}
    views = []
    for revision in revisions:
        before = contents.get(revision.parent, {})
        after = contents[revision.id] = _readable(revision.content, projects) if revision.content else before
        changes = [
            Change(
                name, before.get(name), value, changed_words(before.get(name) or "", value) if name in _WORDED else []
            )
            for name, value in after.items()
            if (value != before.get(name) if before else name in ("text", "reason", "tags") and value)
        ]
        views.append(
            RevisionView(
                revision.id,
                revision.parent,
                revision.action,
                people.shown(revision.author),
                revision.created_at,
                changes,
                bool(revision.content and fields.editable(revision.content) != fields.editable(memory.content())),
            )
        )
    return History(memory.id, views[::-1])


def _readable(content: dict[str, Any], projects: dict[str | None, str]) -> dict[str, Any]:
    shown = {name: value for name, value in content.items() if name not in ("project_id", "anchors", "notes", "via")}
    return shown | {
        "author": people.shown(content["author"]),
        "private": Memory.is_private(content),
        "project": projects.get(content["project_id"]),
        "files": [anchor["path"] for anchor in content["anchors"]],
        "notes": [note["text"] for note in content["notes"]],
    }


def changed_words(before: str, after: str) -> list[Span]:
    old, new = (findall(r"[A-Za-z0-9_]+|\s+|.", text) for text in (before, after))
    if len(old) + len(new) > _MAX_DIFFED_WORDS:  # The comparison is quadratic.
        old, new = (text.splitlines(keepends=True) for text in (before, after))
    spans = []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if old_end > old_start:
            spans.append(Span("same" if kind == "equal" else "removed", "".join(old[old_start:old_end])))
        if kind != "equal" and new_end > new_start:
            spans.append(Span("added", "".join(new[new_start:new_end])))
    return spans
