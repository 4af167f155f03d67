"""Copilot CLI: one log of events for a conversation and its subagents."""

from pathlib import Path
from typing import Any

from memhub.history.readers import events
from memhub.history.readers.events import About, Event, Items, Outcome, Unknown, answered, ended, said
from memhub.history.readers.formats import Lines, State

_FAMILIES = ("session", "hook", "system", "assistant", "tool", "model", "subagent", "skill", "permission", "user")


def _parse(record: dict[str, Any], path: Path, state: State) -> Items:
    key, kind, data, at = record["id"], record["type"], record["data"], events.moment(record.get("timestamp"))
    context = (data.get("context") or {}) if kind in ("session.start", "session.resume") else {}
    yield About(path.parent.name, context.get("cwd") or "", context.get("branch") or "", "agentId" in record)
    if kind == "user.message":
        yield from said(key, data["content"], at)
    elif kind == "assistant.message":
        yield from answered(key, data.get("content") or "", at)
    elif kind == "tool.execution_start":
        arguments = data.get("arguments") or {}
        arguments = {"input": arguments} if isinstance(arguments, str) else arguments
        yield from events.called(data["toolCallId"], data["toolName"], arguments, at)
    elif kind == "tool.execution_complete":
        code = (data.get("shellExecution") or {}).get("exitCode") or int(not data["success"])
        yield Outcome(data["toolCallId"], code, (data.get("result") or {}).get("content") or "")
    elif kind == "session.compaction_complete":
        yield Event(key, "compacted", "", at)
    elif kind == "session.error":
        yield ended(key, "limit" if data.get("errorType") in ("rate_limit", "quota") else "error", at)
    elif kind == "abort":
        yield ended(key, "interrupted", at)
    elif kind.partition(".")[0] not in _FAMILIES:
        raise Unknown


FORMATS = {"*/events.jsonl": Lines(_parse)}
