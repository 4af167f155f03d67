"""Cline: a file of messages that it rewrites whole, in the CLI's layout or the extension's. Read from its documents."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memhub.history.readers import events
from memhub.history.readers.events import About, Items, Outcome
from memhub.history.readers.formats import Document, State, json_in, whole_file


def _of_session(path: Path) -> Iterator[Any]:
    stored, session = json.loads(whole_file(path)), path.parent.name
    about = About(
        session,
        json_in(path.with_name(f"{session}.json"), {}).get("cwd") or "",
        "",
        path.name != f"{session}.messages.json",
    )
    return iter([about, *(stored if isinstance(stored, list) else stored["messages"])])


def _of_task(path: Path) -> Iterator[Any]:
    tasks = json_in(path.parents[2] / "state/taskHistory.json", [])
    folder = next((task.get("cwdOnTaskInitialization") for task in tasks if task.get("id") == path.parent.name), "")
    return iter([About(path.parent.name, folder or ""), *json.loads(whole_file(path))])


def _parse(message: Any, path: Path, state: State) -> Items:
    if isinstance(message, About):
        yield message
        return
    key, at, content = f"{path.name}:{state['place']}", events.moment(message.get("ts")), message["content"]
    if message["role"] != "user":
        yield from events.blocks(key, "assistant", content, at)
        return
    text = events.text_of(content)
    # The extension sends files and tools' results as the user's text, and marks what the user typed.
    typed = re.findall(r"(?s)<(task|feedback|answer|user_message|user_input)\b[^>]{0,200}>(.*?)</\1>", text)
    is_marked = typed or path.name == "api_conversation_history.json"
    yield from events.said(key, "\n".join(words for _, words in typed) if is_marked else text, at)
    for result in (block for block in content if isinstance(block, dict) and block.get("type") == "tool_result"):
        entries = result["content"] if isinstance(result.get("content"), list) else []
        errors = [
            f"{each.get('result') or ''}\n{each.get('error') or ''}" for each in entries if each.get("success") is False
        ]
        yield Outcome(result["tool_use_id"], int(bool(errors or result.get("is_error"))), "\n".join(errors))


FORMATS = {
    "sessions/*/*.messages.json": Document(_parse, _of_session),
    "tasks/*/api_conversation_history.json": Document(_parse, _of_task),
}
