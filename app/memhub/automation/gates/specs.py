"""Task-specs: the commands that a repository describes in `.tasks.json`."""

# ruff: noqa: RUF012 - msgspec copies a default for each instance

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from memhub.automation.json_files import convert, invalid, read_document
from memhub.automation.models import Run, Workspace
from memhub.automation.runs import checkouts, checks
from memhub.automation.runs.checks import Result
from memhub.automation.runs.supervisor import MAX_OUTPUT_BYTES
from memhub.automation.runs.tool_output import storable
from memhub.core.call import Call
from memhub.core.errors import InvalidInput, NotFound, Refused, unknown
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.core.text import Text
from memhub.policy import approvals
from memhub.policy.commands import DEFAULT_TIMEOUT_MS, Command, Milliseconds, Strict, normalised, require_inside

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


SpecId = Annotated[str, "The entry's id in .tasks.json."]


class SpecView(Struct):
    id: str
    title: str
    commands: list[str]
    verify: list[str]
    timeout_ms: int
    ports: list[int]
    resources: list[str]
    approved: bool


class Specs(Struct):
    path: str
    specs: list[SpecView]


class Ran(Struct):
    ok: bool
    status: str
    run_id: str
    results: list[Result]


@operation("spec.list", Effect.READ, scoped=True, lock="manual")
def list_specs(call: Call) -> Specs:
    """List the project's task-specs."""
    return _listed(call, spec_file(_root(call)))


@operation("spec.show", Effect.READ, scoped=True, lock="manual")
def show(call: Call, id: SpecId) -> SpecView:
    """Show one task-spec."""
    return _view(call, find_spec(_root(call), id))


@operation("spec.validate", Effect.READ, scoped=True, person_only=True, lock="manual")
def validate(call: Call, path: Annotated[str | None, Verbatim, "The file. Default: the project's."] = None) -> Specs:
    """Check a task-spec file, and run nothing."""
    return _listed(call, call.path(path)) if path else list_specs(call)


@operation("spec.run", Effect.WRITE, scoped=True, lock="manual")
def run(call: Call, id: SpecId, *, verify: Annotated[bool, "Run its verify commands afterwards."] = True) -> Ran:
    """Run a task-spec. Since it comes from the repository, each command first needs the user's approval."""
    root = _root(call)
    spec = find_spec(root, id)
    own = spec.commands()
    commands = own + (spec.checks() if verify else [])
    with call.transaction():
        project_id = call.scope.project_id
        missing = [command for command in commands if not approvals.is_approved(command, project_id)]
        asked = [approvals.ask_to_run(call, command, project_id, call.caller.name, None) for command in missing]
        record = Run(
            kind="check", project_id=project_id, tool=call.caller.name, goal=f"spec:{spec.id}", folder=str(root)
        )
        if not asked:
            record.save(force_insert=True)
    if asked:
        raise Refused(
            "Nothing was run. The user must first approve, in the window or with 'memhub approval approve ID': {asked}",
            asked=[f"[{each.id}] {each.subject}" for each in asked],
        )
    results: list[Result] = []
    for command in commands:
        if not checks.failures(results):
            result, finished = checks.run_command(call, record, command, root)
            results.append(result)
            if finished and command is own[-1]:
                _write_logs(root, spec.logs or Logs(), finished.output, finished.errors)
    failed = checks.failures(results)
    with call.transaction():
        record.results = checks.stored(results)
        record.close(call, "failed" if failed else "unverified", "checks_failed" if failed else None)
        call.touch("finished", "run", record.id, project_id)
    return Ran(not failed, failed[0].status if failed else "passed", record.id, results)


def _write_logs(root: Path, logs: Logs, output: str, errors: str) -> None:
    texts: dict[Path, str] = {}
    for name, text in ((logs.stdout, output), (logs.stderr, errors)):
        path = root.resolve() / name
        if name and path.resolve() == path:  # A link could lead anywhere.
            texts[path] = texts.get(path, "") + storable(text, MAX_OUTPUT_BYTES) + "\n"
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def _root(call: Call) -> Path:
    if call.scope.root:
        return Path(call.scope.root)
    if root := checkouts.root_of(call.home, Workspace(project_id=call.scope.project_id)):
        return root
    raise NotFound("There is no project folder here. Go to one, or name a project that has one.")


def _listed(call: Call, path: Path) -> Specs:
    return Specs(str(path), [_view(call, spec) for spec in load(path).values()])


def _view(call: Call, spec: Spec) -> SpecView:
    commands, verify = spec.commands(), spec.checks()
    is_approved = all(approvals.is_approved(command, call.scope.project_id) for command in commands + verify)
    lines = [command.line for command in commands], [command.line for command in verify]
    return SpecView(spec.id, spec.title, *lines, spec.timeout_ms, spec.ports, spec.resources, is_approved)
