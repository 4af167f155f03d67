"""A private desktop: Xvfb, a session bus with no services, a window manager and a tray."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from io import BytesIO

from PIL import Image, ImageChops

from tests.support.client_packages import cannot_run
from tests.support.machine import find_program
from tests.support.programs import wait_until

WIDTH, HEIGHT, TRAY_HEIGHT = 1280, 860, 24
ICON, ATTENTION = "#5551d8", "#ffb020"
OPEN, REMEMBER, QUIT = ("Home", "Return"), ("Home", "Down", "Return"), ("End", "Return")
_BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
_WITH_GTK = """
from memhub.desktop.system import borrow_gtk_bindings
borrow_gtk_bindings()
import gi
gi.require_versions({"Gtk": "3.0", "Gdk": "3.0", "WebKit2": "4.1", "AyatanaAppIndicator3": "0.1"})
"""
_READ_CLIPBOARD = """
from gi.repository import Gdk, Gtk
print(Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).wait_for_text() or "")
"""


def program(name):
    return find_program(name) or cannot_run(f"The desktop tests need the program {name}")


class Screen(ExitStack):
    def start(self, folder):
        if subprocess.run([sys.executable, "-c", _WITH_GTK], capture_output=True).returncode:
            cannot_run("The desktop tests need python3-gi, gir1.2-webkit2-4.1 and gir1.2-ayatanaappindicator3-0.1")
        self.variables = {"HOME": str(folder), "LANG": "C.UTF-8", "NO_AT_BRIDGE": "1"}
        size = f"{WIDTH}x{HEIGHT}x24"
        self.server = self._spawn("Xvfb", "-displayfd", "1", "-screen", "0", size, "-nolisten", "tcp", "-noreset")
        self.variables["DISPLAY"] = ":" + self.server.stdout.readline().strip()
        (folder / "bus.conf").write_text(_BUS)
        bus = self._spawn("dbus-daemon", f"--config-file={folder / 'bus.conf'}", "--print-address", "--nofork")
        self.variables["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
        # A window that is mapped while openbox is still starting can be left hidden.
        self._spawn("openbox", "--startup", "/bin/echo ready").stdout.readline()
        self.start_tray()
        return self

    def start_tray(self):
        self.tray = self._spawn("trayer", "--edge", "top", "--height", str(TRAY_HEIGHT), "--SetPartialStrut", "true")
        wait_until(lambda: self.do("search", "--onlyvisible", "--class", "trayer"))

    def _spawn(self, name, *arguments):
        process = subprocess.Popen(
            [program(name), *arguments],
            env=self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.enter_context(process)
        self.callback(process.terminate)
        return process

    def _output(self, *command):
        return subprocess.run(command, env=self.variables, capture_output=True, timeout=30).stdout

    def do(self, *arguments):
        return self._output(program("xdotool"), *map(str, arguments)).decode().strip()

    def picture(self):
        return Image.open(BytesIO(self._output(program("import"), "-silent", "-window", "root", "bmp:-"))).convert(
            "RGB"
        )

    def find(self, colour, area=(0, 0, WIDTH, TRAY_HEIGHT)):
        """The box around the pixels of one colour, by default in the tray; None if there are none."""
        part = self.picture().crop(area)
        red, green, blue = ImageChops.difference(part, Image.new("RGB", part.size, colour)).split()
        return ImageChops.lighter(ImageChops.lighter(red, green), blue).point(lambda n: 255 * (n < 6)).getbbox()

    def windows(self):
        """The app's windows that are on show."""
        named = self.do("search", "--onlyvisible", "--class", "^memhub$").split()  # The icon too.
        return [window for window in named if re.search(r"Geometry: [1-9]\d{3}x", self.do("getwindowgeometry", window))]

    def page_text(self):
        """What the window shows, as a user would copy it."""
        self.do("key", "ctrl+a", "ctrl+c")
        return self._output(sys.executable, "-c", _WITH_GTK + _READ_CLIPBOARD).decode()

    def choose(self, icon_colour, *keys):
        """Open the tray's menu, and work it with the keyboard."""
        self.point_at(icon_colour, "click", 1)
        wait_until(self.shows_menu)
        self.do("sleep", 0.2, "key", "--delay", 120, *keys)

    def point_at(self, icon_colour, *then):
        left, top, right, bottom = wait_until(lambda: self.find(icon_colour))
        self.do("mousemove", 0, HEIGHT - 1, "mousemove", (left + right) // 2, (top + bottom) // 2, *then)

    def shows_menu(self):
        shown = self.do("search", "--onlyvisible", "--class", "").split()
        return any(
            re.search(r"Geometry: [1-5]\d\dx[1-9]\d\d$", self.do("getwindowgeometry", window)) for window in shown
        )

    def environment(self, **more):
        """For the app: this desktop, and the test's own scratch home."""
        return self.variables | dict(os.environ) | more
