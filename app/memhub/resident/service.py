"""The one resident process of a home."""

import json
import os
import secrets
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from memhub import __version__
from memhub.core.errors import Conflict
from memhub.core.logs import log
from memhub.core.paths import Home
from memhub.hub import Hub
from memhub.resident.changes import ChangeFeed
from memhub.resident.jobs import JOBS
from memhub.resident.scheduler import Scheduler
from memhub.resident.spare import spare_home
from memhub.search import model
from memhub.system.app_client import AppAddress, address_path, running_app
from memhub.system.files import write_atomically


class AlreadyRunning(Conflict):
    """Another process is this home's app."""


def find_app(home: Home) -> AppAddress | None:
    """The app that listens, wherever it could leave its address. A read-only disk may hold one that is long gone."""
    if (app := running_app(home)) and _listens(app):
        return app
    with suppress(OSError):
        if (app := running_app(spare_home(home, create=False))) and _listens(app):
            return app
    return None


def _listens(app: AppAddress) -> bool:
    with suppress(OSError), socket.create_connection((app.host, app.port), timeout=1):
        return True
    return False


class Resident:
    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.changes = ChangeFeed(hub.home)
        self.scheduler = Scheduler(hub, self.changes, JOBS)
        self.relay_key = secrets.token_urlsafe(32)
        # Whether a page's script has ever run, which a blank window's does not.
        self.has_been_seen = False
        # The web server takes its many threads in turn, so each has a cold connection. These are made as needed.
        self.relay_workers = ThreadPoolExecutor(4, "memhub-relay")
        # What whoever runs the app lets the server ask of it: "open" (a page's path) and "quit".
        self.controls: dict[str, Callable[..., None]] = {}
        self._is_claimed = False
        self._held = ExitStack()
        self._address_file: Path | None = None

    def claim(self) -> None:
        """Become the app. The system frees the lock if this process dies."""
        self.hub.home.create()
        if not self._is_alone():
            self._held.close()
            app = find_app(self.hub.home)
            raise AlreadyRunning(
                "MemHub is already running at {url}. Use that one, or quit it first.",
                url=app.url if app else self.hub.home.root,
            )
        self.hub.is_app = self._is_claimed = True
        model.is_kept.set()

    def address_at(self, host: str, port: int) -> AppAddress:
        return AppAddress(os.getpid(), host, port, self.relay_key, __version__)

    def start(self, address: AppAddress) -> None:
        """Start the background threads, and tell other processes where the server listens."""
        try:
            self._publish(address, self.hub.home)
        except OSError as error:
            log(self.hub.home, "The app's address could not be saved", error)
            with suppress(OSError):
                self._publish(address, spare_home(self.hub.home))
        self.changes.start()
        self.scheduler.start()

    def stop(self) -> None:
        if not self._is_claimed:
            return
        self._is_claimed = False
        if self._address_file:
            with suppress(OSError):
                self._address_file.unlink()
        self.changes.stop()
        self.scheduler.stop()
        self.relay_workers.shutdown(wait=False)
        self.hub.is_app = False
        model.is_kept.clear()
        self._held.close()

    def _is_alone(self) -> bool:
        home = self.hub.home
        try:
            is_locked = self._lock(lambda: home)
            # An app that began while the disk refused it holds only the spare lock, whatever the disk allows now.
            self._lock(lambda: spare_home(home, create=not is_locked))
        except Timeout:
            return False
        # One that began before that holds a lock which can no longer be tried.
        return is_locked or find_app(home) is None

    def _lock(self, place: Callable[[], Home]) -> bool:
        """False if the lock's file cannot be had. Raises `Timeout` if another process holds it."""
        try:
            self._held.enter_context(FileLock(place().root / "app.lock", thread_local=False).acquire(blocking=False))
        except Timeout:
            raise
        except OSError:
            return False
        return True

    def _publish(self, address: AppAddress, home: Home) -> None:
        write_atomically(address_path(home), json.dumps(address._asdict()).encode())
        self._address_file = address_path(home)
