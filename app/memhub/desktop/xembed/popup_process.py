"""The process that draws a tooltip, and then perhaps a menu. Each line on its input asks for one of them."""

import json
import os
import sys
import threading
from typing import Any, NoReturn

from memhub.core.paths import Home
from memhub.desktop import toolkit
from memhub.desktop.system import borrow_gtk_bindings

# What it prints as it ends. The first is followed by the entry's number.
CHOSEN, DISMISSED = b"chosen", b"dismissed"
_TIP_DELAY_MS, _TIP_GAP = 300, 4
# The second click of a double click keeps the pointer for a moment.
_GRAB_TRIES, _GRAB_PAUSE_MS = 20, 50


def run_popups(home: Home) -> NoReturn:
    os.environ.update(GDK_BACKEND="x11", GDK_GL="disable")  # A menu has no use for the graphics driver.
    toolkit.confine(home.root / "window")
    borrow_gtk_bindings()
    import gi

    gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
    from gi.repository import GLib

    GLib.set_prgname("memhub-popup")
    from gi.repository import Gdk, Gtk

    if not Gtk.init_check()[0]:
        sys.exit(1)
    painter = _Painter(Gtk, Gdk, GLib)

    def obey() -> None:
        for line in os.fdopen(0, "rb"):
            GLib.idle_add(painter.show, json.loads(line))
        os._exit(0)

    sys.excepthook = lambda *_: os._exit(1)  # Or the app would wait for a menu that never comes.
    threading.Thread(target=obey, daemon=True).start()
    Gtk.main()
    os._exit(0)


class _Painter:
    def __init__(self, gtk: Any, gdk: Any, glib: Any) -> None:
        self._gtk, self._gdk, self._glib = gtk, gdk, glib
        self._root = gdk.get_default_root_window()
        self._tip: Any = None
        self._menu: Any = None

    def show(self, request: dict[str, Any]) -> None:
        place = self._gdk.Rectangle()
        place.x, place.y, place.width, place.height = (n // self._root.get_scale_factor() for n in request["place"])
        if "tip" in request:
            self._glib.timeout_add(_TIP_DELAY_MS, self._show_tip, request["tip"], place)
            return
        if self._tip:
            self._tip.hide()
        self._menu = self._build(request["menu"])
        # GTK closes a menu just before it says what was chosen.
        self._menu.connect("deactivate", lambda _: self._glib.idle_add(_answer, DISMISSED))
        self._pop_up(place, _GRAB_TRIES)

    def _pop_up(self, place: Any, tries: int) -> None:
        self._menu.popup_at_rect(self._root, place, self._gdk.Gravity.SOUTH_WEST, self._gdk.Gravity.NORTH_WEST, None)
        if self._menu.get_toplevel().get_visible():
            return
        if not tries:
            _answer(DISMISSED)
        self._glib.timeout_add(_GRAB_PAUSE_MS, self._pop_up, place, tries - 1)

    def _build(self, entries: list[dict[str, Any]]) -> Any:
        menu = self._gtk.Menu()
        for entry in entries:
            if not entry["label"]:
                item = self._gtk.SeparatorMenuItem()
            elif entry["is_checked"] is None:
                item = self._gtk.MenuItem(label=entry["label"], sensitive=entry["is_enabled"])
            else:
                item = self._gtk.CheckMenuItem(label=entry["label"], active=entry["is_checked"])
            if entry["children"]:
                item.set_submenu(self._build(entry["children"]))
            else:
                item.connect("activate", lambda _, answer: _answer(answer), b"%s %d" % (CHOSEN, entry["number"]))
            menu.append(item)
        menu.show_all()
        return menu

    def _show_tip(self, text: str, place: Any) -> None:
        if self._menu:
            return
        self._gtk.Window.set_css_name("tooltip")  # The theme then draws it as one.
        self._tip = tip = self._gtk.Window(type=self._gtk.WindowType.POPUP, type_hint=self._gdk.WindowTypeHint.TOOLTIP)
        tip.add(self._gtk.Label(label=text, margin=_TIP_GAP, visible=True))
        self._gtk.Window.set_css_name("window")
        size, monitor = tip.get_preferred_size()[1], tip.get_display().get_monitor_at_point(place.x, place.y)
        area = monitor.get_geometry()
        is_at_top = place.y < area.y + area.height // 2
        x = min(place.x + (place.width - size.width) // 2, area.x + area.width - size.width)
        tip.move(max(x, area.x), place.y + place.height + _TIP_GAP if is_at_top else place.y - size.height - _TIP_GAP)
        tip.show()


def _answer(answer: bytes) -> NoReturn:
    os.write(1, answer + b"\n")
    os._exit(0)
