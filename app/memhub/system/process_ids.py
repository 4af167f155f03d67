"""Naming processes, so that a claim can follow its holder's life and a tool's helpers can find each other."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from memhub.system.processes import is_running

# What may stand between a tool and the program that it starts.
_LAUNCHERS = frozenset({"sh", "bash", "dash", "zsh", "fish", "env", "cmd", "powershell", "pwsh", "memhub"})
_MAX_LAUNCHERS = 6


def own_process() -> str:
    return process_named(os.getpid())


def process_named(pid: int) -> str:
    return f"{_pid_space()}:{pid}"


def host_process() -> str | None:
    """The tool that started this process, looking past shells."""
    pid = os.getppid()
    for depth in range(_MAX_LAUNCHERS):
        if (found := _name_and_parent(pid)) is None:
            return None
        name, parent = found
        is_redirector = sys.platform == "win32" and depth == 0 and name == "python"  # A virtual environment's.
        if name not in _LAUNCHERS and not is_redirector:
            return f"{_pid_space()}:{pid}"
        pid = parent
    return None


def has_ended(process: str | None) -> bool:
    """True only when that is certain. A process in another container cannot be seen from here."""
    space, _, pid = (process or "").partition(":")
    return space == _pid_space() and pid.isdecimal() and not is_running(int(pid))


@cache
def _pid_space() -> str:
    with suppress(OSError):
        return str(Path("/proc/self/ns/pid").stat().st_ino)
    return sys.platform


def _name_and_parent(pid: int) -> tuple[str, int] | None:
    if sys.platform == "linux":  # Every hook comes here, and psutil is slow to import.
        with suppress(OSError):
            head, _, tail = Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")
            return head.partition("(")[2], int(tail.split()[1])
    else:
        import psutil

        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            return process.name().lower().removesuffix(".exe"), process.ppid()
    return None
