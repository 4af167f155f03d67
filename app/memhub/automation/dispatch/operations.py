"""Running assigned tasks and direct messages through the tools' own programs."""

import time
from typing import Annotated

from filelock import FileLock, Timeout
from msgspec import Meta, Struct

from memhub.automation import board
from memhub.automation.dispatch import outcomes, queue, scheduler, worker
from memhub.automation.models import AT_WORK, LIVE, WAITING, AttemptFailed, Job
from memhub.automation.runs import runners
from memhub.automation.runs.jobs import Jobs, JobView, job_view
from memhub.collab import addresses, fields
from memhub.collab.models import FINISHED, find_task
from memhub.collab.tasks.operations import assign
from memhub.collab.tasks.status import require_control
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, NotFound, Refused
from memhub.core.operation import Effect, Limit, operation
from memhub.core.paths import Home
from memhub.core.text import Text
from memhub.projects.resolve import named_project
from memhub.store import local
from memhub.store.records import in_scope, marks
from memhub.system.app_client import running_app

JobOrTask = Annotated[str, "The id of the job, or of its task."]
OnlyIn = Annotated[str | None, "Only this project's. Default: all."]

_POLL_SECONDS = 0.1
_REASONS = {
    "no_runner": Text("MemHub has no command to run it with."),
    "foreign": Text("It came or changed by sync, import or a restore. Start it here yourself."),
    "waiting": Text("It waits for other tasks."),
}


class Held(Struct):
    task_id: str
    title: str
    assignee: str
    reason: str
    message: str


class Preview(Struct):
    enabled: bool
    # Who takes turns of the queue by themselves: "app", "daemon" or nobody.
    kept_by: str | None
    # In the order in which they would run. One that is not yet queued has the state "due".
    jobs: list[JobView]
    held: list[Held]
    paused: bool


class Pass(Jobs):
    # Whether no job failed and, if the pass is strict, none waits.
    ok: bool | None


def daemon_lock(home: Home) -> FileLock:
    return FileLock(home.folder("jobs") / "daemon.lock")


@operation("dispatch.preview", Effect.READ)
def preview(call: Call, *, project: OnlyIn = None) -> Preview:
    """Show what runs and what would run, and start nothing."""
    project_id = named_project(call, project)
    due, passed = queue.due(call)
    jobs = [*Job.where(f"state IN {LIVE} ORDER BY seq"), *due]
    jobs.sort(key=lambda job: (job.state not in AT_WORK, job.priority))
    held = [
        Held(task.id, task.title, addresses.shown(task.assignee or ""), reason, _REASONS[reason])
        for task, reason in passed
        if project_id in (None, task.project_id)
    ]
    shown = [job_view(job) for job in jobs if project_id in (None, job.project_id)]
    return Preview(local.setting("dispatch.enabled"), _keeper(call.home), shown, held, local.setting("paused"))


@operation("dispatch.run", Effect.WRITE, person_only=True, lock="manual", about_all_projects=True)
def run(
    call: Call,
    *,
    project: OnlyIn = None,
    limit: Annotated[int, Meta(ge=1, le=1000), "The most jobs to start."] = 50,
    strict: Annotated[bool, "Also exit with status 1 if a job only waits, for a retry or an approval."] = False,
) -> Pass:
    """Run what is due, and what comes due meanwhile, and wait for it. Ctrl+C cancels what this started.

    It exits with status 1 if a job failed, even if it will be tried again, or was stopped while it ran.
    """
    if not local.setting("dispatch.enabled"):
        raise Refused("Dispatch is off. Turn it on with: memhub settings set dispatch.enabled true")
    if local.setting("paused"):
        raise Refused("MemHub is paused. Carry on with: memhub resume")
    project_id, started, began = named_project(call, project), set[str](), clock.now()
    seen = {job.id for job in scheduler.at_work()}
    try:
        while True:
            was_busy = bool(scheduler.at_work())
            touched = scheduler.advance(call, limit - len(started), project_id)
            started |= {job.id for job in touched} - seen
            busy = scheduler.at_work()
            if not (was_busy or touched or busy):
                break
            call.progress(len(started | seen) - len(busy), len(started | seen))
            time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        with call.transaction():
            Job.update(is_cancelling=True).where(Job.id.in_(started) & Job.state.in_(AT_WORK)).execute()
        raise
    # By time, since the app or a daemon may have run some of them.
    concerned = Job.where(f"updated_at >= ? OR id IN ({marks(seen)}) OR state IN {LIVE} ORDER BY seq", began, *seen)
    jobs = [job for job in concerned if project_id in (None, job.project_id)]
    has_failed = any(_has_failed(job, began) for job in jobs)
    is_unfinished = any(job.state not in ("completed", "queued") for job in jobs)
    return Pass([job_view(job) for job in jobs], not (has_failed or (strict and is_unfinished)))


@operation("dispatch.start", Effect.WRITE, person_only=True)
def start(
    call: Call,
    id: fields.TaskId,
    *,
    to: Annotated[str | None, "The tool to run it. Default: whom it is for."] = None,
    model: Annotated[str | None, "The model. Default: the runner's."] = None,
    isolate: Annotated[bool | None, "Work in a git worktree of its own."] = None,
) -> JobView:
    """Queue a task now: one that is blocked, waits to be retried, or came from another computer."""
    task = find_task(id)
    if task.status in FINISHED or ((job := Job.live_for(task.id)) and job.state in AT_WORK):
        raise Conflict("{id} is {status}, so it cannot be queued.", id=task.id, status=task.status)
    require_control(call, task)
    if to:
        assign(call, task, to)
    if (tool := queue.tool_for(task)) is None:
        raise InvalidInput("{id} is not for a tool that MemHub can run. Name one, or add a runner.", id=task.id)
    workspace = board.workspace_of(task)
    workspace.is_isolated = bool(workspace.path) or (workspace.is_isolated if isolate is None else isolate)
    workspace.store()
    if job:
        outcomes.close(call, job, "cancelled")
    task.spent = {}
    board.put(call, task, "open", by=call.caller.name)
    board.issue_permit(task)
    job = queue.job_for(call, task, tool)
    job.model = job.model if model is None else runners.checked_model(call, tool, model)
    if queue.is_ready(task):
        job.save(force_insert=True)
    if not local.setting("dispatch.enabled"):
        call.notice("Dispatch is off, so nothing runs until you turn it on.")
    elif local.setting("paused"):
        call.notice("MemHub is paused, so nothing runs until you resume it.")
    return job_view(job)


@operation("dispatch.cancel", Effect.WRITE, person_only=True)
def cancel(call: Call, id: JobOrTask) -> JobView:
    """Stop a job, with every process that it has started. What it changed stays."""
    job = _live_job(id)
    if job.state in WAITING:
        outcomes.fail_attempt(call, job, AttemptFailed("cancelled", Text("Cancelled.")))
    else:
        job.is_cancelling = True
        job.save()
        call.touch("stopped", "job", job.id, job.project_id)
    return job_view(job)


@operation("dispatch.progress", Effect.WRITE, lock="manual")
def progress(
    call: Call,
    id: JobOrTask,
    *,
    percent: Annotated[Annotated[int, Meta(ge=0, le=100)] | None, "How much is done."] = None,
    status: Annotated[str, Meta(max_length=200), "What is going on, in a few words."] = "",
) -> JobView:
    """Report how a running job is getting on. It counts as a sign of life."""
    with call.transaction():
        job = _live_job(id)
        if job.state not in AT_WORK or not (job.tool == call.caller.name or call.caller.is_user):
            raise Refused("Only the tool that is running {id} can report on it.", id=job.id)
        job.percent, job.progress, job.updated_at = percent, " ".join(status.split()), clock.now()
        job.save()
        return job_view(job)


@operation("dispatch.list", Effect.READ, scoped=True)
def list_jobs(call: Call, *, limit: Limit = 20) -> Jobs:
    """List the latest jobs, ended ones included."""
    scope, values = in_scope(call)
    return Jobs([job_view(job) for job in Job.where(f"{scope} ORDER BY seq DESC LIMIT ?", *values, limit)])


@operation("dispatch.advance", Effect.WRITE, lock="manual", internal=True)
def advance(call: Call) -> Jobs:
    """One turn of the queue, without waiting."""
    return Jobs([job_view(job) for job in scheduler.advance(call)])


@operation("dispatch.work", Effect.WRITE, lock="manual", internal=True)
def work(call: Call, id: Annotated[str, "The job's id."]) -> JobView:
    """Be the worker of a job that is starting."""
    worker.work(board.as_hub(call), id)
    return job_view(Job.find(id))


def _has_failed(job: Job, since: str) -> bool:
    """Not one that waits after an earlier failure, nor one that was dropped before it ran."""
    run = job.last_run()
    has_run = run is not None and (run.finished_at or "") >= since
    return job.state == "failed" or (has_run and job.state in ("retrying", "cancelled"))


def _live_job(id: str) -> Job:
    try:
        job: Job | None = Job.find(id)
    except NotFound:
        job = Job.live_for(find_task(id).id)
    if job is None or job.state not in LIVE:
        raise Conflict("{id} has no job that is queued or running.", id=id)
    return job


def _keeper(home: Home) -> str | None:
    if running_app(home):
        return "app"
    try:
        with daemon_lock(home).acquire(blocking=False):
            return None
    except Timeout:
        return "daemon"
    except OSError:  # Nothing can keep the queue on a disk that takes no write.
        return None
