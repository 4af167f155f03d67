"""One search through memories, tasks, messages and workflows."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any

from msgspec import Meta, Struct

from memhub.core.call import Call
from memhub.core.errors import Refused
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation

_EXCERPT_LENGTH, _LEAD_IN = 160, 24
# Tasks are a layer above this one, so their statuses cannot be imported.
_FINISHED = ["done", "cancelled"]


class Match(Struct):
    id: str
    # One line of it, from where the words are.
    text: str
    author: str
    project: str
    created_at: str
    # A task's or a workflow's.
    status: str | None
    archived: bool
    # A memory that is merely the nearest there is.
    weak: bool


class Matches(Struct):
    memories: list[Match]
    tasks: list[Match]
    messages: list[Match]
    workflows: list[Match]


@operation("hub.search", Effect.READ, lock="manual")
def search(
    call: Call,
    query: Annotated[str, "Any words."],
    *,
    limit: Annotated[int, Meta(ge=1, le=100), "The most of each kind."] = 5,
    typing: Annotated[bool, "The last word may be unfinished."] = False,
    all_projects: Annotated[bool, "Look in every project."] = False,
    project: Annotated[str | None, Verbatim, "A project's name or folder. Default: the current folder's."] = None,
) -> Matches:
    """Search memories, tasks, messages and workflows at once.

    Memories are found as `recall` finds them, and weak matches are given only when nothing else is found.
    The others must hold every word; archived ones come last.
    """
    if not query.strip():
        return Matches([], [], [], [])
    shared = {"query": query, "limit": limit, "all_projects": all_projects, "project": project}

    def ask(name: str, key: str, *variants: dict[str, Any]) -> Iterator[Match]:
        """Through each subject's own operation, so that policy binds this search as it binds those."""
        for variant in variants:
            try:
                answer = call.run(name, shared | variant)
            except Refused as refusal:
                call.notices.append(refusal.text)
                return
            call.notices += [notice for notice in answer.get("notices", ()) if notice not in call.notices]
            yield from (_match(record, query, "archived" in variant) for record in answer[key])

    groups = (
        ask("memory.recall", "results", {"typing": typing}),
        ask("task.list", "tasks", {}, {"status": _FINISHED}, {"archived": True}),
        ask("message.list", "messages", {}, {"archived": True}),
        ask("workflow.list", "workflows", {}),
    )
    found = [list(islice(group, limit)) for group in groups]
    strong = [[match for match in matches if not match.weak] for matches in found]
    return Matches(*(strong if any(strong) else found))


def _match(record: dict[str, Any], query: str, is_archived: bool) -> Match:
    text = _excerpt(record.get("title") or record["text"], query)
    same = {name: record[name] for name in ("id", "author", "project", "created_at")}
    return Match(
        **same, text=text, status=record.get("status"), archived=is_archived, weak=record.get("strength") == "weak"
    )


def _excerpt(text: str, query: str) -> str:
    line = " ".join(text.split())
    folded = line.lower()
    first = min((at for word in query.lower().split()[:12] if (at := folded.find(word)) >= 0), default=0)
    start = 0
    if first > 2 * _LEAD_IN:
        start = line.find(" ", first - _LEAD_IN, first) + 1 or first - _LEAD_IN
    end = start + _EXCERPT_LENGTH
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
