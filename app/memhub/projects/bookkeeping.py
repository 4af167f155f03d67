"""Writes that a read makes on the side, and can do without."""

from collections.abc import Callable

from memhub.core.call import Call
from memhub.store.database import CANNOT_WRITE

_WAIT_SECONDS = 0.25


def write_if_possible(call: Call, write: Callable[[], None]) -> None:
    """Run `write` under the lock, unless the store is busy, full or read-only."""
    try:
        with call.transaction(_WAIT_SECONDS):
            write()
    except CANNOT_WRITE:
        return
