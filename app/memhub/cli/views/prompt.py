"""Prompt templates in the terminal."""

from memhub.cli.output import facts, table
from memhub.cli.views import Result
from memhub.core.clock import age


def show_list(result: Result) -> list[str]:
    rows = [(p["name"], p["version"], p["kind"], _variables(p), p["description"]) for p in result["prompts"]]
    if not rows:
        return ["There are no prompts. Add one with 'memhub prompt add NAME TEXT'."]
    return table(("PROMPT", "VERSION", "KIND", "VARIABLES", "DESCRIPTION"), rows)


def show_show(result: Result) -> list[str]:
    named = [(name.capitalize(), result[name]) for name in ("name", "description", "kind", "version")]
    return [*facts([*named, ("Variables", _variables(result))]), "", result["text"]]


def show_add(result: Result) -> list[str]:
    variables = ", ".join(_variables(result)) or "none"
    return [f"{result['name']} is at version {result['version']}. Variables: {variables}."]


show_edit = show_revert = show_add


def show_history(result: Result) -> list[str]:
    rows = [(v["version"], age(v["updated_at"]), v["author"], v["text"]) for v in result["versions"]]
    return table(("VERSION", "WHEN", "BY", "TEXT"), rows)


def show_render(result: Result) -> list[str]:
    return [result["text"]]


def _variables(prompt: Result) -> list[str]:
    return [variable["name"] + (" (optional)" if not variable["required"] else "") for variable in prompt["variables"]]
