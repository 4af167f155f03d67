"""`memhub-app`: its options, and the last resort when it fails."""

import argparse
import sys
import threading
from typing import NoReturn

from memhub import __version__
from memhub.core.errors import HubError, as_hub_error, unexpected
from memhub.core.logs import log, log_path
from memhub.core.paths import Home
from memhub.desktop import system
from memhub.desktop.options import HELP, WINDOW_OPTION, Options
from memhub.system.certificates import trust_the_system


def main() -> NoReturn:
    system.provide_streams()
    trust_the_system()
    parser = _parser()
    given, rest = parser.parse_known_args()
    if rest:
        # Not the usual status 2: if a hook was pointed here by mistake, that would block the AI tool.
        parser.exit(1, f"memhub-app does not take '{rest[0]}'. For commands, MCP and hooks, use the program memhub.\n")
    home = Home(given.home)
    if given.window_process:
        from memhub.desktop.window_process import run_window

        run_window(home)
    try:
        launch(home, Options(given.port, given.background, given.browser))
    except HubError as error:
        system.alert(str(error))
        sys.exit(1)
    sys.exit(0)


def launch(home: Home, options: Options, *, as_json: bool = False) -> None:
    """Run the app until it quits. Every failure is logged, and leaves here as a `HubError`."""
    threading.excepthook = lambda failure: log(home, "A thread of the app failed", failure.exc_value)
    try:
        from memhub.desktop.app import run_or_raise

        run_or_raise(home, options, as_json=as_json)
    except HubError:
        raise
    except KeyboardInterrupt:
        return
    except Exception as error:
        log(home, "The app failed", error)
        raise (as_hub_error(error) if isinstance(error, OSError) else unexpected(error, log_path(home))) from error


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("memhub-app", description="Run MemHub in the tray, and open its window.")
    parser.add_argument("--home", metavar="FOLDER", help="MemHub's data folder. Default: MEMHUB_HOME, else the usual.")
    parser.add_argument("--port", type=_port, metavar="N", help=HELP["port"])
    parser.add_argument("--background", action="store_true", help=HELP["background"])
    parser.add_argument("--browser", action="store_true", help=HELP["browser"])
    parser.add_argument("--version", action="version", version=f"MemHub {__version__}")
    parser.add_argument(WINDOW_OPTION, action="store_true", help=argparse.SUPPRESS)
    return parser


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise argparse.ArgumentTypeError("give a number from 0 to 65535")
    return int(text)
