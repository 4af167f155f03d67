"""Running the installed `memhub` command, and git."""

import json
import subprocess
import sys
import time
from pathlib import Path

MEMHUB = str(Path(sys.executable).with_name("memhub.exe" if sys.platform == "win32" else "memhub"))


class Cli:
    def __call__(self, *arguments, check=True, input="", **options):
        finished = subprocess.run(
            [MEMHUB, *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            input=input,
            timeout=120,
            **options,
        )
        assert "Traceback" not in finished.stderr, finished.stderr
        assert not check or finished.returncode == 0, finished.stderr
        return finished

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)


def git(folder, *arguments, **options):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]
    command = ["git", "-C", str(folder), *identity, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8", **options).stdout.strip()


def make_repository(folder, files=None, remote=None):
    """A git repository with one commit, unlike any other."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    commit(folder, files or {}, message=f"Start {folder}")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def commit(folder, files, message="Change"):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", message)


def wait_until(condition, timeout=30):
    """What `condition` returns once it is true. The timeout only keeps a failing test from hanging."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true"
        time.sleep(0.03)
    return result
