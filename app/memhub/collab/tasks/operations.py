"""Adding, editing and listing tasks."""

from typing import Annotated, Any

from msgspec import Struct

from memhub.collab import addresses, fields, presence
from memhub.collab.delivered import (
    assignment_of,
    mark_delivered,
)
from memhub.collab.models import (
    ACTIVE,
    EVERYONE,
    FINISHED,
    PRIORITIES,
    STATUSES,
    Handoff,
    Priority,
    Status,
    Task,
    find_task,
)
from memhub.collab.tasks import dependencies
from memhub.collab.tasks.status import add_note, open_handoffs, require_control
from memhub.collab.tasks.views import TaskDetail, TaskView, detail, views
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.operation import AllProjects, Effect, Limit, RevisionRead, operation
from memhub.events import TaskAdded, publish
from memhub.search.substring import holding_words
from memhub.store import people
from memhub.store.records import in_scope

To = Annotated[str | None, f"Whom it is for: {addresses.HELP}."]
Needed = Annotated[list[str], "Ids of the tasks that must be finished first."]


class Tasks(Struct):
    tasks: list[TaskView]
    # How many match, including those past the limit.
    total: int


@operation("task.add", Effect.WRITE, scoped=True)
def add(
    call: Call,
    title: Annotated[str, "What is to be done, in a line."],
    *,
    to: To = None,
    details: Annotated[str, "What whoever takes it needs to know."] = "",
    priority: Annotated[Priority, "How soon it should be taken."] = "normal",
    private: Annotated[bool, "Keep it from your team, if the project is shared."] = False,
    depends_on: Annotated[list[str] | None, "Ids of the tasks that must be finished first."] = None,
    verify: Annotated[str, "Commands that must succeed before it is done, joined by &&. No shell is used."] = "",
    review: Annotated[bool, "You must approve the result too."] = False,
    isolate: Annotated[bool | None, "Run it in a git worktree of its own. Default: dispatch.isolate."] = None,
) -> TaskDetail:
    """Add a task. The tool that it is for is told at its next start or prompt."""
    me = presence.check_in(call).holder
    task = Task(
        project_id=call.scope.project_id,
        title=fields.one_line("title", title),
        details=fields.tidy(details),
        priority=PRIORITIES.index(priority),
        author=call.caller.name,
        private=private,
    )
    assign(call, task, to or "")
    task.commit(call, "added")
    publish(call, TaskAdded(task.id, verify, review, isolate))
    if task.assignee:
        mark_delivered(me.address, [assignment_of(task)])
    for id in depends_on or ():
        dependencies.add(call, task, find_task(id))
    return detail(call, task)


@operation("task.edit", Effect.WRITE)
def edit(
    call: Call,
    id: fields.TaskId,
    *,
    title: Annotated[str | None, "The new title."] = None,
    details: Annotated[str | None, "The new details."] = None,
    priority: Annotated[Priority | None, "The new priority."] = None,
    to: Annotated[str | None, "Whom it is now for. Empty for nobody in particular."] = None,
    private: Annotated[bool | None, "Keep it from your team, if the project is shared."] = None,
    revision: RevisionRead = None,
) -> TaskDetail:
    """Change a task. What you leave out stays."""
    presence.check_in(call)
    task = find_task(id)
    task.require_revision(revision)
    before = task.content()
    if title is not None:
        task.title = fields.one_line("title", title)
    if details is not None:
        task.details = fields.tidy(details)
    if priority is not None:
        task.priority = PRIORITIES.index(priority)
    if private is not None:
        fields.set_private(call, task, private)
    if to is not None and to != addresses.shown(task.assignee or ""):
        require_control(call, task)
        assign(call, task, to)
        for handoff in open_handoffs(task):
            if people.is_teammates(task.assignee) and Handoff.is_private(handoff.content()):
                handoff.status = "closed"  # It was written for one's own tools.
                handoff.commit(call, "edited", quiet=True)
            elif handoff.status == "waiting":
                handoff.recipient, handoff.assigned_at = task.assignee or EVERYONE, clock.now()
                handoff.commit(call, "edited", quiet=True)
    addresses.require_shared(task)
    if task.content() != before:
        task.commit(call, "edited")
    return detail(call, task)


@operation("task.note", Effect.WRITE)
def note(call: Call, id: fields.TaskId, text: Annotated[str, "What was done, found or decided."]) -> TaskDetail:
    """Add a note to a task. If its holder stops without warning, the next one starts from these."""
    presence.check_in(call)
    task = find_task(id)
    add_note(call, task, fields.required("text", text))
    call.touch("annotated", "task", task.id, task.project_id)
    return detail(call, task)


@operation("task.depend", Effect.WRITE)
def depend(call: Call, id: fields.TaskId, on: Needed) -> TaskDetail:
    """Make a task wait for others. A cycle is refused."""
    task = find_task(id)
    for needed in on:
        dependencies.add(call, task, find_task(needed))
    call.touch("edited", "task", task.id, task.project_id)
    return detail(call, task)


@operation("task.undepend", Effect.WRITE)
def undepend(
    call: Call, id: fields.TaskId, on: Annotated[list[str], "Ids of the tasks to stop waiting for."]
) -> TaskDetail:
    """Stop a task from waiting for others."""
    task = find_task(id)
    for needed in on:
        dependencies.remove(call, task, find_task(needed))
    call.touch("edited", "task", task.id, task.project_id)
    return detail(call, task)


@operation("task.list", Effect.READ, scoped=True)
def list_tasks(
    call: Call,
    *,
    status: Annotated[list[Status] | None, "Only these. Default: all that are not done or cancelled."] = None,
    to: Annotated[str | None, "Only those for this tool, agent, role or team."] = None,
    query: Annotated[str, "Only those whose title or details hold all of these words."] = "",
    ready: Annotated[bool, "Only open ones that wait for no other."] = False,
    archived: Annotated[bool, "List the archive instead."] = False,
    all_projects: AllProjects = False,
    limit: Limit = 20,
) -> Tasks:
    """List tasks: the most urgent and oldest first, then the latest finished."""
    scope, values = in_scope(call, all_projects)
    conditions = [scope, "archived_at IS NOT NULL" if archived else "archived_at IS NULL"]
    if to:
        conditions.append("assignee = ?")
        values.append(addresses.resolve(call, to))
    if query.strip():
        has_words, patterns = holding_words("task", query)
        conditions.append(has_words)
        values += patterns
    if ready:
        conditions.append(f"status = 'open' AND {dependencies.WAITS_FOR_NOTHING}")
    condition = f"kind = 'task' AND status = ? AND {' AND '.join(conditions)}"

    found: list[Task] = []
    total = 0
    for each in set(status or (STATUSES if archived else ACTIVE)):
        order = "finished_at DESC, seq DESC" if each in FINISHED else "priority, seq"
        first = Task.where(f"{condition} ORDER BY {order} LIMIT ?", each, *values, limit)
        found += first
        total += len(first) if len(first) < limit else Task.count(condition, each, *values)
    active = sorted((task for task in found if task.status not in FINISHED), key=by_urgency)
    finished = sorted((task for task in found if task.status in FINISHED), key=_by_finish, reverse=True)
    return Tasks(views([*active, *finished][:limit]), total)


def assign(call: Call, task: Task, to: str) -> None:
    task.assignee = addresses.recipient(call, to) if to.strip() else None
    task.assigned_at = clock.now() if task.assignee else None
    addresses.require_shared(task)
    addresses.note_unshared(call, task.assignee, task.project_id)


def by_urgency(task: Task) -> tuple[Any, ...]:
    return task.priority, task.seq


def _by_finish(task: Task) -> tuple[Any, ...]:
    return task.finished_at or "", task.seq
