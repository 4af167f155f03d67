"""Steps that the user takes by hand, with the text to copy."""

import json

from msgspec import Struct

from memhub.clients.connection import Connection
from memhub.clients.content import INSTRUCTIONS, SERVER_NAME
from memhub.clients.launcher import shell_line
from memhub.clients.parts import Hooks, ManualStep
from memhub.core.call import Call

_NO_HOOK = ManualStep(
    "It cannot run a hook from a path with a space, so it is not briefed by itself. Ask it to call MemHub's briefing."
)


class GuidedStep(Struct):
    text: str
    snippet: str | None = None


def manual_steps(call: Call, connection: Connection) -> list[GuidedStep]:
    """All the steps for a tool that we cannot edit; for the others, what Connect cannot do."""
    steps = connection.client.manual
    if any(isinstance(part, Hooks) and part.cannot_run(connection.context) for part in connection.client.parts):
        steps = (*steps, _NO_HOOK)
    return [
        GuidedStep(call.translate(step.text), _snippet(connection, step.snippet) if step.snippet else None)
        for step in steps
        if not (connection.folder and step.snippet)
    ]


def _snippet(connection: Connection, kind: str) -> str:
    if kind == "instructions":
        return INSTRUCTIONS
    words = connection.context.command("mcp")
    if kind == "command":
        return shell_line(words, "cmd" if connection.machine.system == "windows" else "posix")
    config = {"mcpServers": {SERVER_NAME: {"command": words[0], "args": words[1:]}}}
    return json.dumps(config, indent=2, ensure_ascii=False)
