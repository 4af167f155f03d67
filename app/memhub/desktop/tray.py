"""The tray icon: our menu entries, handed to pystray."""

import html
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from memhub.core.paths import Home
from memhub.desktop import icon, system, toolkit
from memhub.desktop.menu import SEPARATOR, Entry, View
from memhub.resident.spare import writable_folder

_ICON_SIZE = 128


class NoTray(Exception):
    """This desktop cannot show a tray icon."""


def load_toolkit(home: Home) -> None:
    """Load GTK, on Linux. This changes the environment for a moment, so call it before any child can be started."""
    if sys.platform != "linux":
        return
    with suppress(Exception):  # `Tray` meets the same failure, and reports it.
        folder = writable_folder(home, "window")
        temporary = folder / "temporary"
        shutil.rmtree(temporary, ignore_errors=True)  # An app that was killed left its own.
        temporary.mkdir()
        tempfile.tempdir = str(temporary)  # pystray hands the panel its picture as a temporary file.
        toolkit.confine(folder, GDK_GL="disable")  # A menu has no use for the graphics driver, which is large.
        system.borrow_gtk_bindings()
        import pystray
        from gi.repository import Gtk

        if pystray.Icon.HAS_MENU:  # Otherwise GTK has no display, and would abort.
            Gtk.Label(label="MemHub").get_layout().get_size()  # fontconfig picks its cache on first use.
    toolkit.release()


class Tray:
    """Make and run it on the main thread; `show` and `stop` may be called from any."""

    def __init__(self, view: View, choose: Callable[[Entry], None], open_window: Callable[[], None]) -> None:
        self._view, self._choose = view, choose
        try:
            import pystray

            self._pystray = pystray
            self._icon = _icon_class(pystray)("memhub", _picture(view), view.title, self._menu(view.menu))
        except Exception as error:
            raise NoTray(str(error)) from error
        if not self._icon.HAS_MENU:
            raise NoTray("it needs python3-gi and gir1.2-ayatanaappindicator3-0.1")
        if sys.platform == "darwin":
            self._icon.be_an_app(open_window)

    def run(self, on_ready: Callable[[], None]) -> None:
        """Return once stopped. `on_ready` is called as soon as the icon is up."""
        has_started = has_failed = False

        def appear() -> None:
            nonlocal has_started
            has_started = True
            self._icon.visible = True
            on_ready()

        def set_up(_: object) -> None:
            if not has_failed:
                _on_main_thread(appear)

        try:
            self._icon.run(set_up)
        except Exception as error:
            if has_started:
                return
            has_failed = True
            with suppress(Exception):
                self._icon._mark_ready()  # pystray's set-up thread would wait for this, and keep the process alive.
            raise NoTray(str(error)) from error

    def show(self, view: View) -> None:
        _on_main_thread(lambda: self._apply(view))

    def notify(self, title: str, text: str) -> None:
        def pop_up() -> None:
            with suppress(Exception):  # The menu shows it too.
                # Linux desktops read markup in the text.
                self._icon.notify(html.escape(text, quote=False) if sys.platform == "linux" else text, title)

        _on_main_thread(pop_up)

    def stop(self) -> None:
        _on_main_thread(self._icon.stop)

    def _apply(self, view: View) -> None:
        """Replacing a menu closes it under the pointer, so only what changed is touched."""
        before, self._view = self._view, view
        if view.menu != before.menu:
            self._icon.menu = self._menu(view.menu)
        if (view.state, view.is_paused) != (before.state, before.is_paused):
            self._icon.icon = _picture(view)
        self._icon.title = view.title

    def _menu(self, entries: Sequence[Entry]) -> Any:
        return self._pystray.Menu(*map(self._item, entries))

    def _item(self, entry: Entry) -> Any:
        if entry == SEPARATOR:
            return self._pystray.Menu.SEPARATOR
        # Windows takes a lone & to mark a shortcut key.
        label = entry.label.replace("&", "&&") if sys.platform == "win32" else entry.label
        action = self._menu(entry.children) if entry.children else lambda: self._choose(entry)
        is_enabled = bool(entry.children or entry.action)
        checked = None if entry.is_checked is None else lambda _: bool(entry.is_checked)
        return self._pystray.MenuItem(label, action, checked, default=entry.is_default, enabled=is_enabled)


def _picture(view: View) -> Any:
    return icon.render(_ICON_SIZE, view.state, is_paused=view.is_paused)


def _on_main_thread(work: Callable[[], None]) -> None:
    """AppKit and GTK may be touched from the main thread alone. The Windows tray has no such rule."""
    if sys.platform == "darwin":
        from PyObjCTools import AppHelper

        AppHelper.callAfter(work)
    elif sys.platform == "linux":
        from gi.repository import GLib

        GLib.idle_add(work)
    else:
        work()


def _icon_class(pystray: Any) -> Any:
    if sys.platform == "darwin":
        from memhub.desktop import macos

        return macos.Icon
    return pystray.Icon
