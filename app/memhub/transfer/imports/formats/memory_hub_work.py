"""The work in an ai-memory-hub folder: tasks, workflows, radio messages and sessions."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from memhub.collab.models import EVERYONE, FINISHED, PRIORITIES, STATUSES, WORKING
from memhub.collab.tasks.dependencies import DEPENDS_ON
from memhub.core.ids import derived_id
from memhub.transfer.imports.formats.memory_hub_files import Folder, Line, id_of, made, project_of
from memhub.transfer.imports.row import Row
from memhub.transfer.imports.source import Draft, Found, given, link

_MESSAGE_KINDS = ("note", "request", "response", "review", "handoff", "status")
_EXPECTS = {"planner": "answer", "executor": "changes", "reviewer": "verdict"}
_NODE_STATUSES = {
    **dict.fromkeys(("failed", "error", "rejected"), "blocked"),
    "completed": "done",
    "cancelled": "cancelled",
    "running": "in_progress",
}


def read(folder: Folder) -> Iterator[Found]:
    tasks = folder.entities("tasks")
    yield from folder.each(tasks, _task)
    yield from folder.each(tasks, _dependencies)
    yield from folder.each(folder.entities("workflows"), _workflow, _nodes(folder))
    messages = folder.lines("radio/messages-archive.jsonl", "radio/messages.jsonl")
    # An id repeats both when a message is updated and, rarely, for another message.
    distinct = {(line.row.text("id"), str(line.row.raw("text"))): line for line in messages}
    yield from folder.each(distinct.values(), _Radio({line.row.text("id") for line in tasks}).message)
    yield from folder.each(folder.latest("sessions/sessions.jsonl", "context/sessions.jsonl"), _session)


def _task(row: Row) -> Iterator[Draft]:
    id, status = id_of("task", row.required("id")), row.word("status").replace("-", "_").replace(" ", "_")
    status, assignee = status if status in STATUSES else "open", row.text("assignee")
    fields = given(
        title=row.required("title"),
        details="\n\n".join(filter(None, (row.text("description"), row.text("handoff")))),
        status=status,
        priority=_priority(row),
        assignee=assignee,
        assigned_at=assignee and row.time("claimedAt", "createdAt"),
        worker=assignee if status in (*WORKING, "done") else None,
        started_at=row.time("claimedAt"),
        finished_at=row.time("completedAt", "updatedAt", "createdAt") if status in FINISHED else None,
    )
    yield Draft("task", id, fields | made(row, "createdBy"), project_of(row))
    yield from _notes(id, row.rows("notes"))


def _dependencies(row: Row) -> Iterator[Draft]:
    for needed in row.texts("dependsOn") + row.row("recipeStep").texts("dependsOn"):
        yield link(("task", id_of("task", row.text("id"))), DEPENDS_ON, ("task", id_of("task", needed)))


def _notes(task_id: str, notes: list[Row]) -> Iterator[Draft]:
    for note in notes:
        if text := note.text("text"):
            fields = {"task_id": task_id, "text": text} | made(note, "by")
            yield Draft("task_note", derived_id(task_id, note.text("ts"), text), fields)


def _priority(row: Row) -> int | None:
    return next((index for index, name in enumerate(PRIORITIES) if name == row.word("priority")), None)


def _nodes(folder: Folder) -> dict[str, dict[str, Row]]:
    """Each workflow's nodes. A later line changes only what it sets."""
    nodes: dict[str, dict[str, Row]] = defaultdict(dict)
    lines: list[Line] = sorted(folder.lines("workflows/nodes.jsonl"), key=lambda line: str(line.row.raw("ts")))
    for _, _, row in lines:
        own, id = nodes[row.text("workflowId")], row.text("nodeId")
        own[id] = row.over(own[id]) if id in own else row
    return nodes


def _workflow(row: Row, all_nodes: dict[str, dict[str, Row]]) -> Iterator[Draft]:
    """Each node becomes a step with its task. A workflow without nodes gets a step for each participant."""
    theirs, title, common = row.required("id"), row.required("title"), made(row, "createdBy")
    id, project = id_of("workflow", theirs), project_of(row)
    goal = "\n\n".join(filter(None, (row.text("plan") or title, *(f"Risk: {risk}" for risk in row.texts("risks")))))
    fields = given(title=title, goal=goal, acceptance=row.text("acceptance"), observers=row.texts("observer"))
    yield Draft("workflow", id, fields | common | {"recipe": "imported"}, project)
    steps = [_step(node) for node in all_nodes[theirs].values() if node.word("role") != "observer"] or [
        {"name": role, "role": role, "actor": actor} for role in _EXPECTS for actor in row.texts(role)
    ]
    remarks, earlier = row.rows("results") + row.rows("reviews") + row.rows("notes"), list[str]()
    steps = steps or [{"name": "executor", "role": "executor", "actor": ""}]
    for position, step in enumerate(steps):
        task_id, status = derived_id(id, step["name"], step["actor"]), step.get("status", "open")
        if row.word("status") in FINISHED and status not in FINISHED:
            status = row.word("status")
        task = given(title=f"{title}: {step.get('label') or step['name']}", details=step.get("note"), status=status)
        task |= given(assignee=step["actor"], priority=_priority(row))
        task |= given(finished_at=row.time("updatedAt", "createdAt") if status in FINISHED else None)
        yield Draft("task", task_id, task | common, project)
        part = {"workflow_id": id, "task_id": task_id, "position": position, "name": step["name"], "role": step["role"]}
        part |= {"participant": step["actor"], "expects": _EXPECTS[step["role"]], "needs": earlier}
        yield Draft("workflow_step", derived_id("step", task_id), part | {"is_required": step.get("is_required", True)})
        yield from (link(("task", task_id), DEPENDS_ON, ("task", needed)) for needed in earlier)
        own = [each for each in remarks if each.text("by") == step["actor"] or step is steps[-1]]
        yield from _notes(task_id, own)
        remarks, earlier = [each for each in remarks if each not in own], [task_id]
    yield from (
        link(("workflow", id), "related_to", ("task", id_of("task", task))) for task in row.texts("linkedTasks")
    )


def _step(node: Row) -> dict[str, Any]:
    return {
        "name": node.required("slug", "nodeId"),
        "label": node.text("label"),
        "role": node.word("role") if node.word("role") in _EXPECTS else "executor",
        "actor": node.text("actor"),
        "note": node.text("note"),
        "status": _NODE_STATUSES.get(node.word("status"), "open"),
        "is_required": node.raw("isRequired") is None or node.flag("isRequired"),
    }


class _Radio:
    """There a thread is any label. Here it is its first message."""

    def __init__(self, task_ids: set[str]) -> None:
        self._task_ids = task_ids
        self._ids: dict[str, str] = {}
        self._threads: dict[str, str] = {}

    def message(self, row: Row) -> Iterator[Draft]:
        text, thread, answered = row.required("text"), row.text("thread"), self._ids.get(row.text("replyTo"))
        id = derived_id("ai-memory-hub", "message", row.text("id"), text)
        self._ids.setdefault(row.text("id"), id)
        self._threads[id] = self._threads.get(answered or "") or (
            self._threads.setdefault(f":{thread}", id) if thread else id
        )
        fields = given(
            text=text,
            thread_id=self._threads[id],
            reply_to=answered,
            task_id=id_of("task", thread) if thread in self._task_ids else None,
            kind=row.word("type") if row.word("type") in _MESSAGE_KINDS else None,
            recipient=row.text("to") or EVERYONE,
        )
        yield Draft("message", id, fields | made(row, "from"), project_of(row))


def _session(row: Row) -> Iterator[Draft]:
    fields = given(
        title=row.required("title", "id"),
        next="\n".join(row.texts("context")) if isinstance(row.raw("context"), list) else _context(row),
        files=row.texts("artifacts"),
        participants=row.texts("participants"),
        source=row.text("createdBy") or "import",
        assigned_at=row.time("lastActive", "createdAt"),
    )
    # Left waiting, every old session would be pressed on the next tool that starts.
    fields |= {"recipient": EVERYONE, "status": "closed"} | made(row, "createdBy")
    yield Draft("handoff", id_of("handoff", row.required("id")), fields, project_of(row))


def _context(row: Row) -> str:
    context = row.raw("context")
    return (
        "\n".join(f"{name}: {value}" for name, value in context.items())
        if isinstance(context, dict)
        else row.text("context")
    )
