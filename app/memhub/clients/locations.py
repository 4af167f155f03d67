"""Turning the places named in the catalogue into paths on this computer.

A place starts with `~`, `<app>`, `<config>`, `<data>`, `<local>` or `<documents>`, or with `./` for one inside a
project. Before that may come `windows:`, `macos:` or `linux:`. First of all, `?` marks a file that is used only if it
has content already, and `+` one that is used only if its folder exists.
"""

import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal

System = Literal["windows", "macos", "linux"]

# The variable that moves each, and where it is in the home folder otherwise.
_FOLDERS = {
    "~": ("", ""),
    "<config>": ("XDG_CONFIG_HOME", ".config"),
    "<data>": ("XDG_DATA_HOME", ".local/share"),
    "<local>": ("LOCALAPPDATA", "AppData/Local"),
}
_APP_FOLDERS = {
    "windows": ("APPDATA", "AppData/Roaming"),
    "macos": ("", "Library/Application Support"),
    "linux": _FOLDERS["<config>"],
}


def this_system() -> System:
    systems: dict[str, System] = {"win32": "windows", "darwin": "macos"}
    return systems.get(sys.platform, "linux")


@dataclass(frozen=True)
class Machine:
    system: System = field(default_factory=lambda: this_system())
    home: Path = field(default_factory=Path.home)
    variables: Mapping[str, str] = field(default_factory=lambda: os.environ)

    def folder(self, token: str) -> Path:
        if token == "<documents>":  # OneDrive moves it, and Linux desktops translate its name.
            from platformdirs import user_documents_path

            return user_documents_path()
        variable, usual = _APP_FOLDERS[self.system] if token == "<app>" else _FOLDERS[token]
        return _joined(self.home, self.variables.get(variable) or usual)


@dataclass(frozen=True)
class Locator:
    """One tool's view of the machine, in one project or, with no folder, globally."""

    machine: Machine
    # Pairs of a place and where a variable moves it: ("~/.codex", "$CODEX_HOME").
    moves: tuple[tuple[str, str], ...] = ()
    folder: Path | None = None
    signs: tuple[str, ...] = ()

    def candidates(self, places: Iterable[str]) -> list[Path]:
        return [path for place in places for path in self._expand(place)]

    def choose(self, places: tuple[str, ...]) -> Path | None:
        """The one that the tool reads: the first that exists, else the first in a folder that the tool has made."""
        usable = [path for place in places for path in self._expand(place) if _is_usable(place, path)]
        if len(usable) > 1:
            found = [sign for sign in self.candidates(self.signs) if os.path.lexists(sign)]
            usable.sort(
                key=lambda path: (
                    not os.path.lexists(path),
                    not os.path.lexists(path.parent),
                    not any(path.is_relative_to(sign) for sign in found),
                )
            )
        return usable[0] if usable else None

    def _expand(self, place: str) -> list[Path]:
        system, _, place = place.lstrip("?+").rpartition(":")
        if system not in ("", self.machine.system) or place.startswith("./") != (self.folder is not None):
            return []
        if self.folder:
            return [self.folder / place]
        base, rest = self._moved(place) or (self.machine.folder(place.partition("/")[0]), place.partition("/")[2])
        if "*" not in rest:
            return [_joined(base, rest)]
        pattern, _, inside = rest.partition("*/")
        return [match / inside for match in sorted(base.glob(pattern.rstrip("*") + "*"))]

    def _moved(self, place: str) -> tuple[Path, str] | None:
        for usual, moved in self.moves:
            name, _, inside = moved.removeprefix("$").partition("/")
            if f"{place}/".startswith(f"{usual}/") and (value := self.machine.variables.get(name)):
                base = self.machine.home / value[2:] if value.startswith("~/") else Path(value).absolute()
                return base / inside, place[len(usual) + 1 :]
        return None


@lru_cache(maxsize=512)
def _joined(base: Path, rest: str) -> Path:
    """Listing the tools asks for the same paths hundreds of times, and pathlib is slow to make them."""
    return base / rest


def _is_usable(place: str, path: Path) -> bool:
    try:
        if place.startswith("?"):
            return bool(path.read_bytes().strip())
        return not place.startswith("+") or path.parent.is_dir()
    except OSError:
        return False
