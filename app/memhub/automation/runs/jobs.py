"""Jobs as callers see them."""

from msgspec import Struct

from memhub.automation import board
from memhub.automation.models import Job
from memhub.automation.runs import checkouts
from memhub.collab.models import PRIORITIES, Task
from memhub.core.call import Call
from memhub.projects.models import project_names
from memhub.store.labels import label
from memhub.store.records import Ref


class JobView(Struct):
    # None until it is queued.
    id: str | None
    kind: str
    title: str
    task_id: str | None
    tool: str
    model: str
    project: str
    priority: str
    state: str
    isolated: bool
    failures: int
    repairs: int
    not_before: str | None
    percent: int | None
    progress: str
    cause: str | None
    detail: str
    run_id: str | None
    updated_at: str


class Jobs(Struct):
    jobs: list[JobView]


def job_view(job: Job) -> JobView:
    task, run = board.live_task(job.subject_id), job.last_run()
    return JobView(
        id=job.id if job.seq else None,
        kind=job.kind,
        title=task.title if task else label(Ref("message", job.subject_id)) or "",
        task_id=job.task_id,
        tool=job.tool,
        model=job.model,
        project=project_names().get(job.project_id, ""),
        priority=PRIORITIES[job.priority],
        state=job.state if job.seq else "due",
        isolated=bool(task and board.workspace_of(task).is_isolated),
        failures=job.failures,
        repairs=job.repairs,
        not_before=job.not_before,
        percent=job.percent,
        progress=job.progress,
        cause=job.cause,
        detail=job.detail,
        run_id=run.id if run else None,
        updated_at=job.updated_at,
    )


def queue_check(call: Call, task: Task, waiting: Job | None) -> Job:
    if waiting and waiting.kind == "check":
        return waiting
    if waiting:
        waiting.enter("cancelled")
    place = checkouts.place_of(call.home, board.workspace_of(task))
    about = {"project_id": task.project_id, "subject_id": task.id, "thread": task.id, "place": place}
    job: Job = Job.create(kind="check", tool=call.caller.name, priority=task.priority, **about)
    return job
