"""macOS: a launch agent of the user's."""

import os
import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from xml.parsers.expat import ExpatError

from memhub.system.files import write_atomically
from memhub.upkeep.login import Entry

_LABEL = "app.memhub.login"


class LaunchAgent:
    def __init__(self) -> None:
        self._path = Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"
        self.location = str(self._path)

    def read(self) -> Entry | None:
        try:
            agent = plistlib.loads(self._path.read_bytes())
            return Entry(list(map(str, agent["ProgramArguments"])), not (agent.get("Disabled") or _is_disabled()))
        except FileNotFoundError:
            return None
        except (ValueError, ExpatError, KeyError, TypeError):
            return Entry([], False)

    def write(self, command: list[str]) -> None:
        agent = {
            "Label": _LABEL,
            "ProgramArguments": command,
            "RunAtLoad": True,
            "LimitLoadToSessionType": "Aqua",
            "ProcessType": "Interactive",  # Hooks wait for its answers, so it must not be throttled.
            "AbandonProcessGroup": True,
        }
        self._path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._path, plistlib.dumps(agent), mode=0o644)
        if _is_disabled():
            _launchctl("enable", f"/{_LABEL}")

    def remove(self) -> None:
        """It is not unloaded, since that would end the app that it started."""
        self._path.unlink(missing_ok=True)


def _is_disabled() -> bool:
    return re.search(rf'"{re.escape(_LABEL)}" => (disabled|true)', _launchctl("print-disabled")) is not None


def _launchctl(verb: str, service: str = "") -> str:
    if sys.platform != "win32":
        with suppress(OSError, subprocess.TimeoutExpired):
            command = ["launchctl", verb, f"gui/{os.getuid()}{service}"]
            return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=5).stdout
    return ""
