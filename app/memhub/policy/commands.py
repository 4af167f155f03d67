"""A command that a gate runs and a person approves, and how a typed one is read."""

import re
import shlex
import sys
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from memhub.core.errors import InvalidInput

Milliseconds = Annotated[int, Meta(ge=1, le=86_400_000)]

DEFAULT_TIMEOUT_MS = 600_000

# Quoted text, an escaped character, a separator, or a character that only a shell understands.
_ESCAPED = "" if sys.platform == "win32" else r"\\.|"

_PIECE = re.compile(rf"""'[^']*'|"(?:{_ESCAPED}[^"])*"|{_ESCAPED}(?P<next>&&|\n)|(?P<shell>[|;<>&`]|\$[\w({{])""", re.S)

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*", re.S)


class Strict(Struct, rename="camel", forbid_unknown_fields=True, omit_defaults=True):
    """A misspelt field is an error, since ignoring it could drop a check."""


class Command(Strict):
    command: str = ""
    args: list[str] = []
    id: str = ""
    cwd: str = ""
    env: dict[str, str] = {}
    timeout_ms: Milliseconds = DEFAULT_TIMEOUT_MS
    required: bool = True
    # "task-spec": `id` names an entry of .tasks.json. "changed-files": their paths follow the arguments.
    source: Literal["", "task-spec", "changed-files"] = ""

    @property
    def line(self) -> str:
        """Everything about it that decides what runs, for a person to read."""
        if self.source == "task-spec":
            return f"spec:{self.id}"
        words = [*(f"{name}={shlex.quote(value)}" for name, value in self.env.items())]
        words.append(shlex.join([self.command, *self.args]))
        if self.source == "changed-files":
            words.append("<changed files>")
        return " ".join(words) + (f"  (in {self.cwd})" if self.cwd else "")


def normalised(entry: str | Command) -> list[Command]:
    if isinstance(entry, str):
        return parse(entry)
    require_inside(entry.cwd)
    if entry.source == "task-spec":
        if not entry.id:
            raise InvalidInput("A task-spec check has no id. Name an entry of .tasks.json.")
        return [entry]
    if not entry.command.strip():
        raise InvalidInput("A command is empty. Name the program to run.")
    if entry.args or Path(entry.command).is_absolute():
        return [entry]
    return [
        structs.replace(entry, command=each.command, args=each.args, env=entry.env | each.env)
        for each in parse(entry.command)
    ]


def parse(text: str) -> list[Command]:
    """Commands as a person types them, one a line or joined by `&&`. No shell is involved."""
    lines, start = [], 0
    for piece in _PIECE.finditer(text):
        if piece["shell"]:
            raise InvalidInput(
                "Commands run without a shell, so '{sign}' would not work in: {command}. "
                "Put it in a script, or write: sh -c '…'",
                sign=piece["shell"][0],
                command=text[:200],
            )
        if piece["next"]:
            lines.append(text[start : piece.start()])
            start = piece.end()
    return [_command(words) for line in (*lines, text[start:]) if (words := split_words(line))]


def split_words(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""
    try:
        return list(lexer)
    except ValueError:
        raise InvalidInput("A quotation mark is not closed in: {command}. Close it.", command=line[:200]) from None


def require_inside(path: str) -> None:
    if PureWindowsPath(path).anchor or ".." in PurePosixPath(path.replace("\\", "/")).parts:
        raise InvalidInput("The path {path} leaves the project. Give one inside it.", path=path)


def _command(words: list[str]) -> Command:
    if len(words) == 1 and words[0].startswith("spec:"):
        return Command(id=words[0].removeprefix("spec:"), source="task-spec")
    env = {}
    while len(words) > 1 and _ASSIGNMENT.fullmatch(words[0]):
        name, _, value = words.pop(0).partition("=")
        env[name] = value
    return Command(words[0], words[1:], env=env)
