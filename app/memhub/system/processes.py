"""Running other programs, and asking after them."""

import os
import sys
from contextlib import suppress
from pathlib import Path

# Set by git for its own hooks; inherited, they would point our git at the wrong repository.
_GIT_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
NO_CONSOLE_WINDOW = 0x08000000 if sys.platform == "win32" else 0


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def git_environment() -> dict[str, str]:
    environment = {k: v for k, v in os.environ.items() if k not in _GIT_LOCATION_VARIABLES}
    return environment | {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}


def git_output(folder: Path, *arguments: str, timeout: float = 10) -> str | None:
    """What a read-only git command prints, or None if git is missing, fails or is too slow.

    The child gets no stdin, which under an MCP client is the protocol pipe.
    """
    import subprocess

    try:
        finished = subprocess.run(
            ["git", "-C", str(folder), "-c", "core.fsmonitor=false", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
            env=git_environment(),
            creationflags=NO_CONSOLE_WINDOW,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return finished.stdout.decode("utf-8", "replace") if finished.returncode == 0 else None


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
