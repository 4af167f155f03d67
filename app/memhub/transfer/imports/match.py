"""Fitting drafts to what the store already has: its projects, and records that say the same."""

import os
import unicodedata
from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

from memhub.core.call import Call
from memhub.members.models import Named, Role
from memhub.memory.entities import find_entity
from memhub.memory.models import fingerprint
from memhub.projects.models import GLOBAL, UNFILED, Project, all_projects, project_names
from memhub.projects.resolve import ProjectRef, check_name, identify_project
from memhub.store.database import sql
from memhub.store.links import find_link
from memhub.store.records import to_json
from memhub.transfer.imports.source import Draft, Source
from memhub.transfer.record_types import RECORD_TYPES
from memhub.transfer.records import wire

# The device, and failing any other the author, of what came from another tool.
IMPORTER = "import"
UNDONE = "unimported"
# A new project's name is compared with every other, for a slip of the pen. That is too slow for hundreds.
_ADDED_WITH_CARE = 20


class Matcher:
    def __init__(self, call: Call, source: Source, is_preview: bool) -> None:
        self._call, self._source, self._is_preview = call, source, is_preview
        self._projects: dict[str | None, str | None] = {}
        self._names = project_names()
        # Each thing that a project answers to, in lower case, with the projects that do.
        self._called: dict[str, set[str]] = defaultdict(set)
        for project in all_projects():
            for name in (project.id, project.name, *project.aliases, *project.keys, *project.remotes):
                self._called[name.casefold()].add(project.id)
        # The folder on another computer that each name was taken from.
        self._folders: dict[str, str] = {}
        # What a preview would have added by now.
        self._pretended: set[str] = set()
        # For a draft that the store already had under another id, that id.
        self.aliases: dict[str, str] = {}
        # The drafts of this import so far; and for a trial, those of the import that it is part of.
        self.taken: set[str] = set()
        self.earlier: set[str] = set()
        self.project_names: set[str] = set()
        self.added: Counter[str] = Counter()
        self.loose_links = 0
        self.kept_roles = False

    def settle_references(self, draft: Draft, content: dict[str, Any]) -> bool:
        """Give the content the store's own ids. False for a link that is to be left out."""
        if "project_id" in content:
            content["project_id"] = self._project_id(draft.project)
        if draft.type == "link":
            for end in ("source_id", "target_id"):
                content[end] = self.aliases.get(content[end], content[end])
            if not (self._exists(content["source_id"]) and self._exists(content["target_id"])):
                self.loose_links += 1
                return False
            if content["relation"] == Role.RELATION and self._has_own_roles(content["source_id"]):
                self.kept_roles |= not find_link(content["source_id"], Role.RELATION, content["target_id"])
                return False
        return True

    def describe_project(self, draft: Draft) -> None:
        """A project that is here already keeps its own description."""
        before = self.added["project"]
        if id := self._project_id(draft.fields["name"]):
            self.aliases[draft.id] = id
            self._projects = dict.fromkeys(draft.fields.get("aliases", ()), id) | self._projects
        if id and self.added["project"] > before and len(draft.fields) > 1 and not self._is_preview:
            project = Project.find(id)
            project.description, project.status = (
                draft.fields.get("description", ""),
                draft.fields.get("status", "active"),
            )
            project.aliases = [alias for alias in draft.fields.get("aliases", ()) if not ProjectRef(alias).find()]
            project.commit(self._call, "imported", quiet=True)

    def name_of(self, project_id: str | None) -> str:
        return self._names.get(project_id, "")

    def is_repeat(self, draft: Draft) -> bool:
        """Where a source says one thing twice, the first counts."""
        is_repeat = draft.id in self.taken or draft.id in self.earlier
        if not draft.is_stub:
            self.taken.add(draft.id)
        return is_repeat

    def has_entity(self, project_id: str | None, name: str) -> bool:
        return bool(find_entity(project_id, name)) or f"{project_id}/{name}" in self._pretended

    def has_duplicate(self, draft: Draft, content: dict[str, Any]) -> bool:
        if duplicate := self._duplicate(draft.type, content):
            self.aliases[draft.id] = duplicate
        return bool(duplicate) or draft.id in self._pretended

    def pretend(self, entry: wire.Entry) -> bool:
        """For a preview: whether the entry would add anything."""
        known = {step.id for step in wire.steps_of(entry.id).values()}
        self._pretended.add(entry.id)
        if entry.type == "entity" and (content := entry.revisions[-1].content):
            self._pretended.add(f"{content['project_id']}/{content['name']}")
        return any(step.id not in known for step in entry.revisions)

    def _duplicate(self, record_type: str, content: dict[str, Any]) -> str | None:
        model, found = RECORD_TYPES[record_type], None
        if record_type == "memory" and self.name_of(content["project_id"]) != UNFILED:  # It may be another project's.
            row = sql(
                "SELECT id FROM memory WHERE fingerprint = ? AND text = ? AND +entity = ? AND +state = ? "
                "AND ?5 IN ('', reason) AND expires_at IS ?6 AND +applies_to = ?7",
                fingerprint(content["project_id"], content["text"]),
                *(content[name] for name in ("text", "entity", "state", "reason", "expires_at")),
                to_json(content["applies_to"]),
            ).fetchone()
            return row[0] if row else None
        if record_type == "entity":
            found = getattr(find_entity(content["project_id"], content["name"]), "id", None)
        elif record_type == "link":
            found = getattr(find_link(content["source_id"], content["relation"], content["target_id"]), "id", None)
        elif issubclass(model, Named):
            found = getattr(model.called(content["name"]), "id", None)
        return found

    def _has_own_roles(self, agent_id: str) -> bool:
        """Roles that a person gave it here. One more could only widen what it may do."""
        entries = "SELECT id FROM agent WHERE name = (SELECT name FROM agent WHERE id = ?)"
        own = (
            f"SELECT 1 FROM link WHERE source_id IN ({entries}) "
            "AND +relation = ? AND author != ? AND deleted_at IS NULL"
        )
        imported = "SELECT 1 FROM revision WHERE record_id = link.id AND device = ?3"
        return bool(sql(f"{own} AND NOT EXISTS ({imported})", agent_id, Role.RELATION, IMPORTER).fetchone())

    def _exists(self, id: str) -> bool:
        return id in self._pretended or bool(sql("SELECT 1 FROM revision WHERE record_id = ?", id).fetchone())

    def _project_id(self, name: str | None) -> str | None:
        if name not in self._projects:
            self._projects[name] = self._look_up(name)
        return self._projects[name]

    def _look_up(self, given: str | None) -> str | None:
        folder = self._call.caller.folder
        if given is None or (Path(given).is_absolute() and os.path.isdir(given)):  # noqa: PTH112 - never raises
            named = given or self._source.project
            return self._find_or_add((named and identify_project(named, folder)) or ProjectRef())
        name = self._name_in(given)
        if name.casefold() == GLOBAL:
            return self._find_or_add(ProjectRef())
        name, known = check_name(name), self._called.get(name.casefold(), set())
        is_special = (
            name.casefold() in (UNFILED, "all", "*", self._name_here) or f"name:{name.casefold()}" in self._called
        )
        if len(known) == 1:
            return self._note(*known)
        if known or is_special or self.added["project"] < _ADDED_WITH_CARE:
            return self._find_or_add(identify_project(name, folder) or ProjectRef())
        self.added["project"] += 1
        key = f"name:{name.casefold()}"
        id = (
            f"new:{name.casefold()}" if self._is_preview else Project(name=name, key=key).commit(self._call, "added").id
        )
        self._called[name.casefold()].add(id)
        return self._note(id, name)

    def _name_in(self, given: str) -> str:
        """A path that is not here belongs to another computer. Its last part is the name, unless another's is too."""
        path = unicodedata.normalize("NFKC", given).replace("\\", "/").rstrip("/. ")
        parts = [part.strip() for part in path.split("/") if part.strip()] or [GLOBAL]
        names = ("-".join(parts[start:]) for start in reversed(range(len(parts))))
        if len(parts) == 1:
            return parts[0]
        return next((name for name in names if self._folders.setdefault(name.casefold(), path) == path), parts[-1])

    @cached_property
    def _name_here(self) -> str:
        here = identify_project(None, self._call.caller.folder)
        return here.place.name.casefold() if here and here.place else ""

    def _find_or_add(self, project_ref: ProjectRef) -> str | None:
        scope = project_ref.scope()
        if scope.name and not scope.project_id:
            would_be = f"new:{(scope.root or scope.name).casefold()}"
            self.added["project"] += would_be not in self._pretended and scope.name != UNFILED
            self._pretended.add(would_be)
            scope = scope._replace(project_id=would_be) if self._is_preview else project_ref.register(self._call)
        if scope.project_id and scope.name and not scope.root:
            self._called[scope.name.casefold()].add(scope.project_id)
        return self._note(scope.project_id, scope.name or GLOBAL)

    def _note(self, id: str | None, name: str | None = None) -> str | None:
        self.project_names.add(self._names.setdefault(id, name or ""))
        return id
