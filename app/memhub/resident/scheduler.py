"""Running jobs in the background. Each gets its own worker, so a slow or failing one holds up no other."""

import threading
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from memhub.core import clock
from memhub.core.call import Caller
from memhub.core.errors import HubError
from memhub.core.text import Translate
from memhub.hub import Hub
from memhub.resident.changes import ChangeFeed, Position
from memhub.resident.jobs import Job

BACKGROUND = Caller("memhub", via="background")
_PROBE_SECONDS = 2
# The screen that starts one of these shows its result.
_SHOWN_WITH_NOTICES = ("data.import", "data.export")


@dataclass
class JobState:
    operation: str
    is_running: bool = False
    done: int = 0
    total: int = 0
    finished_at: str | None = None
    error: HubError | None = None
    result: dict[str, Any] | None = None
    # What the result is worded with.
    translate: Translate = str


class Scheduler:
    def __init__(self, hub: Hub, changes: ChangeFeed, jobs: Iterable[Job]) -> None:
        self._hub, self._changes = hub, changes
        self._jobs = {job.operation: job for job in jobs}
        self._due = dict.fromkeys(self._jobs, 0.0)
        self._states: dict[str, JobState] = {}
        self._workers: dict[str, threading.Thread] = {}
        self._wake = threading.Condition()
        self._is_stopping = False
        self._activity = 0
        changes.subscribe(self._on_change)

    def start(self) -> None:
        threading.Thread(target=self._schedule, name="memhub-scheduler", daemon=True).start()

    def stop(self) -> None:
        """Start nothing more, and give running jobs a moment. One cut short loses nothing that it committed."""
        with self._wake:
            self._is_stopping = True
            self._wake.notify()
        deadline = time.monotonic() + 3
        for worker in list(self._workers.values()):
            worker.join(max(0, deadline - time.monotonic()))

    def states(self) -> dict[str, JobState]:
        """The latest run of each operation."""
        with self._wake:
            return {name: replace(state) for name, state in self._states.items()}

    def run(self, operation: str, arguments: Mapping[str, Any], caller: Caller, translate: Translate = str) -> bool:
        """Start an operation on a worker, unless it is already running. Follow it with `states`."""
        with self._wake:
            state = self._states.setdefault(operation, JobState(operation))
            if state.is_running or self._is_stopping:
                return False
            state.is_running, state.done, state.total = True, 0, 0
            worker = threading.Thread(
                target=self._work, args=(state, arguments, caller, translate), name=operation, daemon=True
            )
            self._workers[operation] = worker
            worker.start()
            return True

    def forget_failures(self) -> None:
        """Their cause has been mended, so those jobs are due again."""
        with self._wake:
            for name, state in self._states.items():
                if state.error and name in self._jobs:
                    state.error, self._due[name] = None, 0.0
            self._wake.notify()

    def _on_change(self, position: Position) -> None:
        if position.activity == self._activity:  # Bookkeeping, perhaps a job's own.
            return
        self._activity = position.activity
        with self._wake:
            for name, job in self._jobs.items():
                if job.after_change is not None:
                    self._due[name] = min(self._due[name], time.monotonic() + job.after_change)
            self._wake.notify()

    def _schedule(self) -> None:
        probed: dict[str, object] = {}
        next_probe = 0.0
        while not self._is_stopping:
            if time.monotonic() >= next_probe:
                self._probe(probed)
                next_probe = time.monotonic() + _PROBE_SECONDS
            with self._wake:
                now = time.monotonic()
                for name, job in self._jobs.items():
                    if self._due[name] <= now and self.run(name, {}, BACKGROUND):
                        self._due[name] = now + job.every
                # A job that is due but still running is looked at again when its worker ends.
                if not self._is_stopping:
                    self._wake.wait(min([next_probe, *(due for due in self._due.values() if due > now)]) - now)
        self._hub.close()

    def _probe(self, probed: dict[str, object]) -> None:
        """Make due each job whose probe has news, or whose last run failed."""
        for name, job in self._jobs.items():
            if job.probe is None:
                continue
            before = probed.get(name)
            try:
                probed[name] = job.probe(self._hub.home)
            except Exception:  # noqa: BLE001 - the job meets the same fault, and reports it
                probed[name] = object()
                self._hub.close()
            with self._wake:
                if probed[name] != before or (name in self._states and self._states[name].error):
                    self._due[name] = 0.0

    def _work(self, state: JobState, arguments: Mapping[str, Any], caller: Caller, translate: Translate) -> None:
        def progress(done: int, total: int) -> None:
            state.done, state.total = done, total

        had_error = state.error is not None
        try:
            is_unattended = state.operation not in _SHOWN_WITH_NOTICES
            result = self._hub.call(
                state.operation, arguments, caller, translate=translate, progress=progress, is_unattended=is_unattended
            )
            state.result, state.error, state.translate = result, None, translate
        except HubError as error:
            state.result, state.error = None, error
        finally:
            self._hub.close()
            with self._wake:
                state.is_running, state.finished_at = False, clock.now()
                self._due |= {name: 0.0 for name, job in self._jobs.items() if job.follows == state.operation}
                self._wake.notify()
        if caller is not BACKGROUND or (state.result or {}).get("has_news") or had_error != (state.error is not None):
            self._changes.announce()
