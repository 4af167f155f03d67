"""How this copy of MemHub was installed."""

import json
import os
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

Kind = Literal["source", "deb", "windows", "macos"]

# `build/make.py` puts this file in the package. A checkout or a wheel has none.
BUILD_FILE = "_build.json"
_MAC_PROGRAMS = Path("/Applications/MemHub.app/Contents/MacOS")


@dataclass(frozen=True)
class Installation:
    kind: Kind = "source"
    # The address of the release feed, if the build was given one.
    feed: str | None = None


@cache
def installation() -> Installation:
    path = Path(__file__).parent.parent / BUILD_FILE
    return Installation(**json.loads(path.read_bytes())) if path.is_file() else Installation()


def program_folder() -> Path:
    """Where an installer's `memhub` and `memhub-app` are, and will be after an upgrade."""
    return _MAC_PROGRAMS if is_passing_through() else Path(sys.executable).parent


def is_passing_through() -> bool:
    """On macOS: running from the disk image, or from the random folder where Gatekeeper puts a download."""
    if sys.platform == "win32" or installation().kind != "macos":
        return False
    is_on_image = sys.executable.startswith("/Volumes/") and bool(os.statvfs(sys.executable).f_flag & os.ST_RDONLY)
    return is_on_image or "/AppTranslocation/" in sys.executable


def app_command() -> list[str]:
    program = Path(sys.executable).with_name("memhub-app.exe" if sys.platform == "win32" else "memhub-app")
    if getattr(sys, "frozen", False) or program.is_file():
        return [str(program)]
    return [sys.executable, "-P", "-m", "memhub.desktop"]  # -P: never import from the working folder.


def bundled_licences() -> dict[str, Path]:
    """Each file, by the name of what it covers. A source install has none: its libraries carry their own."""
    if installation().kind == "source":
        return {}
    beside_package = Path(__file__).parents[2]  # Where a macOS bundle keeps them.
    files = [path for folder in (program_folder(), beside_package) for path in (folder / "licences").glob("*.txt")]
    return {path.stem: path for path in sorted(files, key=lambda path: path.stem.casefold())}
