"""The one place that starts git."""

import errno
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memhub.system.processes import NO_CONSOLE_WINDOW
from memhub.system.programs import find_program

if TYPE_CHECKING:
    from subprocess import CompletedProcess, Popen

# Set by git for its own hooks; inherited, they would point our git at the wrong repository.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE")
# Hooks and monitors are commands from a repository's files, which nobody has approved.
_SETTINGS = (f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "protocol.ext.allow=never")


def git_environment() -> dict[str, str]:
    """For git, and for any program that may run it."""
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
    return environment | {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}


def start_git(
    folder: Path | None, *arguments: str, settings: Sequence[str] = (), variables: Mapping[str, str] | None = None
) -> "Popen[bytes]":
    """Its standard input is a pipe of its own, since ours may be an MCP client's. Raises OSError if git is missing."""
    from subprocess import PIPE, Popen

    if (git := find_program("git")) is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), "git")
    return Popen(
        [git, *(word for setting in (*_SETTINGS, *settings) for word in ("-c", setting)), *arguments],
        cwd=folder,
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        env=git_environment() | {"LC_ALL": "C", **(variables or {})},
        creationflags=NO_CONSOLE_WINDOW,
        start_new_session=os.name == "posix",  # Without a terminal, ssh cannot wait for an answer.
    )


def finish_git(git: "Popen[bytes]", timeout: float) -> "CompletedProcess[bytes]":
    """One that takes too long is ended, and has failed."""
    from subprocess import CompletedProcess, TimeoutExpired

    with git:
        try:
            output, errors = git.communicate(timeout=timeout)
        except TimeoutExpired:
            output, errors = b"", b"timed out"
        finally:
            git.kill()
    return CompletedProcess(git.args, git.returncode, output, errors)


def git_output(folder: Path, *arguments: str, timeout: float = 10) -> str | None:
    """What a read-only command prints, or None if git is missing, fails or is too slow."""
    try:
        finished = finish_git(start_git(folder, *arguments), timeout)
    except OSError:
        return None
    return finished.stdout.decode(errors="replace") if finished.returncode == 0 else None


def failure_cause(errors: bytes) -> str:
    """The first line of git's complaint that is no mere warning, fit to show."""
    from memhub.core.redaction import mask_secrets

    lines = [line.strip() for line in errors.decode(errors="replace").splitlines() if line.strip()]
    causes = [line for line in lines if not line.lower().startswith(("warning:", "hint:"))]
    return mask_secrets(causes[0].removeprefix("fatal: ").rstrip(".")[:300])[0] if causes else "no reason given"
