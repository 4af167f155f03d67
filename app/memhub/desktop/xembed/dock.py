"""The icon as a small X window, docked in whichever tray is running."""

import select
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from Xlib import X, Xutil
from Xlib.display import Display
from Xlib.error import ConnectionClosedError, DisplayError, XError
from Xlib.protocol.event import ClientMessage

from memhub.core.paths import Home
from memhub.desktop import icon
from memhub.desktop.menu import Entry, View
from memhub.desktop.placement import Box
from memhub.desktop.tray import NoTray
from memhub.desktop.xembed.painting import Visual, paint, visual_for
from memhub.desktop.xembed.popups import Popups

_SIZE, _LARGEST = 24, 192  # The tray chooses the size. A larger picture would not fit in one request.
_REQUEST_DOCK, _XEMBED_VERSION, _XEMBED_MAPPED = 0, 0, 1
_POINTER_EVENTS = X.ButtonPressMask | X.ButtonReleaseMask | X.EnterWindowMask | X.LeaveWindowMask
_MENU_BUTTONS = (X.Button1, X.Button3)


class DockedIcon:
    """Only the thread in `run` speaks to X. Any thread may call the other methods."""

    def __init__(self, home: Home, choose: Callable[[Entry], None]) -> None:
        try:
            self._display = Display()
        except (DisplayError, ConnectionClosedError, OSError) as error:
            raise NoTray(str(error)) from error
        self._display.set_error_handler(lambda *_: None)  # A tray can go at any moment, and our window with it.
        self._root = self._display.screen().root
        self._root.change_attributes(event_mask=X.StructureNotifyMask)  # A new tray announces itself there.
        self._selection = self._display.get_atom(f"_NET_SYSTEM_TRAY_S{self._display.get_default_screen()}")
        self._popups = Popups(home, choose)
        self._alarm, self._bell = socket.socketpair()
        self._view: View | None = None
        self._window: Any = None
        self._visual = Visual.of_screen(self._display)
        self._is_pressed = self._is_stopped = False

    def run(self) -> None:
        """Return once stopped, or once the display has gone."""
        with self._alarm, self._bell, self._popups, suppress(ConnectionClosedError):
            while not self._is_stopped:
                self._display.flush()
                while self._display.pending_events():
                    with suppress(XError):
                        self._handle(self._display.next_event())
                    self._display.flush()
                if self._alarm in select.select([self._display, self._alarm], [], [])[0]:
                    self._alarm.recv(1024)
                    with suppress(XError):
                        self._refresh()
            self._display.close()

    def show(self, view: View | None) -> None:
        """None takes the icon out of the tray."""
        if view != self._view:
            self._view = view
            self._wake()

    def stop(self) -> None:
        self._is_stopped = True
        self._wake()

    def _wake(self) -> None:
        with suppress(OSError):
            self._bell.send(b"!")

    def _refresh(self) -> None:
        if not self._view:
            self._leave()
        elif self._window is not None:
            self._paint(self._view)
        elif (tray := self._display.get_selection_owner(self._selection)) != X.NONE:
            self._dock(tray)

    def _handle(self, event: Any) -> None:
        if event.type == X.ClientMessage and event.client_type == self._display.get_atom("MANAGER"):
            if event.data[1][1] == self._selection:
                self._leave()
                self._refresh()
        elif self._window is None or getattr(event, "window", None) != self._window or not (view := self._view):
            return
        elif event.type == X.DestroyNotify or (event.type == X.ReparentNotify and event.parent == self._root):
            self._leave()  # The tray has ended. Left alone, the icon would become a window of its own.
        elif event.type in (X.Expose, X.ConfigureNotify):
            self._paint(view)
        else:
            self._follow_pointer(event, view)

    def _follow_pointer(self, event: Any, view: View) -> None:
        if event.type == X.EnterNotify and event.mode == X.NotifyNormal:
            self._popups.show_tip(view.title, self._place())
        elif event.type == X.LeaveNotify and not self._is_pressed:
            self._popups.hide_tip()
        elif event.type == X.ButtonPress:
            self._is_pressed = event.detail in _MENU_BUTTONS
        # Not before the release: until then the pointer is ours, and the menu could not take it.
        elif event.type == X.ButtonRelease and self._is_pressed:
            self._is_pressed = False
            self._popups.show_menu(view.menu, self._place())

    def _dock(self, tray: Any) -> None:
        atom = self._display.get_atom
        self._visual = visual = visual_for(self._display, tray)
        self._window = window = self._root.create_window(
            *(0, 0, _SIZE, _SIZE, 0, visual.depth, X.InputOutput, visual.id),
            event_mask=X.ExposureMask | X.StructureNotifyMask | _POINTER_EVENTS,
            **visual.see_through(self._root),
        )
        window.set_wm_class("memhub", "MemHub")
        window.set_wm_name("MemHub")
        window.set_wm_normal_hints(flags=Xutil.PMinSize, min_width=_SIZE, min_height=_SIZE)
        window.change_property(atom("_XEMBED_INFO"), atom("_XEMBED_INFO"), 32, [_XEMBED_VERSION, _XEMBED_MAPPED])
        request = (32, (X.CurrentTime, _REQUEST_DOCK, window.id, 0, 0))
        tray.send_event(ClientMessage(window=tray, client_type=atom("_NET_SYSTEM_TRAY_OPCODE"), data=request))

    def _leave(self) -> None:
        window, self._window, self._is_pressed = self._window, None, False
        if window is not None:
            window.destroy()
            self._popups.hide_tip()

    def _paint(self, view: View) -> None:
        room = self._window.get_geometry()
        size = min(room.width, room.height, _LARGEST)
        picture = icon.render(size, view.state, is_paused=view.is_paused)
        paint(self._window, self._visual, picture, (room.width - size) // 2, (room.height - size) // 2)

    def _place(self) -> Box:
        corner, room = self._root.translate_coords(self._window, 0, 0), self._window.get_geometry()
        return Box(corner.x, corner.y, room.width, room.height)
