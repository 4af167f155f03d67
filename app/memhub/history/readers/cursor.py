"""Cursor: the editor's chats in a database, and the terminal agent's as logs. Not run against the real program.

The database's `ItemTable` holds logins, and is never opened.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apsw

from memhub.history.readers import events
from memhub.history.readers.events import About, Items, Outcome, answered, said
from memhub.history.readers.formats import MAX_LINE_BYTES, Database, Lines, State, json_in
from memhub.projects.addresses import local_path

_LISTING = """
SELECT substr(key, 14), octet_length(value) || ':' || coalesce(CAST(value AS TEXT) ->> 'lastUpdatedAt', '')
FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;' AND json_valid(CAST(value AS TEXT))"""
_VALUE = f"SELECT CAST(value AS BLOB) FROM cursorDiskKV WHERE key = ? AND octet_length(value) < {MAX_LINE_BYTES}"


def _bubbles(database: apsw.Connection, id: str, state: State) -> Iterator[Any]:
    chat = json.loads(database.execute(_VALUE, (f"composerData:{id}",)).get)
    folder = ((chat.get("workspaceIdentifier") or {}).get("uri") or {}).get("fsPath")
    state |= {"session": id, "folder": folder, "at": chat.get("createdAt")}
    yield from chat.get("conversation") or ()
    for header in chat.get("fullConversationHeadersOnly") or ():
        if bubble := database.execute(_VALUE, (f"bubbleId:{id}:{header['bubbleId']}",)).get:
            yield bubble


def _bubble(bubble: dict[str, Any], path: Path, state: State) -> Items:
    folder = state["folder"] or bubble.get("workspaceProjectDir") or next(iter(bubble.get("workspaceUris") or ()), "")
    yield About(state["session"], local_path(folder))
    state["at"] = bubble.get("createdAt") or bubble.get("timestamp") or state["at"]
    key, at = bubble.get("bubbleId") or str(state["place"]), events.moment(state["at"])
    yield from (said if bubble["type"] == 1 else answered)(key, bubble.get("text") or bubble.get("rawText") or "", at)
    if (call := bubble.get("toolFormerData") or {}).get("name"):
        arguments = json.loads(call.get("params") or "{}") | json.loads(call.get("rawArgs") or "{}")
        yield from events.called(f"{key}:call", call["name"], arguments, at)
        if call.get("status") in ("completed", "error"):
            result = json.loads(call.get("result") or "{}")
            code = result.get("exitCodeV2") or result.get("exitCode") or int(call["status"] == "error")
            yield Outcome(f"{key}:call", code, result.get("output") or "")


def _line(record: dict[str, Any], path: Path, state: State) -> Items:
    if "folder" not in state:
        home = next(folder for folder in path.parents if folder.name == "projects").parent
        state["folder"] = next(
            (json_in(each, {}).get("cwd") for each in home.glob(f"chats/*/{path.stem}/meta.json")), None
        )
    # A log without that file repeats a chat of the editor's.
    if state["folder"] and record.get("role") in ("user", "assistant"):
        yield About(path.stem, state["folder"])
        yield from events.blocks(str(state["place"]), record["role"], record["message"]["content"], None)


FORMATS = {
    "globalStorage/state.vscdb": Database(_bubble, _LISTING, _bubbles),
    **dict.fromkeys(("*/agent-transcripts/*.jsonl", "*/agent-transcripts/*/*.jsonl"), Lines(_line)),
}
