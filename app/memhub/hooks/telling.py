"""How every hook tells: it asks an operation, prints, and only then confirms what it printed.

Hooks that have something to deliver take turns, and one whose answer was overtaken by another's turn asks again. So
two that are fired at once do not both tell it, and the second still does if the first dies.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from memhub.core.call import Caller
from memhub.core.errors import HubError
from memhub.hub import Hub
from memhub.system.app_client import relay, running_app

# An operation that returns a `collab.deliveries.Told`, and its arguments.
Question = tuple[str, dict[str, Any]]
# After this a hook goes ahead out of turn: better twice than never.
_TURN_SECONDS = 1
_MAX_UNCONFIRMED = 100
_STARTED_BY = os.getppid()


class _Turn(NamedTuple):
    """What the latest turn left behind."""

    id: str = ""
    # Printed while the store was busy, oldest first.
    unconfirmed: tuple[dict[str, Any], ...] = ()


def tell(hub: Hub, question: Question, caller: Caller, word: Callable[[dict[str, Any]], str]) -> str:
    """Print the answer as `word` puts it, and return that."""
    path = hub.home.root / "deliveries.json"
    before = _read(path)
    told = None if before.unconfirmed else _ask(hub, question, caller)
    if told and not told.get("delivery"):
        return say(word(told))
    with _taking_turns(hub.home.root / "deliveries.lock"):
        latest = _read(path)
        unconfirmed = _confirm(hub, caller, latest.unconfirmed)
        if unconfirmed != latest.unconfirmed:
            _write(path, unconfirmed)
        if told is None or latest.id != before.id:
            told = _ask(hub, question, caller)
        output = say(word(told))
        # A tool that gives up on a hook may kill only the shell around it, and then reads no more.
        if told.get("delivery") and os.getppid() == _STARTED_BY:
            unconfirmed = _confirm(hub, caller, (*unconfirmed, told["delivery"]))
        _write(path, unconfirmed)
    return output


def say(text: str) -> str:
    """Print all of it or raise. It goes as bytes, so that Windows neither re-encodes it nor ends it in CRLF."""
    data = text.encode(errors="replace")
    while data:
        data = data[os.write(1, data) :]
    return text


def _ask(hub: Hub, question: Question, caller: Caller) -> dict[str, Any]:
    app = running_app(hub.home)
    return (app and relay(app, *question, caller)) or hub.call(*question, caller)


def _confirm(hub: Hub, caller: Caller, deliveries: tuple[dict[str, Any], ...]) -> tuple[dict[str, Any], ...]:
    """Returns those that must wait for the store."""
    with suppress(HubError):  # What cannot be noted at all is told again.
        if deliveries and not _ask(hub, ("briefing.confirm", {"deliveries": list(deliveries)}), caller)["is_noted"]:
            return deliveries
    return ()


def _read(path: Path) -> _Turn:
    try:
        id, unconfirmed = json.loads(path.read_bytes())
        return _Turn(id, tuple(unconfirmed))
    except (OSError, ValueError, TypeError):
        return _Turn()


def _write(path: Path, unconfirmed: tuple[dict[str, Any], ...]) -> None:
    with suppress(OSError):
        path.write_bytes(json.dumps(_Turn(os.urandom(8).hex(), unconfirmed[-_MAX_UNCONFIRMED:])).encode())


@contextmanager
def _taking_turns(path: Path) -> Iterator[None]:
    """The system frees the lock of a hook that is killed. Importing `filelock` would take half a hook's time."""
    with ExitStack() as stack:
        with suppress(OSError):  # A read-only disk.
            descriptor = stack.enter_context(path.open("ab")).fileno()
            deadline = time.monotonic() + _TURN_SECONDS
            while not _try_lock(descriptor) and time.monotonic() < deadline:
                time.sleep(0.005)
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
