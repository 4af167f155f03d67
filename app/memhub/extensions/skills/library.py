"""The installed skills, and where each is selected. Selections are notes of a plan, so that undo restores them."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from memhub.clients.catalog.terminal import SHARED_SKILLS
from memhub.clients.connection import connection_in_view
from memhub.clients.locations import Locator
from memhub.clients.parts import Client
from memhub.configs.plan import Plan
from memhub.core.errors import NotFound, unknown
from memhub.core.paths import Home
from memhub.extensions.skills.models import SkillVersion

_CURRENT, _SELECTION, _COPY = "skill-current:", "skill-selection:", "skill-copy:"


class Selection(Struct):
    name: str
    # A project's folder; None for every project.
    folder: str | None
    # Where each tool's copy goes.
    paths: dict[str, str] = {}
    # None follows the current version.
    pinned: int | None = None


class Library:
    def __init__(self, home: Home, plan: Plan) -> None:
        self.home, self.plan = home, plan
        self.rows = SkillVersion.where("1 ORDER BY name, number")

    def names(self) -> list[str]:
        return [name for name in dict.fromkeys(row.name for row in self.rows) if self.versions(name)]

    def require(self, name: str) -> str:
        if (wanted := name.strip().lower()) in self.names():
            return wanted
        raise unknown("skill", name, self.names())

    def versions(self, name: str) -> list[SkillVersion]:
        """Oldest first. One that was cleaned up counts again once an undo has put it back to use."""
        used = self.in_use(name)
        return [row for row in self.rows if row.name == name and (row.collection is None or row.number in used)]

    def version(self, name: str, number: int | None = None) -> SkillVersion:
        """With no number, the current one."""
        known = {row.number: row for row in self.versions(name)}
        if number is None:
            return known.get(self.plan.notes.get(_CURRENT + name, 0)) or known[max(known)]
        if number not in known:
            raise NotFound(
                "{skill} has no version {number}. Choose from: {nearest}.", skill=name, number=number, nearest=[*known]
            )
        return known[number]

    def make_current(self, name: str, number: int) -> None:
        self.plan.notes[_CURRENT + name] = number

    def in_use(self, name: str) -> set[int]:
        """Pinned or copied anywhere, in every project, whether or not its folder can be reached now."""
        pinned = {selection.pinned for selection in self.selections(name) if selection.pinned}
        return pinned | set(self.copies(name).values())

    def selections(self, name: str) -> list[Selection]:
        return [msgspec.convert(note, Selection) for note in self._notes(f"{_SELECTION}{name}:").values()]

    def selection(self, name: str, folder: str | None) -> Selection:
        return next((found for found in self.selections(name) if found.folder == folder), Selection(name, folder))

    def select(self, selection: Selection) -> None:
        key = f"{_SELECTION}{selection.name}:{selection.folder or ''}"
        self._put(key, msgspec.to_builtins(selection) if selection.paths else None)

    def copies(self, name: str) -> dict[str, int]:
        """The folders that we wrote, and the version that each got."""
        return self._notes(f"{_COPY}{name}:")

    def note_copy(self, name: str, path: str, number: int | None) -> None:
        self._put(f"{_COPY}{name}:{path}", number)

    def locator(self, client: Client, folder: str | None) -> Locator:
        machine = connection_in_view(self.plan, self.home, client).machine
        return Locator(machine, client.moves, Path(folder) if folder else None)

    def skills_folder(self, client: Client, folder: str | None) -> Path | None:
        """The tool's own if it has one, since other tools read the shared one too."""
        locator = self.locator(client, folder)
        own = tuple(place for place in client.skills if place not in SHARED_SKILLS)
        return locator.choose(own) or locator.choose(client.skills)

    def _notes(self, prefix: str) -> dict[str, Any]:
        return {key.removeprefix(prefix): note for key, note in self.plan.notes.items() if key.startswith(prefix)}

    def _put(self, key: str, value: Any) -> None:
        if value is None:
            self.plan.notes.pop(key, None)
        else:
            self.plan.notes[key] = value
