"""What an attempt came to. The tool's word counts for nothing: the files and the checks decide."""

import re
from contextlib import suppress
from hashlib import sha256
from typing import Any

from memhub.automation import board
from memhub.automation.dispatch import outcomes, queue
from memhub.automation.gates import diff_limits
from memhub.automation.gates.diff_limits import Work
from memhub.automation.gates.terms import terms_of
from memhub.automation.models import WRITING, AttemptFailed, Job, Run, WorkflowStep, Workspace
from memhub.automation.runs import checks, runners, supervisor
from memhub.automation.runs.checkouts import Change, Checkout
from memhub.automation.runs.checks import Result
from memhub.automation.workflows import reviews, steps
from memhub.collab.models import Holder, Task
from memhub.collab.tasks.status import add_note, overruns
from memhub.collab.tasks.views import notes_of
from memhub.core.call import PERSON, Call
from memhub.core.errors import Unavailable
from memhub.core.redaction import mask_secrets
from memhub.core.text import Text, joined
from memhub.policy import approvals
from memhub.store.database import reading
from memhub.store.records import marks
from memhub.system.files import write_atomically

# A line of its own, never a word in passing: "no failures" must not read as a rejection.
_VERDICT = re.compile(r"^[\s*_`#]*VERDICT[\s*_`]*:[\s*_`]*(approve|changes|reject)(?:d|ed)?[\s*_`.]*$", re.I | re.M)
_DIFF_KEPT = 2 * 1024 * 1024
_FILES_KEPT = 500


def is_cancelled(job: Job) -> bool:
    with reading():
        return bool(Job.find(job.id).is_cancelling) or not queue.is_wanted(job)


def work_so_far(task: Task, workspace: Workspace, checkout: Checkout, tree: str) -> Work:
    """Since the branch began, or the first run. Reopening a task therefore hides nothing from its gate."""
    step = WorkflowStep.of(task.id)
    ids = [each.task_id for each in step.workflow.steps()] if step else [task.id]
    first = Job.first(f"subject_id IN ({marks(ids)}) AND base IS NOT NULL ORDER BY seq", *ids)
    base = workspace.base if checkout.branch else first and checkout.revision(f"{first.base}^{{tree}}")
    if not base:
        with suppress(Unavailable):
            base = checkout.git("rev-list", "-1", f"--before={task.created_at}", "HEAD").strip()
    return Work(checkout, base or checkout.revision("HEAD") or tree, tree)


def judge(call: Call, job: Job, run: Run, task: Task, workspace: Workspace, checkout: Checkout) -> None:
    expects, tree = queue.expects(task), checkout.snapshot()
    changed = checkout.changes(job.base, tree) if job.base else []
    if expects in WRITING:
        if job.kind == "task" and not changed and (expects == "changes" or _was_sent_back(task)):
            _require_leave(job, run)
            raise AttemptFailed(
                "no_changes",
                Text(
                    "{tool} reported success and changed nothing. It said: {answer}",
                    tool=job.tool,
                    answer=run.answer[-1500:],
                ),
            )
        _judge_change(call, job, run, task, work_so_far(task, workspace, checkout, tree))
        return
    checkout.restore(job.base or tree)
    if not checkout.branch:
        require_unchanged(job, changed)
    elif job.kind == "task" and runners.may_edit_unasked(job.tool):
        # What it only left behind is gone now. But after an edit, its answer is about files that no longer exist.
        require_unchanged(job, [change for change in changed if change.status != "A"])
    verdict = _verdict(job, run) if expects == "verdict" else None
    if verdict is None:
        require_answer(job, run)
    with call.transaction():
        task = _still_ours(job)
        run.close(call, "unverified")
        _complete(call, job)
        if verdict and WorkflowStep.of(task.id):
            reviews.settle(call, task, verdict["verdict"], verdict["note"], job.tool)
        elif terms_of(task.id).review_required:
            add_note(board.as_hub(call, job.tool), task, run.answer)
            reviews.request(call, task, Text("This step asks for your review."))
        else:
            board.put(call, task, "done", run.answer, by=job.tool)


def require_unchanged(job: Job, changed: list[Change]) -> None:
    if changed:
        paths = ", ".join(change.path for change in changed[:10])
        raise AttemptFailed(
            "changed_files",
            Text("This step only reads, but files changed while {tool} ran: {paths}", tool=job.tool, paths=paths),
        )


def require_answer(job: Job, run: Run) -> None:
    if not run.answer:
        _require_leave(job, run)
        raise AttemptFailed("empty", Text("{tool} ended without an answer.", tool=job.tool))


def _require_leave(job: Job, run: Run) -> None:
    if run.denials:
        denied = ", ".join(run.denials)
        raise AttemptFailed(
            "denied",
            Text(
                "{tool} was denied {denied} by its own permission checks. Allow that in the tool.",
                tool=job.tool,
                denied=denied,
            ),
        )


def _was_sent_back(task: Task) -> bool:
    step = WorkflowStep.of(task.id)
    return any(other.verdict == "changes" for other in (steps.later(step) if step else ()))


def _verdict(job: Job, run: Run) -> dict[str, Any]:
    if given := Job.find(job.id).verdict:
        return given
    named = {word.lower() for word in _VERDICT.findall(run.answer)}
    if len(named) != 1:
        require_answer(job, run)
        raise AttemptFailed(
            "no_verdict",
            Text("{tool} gave no single verdict. It said: {answer}", tool=job.tool, answer=run.answer[-1500:]),
        )
    return {"verdict": named.pop(), "note": _VERDICT.sub("", run.answer).strip()}


def _judge_change(call: Call, job: Job, run: Run, task: Task, work: Work) -> None:
    checkout, terms = work.checkout, terms_of(task.id)
    commit = checkout.record(work.tree, job.tool, f"{task.title}\n\nMemHub task {task.id}, run {run.id}")
    run.files = [change._asdict() for change in work.changes[:_FILES_KEPT]]
    call.home.folder("runs", run.id)
    write_atomically(supervisor.diff_path(call.home, run.id), mask_secrets(work.diff[:_DIFF_KEPT])[0].encode())

    said = run.answer or "\n".join(note.text for note in notes_of(task) if note.author != approvals.HUB)
    findings = diff_limits.measure(work, terms, said, Holder(task.worker or job.tool), task.project_id)
    if job.kind == "check" and job.tool != PERSON and not work.changes and queue.expects(task) == "changes":
        findings.doubts.append(Text("No change was found in {folder}.", folder=checkout.folder))
    results = [
        Result(name, "failed" if faults else "passed", output=mask_secrets(joined("\n", faults[:20]))[0])
        for name, faults in findings.faults.items()
    ]
    commands, top = queue.needed_checks(call, job), checkout.top().resolve()
    paths = [str(top / change.path) for change in work.changes if change.status != "D"]
    for command in commands:
        if not checks.failures(results):  # A later command may count on an earlier one, as after `&&`.
            results.append(checks.run_command(call, run, command, checkout.folder, paths, lambda: is_cancelled(job))[0])
    checkout.restore(work.tree)

    run.results, run.tree = checks.stored(results), work.tree
    failed = {result.check for result in checks.failures(results)}
    cannot_start = any(command.line in failed and checks.is_beyond_repair(command) for command in commands)
    is_stuck = cannot_start or _previous_tree(job, run) == work.tree
    with call.transaction():
        task = _still_ours(job)
        run.save()
        if run.answer:
            add_note(board.as_hub(call, job.tool), task, run.answer)
        if checks.failures(results):
            _fail(call, job, run, task, checks.failures(results), is_stuck)
            return
        is_verified = any(command.required for command in commands)
        if is_verified:
            checks.mint(run, approvals.HUB, sha256(work.diff.encode()).hexdigest(), work.tree, commit)
        run.close(call, "verified_success" if is_verified else "unverified")
        _complete(call, job)
        _pass(call, task, work.tree, is_verified, findings.doubts)


def _pass(call: Call, task: Task, tree: str, is_verified: bool, doubts: list[str]) -> None:
    said = Text("The checks passed.") if is_verified else Text("It has no check that could verify it.")
    if doubts or ((reviews.is_wanted(task) or not is_verified) and not steps.is_reviewed_later(task)):
        reviews.request(call, task, joined("\n", [said, *doubts]), tree)
        return
    board.put(call, task, "done", said)
    if not WorkflowStep.of(task.id):
        board.tell(call, task, joined("\n", (Text("Done: {title}", title=task.title), said)), "info")


def _fail(call: Call, job: Job, run: Run, task: Task, failed: list[Result], is_stuck: bool) -> None:
    feedback = checks.feedback(failed)
    failed_attempt = AttemptFailed("checks_failed", feedback)
    if job.kind == "check":
        run.close(call, "failed", failed_attempt.cause, feedback)
        job.cause, job.detail = failed_attempt.cause, feedback
        outcomes.close(call, job, "failed")
        task.spent = task.spent | {"failures": task.spent.get("failures", 0) + (job.tool != PERSON)}
        if overruns(task):
            board.block(call, task, feedback)
        else:
            board.put(call, task, "open", feedback)
        if job.tool != PERSON:
            board.inform(
                call,
                task,
                job.tool,
                Text("The checks failed: {title}\n{feedback}", title=task.title, feedback=feedback),
            )
    elif is_stuck or job.repairs >= steps.repairs_allowed(task, job.tool):
        outcomes.fail_attempt(call, job, failed_attempt)
    else:
        run.close(call, "failed", failed_attempt.cause, feedback)
        job.repairs, job.feedback, job.launches = job.repairs + 1, feedback, 0
        job.enter("starting")
        add_note(board.as_hub(call), task, Text("Sent back for repair: {failure}.", failure=checks.outcome(failed[0])))


def _complete(call: Call, job: Job) -> None:
    job.cause, job.detail = None, ""
    outcomes.close(call, job, "completed")


def _previous_tree(job: Job, run: Run) -> str | None:
    before = Run.latest("job_id = ? AND seq < ?", job.id, run.seq)
    return before.tree if before else None


def _still_ours(job: Job) -> Task:
    if is_cancelled(job):
        raise AttemptFailed("cancelled", Text("Cancelled."))
    return Task.find(job.subject_id)
