"""The options that every command takes, and the hub and caller that they lead to."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from memhub.core.call import AGENT_VARIABLE, PERSON, RUN_VARIABLE, Caller
from memhub.core.paths import Home
from memhub.hub import Hub

Function = TypeVar("Function", bound=Callable[..., Any])


def common_parameters() -> list[click.Option]:
    return [
        click.Option(
            ["--home"],
            metavar="FOLDER",
            help="MemHub's data folder. Default: MEMHUB_HOME, else the usual place for this system.",
            expose_value=False,
            callback=_keep,
        ),
        click.Option(["--json"], is_flag=True, help="Print the result as JSON.", expose_value=False, callback=_keep),
    ]


def common_options(function: Function) -> Function:
    function.__dict__.setdefault("__click_params__", []).extend(reversed(common_parameters()))
    return function


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("memhub.json"))


def open_hub(context: click.Context | None = None) -> Hub:
    return Hub(Home((context or click.get_current_context()).meta.get("memhub.home")))


def working_folder() -> str | None:
    try:
        return str(Path.cwd())
    except OSError:  # It has been deleted, and only the shell knows what it was.
        return os.environ.get("PWD")


def command_line_caller(name: str | None = None) -> Caller:
    if os.environ.get(RUN_VARIABLE):  # Inside a dispatched run, the one at the keyboard is the tool.
        return Caller(os.environ.get(AGENT_VARIABLE) or "unknown", "cli", folder=working_folder())
    return Caller(name or PERSON, "cli", is_person=True, folder=working_folder())


def _keep(context: click.Context, option: click.Parameter, value: Any) -> None:
    """These options mean the same before or after the command's name."""
    if value:
        context.meta[f"memhub.{option.name}"] = value
