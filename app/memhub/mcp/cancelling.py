"""The requests that are under way, so that a client can take one back."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class UnderWay:
    def __init__(self) -> None:
        self._cancelled: dict[str, threading.Event] = {}

    def begin(self, message: Any, client: str = "") -> threading.Event:
        """The event is set if the request is cancelled."""
        event = threading.Event()
        if isinstance(message, dict) and "id" in message:
            self._cancelled[_key(client, message["id"])] = event
        return event

    def end(self, message: Any, client: str = "") -> None:
        if isinstance(message, dict):
            self._cancelled.pop(_key(client, message.get("id")), None)

    @contextmanager
    def during(self, message: Any, client: str) -> Iterator[threading.Event]:
        try:
            yield self.begin(message, client)
        finally:
            self.end(message, client)

    def notice(self, message: Any, client: str = "") -> None:
        """Act on a message, if it is a cancellation. One that comes too late means nothing."""
        if isinstance(message, dict) and message.get("method") == "notifications/cancelled":
            params = message.get("params")
            if isinstance(params, dict) and (event := self._cancelled.get(_key(client, params.get("requestId")))):
                event.set()


def _key(client: str, id: Any) -> str:
    return f"{client} {id!r}"
