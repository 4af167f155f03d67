"""From a hook's payload to the operation that answers it."""

import os
from collections.abc import Callable
from typing import Any

from memhub.core.call import RUN_VARIABLE, Caller
from memhub.hooks.dialects import Dialect, identify
from memhub.hooks.payload import Payload, understand
from memhub.hooks.telling import Question, say, tell
from memhub.hub import Hub
from memhub.system.process_ids import host_process

# What is printed for these reaches no model, or not in every build of the tool.
_UNHEARD_EVENTS = ("on_session_start", "PreCompress", "PreCompact", "preCompact", "pre_user_prompt", "TaskStart")


def _subagent_start(payload: Payload, dialect: Dialect) -> Question:
    return "briefing.subagent", {"text": payload.prompt}


def _session_start(payload: Payload, dialect: Dialect) -> Question:
    if payload.subagent:
        return _subagent_start(payload, dialect)
    is_unheard = payload.event in _UNHEARD_EVENTS
    return "briefing.start", {
        "afresh": is_unheard or payload.source in ("compact", "clear"),
        "resumes": payload.source == "resume" and dialect.keeps_briefing,
        "compacted": payload.source == "compact",
        "continues": payload.source == "clear",
        "once": dialect.briefs == "once",
        "fleeting": dialect.briefs == "each_call",
        "defer": is_unheard or (dialect.briefs == "with_prompt" and bool(payload.session)),
    }


def _prompt(payload: Payload, dialect: Dialect) -> Question | None:
    brief = dialect.briefs != "at_start" and bool(payload.session)
    # Qwen Code fires this after every tool result too, with no prompt.
    if not (payload.prompt or brief):
        return None
    if not dialect.hears_prompts:
        return "briefing.prepare", {"text": payload.prompt}
    if payload.subagent:
        return _subagent_start(payload, dialect)
    return "briefing.prompt", {"text": payload.prompt, "brief": brief}


def _subagent_stop(payload: Payload, dialect: Dialect) -> Question | None:
    return ("agent.subagent_ended", {}) if payload.subagent else None


def _pre_edit(payload: Payload, dialect: Dialect) -> Question | None:
    if payload.tool.startswith("mcp__"):
        return ("agent.before_call", {"id": payload.call_id}) if payload.subagent and payload.call_id else None
    is_edit = not (payload.tool and dialect.edit_tools) or payload.tool in dialect.edit_tools
    if not (is_edit and payload.files):
        return None
    return "file.before_edit", {"edited": payload.files, "hears_warnings": dialect.hears_warnings}


def _tool_used(payload: Payload, dialect: Dialect) -> Question:
    asked = {"paths": payload.files, "command": payload.command, "with_news": not dialect.hears_prompts}
    if payload.command and payload.status != 0:
        asked |= {"output": payload.output, "has_failed": payload.status is not None}
    return "briefing.after_tool", asked


def _tool_failed(payload: Payload, dialect: Dialect) -> Question:
    return _tool_used(payload._replace(status=1), dialect)


# Each gives None when there is nothing to ask.
HOOKS: dict[str, Callable[[Payload, Dialect], Question | None]] = {
    "session-start": _session_start,
    "prompt": _prompt,
    "pre-edit": _pre_edit,
    "tool-used": _tool_used,
    "tool-failed": _tool_failed,
    "subagent-start": _subagent_start,
    "subagent-stop": _subagent_stop,
}


def answer(hub: Hub, hook: str, client: str, fields: dict[str, Any], working_folder: str | None) -> str:
    """Print the hook's answer, and return it."""
    client, dialect = identify(client, fields)
    payload = understand(fields)
    question = HOOKS[hook](payload, dialect)
    if question is None or payload.event in dialect.repeated_events:
        return say(dialect.silence)
    folder = payload.folder or (working_folder if dialect.runs_in_project else None)
    caller = Caller(client, "hook", folder=folder, session=payload.session, host=host_process(), roots=payload.roots)
    caller = caller._replace(is_in_run=bool(os.environ.get(RUN_VARIABLE)), subagent=payload.subagent)

    def word(told: dict[str, Any]) -> str:
        return dialect.word(hook, told["text"], stop=told.get("stop", False)) if told.get("text") else dialect.silence

    return tell(hub, question, caller, word)
