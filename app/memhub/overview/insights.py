"""Figures on how runs have gone, and on which tools use the memory."""

import json
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from statistics import median
from typing import Annotated

from msgspec import Meta, Struct

from memhub.automation.models import LIVE, Job, Run
from memhub.automation.runs.operations import seconds_of
from memhub.briefing import show as showing
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.core.text import at_most
from memhub.store import people
from memhub.store.database import sql
from memhub.store.records import in_scope

_FAILURES_SHOWN = 10
_SUCCESSES = ("verified_success", "unverified")
# Still running, or stopped before it came to anything.
_UNDECIDED = (None, "abandoned")


class Tally(Struct):
    # A tool, or a local date.
    name: str
    runs: int
    succeeded: int
    failed: int
    verified: int
    # Of the runs that succeeded or failed; None with none.
    success_rate: float | None
    median_seconds: float | None


class Failure(Struct):
    run_id: str | None
    task_id: str | None
    tool: str
    cause: str
    detail: str
    created_at: str


class MemoryUse(Struct):
    tool: str
    saved: int
    # Memories that briefings gave it.
    told: int
    # The times that it searched the memory.
    recalls: int


class Insights(Struct):
    days: int
    total: Tally
    by_tool: list[Tally]
    by_day: list[Tally]
    causes: dict[str, int]
    # The part of `causes` that stopped a job before it had a run.
    never_started: dict[str, int]
    failures: list[Failure]
    memory: list[MemoryUse]
    tasks: dict[str, int]
    queue: dict[str, int]


@operation("insights.show", Effect.READ, scoped=True)
def show(call: Call, *, days: Annotated[int, Meta(ge=1, le=365), "How far back to look."] = 14) -> Insights:
    """Show success rates, durations and failure causes of runs, and memory use by tool."""
    today = datetime.now().astimezone().replace(hour=0, minute=0, second=0, microsecond=0)
    since = clock.stamp(today - timedelta(days=days - 1))
    scope, values = in_scope(call)
    runs = Run.where(f"created_at >= ? AND {scope} ORDER BY seq", since, *values)
    by_tool: dict[str, list[Run]] = defaultdict(list)
    by_day: dict[str, list[Run]] = {str(today.date() - timedelta(days=back)): [] for back in reversed(range(days))}
    for run in runs:
        by_tool[run.tool].append(run)
        by_day.get(str(datetime.fromisoformat(run.created_at).astimezone().date()), []).append(run)
    failures = sorted(_failures(call, runs, since), key=lambda failure: failure.created_at, reverse=True)
    counted = f"SELECT status, count(*) FROM task WHERE kind = 'task' AND deleted_at IS NULL AND {scope} GROUP BY 1"
    return Insights(
        days=days,
        total=_tally("all", runs),
        by_tool=sorted((_tally(*each) for each in by_tool.items()), key=lambda tally: -tally.runs),
        by_day=[_tally(*each) for each in by_day.items()],
        causes=dict(Counter(failure.cause for failure in failures).most_common()),
        never_started=dict(Counter(failure.cause for failure in failures if not failure.run_id).most_common()),
        failures=failures[:_FAILURES_SHOWN],
        memory=_memory_use(call, since),
        tasks=dict(sql(counted, *values).fetchall()),
        queue=dict(Counter(job.state for job in Job.where(f"state IN {LIVE} AND {scope}", *values))),
    )


def _tally(name: str, runs: list[Run]) -> Tally:
    decided = [run for run in runs if run.outcome not in _UNDECIDED]
    succeeded = sum(run.outcome in _SUCCESSES for run in runs)
    verified = sum(run.outcome == "verified_success" for run in runs)
    if not decided:
        return Tally(name, len(runs), 0, 0, 0, None, None)
    rate, seconds = round(succeeded / len(decided), 3), median(map(seconds_of, decided))
    return Tally(name, len(runs), succeeded, len(decided) - succeeded, verified, rate, seconds)


def _failures(call: Call, runs: list[Run], since: str) -> list[Failure]:
    """Failed runs, and jobs that failed before any run, as when the tool is missing."""
    scope, values = in_scope(call)
    never_ran = "id NOT IN (SELECT job_id FROM run WHERE job_id IS NOT NULL)"
    jobs = Job.where(f"state = 'failed' AND created_at >= ? AND {never_ran} AND {scope}", since, *values)
    failed = [run for run in runs if run.outcome not in (*_SUCCESSES, *_UNDECIDED)]
    return [
        *(
            Failure(r.id, r.task_id, r.tool, r.cause or "reported", at_most(r.detail, 300), r.created_at)
            for r in failed
        ),
        *(Failure(None, j.task_id, j.tool, j.cause or "error", at_most(j.detail, 300), j.updated_at) for j in jobs),
    ]


def _memory_use(call: Call, since: str) -> list[MemoryUse]:
    scope, values = in_scope(call)
    kept_states = "state IN ('active', 'archived', 'superseded', 'revoked')"  # Naming them lets it use the index.
    saving = f"SELECT author, count(*) FROM memory WHERE {kept_states} AND created_at >= ? AND {scope} GROUP BY 1"
    saved, told = Counter(dict(sql(saving, since, *values).fetchall())), Counter[str]()
    project = None if call.scope.is_open else call.scope.project_id or "global"
    served = call.on_behalf_of(call.caller._replace(folder=None)).within(project).run(showing.served, limit=500)
    ids = json.dumps([id for conversation in served.conversations for id in conversation.ids])
    kept = {id for (id,) in sql("SELECT id FROM memory WHERE id IN (SELECT value FROM json_each(?))", ids)}
    for conversation in served.conversations:
        if conversation.updated_at >= since:
            told[conversation.client] += len(kept.intersection(conversation.ids))
    recalling = f"SELECT client, count(*) FROM recall WHERE created_at >= ? AND {scope} GROUP BY 1"
    recalls = Counter(dict(sql(recalling, since, *values).fetchall()))
    busiest = (saved + told + recalls).most_common(12)
    return [MemoryUse(people.shown(tool), saved[tool], told[tool], recalls[tool]) for tool, _ in busiest]
