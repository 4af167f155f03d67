"""How a job ends, and what that means for its task. All of it runs under the write lock."""

from memhub.automation import board
from memhub.automation.dispatch import queue
from memhub.automation.models import TRANSIENT, AttemptFailed, Job, JobState, Run
from memhub.collab import unread
from memhub.collab.messages.send import post, reply
from memhub.collab.models import Message
from memhub.collab.tasks.status import GIVEN_UP
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.text import Text
from memhub.policy import rules

ATTEMPTS = 3
BACKOFF_SECONDS = (30, 120)


def close(call: Call, job: Job, state: JobState) -> None:
    job.percent, job.progress, job.feedback = None, "", ""
    job.enter(state)
    if state == "cancelled":  # Any other end shows in its task's or its thread's activity.
        call.touch(state, "job", job.id, job.project_id)


def fail_attempt(call: Call, job: Job, failed_attempt: AttemptFailed) -> None:
    """Try again later if the cause may pass. Otherwise the job fails, and its task waits for the user."""
    is_repeat = (job.cause, job.detail) == (failed_attempt.cause, failed_attempt.detail)
    is_wanted, is_cancelled = queue.is_wanted(job), failed_attempt.cause == "cancelled"
    job.failures, job.launches = job.failures + 1, 0
    job.cause, job.detail = failed_attempt.cause, failed_attempt.detail
    close_run(call, job, "abandoned" if is_cancelled else "failed", failed_attempt)
    if isinstance(failed_attempt, queue.Forbidden):
        rules.note_refusal(failed_attempt.actor, failed_attempt.action, job.project_id, failed_attempt.ruling)
    task = board.live_task(job.subject_id) if is_wanted and job.task_id else None
    if is_wanted and failed_attempt.cause in TRANSIENT and job.failures < ATTEMPTS and not is_repeat:
        wait = BACKOFF_SECONDS[job.failures - 1]
        job.not_before = clock.now(wait)
        job.enter("retrying")
        if task:
            board.put(
                call,
                task,
                "open",
                Text("{detail}\nIt will be tried again in {wait} seconds.", detail=failed_attempt.detail, wait=wait),
            )
        return
    close(call, job, "cancelled" if is_cancelled or not is_wanted else "failed")
    if task:
        failures = max(task.spent.get("failures", 0), job.failures - is_cancelled)
        task.spent = task.spent | {GIVEN_UP: 1} | ({"failures": failures} if failures else {})
        if is_cancelled:
            board.put(call, task, "blocked", Text("Its run was cancelled. Reopen it to run it again."))
        else:
            board.block(call, task, failed_attempt.detail)
    elif is_wanted and not is_cancelled:
        answer(
            board.as_hub(call),
            job,
            Text("{tool} could not be run for this message. {detail}", tool=job.tool, detail=failed_attempt.detail),
        )


def close_run(call: Call, job: Job, outcome: str, failed_attempt: AttemptFailed) -> None:
    for run in Run.where("job_id = ? AND finished_at IS NULL", job.id):
        run.close(call, outcome, failed_attempt.cause, failed_attempt.detail)


def answer(call: Call, job: Job, text: str) -> None:
    """As a response, which never starts a run of its own."""
    original = Message.find(job.subject_id)
    response = reply(call, original)
    response.kind, response.text = "response", text
    if original.author == call.caller.name:
        response.recipient = original.author
    post(call, response)
    unread.mark_read(job.tool, [original])
