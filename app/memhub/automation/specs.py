"""Task-specs: the commands that a repository describes in `.tasks.json`."""

# ruff: noqa: RUF012 - msgspec copies a default for each instance

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, structs

from memhub.automation.documents import convert, invalid, read_document
from memhub.automation.terms import DEFAULT_TIMEOUT_MS, Command, Milliseconds, Strict, normalised, require_inside
from memhub.core.errors import InvalidInput, NotFound, unknown
from memhub.core.text import Text

FILE_NAMES = (".tasks.json", "task-specs.json")
_LOG_SUFFIXES = (".log", ".out", ".err")


class Logs(Strict):
    stdout: str = ""
    stderr: str = ""


class Invocation(Strict):
    command: str
    id: str = ""
    title: str = ""
    windows_command: str = ""
    args: list[str] = []
    cwd: str = ""
    env: dict[str, str] = {}
    timeout_ms: Milliseconds = DEFAULT_TIMEOUT_MS

    def commands(self) -> list[Command]:
        program = self.windows_command if sys.platform == "win32" and self.windows_command else self.command
        return normalised(Command(program, self.args, self.id, self.cwd, self.env, self.timeout_ms))


class Spec(Invocation):
    description: str = ""
    ports: list[Annotated[int, Meta(ge=1, le=65535)]] = []
    resources: list[str] = []
    logs: Logs | None = None
    verify: list[str | Invocation] = []

    def checks(self) -> list[Command]:
        return [c for each in self.verify for c in (normalised(each) if isinstance(each, str) else each.commands())]


def spec_file(root: Path) -> Path:
    if found := next((root / name for name in FILE_NAMES if (root / name).is_file()), None):
        return found
    raise NotFound("There is no .tasks.json in {path}. Add one, or give the command itself.", path=root)


def load(path: Path) -> dict[str, Spec]:
    document = read_document(path)
    tasks = document.get("tasks") if isinstance(document, dict) else None
    entries: list[tuple[str, str, Any]]
    if isinstance(tasks, dict):
        entries = [(f"tasks.{id}", id, entry) for id, entry in tasks.items()]
    elif isinstance(tasks, list):
        entries = [(f"tasks[{index}]", "", entry) for index, entry in enumerate(tasks)]
    else:
        raise invalid(path, "tasks", Text("expected a list of tasks, or an object of them by id"))
    specs: dict[str, Spec] = {}
    for field, key, entry in entries:
        spec = convert(entry, Spec, path, field)
        spec.id = (key or spec.id).strip()
        if not spec.id or spec.id in specs:
            raise invalid(path, f"{field}.id", Text("each task needs an id of its own"))
        _check(spec, path, field)
        specs[spec.id] = spec
    return specs


def find_spec(root: Path, id: str) -> Spec:
    specs = load(spec_file(root))
    if id not in specs:
        raise unknown("task-spec", id, specs)
    return specs[id]


def resolved(commands: list[Command], root: Path) -> list[Command]:
    """With each reference to a task-spec replaced by what it runs."""
    found = []
    for command in commands:
        if command.source == "task-spec":
            spec = find_spec(root, command.id)
            found += [structs.replace(each, required=command.required) for each in spec.commands() + spec.checks()]
        else:
            found.append(command)
    return found


def _check(spec: Spec, path: Path, field: str) -> None:
    logs = spec.logs or Logs()
    checks: dict[str, Callable[[], None]] = {
        "cwd": lambda: require_inside(spec.cwd),
        "command": lambda: _require_plain(spec.commands()),
        "verify": lambda: _require_plain(spec.checks()),
        "logs.stdout": lambda: _require_log(logs.stdout),
        "logs.stderr": lambda: _require_log(logs.stderr),
    }
    for name, check in checks.items():
        try:
            check()
        except InvalidInput as error:
            raise invalid(path, f"{field}.{name}", error) from None


def _require_plain(commands: list[Command]) -> None:
    if any(command.source or not command.command for command in commands):
        raise InvalidInput("A task-spec cannot name another. Give the command itself.")


def _require_log(path: str) -> None:
    """Approval covers the command alone, so its log must not be able to replace code."""
    require_inside(path)
    if path and not path.endswith(_LOG_SUFFIXES):
        raise InvalidInput("A log's name ends in one of: {endings}. Rename it.", endings=_LOG_SUFFIXES)
