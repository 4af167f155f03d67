"""One turn of the queue: recover from crashes, take in new work, and start what may start.

Any number of processes may take turns at once. Each job has a worker process of its own, which outlives whoever
started it and keeps its own limits, so that stopping the app or the daemon neither loses nor repeats a job.
"""

import subprocess
import sys
import threading
from contextlib import suppress

import msgspec
from filelock import Timeout

from memhub.automation import board
from memhub.automation.dispatch import outcomes, queue
from memhub.automation.dispatch.worker import job_lock
from memhub.automation.models import AT_WORK, WAITING, AttemptFailed, Job
from memhub.automation.runs import supervisor
from memhub.clients.launcher import launcher
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.paths import Home
from memhub.core.text import Text
from memhub.policy import approvals
from memhub.store import local
from memhub.store.database import reading
from memhub.system.git import git_environment
from memhub.system.process_ids import has_ended, own_process, process_named
from memhub.system.processes import NO_CONSOLE_WINDOW

_MAX_LAUNCHES = 3
_START_SECONDS = 120
_NEW_PROCESS_GROUP = 0x200 if sys.platform == "win32" else 0


def advance(call: Call, most: int = 1000, project_id: str | None = None) -> list[Job]:
    """Returns the jobs that it started or ended. With dispatch off or MemHub paused, only checks run."""
    hub, is_on = board.as_hub(call), local.setting("dispatch.enabled") and not local.setting("paused")
    touched = [job for job in at_work() if _recover(hub, job)]
    with reading():
        has_news = is_on and bool(queue.due(hub)[0])
    if has_news:
        with call.transaction():
            for job in queue.due(hub)[0]:
                job.save(force_insert=True)
    busy = at_work()  # A slot that comes free during the turn waits for the next, or a later job would take it.
    for job in Job.where(f"state IN {WAITING} ORDER BY priority, seq"):
        is_ours = (is_on or job.kind == "check") and project_id in (None, job.project_id)
        if is_ours and len(touched) < most and admit(hub, job, busy):
            touched.append(job)
            if job.state == "starting":
                busy.append(job)
                _launch(hub, job)
    return touched


def at_work() -> list[Job]:
    return Job.where(f"state IN {AT_WORK}")


def admit(call: Call, job: Job, busy: list[Job] | None = None) -> bool:
    """Move a waiting job to `starting`, or end it. The write lock is taken only if something is to change."""
    try:
        if not queue.is_wanted(job):
            raise AttemptFailed("cancelled", Text("It is no longer wanted."))
        commands = queue.needed_checks(call, job)
        missing = queue.missing_approvals(job, commands)
    except AttemptFailed as failed_attempt:
        with call.transaction():
            if _is_unchanged(job):
                outcomes.fail_attempt(call, job, failed_attempt)
        return True
    if missing and (job.state != "approval_required" or any(each.seq is None for each in missing)):
        with call.transaction():
            if _is_unchanged(job):
                for request in missing:
                    approvals.ask(call, request)
                job.enter("approval_required")
    if missing or (job.not_before or "") > clock.now() or not _has_room(job, busy or at_work()):
        return False
    with call.transaction():
        if not (_is_unchanged(job) and _has_room(job, at_work())):
            return False
        job.checks = msgspec.to_builtins(commands)
        job.launches, job.process, job.not_before = job.launches + 1, own_process(), None
        job.enter("starting")
    return True


def start_worker(home: Home, job_id: str) -> str:
    """Returns the new process's name."""
    worker = subprocess.Popen(
        [*launcher(), "daemon", "--job", job_id, "--home", str(home.root)],
        cwd=home.root,
        env=git_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=NO_CONSOLE_WINDOW | _NEW_PROCESS_GROUP,
    )
    threading.Thread(target=worker.wait, daemon=True).start()
    return process_named(worker.pid)


def _launch(call: Call, job: Job) -> None:
    try:
        process = start_worker(call.home, job.id)
    except OSError as error:
        with call.transaction():
            outcomes.fail_attempt(
                call, job, AttemptFailed("launch", Text("MemHub could not start a worker: {cause}", cause=error))
            )
        return
    with call.transaction():
        Job.update(process=process).where((Job.id == job.id) & (Job.process == job.process)).execute()


def _has_room(job: Job, busy: list[Job]) -> bool:
    has_slot = job.kind == "check" or sum(each.kind != "check" for each in busy) < local.setting("dispatch.concurrency")
    return has_slot and all(each.place != job.place for each in busy)


def _is_unchanged(job: Job) -> bool:
    now = Job.find(job.id)
    return bool((now.state, now.updated_at) == (job.state, job.updated_at))


def _recover(call: Call, job: Job) -> bool:
    """Deal with a job whose worker has died. True if that ended it."""
    with suppress(Timeout), job_lock(call.home, job.id).acquire(blocking=False):
        job = Job.find(job.id)
        is_on_its_way = not has_ended(job.process) and clock.seconds_since(job.updated_at) < _START_SECONDS
        if job.state not in AT_WORK or (job.state == "starting" and is_on_its_way):
            return False
        if (run := job.last_run()) and not run.finished_at:
            supervisor.end_run(run.id)
        with call.transaction():
            if not _is_unchanged(job):
                return False
            if job.is_cancelling:
                outcomes.fail_attempt(call, job, AttemptFailed("cancelled", Text("Cancelled.")))
            elif job.state == "running":  # How far the tool got is unknown, so only the user may start it again.
                detail = Text(
                    "MemHub was stopped while {tool} ran. See what it changed, then check or reopen the task.",
                    tool=job.tool,
                )
                outcomes.fail_attempt(call, job, AttemptFailed("interrupted", detail))
            elif job.launches >= _MAX_LAUNCHES:
                outcomes.fail_attempt(
                    call, job, AttemptFailed("launch", Text("Its worker keeps failing. See MemHub's log."))
                )
            else:
                job.enter("queued")
        return job.state not in WAITING
    return False
