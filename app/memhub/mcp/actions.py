"""A tool that serves several operations, chosen by its `action`, since every listed tool costs tokens."""

from collections.abc import Callable
from typing import Any

from memhub.core.errors import InvalidInput, unknown
from memhub.mcp.tool import Run, with_notices

Result = dict[str, Any]
# An operation; the tool's arguments that it takes, as `ours` or `ours:theirs`; and how to word its result.
Route = tuple[str, str, Callable[[Result], list[str]]]

# An action that leaves out any other argument says so, or the model would think that it had been saved.
_NEVER_MISSED = ("action", "project", "idempotency_key", "timeout", "keep")


def route(routes: dict[str, Route], default: str, run: Run, arguments: dict[str, Any]) -> str:
    action = action_of(arguments, default)
    if action not in routes:
        raise unknown("action", action, routes)
    operation, taken, word = routes[action]
    names = {ours: theirs or ours for ours, _, theirs in (each.partition(":") for each in taken.split())}
    # Models fill in arguments that they do not need with blanks.
    given = {theirs: arguments[ours] for ours, theirs in names.items() if arguments.get(ours) not in (None, "", [])}
    try:
        result = run(operation, given)
    except InvalidInput as error:  # It must name the argument as the model knows it.
        if renamed := next((ours for ours, theirs in names.items() if theirs == error.details.get("name")), None):
            raise InvalidInput(error.template, **error.details | {"name": renamed}) from None
        raise
    unused = [name for name, value in arguments.items() if value and name not in (*names, *_NEVER_MISSED)]
    return with_notices(word(result) + ([f"Not used by {action}: {', '.join(unused)}."] if unused else []), result)


def action_of(arguments: dict[str, Any], default: str = "") -> str:
    return str(arguments.get("action") or default).strip().lower()
