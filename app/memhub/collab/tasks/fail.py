"""When a task goes wrong: typed failures, and budgets that stop it from going on for ever."""

from typing import Annotated, Literal

from msgspec import Meta

from memhub.collab import fields, presence
from memhub.collab.messages.send import post
from memhub.collab.models import WORKING, Message, Status, Task, find_task
from memhub.collab.tasks import reviews
from memhub.collab.tasks.status import move, overruns, require_control, require_unfinished
from memhub.collab.tasks.views import TaskDetail, detail
from memhub.core.call import DISPATCHER, PERSON, Call
from memhub.core.errors import HubError
from memhub.core.operation import Effect, operation
from memhub.core.text import Text, at_most
from memhub.projects.models import GLOBAL

Failure = Literal["temporal", "param", "evidence", "permission", "conflict", "risk"]
Amount = Annotated[int, Meta(ge=0, le=10**12)]

_AFTER_FAILURE: dict[str, Status] = {
    "temporal": "in_progress",
    "param": "in_progress",
    "evidence": "needs_verification",
}
_DEFAULT_BUDGET = {"iterations": 6, "tool_calls": 20, "minutes": 30, "tokens": 100_000}
_QUOTED_LENGTH = 4000


@operation("task.fail", Effect.WRITE)
def fail(
    call: Call,
    id: fields.TaskId,
    reason: Annotated[str, "What went wrong."],
    *,
    type: Annotated[Failure, "temporal and param can be retried, evidence needs checking, the rest need the user."],
    remember: Annotated[bool, "Save it as a correction, so that no tool repeats it."] = True,
) -> TaskDetail:
    """Report that an attempt failed. Its type decides what happens next, and the third failure blocks the task."""
    task, reason = _unfinished(call, id), fields.required("reason", reason)
    task.failure = type
    task.spent = task.spent | {"failures": task.spent.get("failures", 0) + 1}
    status = "blocked" if overruns(task) else _AFTER_FAILURE.get(type, "blocked")
    if status == "in_progress" and task.status not in WORKING:
        status = "blocked" if task.status == "blocked" else "open"  # Nobody is at work on it.
    before = task.status
    move(call, task, status, Text("{cause}: {reason}", cause=type, reason=reason), action="failed")
    reviews.report_verdict(call, task, before, reason[:_QUOTED_LENGTH])
    if status == "blocked":
        _tell_user(call, task, reason)
    if remember:
        call.after_commit.append(lambda: _save_correction(call, task, reason))
    return detail(call, task)


@operation("task.budget", Effect.WRITE, person_only=True)
def budget(
    call: Call,
    id: fields.TaskId,
    *,
    iterations: Annotated[Amount | None, "The most attempts. 0 for no limit."] = None,
    tool_calls: Annotated[Amount | None, "The most tool calls. 0 for no limit."] = None,
    minutes: Annotated[Amount | None, "The most minutes. 0 for no limit."] = None,
    tokens: Annotated[Amount | None, "The most tokens. 0 for no limit."] = None,
) -> TaskDetail:
    """Limit what a task may use. With none given: 6 iterations, 20 tool calls, 30 minutes and 100,000 tokens."""
    task = find_task(id)
    given = {"iterations": iterations, "tool_calls": tool_calls, "minutes": minutes, "tokens": tokens}
    limits = task.budget | ({name: most for name, most in given.items() if most is not None} or _DEFAULT_BUDGET)
    task.budget = {name: most for name, most in limits.items() if most}
    return detail(call, task.commit(call, "edited"))


@operation("task.spend", Effect.WRITE)
def spend(
    call: Call,
    id: fields.TaskId,
    *,
    iterations: Annotated[Amount, "Attempts since the last report."] = 0,
    tool_calls: Annotated[Amount, "Tool calls since the last report."] = 0,
    minutes: Annotated[Amount, "Minutes since the last report. Unreported, they run from the first claim."] = 0,
    tokens: Annotated[Amount, "Tokens since the last report."] = 0,
) -> TaskDetail:
    """Report what a task has used, and check its budget. Past it, the task is blocked until the user reopens it."""
    task = _unfinished(call, id)
    used = {"iterations": iterations, "tool_calls": tool_calls, "minutes": minutes, "tokens": tokens}
    task.spent = task.spent | {name: task.spent.get(name, 0) + amount for name, amount in used.items() if amount}
    if (passed := overruns(task)) and task.status != "blocked":
        reason = Text("Over budget: {passed}.", passed=", ".join(passed))
        move(call, task, "blocked", reason)
        _tell_user(call, task, reason)
    elif any(used.values()):
        task.commit(call, "edited")
    return detail(call, task)


def _unfinished(call: Call, id: str) -> Task:
    presence.check_in(call)
    task = find_task(id)
    require_control(call, task)
    require_unfinished(task)
    return task


def _tell_user(call: Call, task: Task, reason: str) -> None:
    text = Text("Blocked: {title}\n{reason}", title=task.title, reason=at_most(reason, _QUOTED_LENGTH))
    notification = Message(kind="notification", severity="need_input", text=text, recipient=PERSON)
    notification.project_id, notification.task_id = task.project_id, task.id
    post(call, notification)


def _save_correction(call: Call, task: Task, reason: str) -> None:
    from memhub.memory.lifecycle import promote
    from memhub.memory.remember import remember  # It loads the search, which the rest of the board does without.

    text = f"An attempt at “{task.title}” failed ({task.failure}): {reason[:_QUOTED_LENGTH]}"
    try:
        saved = call.quietly().within(task.project_id or GLOBAL).run(remember, text, kind="correction")
        # As core, which corrections are by default, failures would crowd the user's rules out of every briefing.
        call.on_behalf_of(DISPATCHER).run(promote, [saved.id], tier="working")
    except HubError as error:
        call.notice("The failure is on the task, but was not saved as a memory: {cause}", cause=error)
