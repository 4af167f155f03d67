"""One MCP tool. Its schema is written by hand, so that listing tools loads no store and spends few tokens."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from memhub.core.errors import InvalidInput

# Runs an operation as the connected client.
Run = Callable[[str, dict[str, Any]], dict[str, Any]]
Schema = dict[str, Any]
# For a tool that writes: a call that is repeated with the same key lands once.
RETRY_KEY: dict[str, Schema] = {"idempotency_key": {"type": "string"}}
_BLANKS = ("", "[]", "{}", '""', '[""]', "null", "undefined")


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    effect: Literal["read", "write", "destroy"]
    # Returns the text for the model, or a whole MCP result.
    answer: Callable[[Run, dict[str, Any]], str | dict[str, Any]]
    properties: dict[str, Schema] = field(default_factory=dict)
    required: tuple[str, ...] = ()

    def listing(self) -> dict[str, Any]:
        schema: Schema = {"type": "object", "properties": self.properties}
        if self.required:
            schema["required"] = list(self.required)
        # Codex runs a tool unasked only if it reads, or is marked as neither destructive nor open-world.
        hints = {"readOnlyHint": True} if self.effect == "read" else {"destructiveHint": self.effect == "destroy"}
        annotations = hints | {"openWorldHint": False}
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": schema,
            "annotations": annotations,
        }

    def call(self, run: Run, arguments: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in arguments.items() if not self._is_left_out(name, value)}
        if "reason" in self.properties and "reason" not in given and "why" in given:
            given["reason"] = given.pop("why")
        if self.effect != "read":
            _refuse_malformed(given)
        answer = self.answer(run, {name: value for name, value in given.items() if name in self.properties})
        result = text_result(answer) if isinstance(answer, str) else answer
        # Gemini CLI adds wait_for_previous to every tool, and a key is of no use to a read.
        known = (*self.properties, *([] if self.effect == "write" else RETRY_KEY), "wait_for_previous")
        if unused := [name[:40] for name in given if name not in known]:
            note = f"Note: {self.name} does not take {', '.join(unused[:10])}, so that was not used."
            if isinstance(answer, str):
                return text_result(f"{answer}\n{note}")
            result["content"].append({"type": "text", "text": note})
        return result

    def _is_left_out(self, name: str, value: Any) -> bool:
        """Models fill in what they mean to leave out with blanks. A shared value may be anything."""
        if value is None or name in (*self.required, "value"):
            return value is None
        items = value if isinstance(value, list) else [value]
        return all(item in ({}, None) or (isinstance(item, str) and item.strip().lower() in _BLANKS) for item in items)


@dataclass(frozen=True)
class Profile:
    """What one server offers."""

    instructions: str
    tools: tuple[Tool, ...]


def _refuse_malformed(arguments: dict[str, Any]) -> None:
    """When a model garbles a call's markup, one argument arrives with the rest of the call inside it."""
    for name, value in arguments.items():
        spill = (
            rf"</(?:\w+:)?(?:parameter|{re.escape(name)})>\s*(?:<(?:\w+:)?parameter name=|</(?:\w+:)?invoke>|<\w+>|\Z)"
        )
        # Text that quotes such markup has the opening tag too.
        if (
            isinstance(value, str)
            and (found := re.search(spill, value))
            and f"<{found[0][2:].partition('>')[0]}" not in value[: found.start()]
        ):
            raise InvalidInput(
                "The call is malformed: '{name}' holds the markup of a tool call, so nothing was saved. "
                "Send it again with each argument on its own.",
                name=name[:40],
            )


def text_result(text: str, *, is_error: bool = False) -> dict[str, Any]:
    # Text alone: given structured content too, Claude Code and Codex show the model only that.
    return {"content": [{"type": "text", "text": text}], "isError": is_error}


def string(description: str = "", choices: tuple[str, ...] = ()) -> Schema:
    return _described({"type": "string"} | ({"enum": list(choices)} if choices else {}), description)


def strings(description: str = "") -> Schema:
    return _described({"type": "array", "items": {"type": "string"}}, description)


def integer(description: str = "") -> Schema:
    return _described({"type": "integer"}, description)


def with_notices(lines: list[str], result: dict[str, Any]) -> str:
    return "\n".join([*lines, *(f"Note: {notice}" for notice in result.get("notices", ()))])


def _described(schema: Schema, description: str) -> Schema:
    return schema | {"description": description} if description else schema
