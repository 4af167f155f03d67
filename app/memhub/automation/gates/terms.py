"""The terms of a quality gate, as recipes spell them, and the commands in them."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, structs

from memhub.automation.models import Gate
from memhub.collab.models import Task
from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.policy import approvals
from memhub.policy.commands import Command, Strict, normalised

Count = Annotated[int, Meta(ge=0)]


class MinimalImplementation(Strict):
    enabled: bool = True
    principles: list[str] = msgspec.field(default_factory=list)
    forbidden_patterns: list[str] = msgspec.field(default_factory=list)
    max_new_files: Count | None = None
    max_lines_per_file: Count | None = None


class DependencyBudget(Strict):
    enabled: bool = True
    max_new_dependencies: Count | None = None
    max_total_size_mb: Annotated[float, Meta(ge=0)] | None = msgspec.field(default=None, name="maxTotalSizeMB")
    allowed_scopes: list[str] = msgspec.field(default_factory=list)
    forbidden_packages: list[str] = msgspec.field(default_factory=list)
    require_justification: bool = False


class Terms(Strict):
    """None is for what was not said, so that a step's terms can be laid over its recipe's."""

    verify_commands: list[str | Command] | None = None
    review_required: bool | None = None
    max_repair_attempts: Annotated[int, Meta(ge=0, le=20)] | None = None
    stop_when: list[str] | None = None
    allowed_actions: list[str] | None = None
    forbidden_actions: list[str] | None = None
    minimal_implementation: MinimalImplementation | None = None
    dependency_budget: DependencyBudget | None = None

    def over(self, base: "Terms") -> "Terms":
        said = {name: value for name, value in structs.asdict(self).items() if value is not None}
        return structs.replace(base, **said)

    def commands(self) -> list[Command]:
        return [command for entry in self.verify_commands or () for command in normalised(entry)]

    def stored(self) -> dict[str, Any]:
        plain: dict[str, Any] = msgspec.to_builtins(self)
        return plain


def terms_of(task_id: str) -> Terms:
    gate = Gate.of(task_id)
    try:
        return msgspec.convert(gate.terms, Terms) if gate else Terms()
    except msgspec.ValidationError as error:  # It came by import, or from a newer version.
        raise InvalidInput(
            "The gate of {id} cannot be read ({cause}). Set it again.", id=task_id, cause=error
        ) from None


def save_gate(call: Call, task: Task, terms: Terms, typed: list[Command] | None = None) -> None:
    """Commands that the user gave are approved by that; an agent's wait. `typed` names them, if not all are new."""
    gate = Gate.of(task.id) or Gate(task_id=task.id)
    gate.terms = terms.stored()
    gate.commit(call, "set", quiet=True)
    for command in terms.commands() if typed is None else typed:
        if command.source == "task-spec":  # What it stands for is put to the user when it is due.
            continue
        if call.caller.is_user:
            approvals.accept_own(command, task.project_id)
        elif not approvals.is_approved(command, task.project_id):
            approvals.ask_to_run(call, command, task.project_id, call.caller.name, task.id)
            call.notice("This will not run until the user approves it: {command}", command=command.line)
