"""One MCP tool. Its schema is written by hand, so that listing tools loads no store and spends few tokens."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

# Runs an operation as the connected client.
Run = Callable[[str, dict[str, Any]], dict[str, Any]]
Schema = dict[str, Any]
# For a tool that writes: a call that is repeated with the same key lands once.
RETRY_KEY: dict[str, Schema] = {"idempotency_key": {"type": "string"}}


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
        given = {name: value for name, value in arguments.items() if value is not None}
        if "reason" in self.properties and not given.get("reason") and "why" in given:
            given["reason"] = given.pop("why")
        answer = self.answer(run, {name: value for name, value in given.items() if name in self.properties})
        if not isinstance(answer, str):
            return answer
        # Gemini CLI adds wait_for_previous to every tool, and a key is of no use to a read.
        known = (*self.properties, *RETRY_KEY, "wait_for_previous")
        if unused := [name[:40] for name, value in given.items() if name not in known and value not in ("", [], {})]:
            answer += f"\nNote: {self.name} does not take {', '.join(unused[:10])}, so that was not used."
        return text_result(answer)


@dataclass(frozen=True)
class Profile:
    """What one server offers."""

    instructions: str
    tools: tuple[Tool, ...]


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
