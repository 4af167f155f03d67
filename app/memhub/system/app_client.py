"""Finding the running app, and handing it a call.

Hooks use this on every prompt, so it speaks just enough HTTP over a socket: `http.client` alone takes longer
to import than the whole exchange.
"""

import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from memhub import __version__
from memhub.core import errors
from memhub.core.call import Caller
from memhub.core.paths import Home
from memhub.system.processes import is_running

if TYPE_CHECKING:
    import socket

ROUTE = "/relay"
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
_ERRORS = {kind.code: kind for kind in errors.HubError.__subclasses__()}
# The longest wait for an app that is at work, as when it loads its model. It leaves a hook time to answer by itself.
_PATIENCE_SECONDS = 3.5
# How long an app may use no processor time: before it accepts a request, and then while it waits for a lock or for git.
_IDLE_TO_ACCEPT_SECONDS, _IDLE_TO_ANSWER_SECONDS = 0.15, 1
_LOOK_SECONDS = 0.1
_BYPASS_SECONDS = 10
# When this process last waited in vain for an app, by the app's key.
_stalled_at: dict[str, float] = {}


class AppAddress(NamedTuple):
    pid: int
    host: str
    port: int
    # New at each start of the app, so an address left by a crash opens nothing.
    key: str
    version: str

    @property
    def url(self) -> str:
        return f"http://[{self.host}]:{self.port}" if ":" in self.host else f"http://{self.host}:{self.port}"


def address_path(home: Home) -> Path:
    return home.root / "app.json"


def running_app(home: Home) -> AppAddress | None:
    try:
        address = AppAddress(**json.loads(address_path(home).read_bytes()))
        return address if is_running(address.pid) else None
    except (OSError, ValueError, TypeError):
        return None


def post(app: AppAddress, route: str, body: Mapping[str, Any]) -> dict[str, Any] | None:
    """The app's JSON answer; None if it gave none, or has stalled.

    The body follows only once the app has accepted the request, so an app that thaws runs none that was given up.
    """
    import socket

    began = time.monotonic()
    if began < _stalled_at.get(app.key, -_BYPASS_SECONDS) + _BYPASS_SECONDS:
        return None
    data = json.dumps(body).encode()
    head = (
        f"POST {route} HTTP/1.1\r\nHost: {app.url.removeprefix('http://')}\r\nAuthorization: Bearer {app.key}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(data)}\r\n"
        "Expect: 100-continue\r\nConnection: close\r\n\r\n"
    )
    deadline = began + _PATIENCE_SECONDS
    try:
        with socket.socket(socket.AF_INET6 if ":" in app.host else socket.AF_INET) as connection:
            connection.settimeout(_LOOK_SECONDS)
            connection.connect((app.host, app.port))
            connection.sendall(head.encode())
            received = _receive(connection, app.pid, _IDLE_TO_ACCEPT_SECONDS, deadline)
            connection.sendall(data)
            while chunk := _receive(connection, app.pid, _IDLE_TO_ANSWER_SECONDS, deadline):
                received += chunk
        _accepted, headers, answer = received.split(b"\r\n\r\n", 2)
        return dict(json.loads(answer)) if headers.startswith(b"HTTP/1.1 200 ") else None
    except TimeoutError:
        _stalled_at[app.key] = time.monotonic()
        return None
    except (OSError, ValueError, TypeError):
        return None


def _receive(connection: "socket.socket", pid: int, idle_seconds: float, deadline: float) -> bytes:
    """Wait for as long as the app works. Its silence says nothing: loading a model holds up all its threads."""
    used, worked_at = None, time.monotonic()
    while True:
        try:
            return connection.recv(1 << 16)
        except TimeoutError:
            before, used, now = used, _processor_seconds(pid), time.monotonic()
            if used != before:
                worked_at = now
            if used is None or now > min(deadline, worked_at + idle_seconds):
                raise


def _processor_seconds(pid: int) -> float | None:
    """None for a process that is suspended or gone."""
    import psutil

    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_STOPPED else sum(process.cpu_times()[:2])
    except psutil.Error:
        return None


def relay(app: AppAddress, name: str, arguments: Mapping[str, Any], caller: Caller) -> dict[str, Any] | None:
    """The result of an operation that the app ran for `caller`; None if the app did not answer."""
    if app.version != __version__:
        return None
    answer = post(app, ROUTE, {"operation": name, "arguments": dict(arguments), "caller": caller._asdict()})
    if answer and "error" in answer:
        error = answer["error"]
        raise _ERRORS.get(error["code"], errors.HubError)(answer["template"], **error["details"])
    return answer["result"] if answer else None
