"""A hook as a process. Whatever happens, it ends soon and with status 0: anything else would hold up the agent."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from memhub.core.errors import HubError, unknown
from memhub.core.paths import Home
from memhub.hooks.answers import HOOKS, answer
from memhub.hooks.payload import parse
from memhub.hub import Hub

DEADLINE_SECONDS = 5
_INPUT_SECONDS = 1
_MAX_INPUT_BYTES = 32 * 1024 * 1024


def run(hub: Hub, hook: str, client: str, working_folder: str | None) -> NoReturn:
    def work() -> None:
        try:
            if hook not in HOOKS:
                raise unknown("hook", hook, HOOKS)
            # Started with its output closed, it would print into the next file that it opens.
            if sys.stdout is not None:
                answer(hub, hook, client, _read_payload(), working_folder)
        except Exception as error:  # noqa: BLE001 - no failure of ours may reach the agent
            _report(hub.home, f"The {hook[:40]} hook failed: {error}", None if isinstance(error, HubError) else error)

    try:
        if not _finishes(work, DEADLINE_SECONDS):
            _report(hub.home, f"The {hook[:40]} hook gave up after {DEADLINE_SECONDS} seconds.")
    finally:
        os._exit(0)  # A thread may still be waiting on the input or the store.


def _finishes(work: Callable[[], None], seconds: float) -> bool:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(seconds)
    return not thread.is_alive()


def _read_payload() -> dict[str, Any]:
    """The object on standard input, as soon as it is whole: some tools never close the pipe, or never write to it."""
    fields: dict[str, Any] = {}

    def read() -> None:
        data = bytearray()
        with suppress(OSError):
            while len(data) < _MAX_INPUT_BYTES and (chunk := os.read(0, 1 << 20)):
                data += chunk
                if chunk.rstrip(b" \t\r\n\0").endswith(b"}") and (whole := parse(bytes(data))) is not None:
                    fields.update(whole)
                    return

    _finishes(read, _INPUT_SECONDS)
    return fields


def _report(home: Home, message: str, error: Exception | None = None) -> None:
    from memhub.core.logs import log

    log(home, message, error)
    with suppress(OSError):
        os.write(2, f"MemHub: {message}\n".encode(errors="replace"))
