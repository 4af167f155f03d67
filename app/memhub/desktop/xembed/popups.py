"""The icon's tooltip and menu. A child draws them, and lives only while one of them shows."""

import json
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

from memhub.core.paths import Home
from memhub.desktop.menu import Entry
from memhub.desktop.notifier.layout import printable
from memhub.desktop.options import POPUP_OPTION
from memhub.desktop.placement import Box
from memhub.desktop.xembed.popup_process import CHOSEN, DISMISSED
from memhub.system.installation import app_command
from memhub.system.processes import NO_CONSOLE_WINDOW

# A pointer may be left on the icon all day.
_TIP_SECONDS = 10


class Popups:
    def __init__(self, home: Home, choose: Callable[[Entry], None]) -> None:
        self._home, self._choose = home, choose
        self._tip: subprocess.Popen[bytes] | None = None
        self._menu: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.hide_tip()
        if menu := self._menu:
            self._menu = None
            menu.kill()

    def show_tip(self, text: str, place: Box) -> None:
        """This child also draws the menu, which a click then gets without waiting for GTK to load."""
        with self._lock, suppress(OSError):
            if not (self._tip or self._menu):
                self._tip = child = _start(self._home)
                threading.Thread(target=self._expire, args=(child,), daemon=True).start()
                _send(child, {"tip": printable(text), "place": place})

    def hide_tip(self) -> None:
        with self._lock:
            if self._tip:
                _end(self._tip)
            self._tip = None

    def show_menu(self, entries: Sequence[Entry], place: Box) -> None:
        with self._lock, suppress(OSError):
            if not self._menu:
                self._menu, self._tip = self._tip or _start(self._home), None
                threading.Thread(target=self._await_choice, args=(self._menu, entries, place), daemon=True).start()

    def _expire(self, child: "subprocess.Popen[bytes]") -> None:
        with suppress(subprocess.TimeoutExpired):
            child.wait(_TIP_SECONDS)
        with self._lock:
            if self._tip is child:
                self._tip = None
                _end(child)

    def _await_choice(self, child: "subprocess.Popen[bytes]", entries: Sequence[Entry], place: Box) -> None:
        """A choice is looked up in the entries that were shown, however the menu has changed since."""
        numbered: list[Entry] = []
        _send(child, {"menu": _described(entries, numbered), "place": place})
        with child:
            answer = child.stdout.readline().split() if child.stdout else []
            is_wanted, self._menu = self._menu is child, None
        if is_wanted and answer[:1] == [CHOSEN]:
            self._choose(numbered[int(answer[1])])
        elif is_wanted and answer != [DISMISSED]:  # There is no GTK. The window, or the browser, has all of the menu.
            self._choose(next(entry for entry in entries if entry.is_default))


def _described(entries: Sequence[Entry], numbered: list[Entry]) -> list[dict[str, Any]]:
    described = []
    for entry in entries:
        numbered.append(entry)
        described.append(
            {
                "number": len(numbered) - 1,
                "label": printable(entry.label),
                "is_enabled": bool(entry.children or entry.action),
                "is_checked": entry.is_checked,
                "children": _described(entry.children, numbered),
            }
        )
    return described


def _start(home: Home) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [*app_command(), POPUP_OPTION, "--home", str(home.root)],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=NO_CONSOLE_WINDOW,
        start_new_session=True,
    )


def _send(child: "subprocess.Popen[bytes]", request: dict[str, Any]) -> None:
    if child.stdin:
        with suppress(OSError, ValueError):
            child.stdin.write(json.dumps(request).encode() + b"\n")


def _end(child: "subprocess.Popen[bytes]") -> None:
    with child:
        child.kill()
