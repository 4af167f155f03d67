"""Showing a page: in the window, which is a child process, or failing that in the browser."""

import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from memhub.core.logs import log, log_path
from memhub.core.paths import Home
from memhub.core.text import N_, Translate
from memhub.desktop import system
from memhub.desktop.options import WINDOW_OPTION
from memhub.desktop.window_process import LOADED, NO_WEBVIEW2_STATUS
from memhub.resident.spare import writable_folder
from memhub.system.installation import app_command
from memhub.system.processes import NO_CONSOLE_WINDOW

HOME_PAGE = "/"


class Window:
    def __init__(
        self,
        home: Home,
        sign_in: Callable[[str], str],
        translate: Translate,
        theme: Callable[[], str],
        *,
        use_browser: bool,
    ) -> None:
        """`sign_in` gives a page's address with a ticket that works once."""
        self._home, self._sign_in, self._translate, self._theme = home, sign_in, translate, theme
        self._use_browser = use_browser
        self._child: subprocess.Popen[bytes] | None = None
        self._is_closing = False
        self._lock = threading.Lock()

    @property
    def is_open(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def show(self, path: str = HOME_PAGE) -> None:
        """Bring the window up at `path`. For the home page, an open window is only raised, and keeps its place."""
        with self._lock:
            if self._is_closing or (not self._use_browser and self._send(path)):
                return
            if not self._use_browser:
                try:
                    self._start(path)
                    return
                except OSError as error:
                    log(self._home, "The window could not be started", error)
        threading.Thread(target=self._browse, args=(path,), daemon=True).start()

    def close(self) -> None:
        with self._lock:
            self._is_closing, child = True, self._child
        if child:
            _close_input(child)
            try:
                child.wait(3)
            except subprocess.TimeoutExpired:
                child.kill()

    def _send(self, path: str) -> bool:
        if not (self._child and self._child.stdin and self._child.poll() is None):
            return False
        request = {"url": self._sign_in(path), "navigate": path != HOME_PAGE, "theme": self._theme()}
        try:
            self._child.stdin.write(json.dumps(request).encode() + b"\n")
        except (OSError, ValueError):
            return False
        return True

    def _start(self, path: str) -> None:
        # A file, not a pipe: a browser that the window starts would hold a pipe open.
        output = tempfile.TemporaryFile(dir=writable_folder(self._home, "window"))  # noqa: SIM115 - the watcher closes it
        self._child = subprocess.Popen(
            [*app_command(), WINDOW_OPTION, "--home", str(self._home.root)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            creationflags=NO_CONSOLE_WINDOW,
            start_new_session=True,  # Ctrl+C is for the app, which then closes the window.
        )
        self._send(path)
        threading.Thread(target=self._watch, args=(self._child, output, path), daemon=True).start()

    def _watch(self, child: "subprocess.Popen[bytes]", output: IO[bytes], path: str) -> None:
        status = child.wait()
        _close_input(child)
        with output:
            output.seek(0)
            printed = output.read()
        if status == 0 or self._is_closing:
            return
        log(self._home, f"The window ended with status {status}\n{printed[-4000:].decode(errors='replace')}")
        if LOADED not in printed:  # One that worked and then crashed is worth starting again.
            self._use_browser = True
            threading.Thread(target=self._explain, args=(status,), daemon=True).start()
            self._browse(path)

    def _explain(self, status: int) -> None:
        _ = self._translate
        if status == NO_WEBVIEW2_STATUS:
            advice = _("Install Microsoft's WebView2 Runtime to get the window.")
        elif sys.platform == "win32":
            advice = _("If MemHub came in a ZIP file, Windows may have blocked its libraries: use the installer.")
        elif sys.platform == "linux":
            advice = _("The window needs PyGObject and WebKitGTK (python3-gi and gir1.2-webkit2-4.1).")
        else:
            advice = _("Reinstalling MemHub may mend it.")
        text = _("MemHub's window could not start, so it opens in your browser. {advice} The details are in {path}.")
        # On Linux the browser is a normal way to run MemHub, and a dialog at each start would nag.
        say = system.tell if sys.platform == "linux" else system.alert
        say(text.format(advice=advice, path=log_path(self._home)))

    def _browse(self, path: str) -> None:
        if not system.open_in_browser(self._sign_in(path)):
            text = N_("No browser could be started. Open this address within two minutes: {url}")
            system.alert(self._translate(text).format(url=self._sign_in(path)))


def _close_input(child: "subprocess.Popen[bytes]") -> None:
    if child.stdin:
        with suppress(OSError):
            child.stdin.close()
