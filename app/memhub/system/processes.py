"""Asking after other programs, and what starting one needs."""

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
