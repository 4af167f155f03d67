"""The app without its tray: the resident process and its web server."""

import errno
import logging
import socket
import sys
import threading
from contextlib import suppress
from typing import Any, Self
from urllib.parse import quote

from waitress import wasyncore
from waitress.server import create_server

from memhub.core.errors import Unavailable
from memhub.core.limits import MAX_REQUEST_BYTES
from memhub.hub import Hub
from memhub.resident.service import Resident
from memhub.system.app_client import LOOPBACK_NAMES, AppAddress
from memhub.web.app import create_app
from memhub.web.guard import owner_token

DEFAULT_PORT = 38787
# Each open page and event stream keeps one busy.
_THREADS = 24
_WILDCARDS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def sign_in_url(app: AppAddress, token: str, path: str = "/") -> str:
    return f"{app.url}{path}{'&' if '?' in path else '?'}token={quote(token)}"


class Server:
    """Holds its port once made, and answers from `start` to `stop`. Raises `AlreadyRunning` if the home has its app."""

    def __init__(
        self, hub: Hub, host: str = "127.0.0.1", port: int = DEFAULT_PORT, *, or_any_port: bool = False
    ) -> None:
        self.resident = Resident(hub)
        self.resident.claim()
        try:
            app = create_app(self.resident, any_host=host not in LOOPBACK_NAMES)
            listener = _listen(host, port, or_any_port)
            logging.getLogger("waitress").setLevel(logging.ERROR)
            self._channels: dict[int, socket.socket] = {}
            self._server: Any = create_server(
                app,
                map=self._channels,
                sockets=[listener],
                channel_request_lookahead=1,  # So that a request can learn that its client has gone.
                threads=_THREADS,
                ident="MemHub",
                max_request_body_size=16 * MAX_REQUEST_BYTES,  # Below this, the refusal is ours and is JSON.
            )
        except BaseException:
            self.resident.stop()
            raise
        bound_host, bound_port = listener.getsockname()[:2]
        self.address = self.resident.address_at(_WILDCARDS.get(bound_host, bound_host), bound_port)
        self._thread = threading.Thread(target=self._server.run, name="memhub-server", daemon=True)

    def start(self) -> Self:
        """Other processes find the server from here on, so set `resident.controls` first."""
        self._thread.start()
        try:
            self.resident.start(self.address)
        except BaseException:
            self.stop()
            raise
        return self

    def url(self, path: str = "/") -> str:
        """The address that opens the window's page at `path`, signed in."""
        return sign_in_url(self.address, owner_token(self.resident.hub.home, self.address.key), path)

    def stop(self) -> None:
        self.resident.stop()
        if self._thread.is_alive():
            self._server.task_dispatcher.shutdown(timeout=2)
            # Sockets must be closed by the thread that polls them.
            with suppress(OSError):  # Already awake, it may close the trigger before it is pulled.
                self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
            self._thread.join(2)


def _listen(host: str, port: int, or_any_port: bool) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        is_taken = error.errno == errno.EADDRINUSE or (sys.platform == "win32" and error.errno == errno.EACCES)
        if is_taken and or_any_port:
            return _listen(host, 0, or_any_port=False)
        if is_taken:
            raise Unavailable("Port {port} is in use. Choose another with --port, or 0 for any.", port=port) from None
        raise Unavailable(
            "Cannot listen on {host} port {port}: {cause}. Check --host and --port.",
            host=host,
            port=port,
            cause=error.strerror,
        ) from None
