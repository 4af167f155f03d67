"""This device's checkouts: the folders that were saved from, how each looked then, and what came from each.

A checkout belongs to the project that has its key. `changes` finds those for which that may no longer hold.
"""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import peewee

from memhub.core.ids import new_id
from memhub.projects.folders import birth
from memhub.projects.models import Project
from memhub.projects.place import Place, folder_name, locate, same_folder
from memhub.store import local
from memhub.store.database import sql
from memhub.store.records import Table

# How a checkout came to its project: by a save; by `project init`; by `project bind`, as a whole or as a subfolder
# or worktree of a repository; or under format 1, which joined on less evidence.
FOUND, DECLARED, BOUND, PART, OLD = "found", "declared", "bound", "part", "old"


class Checkout(Table):
    class Meta:
        table_name = "project_folder"

    seq = peewee.AutoField()
    id = peewee.TextField(default=new_id)
    path = peewee.TextField()
    project_id = peewee.TextField()
    basis = peewee.TextField(default=FOUND)
    # Another folder has taken its path.
    is_gone = peewee.BooleanField(default=False)
    # These two outlast a rename. They are empty until the folder has been seen.
    inode = peewee.TextField(default="")
    birth = peewee.TextField(default="")
    # As `Place` has them. The source is None if it has never been noted.
    stamp = peewee.TextField(default="")
    source = peewee.TextField(null=True, default="")
    root_commit = peewee.TextField(null=True)
    key = peewee.TextField(default="")

    @property
    def name(self) -> str:
        return folder_name(Path(self.path))

    @property
    def original(self) -> str:
        """The same for a repository and all its clones."""
        return self.source or self.path

    def note(self, place: Place, root_commit: str | None) -> "Checkout":
        """Take on how the folder looks now."""
        if (self.source, self.root_commit) != (place.source, root_commit) or not self.inode:
            is_cut_loose = self.source and not place.source
            self.key = "" if is_cut_loose else place.key(root_commit)
        self.path, self.inode, self.birth = str(place.main), _inode(place.main), birth(place.main)
        self.stamp, self.source, self.root_commit, self.is_gone = place.stamp, place.source, root_commit, False
        return self

    def look(self) -> Place | None:
        """What is at its path now, which may be another checkout."""
        place = locate(self.path)
        return place if place and same_folder(place.main, Path(self.path)) else None

    def is_there(self) -> bool:
        return not self.is_gone and (place := self.look()) is not None and self.is_still(place)

    def is_still(self, place: Place) -> bool:
        """Whether the folder is the one that was noted, and not another that has been put in its place."""
        if self.basis == PART or (self.stamp and self.stamp == place.stamp):
            return True
        born = birth(place.main) if self.birth else ""
        if self.inode and (born != self.birth if born else _inode(place.main) != self.inode):
            return False
        if self.source and self.source == place.source:
            return True
        if self.stamp and (not self.root_commit or place.root_commit(self.root_commit) in (None, self.root_commit)):
            return True
        # Its history is new. That is `git init` in the same folder, or a clone into the emptied one.
        return not place.is_clone and bool(born or not self.stamp)


class Change(NamedTuple):
    checkout: Checkout
    # How its folder looks now; None if nothing is new there.
    place: Place | None = None
    root_commit: str | None = None
    is_replaced: bool = False

    @property
    def may_part(self) -> bool:
        is_same_source = self.place is not None and self.place.source == self.checkout.source
        return self.checkout.basis == OLD or not (self.is_replaced or is_same_source)


def all_checkouts() -> list[Checkout]:
    return Checkout.where("NOT is_gone ORDER BY seq")


def checkouts_of(project_id: str) -> list[Checkout]:
    return Checkout.where("project_id = ? AND NOT is_gone ORDER BY seq", project_id)


def noted_at(folder: Path) -> Checkout | None:
    """The checkout that was last known to have this path."""
    if exact := Checkout.latest("path = ? AND NOT is_gone", str(folder)):
        return exact
    paths = sql("SELECT path FROM project_folder WHERE NOT is_gone").fetchall()
    spelt = next((path for (path,) in paths if same_folder(Path(path), folder)), None)
    return Checkout.latest("path = ? AND NOT is_gone", spelt) if spelt else None


def checkout_at(place: Place) -> Checkout | None:
    """The known checkout that this folder is, even under a new name."""
    if (noted := noted_at(place.main)) and noted.is_still(place):
        return noted
    renamed = Checkout.where("inode = ? AND birth != '' AND basis != ?", _inode(place.main), PART)
    return next((each for each in renamed if each.birth == birth(place.main) and each.is_still(place)), None)


def add_checkout(checkout: Checkout) -> Checkout:
    sql("UPDATE project_folder SET is_gone = 1 WHERE path = ? AND id != ?", checkout.path, checkout.id)
    checkout.save()
    return checkout


def changes(projects: Collection[Project], here: Place | None = None) -> list[Change]:
    """What has happened to these projects' checkouts. It runs git only for one whose config has been edited."""
    current = checkout_at(here) if here else None
    return [change for project in projects for change in _changes_in(project, current, here)]


def note_saved(checkout: Checkout, after_revision: int) -> None:
    """Under the write lock: the records of its project that were made here since that revision came from it."""
    sql(
        "INSERT INTO saved_from (record_id, checkout_id) SELECT record_id, ? FROM revision NOT INDEXED "
        "WHERE seq > ? AND parent IS NULL AND device = ? AND content ->> 'project_id' = ? "
        "AND NOT EXISTS (SELECT 1 FROM saved_from WHERE record_id = revision.record_id)",
        checkout.id,
        after_revision,
        local.device_id(),
        checkout.project_id,
    )


def note_repeated(record_id: str, root: str | None) -> None:
    """Under the write lock: the checkout at `root` has saved what the record already said."""
    if root and (place := locate(root)) and (checkout := checkout_at(place)):
        sql("INSERT OR IGNORE INTO saved_from VALUES (?, ?, 1)", record_id, checkout.id)


def _changes_in(project: Project, current: Checkout | None, here: Place | None) -> Iterator[Change]:
    checkouts = [each for each in checkouts_of(project.id) if not current or each.id != current.id]
    if current and here and current.project_id == project.id:
        yield from _change(current, here, project)
    for checkout in checkouts:
        place = None if checkout.basis == PART else checkout.look()
        if place and not checkout.is_still(place):
            yield Change(checkout, is_replaced=True)
        else:
            yield from _change(checkout, place, project)


def _change(checkout: Checkout, place: Place | None, project: Project) -> Iterator[Change]:
    if place and checkout.basis != PART and not _is_as_noted(checkout, place):
        root_commit = place.root_commit(checkout.root_commit)
        if place.git_folder and root_commit is None and place.source == checkout.source:
            root_commit = checkout.root_commit  # Git may be missing, or slow.
        if (place.stamp, place.source, root_commit) != (checkout.stamp, checkout.source, checkout.root_commit) or (
            checkout.is_gone or not checkout.inode or checkout.path != str(place.main)
        ):
            yield Change(checkout, place, root_commit)
            return
    if checkout.basis == OLD or is_misplaced(checkout, project):
        yield Change(checkout)


def is_misplaced(checkout: Checkout, project: Project) -> bool:
    """Another device has taken its key from its project."""
    return bool(checkout.key) and checkout.basis in (FOUND, DECLARED) and not project.has_key(checkout.key)


def _is_as_noted(checkout: Checkout, place: Place) -> bool:
    if checkout.is_gone or not checkout.inode or not same_folder(Path(checkout.path), place.main):
        return False
    if place.stamp != checkout.stamp:
        return False
    if place.source != checkout.source:  # The checkout that it was cloned from has changed, or has only gone.
        return not place.remote and not os.path.lexists(place.source)
    # A first commit leaves the config as it is, and matters only to a repository that has no other key.
    return bool(place.git_folder is None or place.remote or checkout.root_commit)


def _inode(folder: Path) -> str:
    return str(folder.stat().st_ino)
