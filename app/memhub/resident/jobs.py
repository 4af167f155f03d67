"""The background jobs. Each is an operation; those that are not internal are commands too."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from memhub.automation.models import LIVE
from memhub.core.paths import Home
from memhub.history import database as history
from memhub.history import watching
from memhub.store.database import data_version, db, sql


def inbox_state(home: Home) -> object:
    with suppress(OSError), os.scandir(home.root / "inbox") as files:
        # On Windows a listing's own figures lag while a writer has the file open.
        statuses = {file.name: os.lstat(file.path) for file in files}
        return {name: (status.st_ino, status.st_size, status.st_mtime_ns) for name, status in statuses.items()}
    return {}


def queue_state(home: Home) -> object:
    """Never the same twice while a job is live: its worker may die, or its retry come due, with no write to say so."""
    db.use(home)
    live = sql(f"SELECT 1 FROM job WHERE state IN {LIVE} AND state != 'approval_required' LIMIT 1").fetchone()
    return object() if live else data_version()


def history_state(home: Home) -> object:
    """Never the same twice while a tool has written what is not yet read."""
    db.use(home)
    return object() if history.is_on() and watching.has_news(home) else None


def sources_state(home: Home) -> object:
    db.use(home)
    if not sql("SELECT 1 FROM followed_source WHERE is_on").fetchone():
        return None
    from memhub.transfer.imports import following  # It loads every reader.

    return following.pending()


@dataclass(frozen=True)
class Job:
    operation: str
    # Seconds between runs when nothing prompts one.
    every: float
    # Seconds after a change to the store, which gathers a burst of writes into one run; None to ignore changes.
    after_change: float | None = None
    # Looked at every few seconds. The job runs when what it returns has changed.
    probe: Callable[[Home], object] | None = None
    # It also runs after each run of this job.
    follows: str | None = None


JOBS: tuple[Job, ...] = (
    # One a line.
    Job("notification.deliver", every=60, after_change=0.5),
    Job("task.tidy", every=86400),
    Job("trash.tidy", every=86400),
    Job("dispatch.advance", every=60, after_change=0.5, probe=queue_state),
    Job("autostart.repair", every=86400),
    Job("run.sweep", every=86400),
    Job("briefing.refresh", every=600, after_change=2),
    Job("backup.scheduled", every=1800),
    Job("sync.now", every=300, after_change=20),
    Job("data.keep_up", every=3600, probe=sources_state),
    Job("inbox.ingest", every=300, probe=inbox_state),
    Job("model.index", every=300, after_change=0.5),
    Job("history.keep_up", every=600, probe=history_state),
    Job("history.encode", every=300, after_change=5, follows="history.keep_up"),
)
