"""The automation tables.

Workflows, their steps and gates are records, and travel. Whatever grants a right or proves a result stays on this
device, so that no import or sync can bring one.
"""

from collections.abc import Container
from typing import Any, ClassVar, Literal, get_args

import peewee

from memhub.core import clock
from memhub.core.call import Call
from memhub.store.records import LocalRow, Record, Table, json_field, worded_field

Role = Literal["planner", "executor", "reviewer", "observer"]
# What ends a step: a written answer, a change that passes the checks, passing checks alone, or a verdict.
Expects = Literal["answer", "changes", "checks", "verdict"]
WRITING = ("changes", "checks")
Verdict = Literal["approve", "changes", "reject"]

JobState = Literal[
    "queued", "approval_required", "retrying", "starting", "running", "checking", "completed", "failed", "cancelled"
]
WAITING = ("queued", "approval_required", "retrying")
AT_WORK = ("starting", "running", "checking")
LIVE = WAITING + AT_WORK


class Workflow(Record):
    """It has no status of its own: that follows from its steps' tasks."""

    ERASED: ClassVar[dict[str, Any]] = {"title": "", "goal": "", "acceptance": ""}

    project_id = peewee.TextField(null=True)
    title = peewee.TextField()
    goal = peewee.TextField()
    acceptance = peewee.TextField(default="")
    recipe = peewee.TextField()
    observers: list[str] = json_field(default=list)
    author = peewee.TextField()

    def steps(self) -> list["WorkflowStep"]:
        return WorkflowStep.where("workflow_id = ? ORDER BY position", self.id)


class WorkflowStep(Record):
    """A task's part in a workflow. Agents can edit the task, so what they must not change is kept here."""

    CHOICES: ClassVar[dict[str, Container[Any]]] = {"role": get_args(Role), "expects": get_args(Expects)}

    workflow_id = peewee.TextField()
    task_id = peewee.TextField()
    position = peewee.IntegerField()
    name = peewee.TextField()
    role = peewee.TextField()
    participant = peewee.TextField()
    expects = peewee.TextField()
    # The ids of the tasks that come before it.
    needs: list[str] = json_field(default=list)
    is_required = peewee.BooleanField(default=True)
    verdict = peewee.TextField(null=True)
    # How often this review has sent the work back.
    rounds = peewee.IntegerField(default=0)

    @classmethod
    def of(cls, task_id: str) -> "WorkflowStep | None":
        return cls.first("task_id = ?", task_id)

    @property
    def workflow(self) -> Workflow:
        return Workflow.find(self.workflow_id)


class Gate(Record):
    """What must hold before a task is done. See `terms.Terms`."""

    ERASED: ClassVar[dict[str, Any]] = {"terms": {}}

    task_id = peewee.TextField()
    terms: dict[str, Any] = json_field(default=dict)

    @classmethod
    def of(cls, task_id: str) -> "Gate | None":
        return cls.latest("task_id = ?", task_id)


class Runner(Table):
    """The user's choices for one tool, or a command of their own."""

    name = peewee.TextField(primary_key=True)
    command: list[str] = json_field(default=list)
    model = peewee.TextField(default="")
    is_unrestricted = peewee.BooleanField(default=False)


class Workspace(Table):
    """Where the work of one workflow, or of one task outside any, is done. Its id is theirs."""

    id = peewee.TextField(primary_key=True)
    project_id = peewee.TextField(null=True)
    # The user's checkout.
    root = peewee.TextField(null=True)
    is_isolated = peewee.BooleanField(default=False)
    # Set once there is a worktree. `base` is the commit that its branch began at.
    path = peewee.TextField(null=True)
    branch = peewee.TextField(null=True)
    base = peewee.TextField(null=True)


class DispatchPermit(Table):
    """Lets a task start a run here. One that came by sync or import has none."""

    task_id = peewee.TextField(primary_key=True)
    # It holds while this revision and all after it are this device's, so a restored or copied store has none.
    revision_seq = peewee.IntegerField()

    class Meta:
        table_name = "ticket"


class Job(LocalRow):
    """A place in the queue: to run a task, to answer a message, or only to check a task."""

    kind = peewee.TextField()
    subject_id = peewee.TextField()
    # Jobs of one thread and tool continue one conversation. Jobs of one place never run together.
    thread = peewee.TextField()
    place = peewee.TextField()
    tool = peewee.TextField()
    model = peewee.TextField(default="")
    priority = peewee.IntegerField()
    state = peewee.TextField(default="queued")
    updated_at = peewee.TextField(default=clock.now)
    not_before = peewee.TextField(null=True)
    # Its worker, or until there is one, the process that is starting it.
    process = peewee.TextField(null=True)
    launches = peewee.IntegerField(default=0)
    failures = peewee.IntegerField(default=0)
    repairs = peewee.IntegerField(default=0)
    # The files and the commands as they were before the tool began, which it therefore cannot redefine.
    base = peewee.TextField(null=True)
    checks: list[dict[str, Any]] | None = json_field(null=True)
    feedback = peewee.TextField(default="")
    verdict: dict[str, str] | None = json_field(null=True)
    percent = peewee.IntegerField(null=True)
    progress = peewee.TextField(default="")
    cause = peewee.TextField(null=True)
    detail: str = worded_field(default="")
    detail_wording: dict[str, Any] | None = json_field(null=True)
    is_cancelling = peewee.BooleanField(default=False)

    class Meta:
        # The worker and others write to a job at once, each to its own columns.
        only_save_dirty = True

    @classmethod
    def live_for(cls, subject_id: str) -> "Job | None":
        return cls.latest(f"subject_id = ? AND +state IN {LIVE}", subject_id)

    @property
    def task_id(self) -> str | None:
        return None if self.kind == "message" else str(self.subject_id)

    def enter(self, state: JobState) -> None:
        self.state, self.updated_at = state, clock.now()
        self.save()

    def last_run(self) -> "Run | None":
        return Run.latest("job_id = ?", self.id)


class Run(LocalRow):
    """One attempt at a job, one round of checks, or work that an agent reports itself."""

    kind = peewee.TextField()
    job_id = peewee.TextField(null=True)
    task_id = peewee.TextField(null=True)
    tool = peewee.TextField()
    model = peewee.TextField(default="")
    goal = peewee.TextField()
    terms: dict[str, Any] = json_field(default=dict)
    folder = peewee.TextField(null=True)
    session = peewee.TextField(null=True)
    finished_at = peewee.TextField(null=True)
    exit_code = peewee.IntegerField(null=True)
    outcome = peewee.TextField(null=True)
    cause = peewee.TextField(null=True)
    detail: str = worded_field(default="")
    detail_wording: dict[str, Any] | None = json_field(null=True)
    answer = peewee.TextField(default="")
    # The files that it was judged on.
    tree = peewee.TextField(null=True)
    denials: list[str] = json_field(default=list)
    files: list[dict[str, Any]] = json_field(default=list)
    results: list[dict[str, Any]] = json_field(default=list)

    def close(self, call: Call, outcome: str, cause: str | None = None, detail: str = "") -> None:
        self.outcome, self.cause, self.detail = outcome, cause, detail
        self.finished_at = self.finished_at or clock.now()
        self.save()
        if self.kind == "reported":  # Any other shows in its task's activity.
            call.touch("finished", "run", self.id, self.project_id)


class RunEvent(Table):
    seq = peewee.AutoField()
    run_id = peewee.TextField()
    sequence = peewee.IntegerField()
    created_at = peewee.TextField(default=clock.now)
    author = peewee.TextField()
    type = peewee.TextField()
    item = peewee.TextField(null=True)
    summary = peewee.TextField()
    payload: dict[str, Any] = json_field(default=dict)


class CheckReceipt(LocalRow):
    """Proof that these checks passed on exactly these files. Only `checks.mint` makes one."""

    run_id = peewee.TextField()
    task_id = peewee.TextField(null=True)
    verifier = peewee.TextField()
    commit_id = peewee.TextField(null=True)
    tree = peewee.TextField(null=True)
    # SHA-256 of the diff, or of what a reported run claimed.
    digest = peewee.TextField()
    results: list[dict[str, Any]] = json_field(default=list)

    class Meta:
        table_name = "receipt"


Cause = Literal[
    "missing",
    "launch",
    "logged_out",
    "denied",
    "error",
    "empty",
    "timeout",
    "silent",
    "too_much_output",
    "no_changes",
    "changed_files",
    "no_verdict",
    "checks_failed",
    "policy",
    "workspace",
    "interrupted",
    "cancelled",
]
# These may pass by themselves, so they are tried again after a wait.
TRANSIENT = ("error", "empty", "timeout", "silent", "no_verdict")


class AttemptFailed(Exception):
    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(detail)
        self.cause, self.detail = cause, detail
