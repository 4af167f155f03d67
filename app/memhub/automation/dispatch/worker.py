"""Carrying out one job: running its tool, and again for each repair. `judging` decides what an attempt came to."""

from contextlib import suppress

from filelock import FileLock, Timeout

from memhub.automation import board
from memhub.automation.dispatch import instructions, judge, outcomes, queue
from memhub.automation.gates.terms import terms_of
from memhub.automation.models import WRITING, AttemptFailed, Job, Run, Workspace
from memhub.automation.runs import checkouts, checks, runners, supervisor, tool_output
from memhub.automation.runs.checkouts import Checkout
from memhub.briefing import show
from memhub.collab import leases, unread
from memhub.collab.models import Message, Presence, Task
from memhub.collab.tasks.status import move, overruns
from memhub.core.call import Call, Caller
from memhub.core.errors import HubError
from memhub.core.paths import Home
from memhub.core.text import N_, Text, text_of
from memhub.projects.models import GLOBAL
from memhub.store import local
from memhub.store.labels import shorten
from memhub.system.process_ids import own_process

_LEASE_SECONDS = 7 * 86400
_STOPS = {
    "timeout": N_("{tool} did not finish within {minutes} minutes, and was stopped."),
    "silent": N_("{tool} gave no sign of life for {silent} minutes, and was stopped."),
    "too_much_output": N_("{tool} printed more than 8 MB, and was stopped."),
    "cancelled": N_("Cancelled."),
}


def job_lock(home: Home, job_id: str) -> FileLock:
    """Its worker holds this. The system frees it if that dies, which is how a crash is known."""
    return FileLock(home.folder("jobs") / f"{job_id}.lock")


def work(call: Call, job_id: str) -> None:
    with suppress(Timeout), job_lock(call.home, job_id).acquire(timeout=30):
        with call.transaction():
            job = Job.find(job_id)
            if job.state != "starting":  # Another worker has had it.
                return
            job.process = own_process()
            job.save()
        try:
            while job.state == "starting":
                _attempt(call, job)
        except (AttemptFailed, HubError, OSError) as error:
            failed_attempt = error if isinstance(error, AttemptFailed) else AttemptFailed("workspace", text_of(error))
            with call.transaction():
                outcomes.fail_attempt(call, Job.find(job_id), failed_attempt)


def _attempt(call: Call, job: Job) -> None:
    if job.kind == "message":
        _answer_message(call, job)
        return
    task = Task.find(job.subject_id)
    workspace = board.workspace_of(task)
    run = job.last_run()
    if job.kind == "check":
        checkout = checkouts.existing(call.home, workspace)
        run = _begin(call, job, task.title, checkout)
    else:
        checkout = checkouts.prepared(call, workspace, task.title.partition(": ")[2] or task.title)
        if run is None or run.finished_at:
            job.base = job.base or checkout.snapshot()
            run = _run_tool(call, job, task.title, checkout, _prompt(call, job, task, workspace, checkout))
        else:  # The tool had finished when its worker died. Only the checks are made again.
            with call.transaction():
                _hold(call, job)
                job.enter("checking")
    judge.judge(call, job, run, task, workspace, checkout)


def _answer_message(call: Call, job: Job) -> None:
    message, run = Message.find(job.subject_id), job.last_run()
    workspace = Workspace(project_id=job.project_id)
    root = checkouts.root_of(call.home, workspace)
    # Not for other tools: the user may well be editing while one of those answers.
    watched = checkouts.existing(call.home, workspace) if root and runners.may_edit_unasked(job.tool) else None
    try:
        if run is None or run.finished_at:
            job.base = watched.snapshot() if watched else None
            checkout = Checkout(root or call.home.folder("work", message.thread_id))
            run = _run_tool(call, job, shorten(message.text, 120), checkout, instructions.for_message(message))
    finally:  # An edit matters more than any other fault of the run, which might be tried again.
        if watched and job.base and not judge.is_cancelled(job):
            judge.require_unchanged(job, watched.changes(job.base, watched.snapshot()))
    judge.require_answer(job, run)
    with call.transaction():
        outcomes.answer(board.as_hub(call, job.tool), job, run.answer)
        run.close(call, "unverified")
        outcomes.close(call, job, "completed")


def _prompt(call: Call, job: Job, task: Task, workspace: Workspace, checkout: Checkout) -> str:
    expects = queue.expects(task)
    diff = judge.work_so_far(task, workspace, checkout, job.base or "").diff if expects == "verdict" else ""
    return instructions.for_task(job, task, expects, terms_of(task.id), queue.needed_checks(call, job), diff)


def _run_tool(call: Call, job: Job, goal: str, checkout: Checkout, prompt: str) -> Run:
    session = _conversation(job, checkout)
    briefing = "" if session else _briefing(call, job)
    edits = job.kind == "task" and queue.expects(Task.find(job.subject_id)) in WRITING
    launch = runners.prepare(job.tool, f"{prompt}\n\n{briefing}".strip(), edits=edits, model=job.model, session=session)
    minutes, silent = local.setting("dispatch.timeout_minutes"), local.setting("dispatch.silence_minutes")
    watch = supervisor.Watch(
        minutes * 60,
        silent * 60 if launch.streams else None,
        lambda: judge.is_cancelled(job),
        lambda: Job.find(job.id).updated_at,
    )
    tip = checkout.revision("HEAD") if checkout.branch and not edits else None
    run = _begin(call, job, goal, checkout)
    environment = supervisor.run_environment(call.home, run.id, job.tool, checkout.folder)
    environment |= runners.variables_for(job.tool, edits=edits)
    log = checks.open_log(call, run, f"$ {job.tool}" + (" (continuing its conversation)" if session else ""))
    try:
        finished = supervisor.supervise(launch.words, checkout.folder, environment, log, watch, launch.stdin)
    except (OSError, ValueError) as error:
        raise AttemptFailed(
            "launch", Text("{program} could not be started: {cause}", program=launch.words[0], cause=error)
        ) from None
    if tip:  # A reader's commits are taken off the branch. Its files are judged like any others.
        checkout.git("update-ref", f"refs/heads/{checkout.branch}", tip)
    report = tool_output.read(finished.output)
    run.exit_code, run.session, run.answer, run.denials = finished.status, report.session, report.answer, report.denials
    with call.transaction():
        run.save()
    if finished.stopped:
        limits = {"minutes": f"{minutes:g}", "silent": f"{silent:g}"}
        raise AttemptFailed(finished.stopped, Text(_STOPS[finished.stopped], tool=job.tool, **limits))
    tool_output.require_success(job.tool, finished, report)
    with call.transaction():
        job.enter("checking")
    return run


def _begin(call: Call, job: Job, goal: str, checkout: Checkout) -> Run:
    """Committed before the tool starts, so that after a crash nobody starts it a second time."""
    with call.transaction():
        _hold(call, job)
        outcomes.close_run(call, job, "abandoned", AttemptFailed("interrupted", Text("Its checks were interrupted.")))
        job.verdict = None
        job.enter("checking" if job.kind == "check" else "running")
        run: Run = Run.create(
            kind="check" if job.kind == "check" else "dispatch",
            project_id=job.project_id,
            job_id=job.id,
            task_id=job.task_id,
            tool=job.tool,
            model=job.model,
            goal=goal,
            folder=str(checkout.folder),
        )
        return run


def _hold(call: Call, job: Job) -> None:
    if judge.is_cancelled(job):
        raise AttemptFailed("cancelled", Text("Cancelled."))
    if job.kind == "message":
        unread.mark_read(job.tool, [Message.find(job.subject_id)])
    if job.kind != "task":
        return
    task = Task.find(job.subject_id)
    if "iterations" in task.budget:
        task.spent = task.spent | {"iterations": task.spent.get("iterations", 0) + 1}
    if passed := overruns(task):
        raise AttemptFailed("policy", Text("Over budget: {passed}.", passed=", ".join(passed)))
    leases.end("task", task.id)
    task.worker = job.tool
    move(board.as_hub(call, job.tool), task, "in_progress")
    holder = Presence(name=job.tool, conversation=queue.lease_session(job), process=own_process())
    leases.take(call, holder, "task", task.id, _LEASE_SECONDS)


def _conversation(job: Job, checkout: Checkout) -> str | None:
    """The one to continue. After a fault of the tool's own it starts afresh, in case resuming was the fault."""
    same = "job_id IN (SELECT id FROM job WHERE thread = ?) AND tool = ? AND folder = ? AND kind = 'dispatch'"
    last = Run.latest(same, job.thread, job.tool, str(checkout.folder))
    session: str | None = last.session if last and last.cause != "error" else None
    if last is None and job.kind == "message":
        kind, _, rest = Message.find(job.subject_id).recipient.partition(":")
        session = rest.partition(":")[2] if kind == "session" else None
    return session if runners.can_resume(job.tool, session) else None


def _briefing(call: Call, job: Job) -> str:
    """A tool need not be connected to be run, so it may have no hook to brief it."""
    with suppress(HubError):
        told = call.quietly().on_behalf_of(Caller(job.tool, "run")).within(job.project_id or GLOBAL).run(show.show)
        return "" if told.paused else instructions.background(told)
    return ""
