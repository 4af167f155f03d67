"""How a workflow's steps follow from each other, and its status from theirs."""

from collections.abc import Mapping, Sequence

from memhub.automation import board
from memhub.automation.gates.terms import terms_of
from memhub.automation.models import AT_WORK, WRITING, Job, WorkflowStep
from memhub.collab.models import FINISHED, WORKING, Holder, Task, TaskNote
from memhub.core.call import DISPATCHER, Call
from memhub.core.text import Text, joined
from memhub.policy.rules import repair_limit

DEFAULT_REPAIRS = 2


def is_ready(step: WorkflowStep) -> bool:
    """A step that the user has cancelled is skipped, though not those before it."""
    return all(_status(other) in FINISHED for other in earlier(step))


def earlier(step: WorkflowStep) -> list[WorkflowStep]:
    """Every step that this one follows, directly or not, in order."""
    needed, found = set(step.needs), []
    for other in reversed(step.workflow.steps()):
        if other.task_id in needed:
            needed.update(other.needs)
            found.append(other)
    return found[::-1]


def later(step: WorkflowStep) -> list[WorkflowStep]:
    reached, found = {step.task_id}, []
    for other in step.workflow.steps():
        if reached.intersection(other.needs):
            reached.add(other.task_id)
            found.append(other)
    return found


def is_reviewed_later(task: Task) -> bool:
    step = WorkflowStep.of(task.id)
    return any(other.expects == "verdict" and other.is_required for other in (later(step) if step else ()))


def repairs_allowed(task: Task, tool: str) -> int:
    limits = (terms_of(task.id).max_repair_attempts, repair_limit(Holder(tool), task.project_id))
    return min((limit for limit in limits if limit is not None), default=DEFAULT_REPAIRS)


def state_of(step: WorkflowStep, task: Task | None) -> str:
    job = Job.live_for(step.task_id)
    if task is None or task.status == "cancelled":
        return "cancelled"
    if task.status == "done":
        return "completed"
    if task.status == "blocked":
        return "rejected" if step.verdict in ("changes", "reject") else "failed"
    if (job and job.state in AT_WORK) or task.status in WORKING:
        return "running"
    return "waiting" if task.status == "needs_verification" or (job and job.state == "approval_required") else "queued"


def status_of(steps: Sequence[WorkflowStep], states: Mapping[str, str]) -> str:
    required = [states[step.id] for step in steps if step.is_required]
    every = set(states.values())
    if every <= {"cancelled", "completed"} and ("cancelled" in required or "completed" not in every):
        return "cancelled"
    if set(required) == {"completed"}:
        return "done"
    if {"failed", "rejected"} & set(required) and "running" not in every:
        return "blocked"
    if "waiting" in every and "running" not in every:
        return "waiting"
    built = [states[step.id] == "completed" for step in steps if step.expects in WRITING]
    if all(built) and any(s.expects == "verdict" and states[s.id] != "completed" and is_ready(s) for s in steps):
        return "review"
    if "running" in every or any(built):
        return "in_progress"
    return "planned" if "completed" in every else "open"


def moved(call: Call, step: WorkflowStep, task: Task, before: str) -> None:
    if before == "done":  # What came after it judged work that is about to change.
        for other in later(step):
            if (after := board.live_task(other.task_id)) and after.status in ("done", "needs_verification"):
                board.put(call, after, "open", Text("Reopened, because “{name}” was.", name=step.name))
    if step.expects in WRITING and "cancelled" in (before, task.status) and not board.is_hub(call):
        _follow_build(call, step, is_cancelled=task.status == "cancelled")
    if task.status == "open" and step.verdict == "approve":
        step.verdict = None
        step.commit(call, "reopened", quiet=True)
    workflow = step.workflow
    steps = workflow.steps()
    states = {each.id: state_of(each, board.live_task(each.task_id)) for each in steps}
    if task.status == "done" and step.is_required and status_of(steps, states) == "done":
        branch = board.workspace_of(task).branch
        board.tell(
            call,
            task,
            joined(
                "\n",
                (
                    Text("Done: {title}", title=workflow.title),
                    Text("It is on the branch {branch}.", branch=branch) if branch else "",
                ),
            ),
            "info",
        )


def _follow_build(call: Call, build: WorkflowStep, is_cancelled: bool) -> None:
    """With nothing built there is nothing to check or review. Those steps are cancelled with it, and reopen with it."""
    following = [(other, task) for other in later(build) if (task := board.live_task(other.task_id))]
    for other, task in reversed(following) if is_cancelled else following:  # So that none comes due in between.
        if is_cancelled and task.status not in FINISHED and _lacks_a_build(other):
            board.put(call, task, "cancelled", Text("Cancelled, because “{name}” was.", name=build.name))
        elif not is_cancelled and task.status == "cancelled" and _was_moved_by_hub(task):
            board.put(call, task, "open", Text("Reopened, because “{name}” was.", name=build.name))


def _lacks_a_build(step: WorkflowStep) -> bool:
    writers = [other for other in earlier(step) if other.expects in WRITING]
    builds = [other for other in writers if other.expects == "changes"] or writers
    return step.expects != "changes" and all(_status(other) == "cancelled" for other in builds)


def _was_moved_by_hub(task: Task) -> bool:
    last = TaskNote.latest("task_id = ? AND status IS NOT NULL", task.id)
    return last is not None and last.author == DISPATCHER.name


def _status(step: WorkflowStep) -> str:
    task = board.live_task(step.task_id)
    return str(task.status) if task else "cancelled"
