"""The background jobs. Each is an operation; those that are not internal are commands too."""

from collections.abc import Callable
from dataclasses import dataclass

from memhub.core.paths import Home
from memhub.resident import probes


@dataclass(frozen=True)
class Job:
    operation: str
    # Seconds between runs when nothing prompts one.
    every: float
    # Seconds after a change to the store, which gathers a burst of writes into one run; None to ignore changes.
    after_change: float | None = None
    # Looked at every few seconds. The job runs when what it returns has changed.
    probe: Callable[[Home], object] | None = None


JOBS: tuple[Job, ...] = (
    # One a line.
    Job("notification.deliver", every=60, after_change=0.5),
    Job("task.tidy", every=86400),
    Job("trash.tidy", every=86400),
    Job("dispatch.advance", every=60, after_change=0.5, probe=probes.queue_state),
    Job("autostart.repair", every=86400),
    Job("run.sweep", every=86400),
    Job("briefing.refresh", every=600, after_change=2),
    Job("backup.scheduled", every=1800),
    Job("sync.now", every=300, after_change=20),
    Job("inbox.ingest", every=300, probe=probes.inbox_state),
    Job("model.index", every=300, after_change=0.5),
)
