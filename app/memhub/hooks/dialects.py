"""How each tool takes context from a hook."""

import json
import os
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

# From the hook's name and the text to what the tool expects: JSON, or the text itself.
Shape = Callable[[str, str], dict[str, Any] | str]


class Dialect(NamedTuple):
    shape: Shape
    # When the briefing is given: at every start event; once, because the event repeats; with the first prompt; or
    # before each model call, because the tool keeps it for no longer.
    briefs: Literal["at_start", "once", "with_prompt", "each_call"] = "at_start"
    # Whether a resumed conversation still holds what its start hook printed before.
    keeps_briefing: bool = True
    # Whether the tool passes on what its prompt hook prints. If not, it is told after its next call.
    hears_prompts: bool = True
    # How an edit is stopped, and whether the model can be told something without stopping it.
    refusal: Callable[[str], dict[str, Any] | str] = str
    hears_warnings: bool = False
    # What is printed when there is nothing to say.
    silence: str = ""
    # Whether hooks run in the project. Otherwise they run in the tool's settings folder, which must not pass for it.
    runs_in_project: bool = True
    # The only tools that edit, where a hook cannot be limited to them.
    edit_tools: tuple[str, ...] = ()
    # Events that another of our hooks answers.
    repeated_events: tuple[str, ...] = ()

    def word(self, hook: str, text: str, *, stop: bool = False) -> str:
        answer = self.refusal(text) if stop else self.shape(hook, text)
        return (answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)) + "\n"


_EVENTS = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "pre-edit": "PreToolUse",
    "tool-used": "PostToolUse",
    "tool-failed": "PostToolUseFailure",
    "subagent-start": "SubagentStart",
}


def _nested(events: dict[str, str]) -> Shape:
    return lambda hook, text: {"hookSpecificOutput": {"hookEventName": events[hook], "additionalContext": text}}


def _denial(text: str) -> dict[str, Any]:
    return {"permissionDecision": "deny", "permissionDecisionReason": text}


def _nested_denial(text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **_denial(text)}}


_PLAIN = Dialect(lambda hook, text: text)
_CLAUDE = Dialect(_nested(_EVENTS), refusal=_nested_denial, hears_warnings=True)
_VSCODE_EDITS = (
    *("create_file", "replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file"),
    *("apply_patch", "edit_notebook_file", "editFiles"),
)
# Windsurf's successor. It too runs Claude Code's hooks as well as its own.
_DEVIN = _CLAUDE._replace(
    hears_warnings=False, briefs="once", refusal=lambda text: {"decision": "block", "reason": text}
)

DIALECTS = {
    "claude-code": _CLAUDE,
    "codex": _CLAUDE,
    # Qwen Code drops context that is given before a tool call. Whether the other two pass it on is not known.
    "qwen": _CLAUDE._replace(hears_warnings=False, keeps_briefing=False),
    # It runs Claude Code's hooks as well as its own, and before every call, whatever their matchers say.
    "vscode": _CLAUDE._replace(hears_warnings=False, briefs="once", edit_tools=_VSCODE_EDITS),
    "codebuddy": _CLAUDE._replace(hears_warnings=False),
    # Given context at the start, Gemini CLI loses the first prompt when the conversation is resumed.
    "gemini": Dialect(
        _nested(_EVENTS | {"prompt": "BeforeAgent", "tool-used": "AfterTool"}),
        briefs="with_prompt",
        refusal=lambda text: {"decision": "deny", "reason": text},
    ),
    "copilot": Dialect(lambda hook, text: {"additionalContext": text}, refusal=_denial, keeps_briefing=False),
    "cursor": Dialect(
        lambda hook, text: {"additional_context": text},
        briefs="once",
        hears_prompts=False,
        runs_in_project=False,
        refusal=lambda text: {"permission": "deny", "user_message": text, "agent_message": text},
    ),
    "cline": Dialect(
        lambda hook, text: {"cancel": False, "contextModification": text},
        refusal=lambda text: {"cancel": True, "errorMessage": text},
        briefs="once",
        hears_warnings=True,
        edit_tools=("editor", "apply_patch", "write_to_file", "replace_in_file"),
        # The CLI has our plugin, and runs the extension's hook files too, under these names.
        repeated_events=("agent_start", "tool_call"),
    ),
    # These two take context only before a model call.
    "hermes": Dialect(
        lambda hook, text: {"context": text}, briefs="once", refusal=lambda text: {"action": "block", "message": text}
    ),
    "antigravity": Dialect(
        lambda hook, text: {"injectSteps": [{"ephemeralMessage": text}]},
        briefs="each_call",
        silence="{}\n",
        runs_in_project=False,
    ),
    # Some builds fire the start event at every prompt.
    "kiro": _PLAIN._replace(briefs="once"),
    # A resumed session keeps the system prompt that it began with.
    "mimo": _PLAIN._replace(briefs="once"),
}


def identify(client: str, fields: dict[str, Any]) -> tuple[str, Dialect]:
    """The tool that really ran the hook. Several run Claude Code's hooks, and VS Code runs Copilot CLI's."""
    names_event = "hook_event_name" in fields or "hookEventName" in fields
    if client == "claude-code" and "cursor_version" in fields:
        client = "cursor"
    elif (client == "windsurf" and names_event) or (
        client == "claude-code" and "DEVIN_PROJECT_DIR" in os.environ and "transcript_path" not in fields
    ):
        return "windsurf", _DEVIN
    elif (client == "copilot" and names_event) or (client == "claude-code" and "timestamp" in fields):
        client = "vscode"
    return client, DIALECTS.get(client, _PLAIN)
