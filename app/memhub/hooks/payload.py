"""What a tool sends to a hook, whatever names it gives the fields."""

import json
import re
from typing import Any, NamedTuple

from memhub.core.patches import patched_files

_MAX_PROMPT_LENGTH = 4000
# For each field, where the tools put it. A dot goes into an object.
_SESSION = ("conversation_id", "session_id", "sessionId", "conversationId", "taskId", "trajectory_id")
_FOLDER = ("cwd", "workspace_roots", "workspaceRoots", "workspacePaths")
_PROMPT = ("prompt", "userPromptSubmit.prompt", "extra.user_message", "user_message", "lastUserInput")
_EVENT = ("hook_event_name", "hookEventName", "hookName", "agent_action_name")
_TOOL = ("preToolUse.toolName", "tool_name")
_TOOL_INPUT = ("tool_input", "toolArgs", "preToolUse.parameters", "toolCall.args", "tool_info")
_FILE = ("file_path", "filePath", "notebook_path", "path", "absolutePath", "TargetFile")
_PATCH = ("command", "patch", "input")
_OUTPUT = (
    "error",
    "error_message",
    "tool_response",
    "tool_response.llmContent",
    "tool_response.output",
    "toolResult.textResultForLlm",
    "tool_output",
)
_EXIT_CODE = r'(?m)^Exit Code: (\d{1,9})$|with exit code (\d{1,9})>|"exitCode": ?(\d{1,9})'
_SUBAGENT = ("agent_id", "agentId")


class Payload(NamedTuple):
    session: str
    folder: str
    prompt: str
    # The tool's own name for the event, and why a conversation starts: startup, resume, clear or compact.
    event: str
    source: str
    # The tool that is about to be called, and the id of that call.
    tool: str
    call_id: str
    # What it reads or changes, as the tool wrote it: absolute, or relative to `folder`. Or what it runs.
    files: list[str]
    command: str
    # The end of what that printed, and its exit code if the tool says.
    output: str
    status: int | None
    subagent: str
    # Every folder of a workspace that has several.
    roots: list[str]


def parse(data: bytes) -> dict[str, Any] | None:
    """The object in `data`; None if it is not (or not yet) a whole one."""
    try:  # Cursor sends several byte-order marks.
        return _as_object(data.decode(json.detect_encoding(data), "replace").lstrip("\ufeff"))
    except ValueError:
        return None


def understand(fields: dict[str, Any]) -> Payload:
    prompt = _text(fields, _PROMPT).strip()
    if len(prompt) > _MAX_PROMPT_LENGTH:  # Around a pasted log, the question is at one end or the other.
        prompt = f"{prompt[: _MAX_PROMPT_LENGTH // 2 - 1]}\n{prompt[-_MAX_PROMPT_LENGTH // 2 :]}"
    folder = _path(_text(fields, _FOLDER))
    roots = next((value for name in _FOLDER if isinstance(value := fields.get(name), list) and len(value) > 1), [])
    event, source, tool = _text(fields, _EVENT), _text(fields, ("source",)), _text(fields, _TOOL)
    arguments = next(filter(None, (_as_object(_find(fields, path)) for path in _TOOL_INPUT)), {})
    files = list(filter(str.isprintable, _files(arguments)))
    return Payload(
        _text(fields, _SESSION),
        folder,
        prompt,
        event,
        source,
        tool,
        _text(fields, ("tool_use_id",)),
        files,
        "" if files else _text(arguments, ("command",))[:_MAX_PROMPT_LENGTH],
        *_outcome(fields),
        _text(fields, _SUBAGENT),
        [_path(root) for root in roots if isinstance(root, str)],
    )


def _outcome(fields: dict[str, Any]) -> tuple[str, int | None]:
    output = _text(fields, _OUTPUT)[-_MAX_PROMPT_LENGTH - 1 :]
    if isinstance(fields.get("exit_code"), int):
        return output, fields["exit_code"]
    codes = re.findall(_EXIT_CODE, output)
    # Codex gives the bare text and no code. The others give a code whenever it is not 0.
    return output, int("".join(codes[-1])) if codes else None if isinstance(fields.get("tool_response"), str) else 0


def _path(written: str) -> str:
    """Cursor on Windows writes a workspace as /c:/work."""
    return re.sub(r"^/(?=[A-Za-z]:[/\\])", "", written)


def _files(arguments: dict[str, Any]) -> list[str]:
    if path := _text(arguments, _FILE):
        return [path]
    listed = next((value for name in ("replacements", "files") if isinstance(value := arguments.get(name), list)), [])
    if paths := [each if isinstance(each, str) else _text(_as_object(each) or {}, _FILE) for each in listed]:
        return list(filter(None, paths))
    return patched_files(_text(arguments, _PATCH))


def _as_object(value: Any) -> dict[str, Any] | None:
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _find(value: Any, path: str) -> Any:
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value[0] if isinstance(value, list) and value else value


def _text(fields: dict[str, Any], paths: tuple[str, ...]) -> str:
    return next((value for path in paths if isinstance(value := _find(fields, path), str) and value), "")
