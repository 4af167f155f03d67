"""The window's own process. Each line on its input is a request from the app; when the input ends, so does it."""

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from memhub.core.paths import Home
from memhub.desktop import backdrop, icon, placement, toolkit
from memhub.desktop.placement import Box, Placement
from memhub.desktop.system import borrow_gtk_bindings
from memhub.resident.spare import writable_folder

# What this process prints once a page has loaded.
LOADED = b"memhub-window-loaded"
NO_WEBVIEW2_STATUS, BLANK_STATUS = 3, 4
_LOAD_SECONDS = 30
_REST_SECONDS = 0.2
# GTK does not report every move that is made without the mouse.
_LOOK_SECONDS = 2


def run_window(home: Home) -> NoReturn:
    requests = os.fdopen(0, "rb", buffering=0)  # A windowed build has no sys.stdin.
    first = requests.readline()
    if not first:
        sys.exit(0)
    folder = writable_folder(home, "window")
    toolkit.confine(folder)
    borrow_gtk_bindings()
    _take_our_name()
    import webview

    webview.settings["ALLOW_DOWNLOADS"] = True
    webview.settings["ALLOW_FILE_URLS"] = False
    request, monitors = json.loads(first), _monitors(webview)
    asked = placement.fitted(placement.load(folder), monitors)
    x, y = asked.place or (None, None)
    if asked.place and sys.platform == "linux":  # There, pywebview counts from the first monitor's corner.
        x, y = asked.place[0] - monitors[0].x, asked.place[1] - monitors[0].y
    colour = backdrop.colour(request["theme"])
    window = webview.create_window(
        "MemHub",
        request["url"],
        width=asked.size[0],
        height=asked.size[1],
        x=x,
        y=y,
        screen=webview.screens[0] if monitors else None,
        maximized=asked.is_maximized,
        min_size=placement.MINIMUM_SIZE,
        background_color=colour,
        text_select=True,
    )
    if window and sys.platform == "linux":
        window.events.before_show += lambda: backdrop.paint_gtk_frame(window.native, colour)
    frame = _Frame(window, asked, folder)
    threading.Thread(target=frame.obey, args=(requests,), daemon=True).start()
    threading.Thread(target=frame.keep_placement, daemon=True).start()
    threading.Thread(target=frame.give_up_if_blank, daemon=True).start()
    webview.start(private_mode=False, storage_path=str(folder), icon=_icon_file(folder))
    os._exit(frame.status)  # The toolkit's threads would keep a closed window's process alive.


class _Frame:
    def __init__(self, window: Any, asked: Placement, folder: Path) -> None:
        self.status = 0
        self._window, self._folder = window, folder
        self._tracker = placement.Tracker(asked)
        self._is_minimized, self._is_maximized = False, asked.is_maximized
        self._has_moved, self._noting = threading.Event(), threading.Lock()
        self._has_loaded = threading.Event()
        events = window.events
        events.initialized += self._validate_engine
        events.loaded += self._report_loaded
        events.resized += lambda: self._has_moved.set()
        events.moved += lambda: self._has_moved.set()
        events.minimized += lambda: self._set_state(minimized=True)
        events.maximized += lambda: self._set_state(maximized=True)
        events.restored += lambda: self._set_state()

    def obey(self, requests: Any) -> None:
        for line in requests:
            request = json.loads(line)
            if not self._window.events.shown.wait(20):
                continue
            if request["navigate"]:
                self._window.load_url(request["url"])
            # Only GTK raises a window on `restore`, and on Windows it would undo maximizing.
            if self._is_minimized or sys.platform == "linux":
                self._window.restore()
            self._window.show()
        last_look = threading.Thread(target=self._note_placement, daemon=True)
        last_look.start()
        last_look.join(1)
        os._exit(0)

    def give_up_if_blank(self) -> None:
        """If WebView2 fails to start, pywebview only logs that. The app then uses the browser."""
        if not self._has_loaded.wait(_LOAD_SECONDS):
            os._exit(BLANK_STATUS)

    def keep_placement(self) -> None:
        """Note it whenever the window comes to rest: maximizing gives the new size before it gives the new state."""
        while True:
            self._has_moved.wait(_LOOK_SECONDS)
            self._has_moved.clear()
            if not self._has_moved.wait(_REST_SECONDS):
                self._note_placement()

    def _note_placement(self) -> None:
        window = self._window
        with self._noting, suppress(TypeError):  # It has just been closed.
            if self._is_minimized or not window.events.shown.is_set():
                return
            box = Box(*map(int, (window.x, window.y, window.width, window.height)))
            # pywebview misses GTK's change of state whenever another comes with it.
            is_maximized = window.native.is_maximized() if sys.platform == "linux" else self._is_maximized
            if window.events.closing.is_set() or (is_maximized and sys.platform == "darwin"):  # That is full screen.
                return
            before = self._tracker.placement
            self._tracker.observe(box, is_maximized=is_maximized)
            if self._tracker.placement != before:
                placement.save(self._folder, self._tracker.placement)

    def _validate_engine(self, renderer: str) -> bool:
        """Without WebView2, pywebview would fall back to Internet Explorer, which cannot show our pages."""
        if renderer == "mshtml":
            self.status = NO_WEBVIEW2_STATUS
        return self.status == 0

    def _report_loaded(self) -> None:
        self._has_loaded.set()
        toolkit.release()
        os.write(1, LOADED + b"\n")

    def _set_state(self, *, minimized: bool = False, maximized: bool = False) -> None:
        self._is_minimized, self._is_maximized = minimized, maximized
        self._has_moved.set()


def _monitors(webview: Any) -> list[Box]:
    boxes = [Box(screen.x, screen.y, screen.width, screen.height) for screen in webview.screens]
    if sys.platform == "darwin":  # Its screens count up from the bottom, and its windows down from the top.
        return [box._replace(y=boxes[0].height - box.y - box.height) for box in boxes]
    return boxes


def _icon_file(folder: Path) -> str | None:
    path = folder / ("icon.ico" if sys.platform == "win32" else "icon.png")
    try:
        icon.render(256).save(path)
    except OSError:
        return None
    return str(path)


def _take_our_name() -> None:
    """So that the task bar files the window under MemHub, not under Python."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("MemHub.App")
    elif sys.platform == "linux":
        with suppress(ImportError):
            from gi.repository import GLib

            GLib.set_prgname("memhub")
            GLib.set_application_name("MemHub")
