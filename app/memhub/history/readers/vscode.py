"""VS Code's chat: a whole document, or a log of changes to one. Not run against the real program."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memhub.history.readers import events
from memhub.history.readers.events import About, Event, Items, Outcome
from memhub.history.readers.formats import Document, State, json_in, whole_file
from memhub.projects.addresses import local_path

_SNAPSHOT, _SET, _PUSH, _DELETE = range(4)


def _requests(path: Path) -> Iterator[Any]:
    data = whole_file(path)
    chat = _replayed(data) if path.suffix == ".jsonl" else json.loads(data)
    folder = json_in(path.parents[1] / "workspace.json", {}).get("folder") or ""
    return iter([About(path.stem, local_path(folder)), *chat["requests"]])


def _replayed(log: bytes) -> Any:
    chat: Any = {"requests": []}
    for change in map(json.loads, filter(bytes.strip, log.split(b"\n")[:-1])):
        if change["kind"] == _SNAPSHOT:
            chat = change["v"]
            continue
        *steps, last = change["k"]
        holder = chat
        for step in steps:
            holder = holder[step]
        if change["kind"] == _PUSH:
            before = (holder.get(last) or []) if isinstance(holder, dict) else holder[last]
            holder[last] = before[: change.get("i")] + (change.get("v") or [])
        else:
            holder[last] = change.get("v") if change["kind"] == _SET else None
    return chat


def _parse(request: Any, path: Path, state: State) -> Items:
    if isinstance(request, About):
        yield request
        return
    key, at, message = str(state["place"]), events.moment(request.get("timestamp")), request["message"]
    yield from events.said(key, message if isinstance(message, str) else message["text"], at)
    parts = request.get("response") or []
    for place, part in enumerate(parts):
        terminal = part.get("toolSpecificData") or {}
        if part.get("kind") == "textEditGroup":
            yield Event(f"{key}:{place}", "edit", part["uri"].get("fsPath") or part["uri"]["path"], at)
        elif terminal.get("kind") == "terminal":
            yield Event(f"{key}:{place}", "command", terminal.get("command") or terminal["commandLine"]["original"], at)
            if (code := (terminal.get("terminalCommandState") or {}).get("exitCode")) is not None:
                yield Outcome(f"{key}:{place}", code, (terminal.get("terminalCommandOutput") or {}).get("text") or "")
    yield from events.answered(
        f"{key}:answer", "".join(part.get("value", "") for part in parts if "kind" not in part), at
    )
    if error := (request.get("result") or {}).get("errorDetails"):
        is_limit = error.get("isQuotaExceeded") or error.get("isRateLimited")
        yield events.ended(f"{key}:end", "limit" if is_limit else "error", at)


FORMATS = {
    f"{folder}/*.{ending}": Document(_parse, _requests)
    for folder in ("workspaceStorage/*/chatSessions", "globalStorage/emptyWindowChatSessions")
    for ending in ("json", "jsonl")
}
