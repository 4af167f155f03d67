"""Whose a conversation is: its folder's project's. One whose folder is gone is nobody's, and never everybody's."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import apsw

from memhub.core.call import Call
from memhub.core.errors import Refused
from memhub.history.database import rows
from memhub.projects.folders import birth
from memhub.projects.models import GLOBAL, all_projects, folders_of
from memhub.projects.place import holds
from memhub.projects.resolve import ProjectRef, identify_folder
from memhub.store import local


@dataclass(frozen=True)
class Place:
    """A conversation's folder, and the checkout that it was in when the conversation was first read."""

    folder: str
    root: str = ""
    remote: str = ""
    birth: str = ""

    @classmethod
    def of(cls, folder: str) -> "Place":
        # A subfolder or worktree may have gone from a repository that is still there.
        there = next(filter(os.path.isdir, (folder, *map(str, Path(folder).parents))), "") if _is_local(folder) else ""
        found = identify_folder(there) if there else None
        if not (found and found.place and (there == folder or found.place.git_folder)):
            return cls(folder)
        return cls(folder, str(found.place.main), found.place.remote or "", birth(found.place.main))

    @property
    def top(self) -> str:
        return self.root or self.folder

    def project(self) -> ProjectRef | None:
        there = next(filter(os.path.isdir, filter(_is_local, (self.folder, self.root))), None)
        found = identify_folder(there) if there else None
        # The folder may hold another repository by now.
        if found and found.place and (self.birth in ("", birth(found.place.main)) or self._has_remote_of(found)):
            return found
        return ProjectRef(name=f"remote:{self.remote}") if self.remote else None

    def name(self) -> str:
        ref = self.project()
        known = ref and ref.find()
        return str(known.name) if known else re.split(r"[/\\]", self.top.rstrip("/\\"))[-1]

    def project_id(self) -> str | None:
        ref = self.project()
        known = ref.find() if ref else None
        return known.id if known else None

    def destination(self) -> str:
        """What to give as `project`, so that a save lands in its project. One whose folder is gone goes by name."""
        if (ref := self.project()) and ref.place:
            return str(ref.place.root)
        is_projectless = not self.root and _is_local(self.folder) and os.path.lexists(self.folder)
        return self.project_id() or ("" if is_projectless else self.name())

    def _has_remote_of(self, found: ProjectRef) -> bool:
        return bool(self.remote and found.place and self.remote == found.place.remote)


def all_places(index: apsw.Connection) -> dict[int, Place]:
    return {seq: Place(*rest) for seq, *rest in rows(index, "SELECT seq, folder, root, remote, birth FROM place")}


def are_all_open() -> bool:
    return bool(local.setting("history.agents") == "all")


def visible(call: Call, index: apsw.Connection, *, all_projects: bool = False) -> list[int] | None:
    """The places whose conversations a call is about; None for all. An agent has its own project's alone."""
    scope, caller, places = call.scope, call.caller, all_places(index)
    if caller.is_agent and not are_all_open():
        own = _refs_of(caller.roots or filter(None, [caller.folder]))
        if all_projects or (scope.name and not any(_is_scope(call, ref) for ref in own)):
            raise Refused(
                "An agent sees its own project's history alone. The user can allow more under History, Sources."
            )
        return _belonging(places, own)
    if all_projects or scope.is_open:
        return None
    if scope.project_id or scope.root:
        return of_project(call, places)
    return [seq for seq, place in places.items() if scope.name not in (None, GLOBAL) and place.name() == scope.name]


def of_project(call: Call, places: dict[int, Place]) -> list[int]:
    """Those of the call's own project, whoever calls."""
    scope = call.scope
    known = [ProjectRef(name=scope.project_id)] if scope.project_id else []
    return _belonging(places, _refs_of(filter(None, [scope.root])) or known)


def _is_scope(call: Call, ref: ProjectRef) -> bool:
    own = ref.scope()
    return own.project_id == call.scope.project_id and (own.project_id is not None or own.root == call.scope.root)


def _refs_of(folders: Iterable[str]) -> list[ProjectRef]:
    return list(filter(None, map(identify_folder, folders)))


def _belonging(places: dict[int, Place], refs: list[ProjectRef]) -> list[int]:
    known = all_projects()
    projects = list(filter(None, (ref.find(known) for ref in refs)))
    checkouts = [ref.place for ref in refs if ref.place]
    mains = {each.main for each in checkouts}
    roots = {
        *mains,
        *(each.root for each in checkouts),
        *(Path(each) for one in projects for each in folders_of(one.id)),
    }
    remotes = {*(each.remote for each in checkouts), *(remote for each in projects for remote in each.remotes)} - {None}

    def belongs(place: Place) -> bool:
        # Only those that could are looked up on the disk.
        is_near = any(holds(root, Path(each)) for root in roots for each in (place.folder, place.root) if each)
        ref = place.project() if is_near or place.remote in remotes else None
        if ref is None or (ref.place and ref.place.main in mains):
            return ref is not None
        if found := ref.find(known):
            return any(found.id == each.id for each in projects)
        return (ref.place.remote if ref.place else place.remote) in remotes

    return [seq for seq, place in places.items() if belongs(place)]


def _is_local(folder: str) -> bool:
    """A transcript may come from another system, and looking at a network share could hang."""
    return os.path.isabs(folder) and not folder.startswith(("//", "\\\\"))  # noqa: PTH117
