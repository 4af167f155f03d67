"""Commands made from operations' declarations."""

import sys
from contextlib import suppress
from functools import partial
from typing import Any

import click

from memhub.cli.options import command_line_caller, common_parameters, open_hub, wants_json
from memhub.cli.output import ProgressLine, print_json, print_lines, warn
from memhub.cli.questions import QUESTIONS
from memhub.cli.views import render
from memhub.core.decoding import UNICODE, encoding_of
from memhub.core.errors import HubError, InvalidInput, unknown
from memhub.core.inputs import Parameter
from memhub.core.limits import MAX_REQUEST_BYTES, request_too_large
from memhub.core.operation import Effect, Operation
from memhub.domains import domain_operations, find_operation

# No real argument holds a NUL, so it can mark one that only looks like an option.
_NOT_AN_OPTION = "\0"


class DomainGroup(click.Group):
    def __init__(self, name: str, help: str) -> None:
        super().__init__(name, help=help, params=list(common_parameters()))

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._operations())

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        operations = self._operations()
        if name in operations:
            return command_for(operations[name], name)
        if ctx.resilient_parsing or name.startswith("-"):
            return None
        raise click.UsageError(str(unknown("command", name, operations)), ctx)

    def _operations(self) -> dict[str, str]:
        return {name.partition(".")[2].replace("_", "-"): name for name in domain_operations(str(self.name))}


class _OperationCommand(click.Command):
    operation: Operation

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # "--force is banned here" is text: no option's name holds a space.
        marked = [_NOT_AN_OPTION + arg if arg.startswith("-") and " " in arg.partition("=")[0] else arg for arg in args]
        return super().parse_args(ctx, marked)

    def described_arguments(self) -> list[tuple[str, str]]:
        return [(p.name.upper(), _help(p)) for p in self.operation.parameters if p.positional]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if arguments := self.described_arguments():
            with formatter.section("Arguments"):
                formatter.write_dl(arguments)
        options = [
            record for p in self.get_params(ctx) if isinstance(p, click.Option) and (record := p.get_help_record(ctx))
        ]
        with formatter.section("Options"):
            formatter.write_dl(options)


def command_for(operation_name: str, command_name: str) -> click.Command:
    operation = find_operation(operation_name)
    parameters = [_click_parameter(parameter) for parameter in operation.parameters]
    if operation.effect is not Effect.READ and not operation.person_only:
        parameters.append(click.Option(["--by", "_by"], metavar="NAME", help="Who is doing this. Default: user."))
    command = _OperationCommand(
        command_name,
        params=[*parameters, *common_parameters()],
        callback=partial(_run, operation),
        help=operation.description,
        short_help=operation.summary.partition(". ")[0].rstrip(".") + ".",
    )
    command.operation = operation
    return command


def _run(operation: Operation, /, _by: str | None = None, **given: Any) -> None:
    arguments = {
        parameter.name: _value(parameter, given[parameter.name])
        for parameter in operation.parameters
        if given[parameter.name] not in (None, ())
    }
    hub, caller = open_hub(), command_line_caller(_by)
    if operation.name in QUESTIONS and _can_ask():
        arguments |= QUESTIONS[operation.name](hub, caller, arguments)
    with ProgressLine() as progress:
        result = hub.call(operation.name, arguments, caller, progress=progress)
    if wants_json():
        print_json(result)
    else:
        notices = result.pop("notices", ())
        print_lines(render(operation.name, result))
        for notice in notices:
            warn(f"Note: {notice}")
    if result.get("ok") is False:  # A check that ran to its end, and found a fault.
        raise click.exceptions.Exit(1)


def _can_ask() -> bool:
    return not wants_json() and all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def _value(parameter: Parameter, given: Any) -> Any:
    if isinstance(given, tuple):
        items = [item.removeprefix(_NOT_AN_OPTION) for item in given]
        # One may be a list with commas, but a variable's value is free text.
        return items[0] if len(items) == 1 and parameter.name != "var" else items
    if given == "-" and parameter.name == "text":
        return _read_standard_input()
    return given.removeprefix(_NOT_AN_OPTION) if isinstance(given, str) else given


def _read_standard_input() -> str:
    data = sys.stdin.buffer.read(MAX_REQUEST_BYTES + 1)
    if len(data) > MAX_REQUEST_BYTES:
        raise request_too_large()
    if not (encoding := encoding_of(data, UNICODE)):
        raise InvalidInput("Standard input is not UTF-8 text. Convert it and try again.")
    return data.decode(encoding).removeprefix("\ufeff")


def _click_parameter(parameter: Parameter) -> click.Parameter:
    """Values stay text here: the dispatcher converts them, so that every front end gives the same errors."""
    complete = partial(_complete, parameter)
    if parameter.positional:
        nargs = -1 if parameter.is_list else 1
        return click.Argument([parameter.name], required=parameter.required, nargs=nargs, shell_complete=complete)
    flag = "--" + parameter.name.replace("_", "-")
    if parameter.is_flag:
        flags = flag if parameter.default is False else f"{flag}/--no-{flag[2:]}"
        return click.Option([flags, parameter.name], is_flag=True, default=None, help=_help(parameter))
    return click.Option(
        [flag, parameter.name],
        multiple=parameter.is_list,
        required=parameter.required,
        metavar="N" if "number" in parameter.expected else "TEXT",
        help=_help(parameter),
        shell_complete=complete,
    )


def _help(parameter: Parameter) -> str:
    parts = [parameter.help]
    if parameter.choices:
        parts.append(f"One of: {', '.join(parameter.choices)}.")
    if parameter.is_list and not parameter.positional:
        parts.append("Repeat it, or use commas.")
    if parameter.name == "text":
        parts.append("'-' reads standard input.")
    if not parameter.required and not parameter.is_flag and parameter.default not in (None, ""):
        parts.append(f"Default: {parameter.default}.")
    return " ".join(parts)


def _complete(parameter: Parameter, context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    choices = list(parameter.choices)
    with suppress(HubError):
        if parameter.name in ("project", "move_to"):
            listed = open_hub(context).call("project.list", {}, command_line_caller())
            choices = ["global", *(project["name"] for project in listed["projects"])]
        elif parameter.name == "client":
            listed = open_hub(context).call("client.list", {}, command_line_caller())
            choices = [client["id"] for client in listed["clients"]]
    return [choice for choice in choices if choice.startswith(typed)]
