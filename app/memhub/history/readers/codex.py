"""Codex: a rollout for each thread. It has most things twice, as events and as what the model was sent."""

import json
import re
from pathlib import Path
from typing import Any

from memhub.history.readers import events
from memhub.history.readers.events import About, Event, Items, Outcome, Unknown, answered, ended, said, text_of
from memhub.history.readers.formats import Lines, State

_EXIT_CODE = re.compile(r'(?:^Exit code: |^Process exited with code |"exit_code": ?)(\d+)', re.MULTILINE)


def _parse(record: dict[str, Any], path: Path, state: State) -> Items:
    kind, payload = record["type"], record["payload"]
    at = events.moment(record.get("timestamp"))
    if kind == "session_meta" and "thread" not in state:  # A subagent goes on to repeat its parent's.
        source = payload.get("source")
        spawn = source["subagent"] if isinstance(source, dict) and "subagent" in source else None
        parent = payload.get("parent_thread_id") or (
            isinstance(spawn, dict) and spawn["thread_spawn"]["parent_thread_id"]
        )
        state |= {"thread": str(payload["id"]), "own_from": int(payload.get("subagent_history_start_ordinal") or 0)}
        branch = (payload.get("git") or {}).get("branch") or ""
        yield About(parent or payload["id"], payload["cwd"], branch, bool(parent or spawn))
        return
    if record.get("ordinal", state["own_from"]) < state["own_from"]:
        return
    key = f"{state['thread']}:{state['place']}"
    if kind == "compacted":
        yield Event(key, "compacted", "", at)
    elif kind == "event_msg":
        yield from _event(payload, key, at, state)
    elif kind == "response_item":
        yield from _call(payload, at)
    elif kind not in ("session_meta", "turn_context", "world_state", "token_usage_record"):
        raise Unknown


def _event(event: dict[str, Any], key: str, at: str | None, state: State) -> Items:
    item = event["item"] if event["type"] == "item_completed" else {}
    kind = item.get("type") or event["type"]
    # Older rollouts have their messages as plain events, and some have both.
    if kind.lower().replace("_", "") in ("usermessage", "agentmessage"):
        if state.setdefault("has_items", bool(item)) == bool(item):
            text = text_of(item["content"]) if item else event["message"]
            yield from (said if kind.lower().startswith("user") else answered)(key, text, at)
    elif kind == "CommandExecution":
        yield Event(item["id"], "command", events.command_line(item["command"]), at)
        for place, part in enumerate(item.get("parsed_cmd") or ()):  # It has no other way to read a file.
            if part.get("type") == "read":
                yield Event(f"{item['id']}:read:{place}", "read", part["path"], at)
        if item.get("exit_code") is not None:
            yield Outcome(item["id"], item["exit_code"], item.get("aggregated_output") or "")
    elif kind == "FileChange" and item.get("status") == "completed":
        yield from events.edited(item["id"], list(item["changes"]), at)
    elif kind == "turn_aborted":
        yield ended(key, "interrupted", at)
    elif error := event.get("error") if kind == "task_complete" else event if kind == "error" else None:
        is_limit = re.search(r"usage_limit|rate.limit|429", f"{error.get('codex_error_info')} {error.get('message')}")
        yield ended(key, "limit" if is_limit else "error", at)


def _call(item: dict[str, Any], at: str | None) -> Items:
    """A command shows here as it starts, and in older rollouts nowhere else."""
    if item["type"] in ("function_call", "custom_tool_call"):
        arguments = json.loads(item["arguments"]) if "arguments" in item else {"input": item["input"]}
        for event in events.called(item["call_id"], item["name"], arguments, at):
            if not (isinstance(event, Event) and "*** Begin Patch" in event.text):
                yield event
    elif isinstance(output := item.get("output"), str) and (code := _EXIT_CODE.search(output)):
        printed = json.loads(output)["output"] if output.startswith('{"output"') else output.partition("Output:")[2]
        yield Outcome(item["call_id"], int(code[1]), printed)


_ROLLOUT = Lines(_parse)
FORMATS = {
    f"{folder}/rollout-*.jsonl{packed}": _ROLLOUT
    for folder in ("sessions/*/*/*", "archived_sessions")
    for packed in ("", ".zst")
}
