"""How the app is to start, whether as `memhub-app` or as `memhub app`."""

from typing import NamedTuple

# Makes the program be the window of an app that is already running.
WINDOW_OPTION = "--window-process"
HELP = {
    "port": "Default: 38787, or any free port if that is taken.",
    "background": "Start in the tray without opening the window.",
    "browser": "Use the default browser in place of the window.",
}


class Options(NamedTuple):
    port: int | None = None
    background: bool = False
    browser: bool = False
