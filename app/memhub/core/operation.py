"""Declaring an operation: one typed function, from which its command, route and reference are made."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from msgspec import Meta, Struct, to_builtins

from memhub.core.call import Call
from memhub.core.inputs import Parameter, Verbatim
from memhub.core.text import Text, Translate

Function = TypeVar("Function", bound=Callable[..., Any])

_PROJECT = Parameter(
    name="project",
    annotation=str | None,
    help="A project's name or folder, or 'global' for what applies to every project. Default: the current folder's.",
    default=None,
)
IDEMPOTENCY_KEY = Parameter(
    name="idempotency_key",
    annotation=Annotated[str, Meta(max_length=256)] | None,
    help="Any text that names this request. Sent again with it within 7 days, the request changes nothing more.",
    default=None,
    verbatim=True,
)


class Effect(StrEnum):
    READ = "read"
    WRITE = "write"
    DESTROY = "destroy"


@dataclass(frozen=True)
class Operation:
    name: str
    function: Callable[..., Any]
    effect: Effect
    person_only: bool
    scoped: bool
    about_all_projects: bool
    lock: Literal["whole", "manual"]
    internal: bool

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def summary(self) -> str:
        return " ".join(self.description.split("\n\n")[0].split())

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

    @property
    def result_type(self) -> Any:
        return self._hints["return"]

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """The inputs: the function's own, less the `Call`, plus `project` if it is scoped and a key if it writes."""
        own = [
            _parameter(declared, self._hints[name])
            for name, declared in inspect.signature(self.function).parameters.items()
            if self._hints[name] is not Call
        ]
        if self.scoped:
            own.append(_PROJECT)
        if self.effect is not Effect.READ and not self.internal:
            own.append(IDEMPOTENCY_KEY)
        return tuple(own)


REGISTRY: dict[str, Operation] = {}
BY_FUNCTION: dict[Callable[..., Any], Operation] = {}


def operation(
    name: str,
    effect: Effect,
    *,
    person_only: bool = False,
    scoped: bool = False,
    about_all_projects: bool = False,
    lock: Literal["whole", "manual"] = "whole",
    internal: bool = False,
) -> Callable[[Function], Function]:
    """Register `function(call, ...)`, which returns a msgspec Struct.

    Its docstring is the help. Each parameter is `Annotated[type, "help"]`; those before `*` are the
    command's positional arguments.

    - `person_only`: refused to agents.
    - `scoped`: takes `project`, which the dispatcher resolves into `call.scope`.
    - `about_all_projects`: every checkout is looked at first, and not only those of the call's own project.
    - `lock="manual"`: a write that also does file, model or network work, and so enters
      `call.transaction()` itself, briefly.
    - `internal`: bookkeeping of our own front ends. It has no command, route or activity row, and is not
      covered by the compatibility promise.
    """

    def register(function: Function) -> Function:
        if name in REGISTRY:
            raise ValueError(f"The operation {name} is declared twice")
        REGISTRY[name] = BY_FUNCTION[function] = Operation(
            name, function, effect, person_only, scoped, about_all_projects, lock, internal
        )
        return function

    return register


def _parameter(declared: inspect.Parameter, hint: Any) -> Parameter:
    notes = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
    return Parameter(
        name=declared.name,
        annotation=hint,
        help=next((note for note in reversed(notes) if isinstance(note, str)), ""),
        default=declared.default,
        positional=declared.kind is not declared.KEYWORD_ONLY,
        verbatim=Verbatim in notes,
    )


def builtins(value: Any, translate: Translate = str) -> Any:
    """A result as plain JSON data, with our sentences in the reader's language."""
    return to_builtins(value, enc_hook=lambda text: Text.worded(text, translate))


AllProjects = Annotated[bool, "Include every project."]
DryRun = Annotated[bool, "Show the changes, and make none."]
Limit = Annotated[int, Meta(ge=1, le=1000), "The most to list."]
RevisionRead = Annotated[str | None, "The revision that you read. If it has changed since, nothing is saved."]


class Deleted(Struct):
    """What every `delete` returns: the ids, or the names of things that have none."""

    deleted: list[str]
