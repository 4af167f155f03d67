"""What MemHub itself does to tasks, and whom it tells."""

from dataclasses import replace

from memhub.automation.models import DispatchPermit, WorkflowStep, Workspace
from memhub.collab import leases
from memhub.collab.messages.send import post
from memhub.collab.models import Message, Severity, Status, Task
from memhub.collab.tasks.status import move
from memhub.core.call import DISPATCHER, PERSON, Call
from memhub.core.text import Text, at_most
from memhub.store import local
from memhub.store.database import sql

_NOTE_LENGTH = 20_000


def as_hub(call: Call, name: str = DISPATCHER.name) -> Call:
    """The same call, made by the dispatcher, on its own account or for a tool that it runs."""
    return replace(call, caller=DISPATCHER._replace(name=name))


def is_hub(call: Call) -> bool:
    return call.caller.via == DISPATCHER.via


def live_task(id: str) -> Task | None:
    return Task.first("id = ?", id)


def put(call: Call, task: Task, status: Status, note: str = "", *, by: str = DISPATCHER.name) -> None:
    leases.set_aside("task", task.id)
    if task.status == "blocked":
        task.spent = {}
    task.archived_at = None
    move(as_hub(call, by), task, status, at_most(note, _NOTE_LENGTH))


def block(call: Call, task: Task, reason: str) -> None:
    put(call, task, "blocked", reason)
    tell(call, task, Text("Blocked: {title}\n{reason}", title=task.title, reason=at_most(reason, 1000)), "need_input")


def tell(call: Call, task: Task, text: str, severity: Severity) -> None:
    """Notify the user, with a copy for a workflow's observers, or for the agent that asked."""
    step = WorkflowStep.of(task.id)
    about = {"project_id": task.project_id, "task_id": task.id, "text": text}
    post(as_hub(call), Message(kind="notification", severity=severity, recipient=PERSON, **about))
    for recipient in {task.author, *(step.workflow.observers if step else ())} - {PERSON, DISPATCHER.name}:
        inform(call, task, recipient, text)


def inform(call: Call, task: Task, recipient: str, text: str) -> None:
    """As a status message, which starts no run."""
    about = {"project_id": task.project_id, "task_id": task.id, "text": at_most(text, _NOTE_LENGTH)}
    post(as_hub(call), Message(kind="status", recipient=recipient, **about))


def workspace_of(task: Task) -> Workspace:
    """Its row, or one for the defaults that is not yet saved."""
    step = WorkflowStep.of(task.id)
    id = step.workflow_id if step else task.id
    return Workspace.first("id = ?", id) or Workspace(id=id, project_id=task.project_id, is_isolated=bool(step))


def issue_permit(task: Task) -> None:
    (seq,) = sql("SELECT max(seq) FROM revision WHERE record_id = ?", task.id).fetchone()
    DispatchPermit(task_id=task.id, revision_seq=seq).store()


def has_permit(task: Task) -> bool:
    foreign = "SELECT 1 FROM revision WHERE record_id = task_id AND seq >= revision_seq AND device != ?"
    query = f"SELECT 1 FROM ticket WHERE task_id = ? AND NOT EXISTS ({foreign})"
    return sql(query, task.id, local.device_id()).fetchone() is not None
