"""Continue: a file for each conversation, rewritten whole and without times. Not run against the real program."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memhub.history.readers import events
from memhub.history.readers.events import About, Items, Outcome
from memhub.history.readers.formats import Document, State, whole_file
from memhub.projects.addresses import local_path


def _history(path: Path) -> Iterator[Any]:
    if path.name != "sessions.json":  # That is the list of them.
        session = json.loads(whole_file(path))
        yield About(path.stem, local_path(session.get("workspaceDirectory") or ""))
        yield from session["history"]


def _parse(item: Any, path: Path, state: State) -> Items:
    if isinstance(item, About):
        yield item
    elif (message := item["message"])["role"] in ("user", "assistant"):
        yield from events.blocks(str(state["place"]), message["role"], message.get("content"), None)
        for call in item.get("toolCallStates") or ():
            name = call["toolCall"]["function"]["name"]
            yield from events.called(call["toolCallId"], name, call.get("parsedArgs") or {}, None)
            if call.get("status") in ("errored", "canceled"):
                yield Outcome(call["toolCallId"], 1)


FORMATS = {"*.json": Document(_parse, _history)}
