"""Gemini CLI: a log of changes, in which a message is written again as it grows."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memhub.core import clock
from memhub.history.readers import events
from memhub.history.readers.events import About, Event, Items, Outcome, Rewound, Unknown, answered, said, text_of
from memhub.history.readers.formats import Document, Lines, State, json_in, whole_file


def _parse(record: dict[str, Any], path: Path, state: State) -> Items:
    if "sessionId" in record:
        is_subagent = path.parent.name != "chats"
        session = path.parent.name if is_subagent else record["sessionId"]
        yield About(session, _folder(path.parents[2 if is_subagent else 1]), "", is_subagent)
    elif "$rewindTo" in record:
        yield Rewound(record["$rewindTo"])
    elif "$patch" in record:  # What it removes was still said.
        state.pop("summed_up_at", None)
    elif "$set" in record:
        for message in record["$set"].get("messages") or ():
            yield from _message(message, state)
    else:
        yield from _message(record, state)


def _message(message: dict[str, Any], state: State) -> Items:
    key, kind, at = message["id"], message["type"], events.moment(message.get("timestamp"))
    text = text_of(message.get("displayContent") or message.get("content"))
    summed_up_at = state.get("summed_up_at")
    if summed_up_at and at and clock.seconds_since(summed_up_at) - clock.seconds_since(at) < 1:
        return  # After a summary it repeats the latest turns under new ids.
    if kind == "user" and "<state_snapshot>" in text[:200]:
        state["summed_up_at"] = at
        yield Event(key, "compacted", "", at)
    elif kind == "user":
        yield from said(key, text, at)
    elif kind == "gemini":
        yield from answered(key, text, at)
        for call in message.get("toolCalls") or ():
            yield from events.called(call["id"], call["name"], call.get("args") or {}, at)
            if call.get("status") in ("success", "error"):
                yield outcome(call["id"], call.get("result") or (), has_failed=call["status"] == "error")
    elif kind == "error":
        yield events.ended(key, "limit" if re.search(r"(?i)quota|429|rate.limit", text) else "error", at)
    elif kind not in ("info", "warning"):
        raise Unknown


def outcome(key: str, parts: Any, *, has_failed: bool) -> Outcome:
    """A command that fails counts as a call that succeeded, with the code in its text."""
    responses = [part["functionResponse"] for part in parts if "functionResponse" in part]
    text = "\n".join(str(value) for each in responses for value in each["response"].values())
    is_command = any(each.get("name") == "run_shell_command" for each in responses)
    codes = re.findall(r"(?m)^Exit Code: (\d{1,9})$", text) if is_command else []
    return Outcome(key, int(codes[-1]) if codes else int(has_failed), text)


def _folder(project: Path) -> str:
    with suppress(OSError):
        return (project / ".project_root").read_text(encoding="utf-8").strip()
    return ""


def _older_file(path: Path) -> Iterator[Any]:
    session = json.loads(whole_file(path))
    return iter([{"sessionId": session["sessionId"]}, *session["messages"]])


def kept_days(root: Path) -> float:
    age = json_in(root.parent / "settings.json", {}).get("general", {}).get("sessionRetention", {}).get("maxAge", "30d")
    return int(age[:-1]) * {"h": 1 / 24, "d": 1, "w": 7, "m": 30}[age[-1]]


FORMATS = {
    "*/chats/session-*.jsonl": Lines(_parse),
    "*/chats/*/*.jsonl": Lines(_parse),
    "*/chats/session-*.json": Document(_parse, _older_file),
}
