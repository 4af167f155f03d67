"""Running a gate's commands, and the receipt for a pass."""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from memhub.automation.models import AttemptFailed, CheckReceipt, Run
from memhub.automation.runs import supervisor
from memhub.automation.runs.tool_output import storable
from memhub.core.call import RUN_VARIABLE, Call
from memhub.core.errors import Refused
from memhub.core.operation import builtins
from memhub.core.text import Text, joined
from memhub.policy import approvals
from memhub.policy.commands import Command
from memhub.system.programs import find_program

_OUTPUT_KEPT = 4000


class Result(Struct):
    # A command, or the name of a measure.
    check: str
    status: Literal["passed", "failed", "timed_out"]
    required: bool = True
    exit_code: int | None = None
    seconds: float = 0
    output: str = ""


class ReceiptView(Struct):
    id: str
    created_at: str
    run_id: str
    verifier: str
    commit: str | None
    tree: str | None
    digest: str
    checks: list[str]


def run_command(
    call: Call,
    run: Run,
    command: Command,
    folder: Path,
    changed: Sequence[str] = (),
    is_cancelled: Callable[[], bool] = lambda: False,
) -> tuple[Result, supervisor.Finished | None]:
    """The one place where a gate's or a task-spec's command starts, and so where its approval is demanded."""
    if not approvals.is_approved(command, run.project_id):
        raise Refused("Nobody has approved this command here, so it was not run: {command}", command=command.line)
    log = open_log(call, run, f"$ {command.line}")
    environment = supervisor.run_environment(call.home, run.id, run.tool, folder / command.cwd)
    environment = environment | command.env | {RUN_VARIABLE: run.id}
    result, started = Result(command.line, "failed", command.required), time.monotonic()
    try:
        cwd = _inside(folder, command.cwd)
        words = [_program(command.command, cwd, environment.get("PATH")), *command.args]
        if command.source == "changed-files":
            words += _arguments(changed, cwd, words[0])
            if len(words) == 1 + len(command.args):
                return Result(command.line, "passed", command.required, output=Text("No file to check.")), None
        watch = supervisor.Watch(command.timeout_ms / 1000, is_cancelled=is_cancelled)
        finished = supervisor.supervise(words, cwd, environment, log, watch)
    except (OSError, ValueError) as error:
        result.output = Text("It could not be started: {cause}", cause=error)
        open_log(call, run, result.output)
        return result, None
    if finished.stopped == "cancelled":
        raise AttemptFailed("cancelled", Text("Cancelled."))
    result.status = "passed" if finished.status == 0 else "timed_out" if finished.stopped == "timeout" else "failed"
    result.exit_code, result.seconds = finished.status, round(time.monotonic() - started, 2)
    result.output = "\n".join(filter(None, (storable(t, _OUTPUT_KEPT) for t in (finished.output, finished.errors))))
    if finished.stopped == "too_much_output":
        result.output = joined("\n", (result.output, Text("It was stopped for printing more than 8 MB.")))
    return result, finished


def open_log(call: Call, run: Run, heading: str) -> Path:
    call.home.folder("runs", run.id)
    path = supervisor.log_path(call.home, run.id)
    with path.open("a", encoding="utf-8", newline="") as log:
        log.write(storable(heading, _OUTPUT_KEPT) + "\n")
    return path


def failures(results: Sequence[Result]) -> list[Result]:
    return [result for result in results if result.required and result.status != "passed"]


def outcome(result: Result) -> str:
    if result.status == "timed_out":
        return Text("{check} timed out", check=result.check)
    if result.exit_code is None:
        return Text("{check} failed", check=result.check)
    return Text("{check} failed with status {exit_code}", check=result.check, exit_code=result.exit_code)


def feedback(results: Sequence[Result]) -> str:
    def told(result: Result) -> str:
        output = result.output if isinstance(result.output, Text) else result.output.rstrip()
        return joined(":\n", (outcome(result), output)) if output else joined("", (outcome(result), "."))

    return joined("\n\n", map(told, failures(results)))


def is_beyond_repair(command: Command) -> bool:
    """Its program is to come from PATH and is not there, which no edit to the project would change."""
    is_in_project = "/" in command.command or os.sep in command.command or "PATH" in command.env
    return not is_in_project and not find_program(command.command)


def stored(results: Sequence[Result]) -> list[dict[str, Any]]:
    plain: list[dict[str, Any]] = builtins(list(results))
    return plain


def mint(run: Run, verifier: str, digest: str, tree: str | None = None, commit: str | None = None) -> CheckReceipt:
    """No operation that an agent may call leads here with results of its own making."""
    receipt: CheckReceipt = CheckReceipt.create(
        project_id=run.project_id,
        run_id=run.id,
        task_id=run.task_id,
        verifier=verifier,
        commit_id=commit,
        tree=tree,
        digest=digest,
        results=[result | {"output": ""} for result in run.results],
    )
    return receipt


def latest_receipt(run_id: str) -> ReceiptView | None:
    found = CheckReceipt.latest("run_id = ?", run_id)
    if found is None:
        return None
    passed = [result["check"] for result in found.results if result["status"] == "passed"]
    return ReceiptView(
        found.id, found.created_at, found.run_id, found.verifier, found.commit_id, found.tree, found.digest, passed
    )


def _inside(folder: Path, relative: str) -> Path:
    if not (path := (folder / relative).resolve()).is_relative_to(folder.resolve()):
        raise ValueError(Text("{relative} leads out of the project", relative=relative))
    return path


def _program(name: str, cwd: Path, search_path: str | None) -> str:
    if found := find_program(str(cwd / name) if "/" in name or os.sep in name else name, search_path):
        return found
    raise FileNotFoundError(Text("'{name}' was not found, or is not a program", name=name))


def _arguments(changed: Sequence[str], cwd: Path, program: str) -> list[str]:
    """The tool chose these names, so none may act as an option, or as code in a Windows batch file."""
    inside = [Path(path).relative_to(cwd) for path in changed if Path(path).is_relative_to(cwd)]
    names = [f".{os.sep}{path}" for path in inside]
    if program.lower().endswith((".cmd", ".bat")) and set("".join(names)) & set('&|<>^%!"\n'):
        raise ValueError(Text("a changed file's name holds a character that cmd.exe would act on"))
    return names
