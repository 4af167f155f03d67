"""What becomes of finished work: the archive, purging, and routine tidying."""

from typing import Annotated

from msgspec import Meta, Struct

from memhub.collab import fields, leases
from memhub.collab.delivered import (
    forget_ended_conversations,
)
from memhub.collab.models import FINISHED, Handoff, Message, Task, TaskNote, find_task
from memhub.collab.tasks.views import TaskDetail, detail
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput
from memhub.core.operation import Effect, operation
from memhub.search import substring
from memhub.store.backup_files import back_up
from memhub.store.database import empty_journal, sql
from memhub.store.links import links_of
from memhub.store.records import Record, in_scope

_DAY = 86400


class Archived(Struct):
    archived: list[str]


class Purged(Struct):
    id: str
    backup: str


class Tidied(Struct):
    signals: int


@operation("task.archive", Effect.WRITE, scoped=True)
def archive(
    call: Call,
    ids: Annotated[list[str] | None, "The tasks' ids. Default: all that were finished long enough ago."] = None,
    *,
    days: Annotated[int, Meta(ge=0, le=36500), "Without ids: how many days ago is long enough."] = 30,
) -> Archived:
    """Take finished tasks off the board. They can be restored."""
    scope, values = in_scope(call)
    old = f"kind = 'task' AND finished_at <= ? AND {scope} AND archived_at IS NULL"
    tasks = [find_task(id) for id in ids] if ids else Task.where(old, clock.now(-days * _DAY), *values)
    for task in {task.id: task for task in tasks if not task.archived_at}.values():
        _require_finished(task)
        task.archived_at = clock.now()
        task.commit(call, "archived")
    return Archived([task.id for task in tasks])


@operation("task.restore", Effect.WRITE)
def restore(call: Call, id: fields.TaskId) -> TaskDetail:
    """Bring a task back from the archive."""
    task = find_task(id)
    if task.archived_at:
        task.archived_at = None
        task.commit(call, "restored")
    return detail(call, task)


@operation("task.purge", Effect.DESTROY, person_only=True, lock="manual")
def purge(call: Call, id: fields.TaskId, *, confirm: Annotated[str, "The task's exact title."]) -> Purged:
    """Erase a finished task with its notes, handoffs and notifications. A backup is made first."""
    _purgeable(id, confirm)
    backup = back_up(call.home, "before-purge")
    with call.transaction():
        task = _purgeable(id, confirm)
        its = "task_id = ?"
        parts: list[Record] = [
            *TaskNote.where(its, task.id),
            *Handoff.where(its, task.id),
            *Message.where(f"{its} AND severity IS NOT NULL", task.id),
            *links_of(task.id),
        ]
        for part in parts:
            part.erase(call, quiet=True)
        task.erase(call, "purged")
        substring.scrub()
    empty_journal()
    return Purged(task.id, str(backup))


@operation("task.tidy", Effect.WRITE, lock="manual")
def tidy(call: Call) -> Tidied:
    """Clear away old signals, file claims and traces of conversations. The app does this daily."""
    week, month = clock.now(-7 * _DAY), clock.now(-30 * _DAY)
    with call.transaction():
        old = "kind = 'signal' AND iif(status = 'done', finished_at < ?, expires_at < ?)"
        signals = Task.where(old, month, week)
        for signal in signals:
            leases.end("signal", signal.id)
            signal.erase(call, quiet=True)
        substring.scrub()
        sql("DELETE FROM lease WHERE kind IN ('file', ?) AND expires_at < ?", leases.SET_ASIDE, week)
        sql("DELETE FROM presence WHERE session != '' AND seen_at < ?", month)
        forget_ended_conversations()
    return Tidied(len(signals))


def _purgeable(id: str, confirm: str) -> Task:
    task = find_task(id)
    _require_finished(task)
    if confirm.strip() != task.title:
        raise InvalidInput("Nothing was erased. To confirm, give the task's exact title: {title}", title=task.title)
    return task


def _require_finished(task: Task) -> None:
    if task.status not in FINISHED:
        raise Conflict("{id} is {status}. Finish or cancel it first.", id=task.id, status=task.status)
