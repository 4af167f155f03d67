"""Processes: asking after others, what starting one needs, and keeping this one small."""

import ctypes
import gc
import os
import sys
from contextlib import suppress
from pathlib import Path

NO_CONSOLE_WINDOW = 0x08000000 if sys.platform == "win32" else 0


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def is_running(pid: int) -> bool:
    """Whether `pid` is a live process of this user."""
    if sys.platform == "win32":  # There, os.kill(pid, 0) would interrupt it.
        import psutil

        return psutil.pid_exists(pid)
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    with suppress(OSError):  # One that has ended keeps its id until its parent asks after it.
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2][:1] != b"Z"
    return True


_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call it before any thread starts. Python's threads take turns anyway."""
    if sys.platform == "linux":
        with suppress(OSError, AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def give_back_memory() -> None:
    gc.collect()
    if sys.platform == "linux":
        with suppress(OSError, AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
