"""The names in a record, which say whose they are to everyone but their own person. See `store.people`."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from memhub.store import local, people
from memhub.transfer.records.wire import Step

_NAMES = ("author", "assignee", "worker", "recipient", "source", "participant")
_LISTS = ("participants", "observers")
# The home folders of this person's other devices.
HOMES = "homes"


def renamed(content: Mapping[str, Any], rename: Callable[[str], str]) -> dict[str, Any]:
    changed = dict(content)
    changed |= {field: rename(content[field]) for field in _NAMES if content.get(field)}
    changed |= {field: list(map(rename, content[field])) for field in _LISTS if field in content}
    if content.get("notes"):
        changed["notes"] = [note | {"author": rename(note["author"])} for note in content["notes"]]
    if said_by := content.get("provenance", {}).get("said_by"):
        changed["provenance"] = content["provenance"] | {"said_by": rename(said_by)}
    return changed


def as_theirs(person_id: str) -> Callable[[str], str]:
    return lambda name: name if people.is_teammates(name) else people.name_of(person_id, name)


def as_mine(my_ids: Collection[str]) -> Callable[[str], str]:
    return lambda name: people.split(name)[1] if people.split(name)[0] in my_ids else name


def attribute(steps: Iterable[Step], known: Mapping[str, Step], is_teammates: Callable[[str], bool]) -> list[Step]:
    """Format 1 knew no people. A name belongs to the device that first wrote it. Returns the steps that changed."""
    by_id, changed = dict(known), []
    for step in steps:
        by_id[step.id] = step
        if people.is_teammates(step.author):
            continue
        was, parents = (step.author, step.content), [by_id[id] for id in step.parents if id in by_id]
        claim = as_theirs(step.device) if is_teammates(step.device) else str
        step.author = claim(step.author)
        if step.content:
            step.content = _inherited(step.content, [each.content for each in parents if each.content], claim)
        if was != (step.author, step.content):
            changed.append(step)
    return changed


def without_homes(value: Any, homes: re.Pattern[str]) -> Any:
    if isinstance(value, str):
        return homes.sub("~", value)
    if isinstance(value, dict):
        return {name: without_homes(item, homes) for name, item in value.items()}
    return [without_homes(item, homes) for item in value] if isinstance(value, list) else value


def my_homes() -> re.Pattern[str]:
    return _pattern((str(Path.home()), *local.get(HOMES, ())))


@lru_cache(maxsize=4)
def _pattern(homes: tuple[str, ...]) -> re.Pattern[str]:
    """With either kind of slash, doubled or not."""
    parts = (re.split(r"[/\\]+", home.rstrip("/\\")) for home in sorted(homes, key=len, reverse=True))
    paths = [r"[/\\]{1,2}".join(map(re.escape, each)) for each in parts if len(each) > 1]
    return re.compile(rf"(?<![A-Za-z0-9_.~-])(?i:{'|'.join(paths) or '(?!)'})(?![A-Za-z0-9_-]|\.[A-Za-z0-9])")


def _inherited(content: dict[str, Any], parents: list[dict[str, Any]], claim: Callable[[str], str]) -> dict[str, Any]:
    found = renamed(content, claim)
    for parent in parents:
        bare = renamed(parent, lambda name: people.split(name)[1])
        same = [field for field in (*_NAMES, *_LISTS) if field in content and content[field] == bare.get(field)]
        is_reworded = any(content.get(field) != parent.get(field) for field in ("text", "value"))
        found |= {field: parent[field] for field in same if field != "author" or not is_reworded}
        for place, note in enumerate(content.get("notes", ())):
            if note in bare["notes"]:
                found["notes"][place] = parent["notes"][bare["notes"].index(note)]
    return found
