"""Qwen Code: a log for each conversation, with messages in Gemini's shape."""

from pathlib import Path
from typing import Any

from memhub.history.readers import events, gemini
from memhub.history.readers.events import About, Event, Items, Unknown, answered, said, text_of
from memhub.history.readers.formats import Lines, State


def _parse(record: dict[str, Any], path: Path, state: State) -> Items:
    key, kind, at = record["uuid"], record["type"], events.moment(record.get("timestamp"))
    is_subagent = path.parent.name != "chats"
    session = path.parent.name if is_subagent else path.stem
    yield About(session, record.get("cwd") or "", record.get("gitBranch") or "", is_subagent)
    parts, extra = (record.get("message") or {}).get("parts") or [], record.get("systemPayload") or {}
    if kind == "user":
        if record.get("provenance", "real_user") == "real_user":
            yield from said(key, extra.get("displayText") or text_of(parts), at)
    elif kind == "assistant":
        yield from answered(key, text_of(parts), at)
        for call in (part["functionCall"] for part in parts if "functionCall" in part):
            yield from events.called(call["id"], call["name"], call.get("args") or {}, at)
    elif kind == "tool_result":
        result = record["toolCallResult"]
        yield gemini.outcome(result["callId"], parts, has_failed=result.get("status") == "error")
    elif kind != "system":
        raise Unknown
    elif record.get("subtype") == "chat_compression":
        yield Event(key, "compacted", "", at)
    elif (event := extra.get("uiEvent") or {}).get("event.name") == "qwen-code.api_error":
        yield events.ended(key, "limit" if event.get("status_code") == 429 else "error", at)


FORMATS = dict.fromkeys(("*/chats/*.jsonl", "*/subagents/*/*.jsonl"), Lines(_parse))
