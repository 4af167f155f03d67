"""Reading runs, with their logs and diffs, and clearing old ones away."""

import shutil
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from memhub.automation.models import LIVE, Gate, Job, Run, RunEvent
from memhub.automation.runs import checks, supervisor, tool_output
from memhub.automation.runs.checkouts import Diff
from memhub.automation.runs.checks import ReceiptView
from memhub.collab.models import find_task
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.operation import Effect, Limit, operation
from memhub.events import RecordsErased
from memhub.policy.models import Approval
from memhub.projects.models import project_names
from memhub.store.database import change, empty_journal, sql
from memhub.store.records import in_scope

RunId = Annotated[str, "The run's id, or the start of it."]

_LOG_PAGE = 256 * 1024
_KEPT_SECONDS = 30 * 86400
_ERASED = "SELECT id FROM task WHERE deleted_at IS NOT NULL"


class RunView(Struct):
    id: str
    kind: str
    goal: str
    tool: str
    model: str
    project: str
    task_id: str | None
    job_id: str | None
    created_at: str
    seconds: float
    # "running" until it ends.
    outcome: str
    cause: str | None


class EventView(Struct):
    sequence: int
    created_at: str
    author: str
    type: str
    item: str | None
    summary: str
    payload: dict[str, Any]


class RunDetail(RunView):
    terms: dict[str, Any]
    folder: str | None
    session: str | None
    exit_code: int | None
    detail: str
    answer: str
    denials: list[str]
    files: list[dict[str, Any]]
    results: list[dict[str, Any]]
    receipt: ReceiptView | None
    events: list[EventView]
    # The number of its last event, whether or not that is on this page.
    sequence: int


class Runs(Struct):
    runs: list[RunView]


class Log(Struct):
    text: str
    # Pass this as `after` for what comes next.
    cursor: int
    finished: bool


class Cleared(Struct):
    runs: int


@operation("run.list", Effect.READ, scoped=True)
def list_runs(call: Call, *, task: Annotated[str | None, "Only this task's."] = None, limit: Limit = 20) -> Runs:
    """List runs, newest first: dispatched attempts, checks, and work that agents have reported."""
    scope, values = ("task_id = ?", [find_task(task).id]) if task else in_scope(call)
    names = project_names()
    return Runs([_view(run, names) for run in Run.where(f"{scope} ORDER BY seq DESC LIMIT ?", *values, limit)])


@operation("run.show", Effect.READ)
def show(
    call: Call,
    id: RunId,
    *,
    after: Annotated[int, Meta(ge=0, le=2**31), "Only the events after this number."] = 0,
    limit: Annotated[int, Meta(ge=1, le=500), "The most events."] = 100,
) -> RunDetail:
    """Show a run: its answer, checks, receipt and events."""
    run = Run.find(id)
    events = RunEvent.where("run_id = ? AND sequence > ? ORDER BY sequence LIMIT ?", run.id, after, limit)
    plain = ("terms", "folder", "session", "exit_code", "detail", "answer", "denials", "files", "results")
    return RunDetail(
        **structs.asdict(_view(run, project_names())),
        **{name: getattr(run, name) for name in plain},
        receipt=checks.latest_receipt(run.id),
        events=[EventView(e.sequence, e.created_at, e.author, e.type, e.item, e.summary, e.payload) for e in events],
        sequence=RunEvent.count("run_id = ?", run.id),
    )


@operation("run.log", Effect.READ, lock="manual")
def log(
    call: Call,
    id: RunId,
    *,
    after: Annotated[Annotated[int, Meta(ge=0, le=2**40)] | None, "Read on from this byte. Default: the end."] = None,
    raw: Annotated[bool, "As the tool printed it, in place of a digest of its JSON."] = False,
) -> Log:
    """Show what a run has printed so far, 256 KB at a time."""
    run, data, start = Run.find(id), b"", after or 0
    with suppress(FileNotFoundError), supervisor.log_path(call.home, run.id).open("rb") as file:
        start = max(0, file.seek(0, 2) - _LOG_PAGE) if after is None else after
        file.seek(start)
        data = file.read(_LOG_PAGE)
    text = data.decode(errors="replace")
    shown = text if raw else tool_output.storable("\n".join(tool_output.read(text).story), _LOG_PAGE)
    return Log(shown, start + len(data), run.finished_at is not None)


@operation("run.diff", Effect.READ, lock="manual")
def diff(call: Call, id: RunId) -> Diff:
    """Show the change that a run was judged on."""
    path = supervisor.diff_path(call.home, Run.find(id).id)
    return Diff(path.read_bytes().decode(errors="replace") if path.exists() else "")


def records_erased(call: Call, event: RecordsErased) -> None:
    if event.record_types & {"task", "message"} and call.run(sweep).runs:
        empty_journal()


@operation("run.sweep", Effect.WRITE, lock="manual", internal=True)
def sweep(call: Call) -> Cleared:
    """Drop what is kept about erased tasks and messages, and the logs and requests that are over 30 days old."""
    old = clock.now(-_KEPT_SECONDS)
    gone = f"subject_id IN ({_ERASED} UNION SELECT id FROM message WHERE deleted_at IS NOT NULL)"
    with call.transaction():
        for gate in Gate.where(f"task_id IN ({_ERASED})"):
            gate.erase(call, quiet=True)
        runs = f"SELECT id FROM run WHERE task_id IN ({_ERASED}) OR job_id IN (SELECT id FROM job WHERE {gone})"
        for table in ("receipt", "run_event"):
            sql(f"DELETE FROM {table} WHERE run_id IN ({runs})")
        count = change(f"DELETE FROM run WHERE id IN ({runs})")
        sql(f"DELETE FROM job WHERE {gone} AND state NOT IN {LIVE}")
        sql(f"DELETE FROM approval WHERE task_id IN ({_ERASED}) AND kind != 'command'")
        Approval.delete().where((Approval.expires_at < old) & (Approval.kind != "command")).execute()
        kept = {id for (id,) in sql("SELECT id FROM run WHERE coalesce(finished_at, '9') > ?", old)}
        live = {job.id for job in Job.where(f"state IN {LIVE}")} | {"daemon"}
        folders, locks = list(call.home.root.glob("runs/*")), list(call.home.root.glob("jobs/*.lock"))
    for folder in folders:
        if folder.name not in kept:
            shutil.rmtree(folder, ignore_errors=True)
    for lock in locks:
        with suppress(OSError):
            if lock.stem not in live:
                lock.unlink()
    return Cleared(count)


def seconds_of(run: Run) -> float:
    moments = [datetime.fromisoformat(moment) for moment in (run.finished_at or clock.now(), run.created_at)]
    return round((moments[0] - moments[1]).total_seconds(), 1)


def _view(run: Run, names: dict[str | None, str]) -> RunView:
    return RunView(
        id=run.id,
        kind=run.kind,
        goal=run.goal,
        tool=run.tool,
        model=run.model,
        project=names.get(run.project_id, ""),
        task_id=run.task_id,
        job_id=run.job_id,
        created_at=run.created_at,
        seconds=seconds_of(run),
        outcome=run.outcome or "running",
        cause=run.cause,
    )
