"""`memhub-app` from an installer: it restarts when it is upgraded, and quits when it is removed."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

import psutil

from memhub.desktop import main as app
from memhub.desktop import system
from memhub.desktop.options import WINDOW_OPTION
from memhub.system.installation import is_passing_through
from memhub.system.processes import NO_CONSOLE_WINDOW

_CHECK_SECONDS = 2
# Finder deletes the old app before it copies the new one. The other installers swap the program at once.
_CHECKS_UNTIL_REMOVED = 30 if sys.platform == "darwin" else 2


def main() -> None:
    if is_passing_through():
        system.provide_streams()
        system.alert(
            "Drag MemHub into Applications, and open it from there.\n请将 MemHub 拖入“应用程序”，再从那里打开。"
        )
        sys.exit(1)
    restart: list[str] = []
    if WINDOW_OPTION not in sys.argv:
        if sys.platform == "darwin":
            adopt_shell_path()
        threading.Thread(target=_follow_program, args=(restart,), name="memhub-upgrades", daemon=True).start()
    try:
        app.main()
    except Exception:  # noqa: BLE001 - PyInstaller would show it in a dialog, and the app would wait for a window
        traceback.print_exc()
        sys.exit(1)
    finally:
        if restart and sys.platform == "win32":
            subprocess.Popen(restart, creationflags=NO_CONSOLE_WINDOW)
        elif restart:
            os.execv(restart[0], restart)


def adopt_shell_path() -> None:
    """Finder starts an app with the system's PATH alone, where dispatch would find no AI tool, and no Node."""
    with suppress(KeyError, OSError, subprocess.SubprocessError):
        command = [os.environ["SHELL"], "-i", "-l", "-c", "/usr/bin/env"]
        printed = subprocess.check_output(
            command,
            input=b"",
            stderr=subprocess.DEVNULL,
            timeout=5,
            start_new_session=True,
            creationflags=NO_CONSOLE_WINDOW,
        )
        if found := re.findall(r"^PATH=(.+)", os.fsdecode(printed), re.MULTILINE):
            os.environ["PATH"] = ":".join(dict.fromkeys([*found[-1].split(":"), *os.get_exec_path()]))


def _follow_program(restart: list[str]) -> None:
    """Ask the app to quit once its program has changed. If there is a new one, `restart` becomes its command."""
    ours, absences = _program_identity(), 0
    while absences < _CHECKS_UNTIL_REMOVED:
        time.sleep(_CHECK_SECONDS)
        found = _program_identity()
        absences = 0 if found else absences + 1
        if found and found != ours and _starts():
            options = [word for word in sys.argv[1:] if word != "--background"]
            restart += [sys.executable, *options, *(() if _has_window() else ("--background",))]
            break
    signal.raise_signal(signal.SIGTERM)


def _program_identity() -> tuple[int, int] | None:
    with suppress(OSError):
        status = Path(sys.executable).stat()
        return status.st_ino, status.st_mtime_ns
    return None


def _starts() -> bool:
    with suppress(OSError, subprocess.SubprocessError):
        command = [sys.executable, "--version"]
        subprocess.run(command, input=b"", capture_output=True, timeout=60, creationflags=NO_CONSOLE_WINDOW, check=True)
        return True
    return False


def _has_window() -> bool:
    with suppress(psutil.Error, OSError):
        return any(WINDOW_OPTION in child.cmdline() for child in psutil.Process().children())
    return False
