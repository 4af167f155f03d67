"""The tray on Linux: drawn by the panel while there is one that can, and otherwise docked in an XEmbed tray.

Neither loads GTK, which would cost the resident process some 30 MB.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from memhub.core.paths import Home
from memhub.desktop.menu import Entry, View
from memhub.desktop.notifier.item import NotifierItem
from memhub.desktop.tray import NoTray

if TYPE_CHECKING:
    from memhub.desktop.xembed.dock import DockedIcon


class LinuxTray:
    """Has the methods of `Tray`. Any thread may call any of them. At login, the panel may start after the app."""

    def __init__(self, home: Home, view: View, choose: Callable[[Entry], None]) -> None:
        self._home, self._view, self._choose = home, view, choose
        self._docked: DockedIcon | None = None
        self._has_panel = False
        self._lock, self._ended = threading.Lock(), threading.Event()
        self._item: NotifierItem | None = None
        try:
            self._item = NotifierItem(view, choose, self._note_panel)
        except NoTray:
            self._docked = self._start_docked()

    def run(self, on_ready: Callable[[], None]) -> None:
        """Return once stopped, or once the session has ended."""
        if self._item:
            self._item.run(on_ready)
            self.stop()
        else:
            on_ready()
            self._ended.wait()

    def show(self, view: View) -> None:
        if self._item:
            self._item.show(view)
        with self._lock:
            self._view = view
            self._show_docked()

    def notify(self, title: str, text: str) -> None:
        if self._item:
            self._item.notify(title, text)

    def stop(self) -> None:
        for part in (self._item, self._docked):
            if part:
                part.stop()
        self._ended.set()

    def _note_panel(self, has_panel: bool) -> None:
        with self._lock:
            self._has_panel = has_panel
            if not (has_panel or self._docked):
                with suppress(NoTray):
                    self._docked = self._start_docked()
            self._show_docked()

    def _show_docked(self) -> None:
        if self._docked:
            self._docked.show(None if self._has_panel else self._view)

    def _start_docked(self) -> "DockedIcon":
        if os.environ.get("WAYLAND_DISPLAY"):  # Asking X there would start Xwayland, and keep it running.
            raise NoTray("under Wayland it needs a session bus")
        from memhub.desktop.xembed.dock import DockedIcon

        def run() -> None:
            docked.run()
            self.stop()

        docked = DockedIcon(self._home, self._choose)
        docked.show(self._view)
        threading.Thread(target=run, name="memhub-xembed", daemon=True).start()
        return docked
