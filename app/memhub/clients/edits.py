"""The kinds of thing that we keep in a tool's files. Each knows whether it is there, and how to come and go."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from memhub.clients.hook_code import MARK
from memhub.configs import markdown
from memhub.configs.document import BadConfig, Document
from memhub.configs.draft import Draft, EditState
from memhub.configs.splice import KeyPath

# The values with which tools switch a server off.
SWITCHED_OFF = {"enabled": False, "active": False, "disabled": True}
_RUNNERS = re.compile(r"(?:^|[\\/])(?:npx|uvx|bunx|node|docker)(?:\.\w+)?$")


@dataclass(frozen=True)
class ServerEntry:
    """Our MCP entry. What the user or the tool adds to it stays, arguments after ours included."""

    path: KeyPath
    launch: dict[str, Any]
    # Written when absent; after that they are the user's to change.
    defaults: dict[str, Any] = field(default_factory=dict)
    key = "server"

    def state(self, document: Document) -> EditState:
        entry = document.members(self.path[:-1]).get(str(self.path[-1]))
        if entry is None or _is_anothers(entry):
            return "missing"
        return "stale" if self._corrections(entry) else "usable" if _lacking(entry, self.defaults) else "current"

    def apply(self, draft: Draft) -> None:
        entry = draft.document.get(self.path)
        if _is_anothers(entry):
            raise BadConfig(
                "{path} already has a different server called memhub. Rename that one and try again.", path=draft.path
            )
        for path, value in self._corrections(entry):
            draft.put((*self.path, *path), value)
        for path, value in _lacking(draft.document.get(self.path), self.defaults):
            draft.document.set((*self.path, *path), value)

    def revert(self, draft: Draft) -> None:
        draft.take(self.path)

    def _corrections(self, entry: Any) -> list[tuple[KeyPath, Any]]:
        if not isinstance(entry, dict):
            return [((), self.launch | self.defaults)]
        inner: KeyPath = ("transport",) if launch_of(entry) is not entry else ()
        wrong = [((*inner, k), v) for k, v in self.launch.items() if not _starts_with(launch_of(entry).get(k), v)]
        return wrong + [((name,), not off) for name, off in SWITCHED_OFF.items() if entry.get(name) is off]


def _lacking(found: Any, wanted: Any, path: KeyPath = ()) -> list[tuple[KeyPath, Any]]:
    if not (isinstance(found, dict) and isinstance(wanted, dict)):
        return []
    absent = [((*path, name), value) for name, value in wanted.items() if name not in found]
    return absent + [lack for name in wanted for lack in _lacking(found.get(name), wanted[name], (*path, name))]


def withdraw(document: Document, path: KeyPath, ours: Any) -> None:
    """Take these values out from under a key, and the key too if that empties it. What the user added stays."""
    found = document.get(path)
    if isinstance(ours, dict) and isinstance(found, dict):
        for name, value in ours.items():
            withdraw(document, (*path, name), value)
    elif isinstance(ours, list) and isinstance(found, list):
        for index in reversed([index for index, item in enumerate(found) if item in ours]):
            document.remove((*path, index))
    if document.get(path) in (ours, {}, []):
        document.remove(path)


def launch_of(entry: dict[str, Any]) -> dict[str, Any]:
    """The part of an MCP entry that says what to run. Cline moves it under `transport`."""
    return entry["transport"] if isinstance(entry.get("transport"), dict) else entry


def command_line(entry: Any) -> list[str]:
    """The program and arguments of an MCP entry of any shape; empty for a remote server."""
    launch = launch_of(entry) if isinstance(entry, dict) else {}
    parts = [launch.get("command"), launch.get("args")]
    return [str(word) for part in parts if part for word in (part if isinstance(part, list) else [part])]


def _is_anothers(entry: Any) -> bool:
    words = command_line(entry)
    if not words:
        return isinstance(entry, dict) and any(str(name).lower().endswith("url") for name in launch_of(entry))
    return "--client" not in words and bool(_RUNNERS.search(words[0]))


def _starts_with(found: Any, wanted: Any) -> bool:
    return bool((found[: len(wanted)] if isinstance(found, list) and isinstance(wanted, list) else found) == wanted)


@dataclass(frozen=True)
class ListItems:
    """Strings in a list that is the user's too."""

    path: KeyPath
    values: tuple[str, ...]

    @property
    def key(self) -> str:
        return ".".join(map(str, self.path))

    def state(self, document: Document) -> EditState:
        present = [value in document.items(self.path) for value in self.values]
        return "current" if all(present) else "stale" if any(present) else "missing"

    def apply(self, draft: Draft) -> None:
        for value in self.values:
            items = draft.document.items(self.path)
            if value not in items:
                draft.put((*self.path, len(items)), value)
            elif self.key not in draft.origin.edits:
                draft.origin.kept.append(value)

    def revert(self, draft: Draft) -> None:
        for index, item in reversed(list(enumerate(draft.document.items(self.path)))):
            if item in self.values and item not in draft.origin.kept:
                draft.take((*self.path, index))


@dataclass(frozen=True)
class HookItem:
    """One hook in an event's list, bare or inside a group. It goes last and stays put: Codex trusts by position."""

    path: KeyPath
    name: str
    hook: dict[str, Any]
    # The group's other keys, for tools that put hooks in groups.
    group: dict[str, Any] | None = None

    @property
    def key(self) -> str:
        return f"hook:{self.name}"

    def places(self, document: Document) -> list[KeyPath]:
        found: list[KeyPath] = []
        for index, item in enumerate(document.items(self.path)):
            if isinstance(item, dict) and isinstance(item.get("hooks"), list):
                found += [
                    (*self.path, index, "hooks", n) for n, hook in enumerate(item["hooks"]) if self._is_ours(hook)
                ]
            elif self._is_ours(item):
                found.append((*self.path, index))
        return found

    def state(self, document: Document) -> EditState:
        hooks = [document.get(place) for place in self.places(document)]
        return "missing" if not hooks else "current" if hooks == [hooks[0] | self.hook] else "stale"

    def apply(self, draft: Draft) -> None:
        if places := self.places(draft.document):
            self._remove(draft, places[1:])
            draft.document.set(places[0], draft.document.get(places[0]) | self.hook)
        else:
            item = self.hook if self.group is None else self.group | {"hooks": [self.hook]}
            draft.put((*self.path, len(draft.document.items(self.path))), item)

    def revert(self, draft: Draft) -> None:
        self._remove(draft, self.places(draft.document))

    def _remove(self, draft: Draft, places: list[KeyPath]) -> None:
        for place in reversed(places):
            is_alone_in_group = place[:-1] != self.path and len(draft.document.items(place[:-1])) == 1
            draft.take(place[:-2] if is_alone_in_group else place)

    def _is_ours(self, hook: Any) -> bool:
        words = re.sub(r"""[\s"',\\]+""", " ", json.dumps(hook, default=str))
        runs_us = " --home " in words or "memhub" in words.lower()
        return isinstance(hook, dict) and runs_us and f" hook {self.name} --client " in words


@dataclass(frozen=True)
class Required:
    """A key without which the tool ignores the file. We take it back only if we added it and it is all that is left."""

    name: str
    value: Any

    @property
    def key(self) -> str:
        return self.name

    def state(self, document: Document) -> EditState:
        return "current" if document.has((self.name,)) else "missing"

    def apply(self, draft: Draft) -> None:
        draft.origin.made_parents.append((self.name,))
        draft.document.set((self.name,), self.value)

    def revert(self, draft: Draft) -> None:
        others = [value for name, value in draft.document.data.items() if name != self.name]
        if (self.name,) in draft.origin.made_parents and not any(others):
            draft.document.remove((self.name,))


@dataclass(frozen=True)
class Block:
    """Marked Markdown. `front_matter` opens a file that we create."""

    body: str
    front_matter: str = ""
    key = "block"

    def state(self, document: Document) -> EditState:
        with document.explaining_faults():
            found = markdown.blocks(document.text)
        return "missing" if not found else "current" if found == [self.body] else "stale"

    def apply(self, draft: Draft) -> None:
        draft.document.text = markdown.with_block(draft.document.text or self.front_matter, self.body)

    def revert(self, draft: Draft) -> None:
        draft.document.text = markdown.without_blocks(draft.document.text)
        if self.front_matter and draft.document.text.replace("\r\n", "\n") == self.front_matter:
            draft.delete()


@dataclass(frozen=True)
class WholeFile:
    """A file that is all ours, known by the mark at its top."""

    text: str
    key = "file"

    def state(self, document: Document) -> EditState:
        text = document.text.replace("\r\n", "\n")
        if not is_marked(text):
            return "missing"
        return "current" if text == self.text else "stale"

    def apply(self, draft: Draft) -> None:
        if draft.document.text and self.state(draft.document) == "missing":
            raise BadConfig("{path} was not written by MemHub. Rename it and try again.", path=draft.path)
        draft.document.text = self.text

    def revert(self, draft: Draft) -> None:
        draft.delete()


@dataclass(frozen=True)
class Program(WholeFile):
    """One that the tool executes."""

    # Windows PowerShell reads a file without a byte-order mark in the system's code page.
    encoding: str = "utf-8"


def is_marked(text: str) -> bool:
    """The first line may have to name an interpreter."""
    return any(MARK in line for line in text.split("\n", 2)[:2])
