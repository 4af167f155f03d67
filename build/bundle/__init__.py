"""The steps of `build/make.py`. This file runs before any library is installed."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / ".work"
INSTALLERS = ROOT / "installers"


class BuildError(Exception):
    """A step failed. The message names the way out."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(*command: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """What the command prints. Its messages are shown only if it fails."""
    try:
        finished = subprocess.run(
            command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
        )
    except FileNotFoundError:
        raise BuildError(f"The build needs the program {command[0]}, which is not on the PATH.") from None
    if finished.returncode:
        said = (finished.stdout + finished.stderr)[-6000:]
        raise BuildError(f"{said}\n{Path(command[0]).name} failed with status {finished.returncode}.")
    return finished.stdout


def empty_folder(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def locked_libraries() -> tuple[list[str], str]:
    """The options with which pip or uv installs a build's libraries, and a digest that changes when they do."""
    locks = (ROOT / "locks" / "app.txt", ROOT / "locks" / "build.txt")
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in locks)).hexdigest()
    return ["--require-hashes", *(f"--requirement={path}" for path in locks)], digest
