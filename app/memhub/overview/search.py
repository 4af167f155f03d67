"""One search through memories, tasks, messages, workflows and History."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any

from msgspec import Meta, Struct

from memhub.automation.workflows.operations import WorkflowView, list_workflows
from memhub.collab.messages.read import list_messages
from memhub.collab.messages.views import MessageView
from memhub.collab.models import Status
from memhub.collab.tasks.operations import list_tasks
from memhub.collab.tasks.views import TaskView
from memhub.core.call import Call
from memhub.core.errors import Refused, Unavailable
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.history import database as history
from memhub.memory.hits import Hit
from memhub.memory.recall import recall

_EXCERPT_LENGTH, _LEAD_IN = 160, 24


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
    # Past conversations, while History is on.
    conversations: list[Match]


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
    """Search memories, tasks, messages, workflows and History at once.

    Memories are found as `recall` finds them, and weak matches are given only when nothing else is found.
    The others must hold every word; archived ones come last.
    """
    if not query.strip():
        return Matches([], [], [], [], [])
    scoped = call.within(project)
    shared: dict[str, Any] = {"query": query, "limit": limit, "all_projects": all_projects}

    # Each goes through its subject's own operation, so that policy binds this search as it binds those.
    def memories() -> Iterator[Match]:
        for hit in scoped.run(recall, typing=typing, **shared).results:
            yield _match(hit, hit.text, query, weak=hit.strength == "weak")

    def tasks() -> Iterator[Match]:
        finished: list[Status] = ["done", "cancelled"]
        for status, archived in ((None, False), (finished, False), (None, True)):
            for task in scoped.run(list_tasks, status=status, archived=archived, **shared).tasks:
                yield _match(task, task.title, query, status=task.status, archived=archived)

    def messages() -> Iterator[Match]:
        for archived in (False, True):
            for message in scoped.run(list_messages, archived=archived, **shared).messages:
                yield _match(message, message.text, query, archived=archived)

    def workflows() -> Iterator[Match]:
        for workflow in scoped.run(list_workflows, **shared).workflows:
            yield _match(workflow, workflow.title, query, status=workflow.status)

    found = [_first(call, group(), limit) for group in (memories, tasks, messages, workflows)]
    found.append(_first(call, _conversations(scoped, shared), limit))
    strong = [[match for match in matches if not match.weak] for matches in found]
    return Matches(*(strong if any(strong) else found))


def _conversations(call: Call, asked: dict[str, Any]) -> Iterator[Match]:
    if history.is_on():
        from memhub.history.search import search as search_history

        for each in call.run(search_history, **asked).results:
            text = _excerpt(each.text, asked["query"])
            yield Match(each.id, text, each.client, each.project, each.at, None, False, each.strength == "weak")


def _first(call: Call, matches: Iterator[Match], limit: int) -> list[Match]:
    try:
        return list(islice(matches, limit))
    except (Refused, Unavailable) as refusal:
        call.notices.append(refusal.text)
        return []


def _match(
    found: Hit | TaskView | MessageView | WorkflowView,
    text: str,
    query: str,
    status: str | None = None,
    archived: bool = False,
    weak: bool = False,
) -> Match:
    return Match(found.id, _excerpt(text, query), found.author, found.project, found.created_at, status, archived, weak)


def _excerpt(text: str, query: str) -> str:
    line = " ".join(text.split())
    folded = line.lower()
    first = min((at for word in query.lower().split()[:12] if (at := folded.find(word)) >= 0), default=0)
    start = 0
    if first > 2 * _LEAD_IN:
        start = line.find(" ", first - _LEAD_IN, first) + 1 or first - _LEAD_IN
    end = start + _EXCERPT_LENGTH
    return ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")
