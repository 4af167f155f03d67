"""Zed: one compressed document for each thread, in a database. Not run against the real program."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apsw

from memhub.history.readers import events
from memhub.history.readers.events import About, Items, Outcome, answered, said
from memhub.history.readers.formats import MAX_FILE_BYTES, Database, State, decompressed


def _messages(database: apsw.Connection, id: str, state: State) -> Iterator[Any]:
    rows = database.execute("SELECT * FROM threads WHERE id = ?", (id,))  # An older database has fewer columns.
    thread: dict[str, Any] = dict(zip((name for name, _ in rows.get_description()), next(rows), strict=True))
    data = thread["data"]
    if thread["data_type"] == "zstd":
        with decompressed(io.BytesIO(data)) as stream:
            data = stream.read(MAX_FILE_BYTES)
    state |= {"thread": id, "at": thread["updated_at"]}
    parent = thread.get("parent_id")
    yield About(parent or id, (thread.get("folder_paths") or "").partition("\n")[0], "", bool(parent))
    yield from (message for message in json.loads(data)["messages"] if message != "Resume")


def _parse(message: Any, path: Path, state: State) -> Items:
    key, at = f"{state['thread']}:{state['place']}", events.moment(state["at"])
    if isinstance(message, About):
        yield message
    elif "segments" in message:
        if message["role"] != "system":
            yield from events.blocks(key, message["role"], message["segments"], at)
    else:
        body = message.get("User") or message["Agent"]
        text = "\n".join(part["Text"] for part in body["content"] if "Text" in part)
        yield from (said if "User" in message else answered)(key, text, at)
        for call in (part["ToolUse"] for part in body["content"] if "ToolUse" in part):
            yield from events.called(call["id"], call["name"], call["input"], at)
        for id, result in (body.get("tool_results") or {}).items():
            output = result["content"].get("Text", "") if isinstance(result.get("content"), dict) else ""
            yield Outcome(id, int(bool(result.get("is_error")) or "failed with exit code" in output[:500]), output)


FORMATS = {"threads.db": Database(_parse, "SELECT id, updated_at FROM threads ORDER BY updated_at", _messages)}
