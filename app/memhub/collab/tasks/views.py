"""Tasks and handoffs as callers see them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from memhub.collab import addresses, leases
from memhub.collab.models import PRIORITIES, WORKING, Handoff, Lease, Task, TaskNote
from memhub.collab.tasks import dependencies
from memhub.collab.tasks.status import open_handoffs, spent_by
from memhub.core.call import Call
from memhub.core.errors import NotFound, Refused
from memhub.projects.models import project_names
from memhub.store import people


class HandoffView(Struct):
    id: str
    goal: str
    done: str
    next: str
    files: list[str]
    branch: str
    status: str
    task_id: str | None
    author: str
    source: str
    to: str
    participants: list[str]
    project: str
    created_at: str
    updated_at: str
    revision: str


class Relevant(Struct):
    id: str
    text: str


class HandoffDetail(HandoffView):
    # Those that are still current.
    memories: list[Relevant]
    # Its task's details, unless they are what is next.
    task_details: str


def handoff_view(handoff: Handoff) -> HandoffView:
    return HandoffView(**_handoff_fields(handoff))


def handoff_detail(call: Call, handoff: Handoff) -> HandoffDetail:
    from memhub.memory.browse import show as show_memory  # Most tasks have no handoff.

    memories = []
    for id in handoff.memory_ids:
        with suppress(NotFound, Refused):
            memory = call.run(show_memory, id)
            if memory.state == "active":
                memories.append(Relevant(id, memory.text))
    task = Task.first("id = ?", handoff.task_id)
    details = task.details if task and task.details != handoff.next else ""
    return HandoffDetail(**_handoff_fields(handoff), memories=memories, task_details=details)


def _handoff_fields(handoff: Handoff) -> dict[str, Any]:
    own = {name: getattr(handoff, name) for name in HandoffView.__struct_fields__ if hasattr(handoff, name)}
    named = {"goal": handoff.title, "to": addresses.shown(handoff.recipient)}
    named |= {name: people.shown(own[name]) for name in ("author", "source") if name in own}
    own["participants"] = list(map(people.shown, handoff.participants))
    return own | named | {"project": project_names()[handoff.project_id]}


_NOTES_SHOWN = 100


class TaskView(Struct):
    id: str
    title: str
    status: str
    priority: str
    assignee: str | None
    # Who last claimed it, and the claim if it still holds.
    worker: str | None
    claim: leases.Claim | None
    # Its claim ran out or its holder exited, so anyone may take it over.
    abandoned: bool
    # The unfinished tasks that it depends on.
    waiting_for: list[str]
    failure: str | None
    archived: bool
    private: bool
    author: str
    project: str
    project_id: str | None
    created_at: str
    updated_at: str
    revision: str


class NoteView(Struct):
    author: str
    created_at: str
    # The status that the task moved to, if it moved.
    status: str | None
    text: str


class Related(Struct):
    id: str
    title: str
    status: str


class TaskDetail(TaskView):
    details: str
    notes: list[NoteView]
    depends_on: list[Related]
    blocks: list[Related]
    budget: dict[str, int]
    spent: dict[str, int]
    handoff: HandoffDetail | None


def views(tasks: Sequence[Task]) -> list[TaskView]:
    return [TaskView(**fields) for fields in _fields_of_each(tasks)]


def detail(call: Call, task: Task) -> TaskDetail:
    handoffs = open_handoffs(task)
    return TaskDetail(
        **_fields_of_each([task])[0],
        details=task.details,
        notes=[NoteView(people.shown(note.author), note.created_at, note.status, note.text) for note in notes_of(task)],
        depends_on=[Related(each.id, each.title, each.status) for each in dependencies.needed_by(task)],
        blocks=[Related(each.id, each.title, each.status) for each in dependencies.dependants_of(task)],
        budget=task.budget,
        spent=spent_by(task),
        handoff=handoff_detail(call, handoffs[-1]) if handoffs else None,
    )


def notes_of(task: Task) -> list[TaskNote]:
    """The latest notes, oldest first."""
    condition = "task_id = ? ORDER BY created_at DESC, seq DESC LIMIT ?"
    return TaskNote.where(condition, task.id, _NOTES_SHOWN)[::-1]


def _fields_of_each(tasks: Sequence[Task]) -> list[dict[str, Any]]:
    names, awaited = project_names(), dependencies.awaited_by(tasks)
    held = leases.on_tasks([task for task in tasks if task.status in WORKING])
    return [_fields(task, names[task.project_id], awaited[task.id], held.get(task.id)) for task in tasks]


def _fields(task: Task, project: str, waiting_for: list[str], lease: Lease | None) -> dict[str, Any]:
    claim = leases.claim_of(lease)
    return {
        "id": task.id,
        "title": task.title,
        "status": task.status,
        "priority": PRIORITIES[task.priority],
        "assignee": task.assignee and addresses.shown(task.assignee),
        "worker": task.worker and people.shown(task.worker),
        "claim": claim,
        "abandoned": lease is not None and claim is None,
        "waiting_for": waiting_for,
        "failure": task.failure,
        "archived": task.archived_at is not None,
        "author": people.shown(task.author),
        "private": task.private,
        "project": project,
        "project_id": task.project_id,
        "created_at": task.created_at,
        "updated_at": task.updated_at,
        "revision": task.revision,
    }
