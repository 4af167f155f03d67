"""The frequent jobs run when their probe has news, and not otherwise."""

import pytest

from memhub.resident import jobs, scheduler
from memhub.resident.changes import ChangeFeed
from memhub.resident.jobs import JOBS, Job
from tests.support.programs import wait_until


@pytest.fixture
def runs(hub, monkeypatch):
    """Starts a scheduler with one job, and returns the list of that job's runs."""
    monkeypatch.setattr(scheduler, "_PROBE_SECONDS", 0.01)
    started = []

    def start(job):
        calls, call = [], hub.call
        monkeypatch.setattr(hub, "call", lambda name, *more, **rest: calls.append(name) or call(name, *more, **rest))
        started.append(scheduler.Scheduler(hub, ChangeFeed(hub.home), [job]))
        started[0].start()
        return calls

    yield start
    started[0].stop()


def test_an_unchanged_inbox_is_left_alone_and_a_new_line_is_taken(runs, hub, user):
    looks, inbox = [], hub.home.folder("inbox")
    calls = runs(Job("inbox.ingest", 3600, probe=lambda home: looks.append(home) or jobs.inbox_state(home)))
    wait_until(lambda: len(looks) > 20 and calls)
    assert calls == ["inbox.ingest"]
    (inbox / "codex.jsonl").write_text('{"text": "Releases leave on Tuesdays"}\n')
    wait_until(lambda: user.recall("Tuesdays"))


def test_a_damaged_store_is_reported_by_the_job_and_does_not_stop_the_scheduler(runs, hub):
    hub.home.create()
    hub.home.database.write_bytes(b"not a database" * 100)
    calls = runs(next(job for job in JOBS if job.operation == "dispatch.advance"))
    wait_until(lambda: len(calls) > 2)
