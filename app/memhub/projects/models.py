"""The project tables."""

import re
from pathlib import Path
from typing import Any

import peewee

from memhub.core.call import Scope
from memhub.core.errors import InvalidInput
from memhub.core.ids import ID_PATTERN
from memhub.projects.addresses import may_be_one_remote
from memhub.store import local
from memhub.store.database import sql
from memhub.store.records import Record, json_field

GLOBAL = "global"
# The id and the name of the project that keeps what an agent saved while its project was not known.
UNFILED = "unfiled"


class Project(Record):
    name = peewee.TextField()
    # The same on every device: see `Place.key`, `own_key` and `has_only_a_name`.
    key = peewee.TextField()
    former_keys: list[str] = json_field(default=list)
    root_commit = peewee.TextField(null=True)
    aliases: list[str] = json_field(default=list)
    description = peewee.TextField(default="")
    status = peewee.TextField(default="active")
    merged_into = peewee.TextField(null=True)

    @classmethod
    def never_masked(cls, content: dict[str, Any]) -> tuple[str, ...]:
        """These come from git and from folders' names. Masked, two projects could come to share a key."""
        return "name", "key", "former_keys", "root_commit", "aliases"

    @property
    def keys(self) -> list[str]:
        return [self.key, *self.former_keys]

    @property
    def remotes(self) -> list[str]:
        return [key.removeprefix("remote:") for key in self.keys if key.startswith("remote:")]

    @property
    def has_only_a_name(self) -> bool:
        """Its key is `name:<name>`: no folder has been saved from, on any device."""
        return self.key.startswith("name:") and not re.search(f"#({ID_PATTERN}|{UNFILED})$", self.key)

    def own_key(self) -> str:
        """A key that no other project can have, and that no folder leads to."""
        return f"commit:{self.root_commit}#{self.id}" if self.root_commit else f"name:{self.name.casefold()}#{self.id}"

    def has_alias_of(self, key: str, root_commit: str | None) -> bool:
        """Whether it has the same first commit, and the same remote under another name for the host."""
        if not (root_commit and root_commit == self.root_commit and key.startswith("remote:")):
            return False
        return any(may_be_one_remote(key.removeprefix("remote:"), remote) for remote in self.remotes)

    def adopt(self, key: str, root_commit: str | None) -> bool:
        """Take a checkout's key, in first place unless it has a remote already. Returns whether it has changed."""
        before = self.content()
        self.root_commit = self.root_commit or root_commit
        if self.has_only_a_name:  # The name would go on attracting namesakes.
            self.key = key or self.own_key()
        elif key and not self.has_key(key):
            first, other = (self.key, key) if self.remotes else (key, self.key)
            self.key, self.former_keys = first, [*self.former_keys, other]
        elif self.key.startswith("name:") and self.root_commit:
            self.key = self.own_key()
        return self.content() != before

    def has_key(self, key: str) -> bool:
        return key == self.key or key in self.former_keys

    def take_keys(self, keys: list[str]) -> None:
        """Answer to these keys too. A repository's key takes the place of a mere name."""
        known = list(dict.fromkeys([self.key, *self.former_keys, *keys]))
        if self.key.startswith("name:"):
            self.key = next((key for key in keys if key.startswith(("remote:", "commit:"))), self.key)
        if self.has_only_a_name and any(key.startswith("name:") and "#" in key for key in keys):
            self.key = self.own_key()
        self.former_keys = [key for key in known if key != self.key]

    def is_called(self, name: str) -> bool:
        return name.casefold() in (known.casefold() for known in (self.name, *self.aliases))


def all_projects() -> list[Project]:
    return Project.where("merged_into IS NULL ORDER BY seq")


def refuse_unfiled(project_id: str | None) -> None:
    if project_id == UNFILED:
        raise InvalidInput("What is unfiled is no project. To file it, see 'memhub project unfiled'.")


def project_root(project_id: str | None, scope: Scope) -> Path | None:
    """The project's checkout: the caller's own if it is in one, else the first that still exists."""
    if scope.root and scope.project_id == project_id:
        return Path(scope.root)
    return next((Path(folder) for folder in folders_of(project_id or "") if Path(folder).is_dir()), None)


def survivor_of(project_id: str | None) -> str | None:
    """The project itself, or the one that it has been merged into."""
    while project_id and (successor := Project.find(project_id).merged_into):
        project_id = successor
    return project_id


def project_names() -> dict[str | None, str]:
    """Each project's name by id, with None for global."""
    return {None: GLOBAL, **dict(sql("SELECT id, name FROM project"))}


def folders_of(project_id: str) -> list[str]:
    rows = sql("SELECT path FROM project_folder WHERE project_id = ? AND NOT is_gone ORDER BY seq", project_id)
    return [row[0] for row in rows]


def hooks_paused(project_id: str | None) -> bool:
    """Whether hooks are paused on this device, for this project or for all."""
    names = {project_id or GLOBAL, GLOBAL}
    return bool(local.setting("paused")) or any(local.get(f"hooks_paused:{name}") for name in names)


def paused_scopes() -> list[str]:
    """The names of the projects whose own hooks are paused, and 'global' if that is."""
    names = {GLOBAL: GLOBAL} | {project.id: project.name for project in all_projects()}
    return [name for key, name in names.items() if local.get(f"hooks_paused:{key}")]


def pause_hooks(project_id: str | None, paused: bool) -> None:
    local.put(f"hooks_paused:{project_id or GLOBAL}", paused)


def keep_pause(old_id: str, new_id: str) -> None:
    """Hooks that were paused for a folder stay so when the folder comes to another project."""
    if local.get(f"hooks_paused:{old_id}"):
        pause_hooks(new_id, True)
