"""Linux: a desktop entry in the user's autostart folder."""

import os
import re
from pathlib import Path

from platformdirs import user_config_path

from memhub.system.files import write_atomically
from memhub.upkeep.login import Entry

# An entry's program may not have = in its path, and GLib looks for it before it reads %% as %.
_THROUGH_SHELL = ["/bin/sh", "-c", 'exec "$0" "$@"']
_ESCAPES = {"\\": "\\", "\n": "n", "\r": "r", "\t": "t"}
_UNESCAPES = {letter: character for character, letter in _ESCAPES.items()} | {"s": " "}


class DesktopEntry:
    def __init__(self) -> None:
        self._path = user_config_path() / "autostart" / "memhub.desktop"
        self.location = str(self._path)

    def read(self) -> Entry | None:
        try:
            values = _main_group(self._path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        command = _split(values.get("Exec", ""))
        is_off = values.get("Hidden") == "true" or values.get("X-GNOME-Autostart-enabled") == "false"
        return Entry(command[3:] if command[:3] == _THROUGH_SHELL else command, not is_off)

    def write(self, command: list[str]) -> None:
        words = _THROUGH_SHELL + command if {"%", "="} & set(command[0]) else command
        values = {
            "Type": "Application",
            "Name": "MemHub",
            "Icon": "memhub",
            "TryExec": command[0],  # So that the entry is passed over once the package has been removed.
            "Exec": " ".join(map(_quoted, words)),
            "Terminal": "false",
        }
        lines = ["[Desktop Entry]", *(f"{name}={_escaped(value)}" for name, value in values.items()), ""]
        self._path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._path, os.fsencode("\n".join(lines)), mode=0o644)

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)


def _main_group(path: Path) -> dict[str, str]:
    group = os.fsdecode(path.read_bytes()).partition("[Desktop Entry]")[2].partition("\n[")[0]
    pairs = (line.partition("=") for line in group.split("\n"))
    return {name.strip(): _unescaped(value.strip(" \r")) for name, _, value in pairs}


def _escaped(value: str) -> str:
    return "".join(f"\\{_ESCAPES[character]}" if character in _ESCAPES else character for character in value)


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda match: _UNESCAPES.get(match[1], match[0]), value)


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w/.-]+", word, re.ASCII):
        return word
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%") + '"'


def _split(line: str) -> list[str]:
    words = re.findall(r'"((?:\\.|[^"\\])*)"|(\S+)', line, re.DOTALL)
    return [(bare or re.sub(r"\\(.)", r"\1", quoted)).replace("%%", "%") for quoted, bare in words]
