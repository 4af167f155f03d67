"""From a name or a folder to a project. Reading finds it; the first write registers it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from memhub.core.call import Call, Scope
from memhub.core.errors import InvalidInput, nearest, unknown
from memhub.core.ids import new_id
from memhub.core.paths import typed_path
from memhub.projects.addresses import path_on_host
from memhub.projects.checkouts import (
    FOUND,
    OLD,
    PART,
    Checkout,
    add_checkout,
    all_checkouts,
    checkout_at,
)
from memhub.projects.folders import is_part_of
from memhub.projects.models import GLOBAL, UNFILED, Project, all_projects, folders_of
from memhub.projects.place import Place, holds, locate
from memhub.store import local
from memhub.store.database import sql

MAX_NAME_LENGTH = 100


@dataclass(frozen=True)
class ProjectRef:
    """A project as a call described it: by folder, by name, or (with neither) as global."""

    name: str | None = None
    place: Place | None = None

    @cached_property
    def root_commit(self) -> str | None:
        return self.place.root_commit() if self.place else None

    def checkout(self) -> Checkout | None:
        return checkout_at(self.place) if self.place else None

    def prepared(self) -> "ProjectRef":
        """Ready to be registered: what that needs from git is asked now, before the lock is taken."""
        if self.place and not self.checkout():
            _ = self.root_commit
        return self

    def find(self, projects: list[Project] | None = None) -> Project | None:
        projects = all_projects() if projects is None else projects
        if self.place:
            return self._find_by_place(self.place, projects)
        if self.name == UNFILED:
            return next((project for project in projects if project.id == UNFILED), None)
        return _find_by_name(self.name, projects) if self.name else None

    def scope(self, project: Project | None = None) -> Scope:
        project = project or self.find()
        root = str(self.place.root) if self.place else None
        if project:
            return Scope(project.id, project.name, root, is_open=False)
        return Scope(None, self.place.name if self.place else self.name, root, is_open=False)

    def register(self, call: Call) -> Scope:
        """Under the write lock: create the project if it is new, and note the checkout if that is."""
        if self.name == UNFILED:
            keep_unfiled(call)
        if self.name == UNFILED or not (self.place or self.name):
            return self.scope()
        projects = all_projects()
        project = self.find(projects)
        if self.place and not self.checkout():
            project = self._add_checkout(call, self.place, project, projects)
        elif project is None:
            name = check_name(self.name or "")
            if name.casefold() in ("all", "*"):  # What `recall` takes for every project.
                raise InvalidInput("There is no project '{name}'. To save for every project, say 'global'.", name=name)
            if close := nearest(name, (other.name for other in projects)):
                call.notice(
                    "Project '{name}' is new. If you meant {nearest}, merge the two.", name=name, nearest=close[0]
                )
            project = Project(name=name, key=_name_key(name, projects)).commit(call, "added")
        return self.scope(project)

    def _add_checkout(self, call: Call, place: Place, project: Project | None, projects: list[Project]) -> Project:
        checkout = Checkout().note(place, self.root_commit)
        checkout.key = project_of(checkout, projects)[1]
        if project is None:
            project = project_for(checkout).commit(call, "added")
        elif project.adopt(checkout.key, checkout.root_commit):
            project.commit(call, "identified", quiet=True)
        checkout.project_id = project.id
        add_checkout(checkout)
        return project

    def _find_by_place(self, place: Place, projects: list[Project]) -> Project | None:
        if checkout := self.checkout():
            return next((project for project in projects if project.id == checkout.project_id), None)
        if place.remote and (keyed := _with_key(f"remote:{place.remote}", projects)):
            return keyed
        # Finding the first commit takes git, so it is not asked for unless it could settle something.
        is_worth_asking = place.git_folder and any(_may_share_history(project, place) for project in projects)
        if is_worth_asking and (found := project_of(Checkout().note(place, self.root_commit), projects)[0]):
            return found
        waiting = [project for project in projects if project.is_called(place.name) and awaits_a_folder(project)]
        return waiting[0] if len(waiting) == 1 else None


def project_of(
    checkout: Checkout, projects: list[Project], without: Collection[str] = ()
) -> tuple[Project | None, str]:
    """The project that the evidence puts a checkout in, and the key that it may go by. `without` are no evidence."""
    key, root_commit = checkout.key, checkout.root_commit
    if key.startswith("remote:"):
        aliased = [project for project in projects if project.has_alias_of(key, root_commit)]
        return _with_key(key, projects) or (aliased[0] if len(aliased) == 1 else None), key
    if not root_commit:
        return None, key
    copies = [each for each in all_checkouts() if each.root_commit == root_commit and each.id not in without]
    copies = [each for each in copies if each.basis != PART and each.is_there()]
    if clone := next((each for each in copies if each.original == checkout.original), None):
        return next(project for project in projects if project.id == clone.project_id), clone.key
    found = _with_key(key, projects)
    # A first commit alone does not say which of several copies this is, nor that a second copy is the same work.
    has_rival = "@" not in key and any(project.key.startswith(f"commit:{root_commit}#") for project in projects)
    if has_rival or (found and any(each.project_id == found.id for each in copies)):
        return None, ""
    return found, key


def project_for(checkout: Checkout) -> Project:
    """A new project, not yet saved."""
    project = Project(name=name_for_folder(checkout.name), root_commit=checkout.root_commit)
    project.key = checkout.key or project.own_key()
    return project


def awaits_a_folder(project: Project) -> bool:
    """It was made on this device by name alone. Another device's name says nothing about the folders here."""
    if not project.has_only_a_name or sql("SELECT 1 FROM project_folder WHERE project_id = ?", project.id).fetchone():
        return False
    made_here = (
        "SELECT 1 FROM project CROSS JOIN revision ON record_id = project.id "
        "WHERE ? IN (project.id, merged_into) AND parent IS NULL AND device = ?"
    )
    return sql(made_here, project.id, local.device_id()).fetchone() is not None


def identify_project(name: str | None, folder: str | None) -> ProjectRef | None:
    """What a `project` argument and the caller's folder point to, ready to be registered; None if to nothing."""
    if is_named(name):
        return (identify_named(name, folder) or ProjectRef()).prepared()
    here = identify_folder(folder) if folder else None
    return here.prepared() if here else None


def is_named(name: str | None) -> bool:
    return bool(_tidied(name))


def identify_named(name: str | None, folder: str | None) -> ProjectRef | None:
    """What a `project` argument points to; None if it is a folder that is no project's."""
    name = _tidied(name)
    if name.casefold() in (GLOBAL, UNFILED):
        return ProjectRef(UNFILED) if name.casefold() == UNFILED else ProjectRef()
    if is_path(name):
        target = typed_path(name, folder)
        if not target.is_dir():
            raise InvalidInput("There is no folder {path}. Give a project's name or an existing folder.", path=name)
        return identify_folder(str(target))
    here = identify_folder(folder) if folder else None
    if here and here.place:
        current = here.find()
        if current.is_called(name) if current else here.place.name.casefold() == name.casefold():
            return here
    return ProjectRef(name=name)


def identify_folder(folder: str) -> ProjectRef | None:
    place = locate(folder)
    if place is None:
        return None
    if place.git_folder is None:
        return ProjectRef(place=_enclosing_plain_folder(place))
    return ProjectRef(place=_enclosing_part(typed_path(folder).resolve(), place) or place)


def require_project(name: str, folder: str | None) -> Project:
    """The existing project with this name, id or folder."""
    project_ref = identify_project(name, folder)
    if project := project_ref and project_ref.find():
        return project
    raise unknown("project", name, (project.name for project in all_projects()))


def check_name(name: str) -> str:
    name = " ".join(name.split())
    if not name or len(name) > MAX_NAME_LENGTH or name.casefold() == GLOBAL or is_path(name):
        raise InvalidInput(
            "A project's name has 1 to {limit} characters, and is neither 'global' nor a path. Choose another.",
            limit=MAX_NAME_LENGTH,
        )
    return name


def name_for_folder(name: str) -> str:
    name = " ".join(name.split())[:MAX_NAME_LENGTH]
    return f"{name}-project" if not name or name.casefold() in (GLOBAL, UNFILED) or is_path(name) else name


def is_path(name: str) -> bool:
    return (
        name in (".", "..", "~") or name.startswith(("/", "./", "../", "~/", "\\", ".\\")) or name[1:3] in (":\\", ":/")
    )


def _tidied(name: str | None) -> str:
    return (name or "").strip().removeprefix("project:")


def keep_unfiled(call: Call) -> None:
    """What is unfiled is kept in a project of its own, so that it travels as anything does and reaches no other."""
    project = Project.ever_with_id(UNFILED)
    if project is None:
        Project(id=UNFILED, name=UNFILED, key=f"name:{UNFILED}#{UNFILED}").commit(call, "added", quiet=True)
    elif project.merged_into:  # An older version takes it for an ordinary project.
        project.merged_into = None
        project.commit(call, "restored", quiet=True)


def _with_key(key: str, projects: list[Project]) -> Project | None:
    return next((project for project in projects if project.has_key(key)), None)


def _may_share_history(project: Project, place: Place) -> bool:
    if place.remote:
        return path_on_host(place.remote) in map(path_on_host, project.remotes)
    return any(key.startswith("commit:") for key in project.keys)


def _find_by_name(name: str, projects: list[Project]) -> Project | None:
    name = " ".join(name.split())
    found = [p for p in projects if p.id == name] or [p for p in projects if p.name.casefold() == name.casefold()]
    found = found or [p for p in projects if p.is_called(name)]
    found = found or [p for p in projects if p.has_key(name) or p.has_key(f"remote:{name.lower()}")]
    if len(found) > 1:
        raise InvalidInput(
            "More than one project is called '{name}': {nearest}. Name one by its id or its folder.",
            name=name,
            nearest=[f"{p.id} ({next(iter(folders_of(p.id)), p.key)})" for p in found],
        )
    return found[0] if found else None


def _name_key(name: str, projects: list[Project]) -> str:
    key = f"name:{name.casefold()}"
    return f"{key}#{new_id()}" if _with_key(key, projects) else key


def _enclosing_plain_folder(place: Place) -> Place:
    """The nearest known project folder above it, if it is part of that; else the folder itself."""
    for folder in (place.root, *place.root.parents):
        above = Place(folder, folder)
        if checkout := checkout_at(above):
            # Unless a person has said that it is one project, it may be a collection of them.
            is_declared = checkout.basis not in (FOUND, OLD)
            return above if folder == place.root or is_declared or belongs_in(place.root, folder) else place
    return place


def belongs_in(folder: Path, outer: Path) -> bool:
    """Whether a subfolder is evidently part of the work in a plain folder, and not a project among others."""
    has_projects = any(Path(each.path).parent == outer and not each.stamp for each in all_checkouts())
    return is_part_of(folder, outer, has_projects=has_projects)


def _enclosing_part(folder: Path, repository: Place) -> Place | None:
    """A subfolder or worktree that the user has set apart from its repository."""
    parts = [Path(row[0]) for row in sql("SELECT path FROM project_folder WHERE basis = ? AND NOT is_gone", PART)]
    inside = [part for part in parts if holds(repository.root, part) and holds(part, folder)]
    return Place(part, part) if (part := max(inside, key=lambda each: len(each.parts), default=None)) else None


def named_project(call: Call, name: str | None) -> str | None:
    """For a `project` that narrows only when it is given, whatever folder the caller is in."""
    return str(require_project(name, call.caller.folder).id) if name and name != GLOBAL else None
