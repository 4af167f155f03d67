"""What the app asks of the desktop around it."""

import io
import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path

from memhub.system.processes import has_display


def provide_streams() -> None:
    """A windowed program on Windows has no standard streams, and libraries write to them regardless."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, io.StringIO())


def let_others_come_forward() -> None:
    """Windows lets a window take the focus only if the program that the user just started agrees."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.user32.AllowSetForegroundWindow(-1)


def borrow_gtk_bindings() -> None:
    """Load the system's `gi`, and nothing else of the system's, into an environment that has none.

    PyGObject has no wheels. The system's copy works if it was compiled for this version of Python.
    """
    if sys.platform != "linux" or "gi" in sys.modules or find_spec("gi"):
        return
    version = sysconfig.get_python_version()
    folders = ["/usr/lib/python3/dist-packages", *(f"/usr/{n}/python{version}/site-packages" for n in ("lib64", "lib"))]
    spec = PathFinder.find_spec("gi", folders)
    if spec and spec.loader and PathFinder.find_spec("_gi", spec.submodule_search_locations):
        sys.modules["gi"] = module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules["gi"])
        except ImportError:
            del sys.modules["gi"]


def open_in_browser(url: str) -> bool:
    """This may not return until the browser is closed."""
    import webbrowser

    try:
        return webbrowser.open(url)
    except (webbrowser.Error, OSError):
        return False


def open_folder(folder: Path) -> None:
    if sys.platform == "win32":
        os.startfile(folder)
    else:
        _run("open" if sys.platform == "darwin" else "xdg-open", str(folder))


def tell(text: str) -> None:
    with suppress(OSError, ValueError):  # The terminal may have been closed.
        print(text, file=sys.stderr, flush=True)


def alert(text: str) -> None:
    """Put a message where the user will see it: the terminal if there is one, otherwise a dialog too."""
    tell(text)
    if sys.stderr.isatty() or not has_display():
        return
    with suppress(OSError):
        if sys.platform == "win32":
            import ctypes

            warning_in_front = 0x30 | 0x10000
            ctypes.windll.user32.MessageBoxW(None, text, "MemHub", warning_in_front)
        elif sys.platform == "darwin":
            script = ("on run argv", 'display alert "MemHub" message (item 1 of argv)', "end run")
            _run("osascript", *(part for line in script for part in ("-e", line)), "--", text)
        elif shutil.which("zenity"):
            _run("zenity", "--warning", "--no-markup", "--title=MemHub", f"--text={text}")
        elif shutil.which("kdialog"):
            _run("kdialog", "--title=MemHub", f"--sorry={text}")
        else:
            _run("notify-send", "--", "MemHub", text)


def _run(*command: str) -> None:
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=False)
