"""The command that tools run to reach MemHub."""

import os
import re
import shlex
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

from memhub.system.installation import installation, program_folder
from memhub.system.programs import find_program

Shell = Literal["posix", "powershell", "cmd"]

_PROGRAM = "memhub.exe" if sys.platform == "win32" else "memhub"
# Where pipx, uv and Homebrew keep a link that they point at each new version.
_LINK_FOLDERS = ("~/.local/bin", "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin")
_NEEDS_NO_QUOTES = re.compile(r"[\w:\\/.~-]+")


def launcher() -> list[str]:
    """This install's console program, by the path that is likeliest to outlive an upgrade."""
    if installation().kind != "source":
        return [str(program_folder() / _PROGRAM)]
    program = next((path for path in _installed_as(sys.executable) if path.is_file()), None)
    if program is None:
        return [sys.executable, "-m", "memhub"]
    usual = [os.path.expanduser(f"{folder}/{_PROGRAM}") for folder in _LINK_FOLDERS]  # noqa: PTH111 - Path is slow
    links = [*usual, find_program(_PROGRAM), sys.argv[0]]
    same = [Path(link).absolute() for link in links if link and is_same_file(link, str(program))]
    return [str(next((link for link in same if link != program), program))]


@cache
def _installed_as(python: str) -> list[Path]:
    scripts = sysconfig.get_path("scripts"), sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))
    return [Path(folder, _PROGRAM) for folder in (str(Path(python).parent), *scripts)]


def is_same_file(first: str, second: str) -> bool:
    with suppress(OSError, ValueError):
        return os.path.samefile(first, second)  # noqa: PTH121 - Path is slow
    return False


def can_run(command: str) -> bool:
    return find_program(command) is not None if not os.path.dirname(command) else os.access(command, os.X_OK)  # noqa: PTH120 - Path drops "./"


def short_form(path: str) -> str:
    """On Windows, a path that needs quotes in its 8.3 form, which needs none. Not every disk keeps those."""
    if sys.platform == "win32" and not _NEEDS_NO_QUOTES.fullmatch(path):
        import ctypes

        buffer = ctypes.create_unicode_buffer(1024)
        if 0 < ctypes.windll.kernel32.GetShortPathNameW(path, buffer, len(buffer)) < len(buffer):
            return buffer.value
    return path


def shell_line(words: list[str], shell: Shell) -> str:
    if shell == "posix":
        return shlex.join(words)
    if shell == "cmd":
        return " ".join(word if _NEEDS_NO_QUOTES.fullmatch(word) else f'"{word}"' for word in words)
    # PowerShell takes curly apostrophes as quotes too, and a quoted program as mere text unless `&` comes first.
    quoted = [w if _NEEDS_NO_QUOTES.fullmatch(w) else "'" + re.sub("(['‘’])", r"\1\1", w) + "'" for w in words]
    return ("& " if quoted[0] != words[0] else "") + " ".join(quoted)
