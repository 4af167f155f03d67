"""The project registry."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from msgspec import Meta, Struct

from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, NotFound
from memhub.core.operation import Effect, operation
from memhub.core.text import N_
from memhub.projects.models import UNFILED, Project, all_projects, refuse_unfiled
from memhub.projects.resolve import ProjectRef, check_name, require_project
from memhub.projects.views import ProjectView, view
from memhub.store import links

ProjectName = Annotated[str, "The project's name, alias, id or folder."]
Description = Annotated[str, Meta(max_length=2000), "What the project is."]
Remove = Annotated[bool, "Take it away instead."]


class Projects(Struct):
    projects: list[ProjectView]


@operation("project.list", Effect.READ)
def list_projects(call: Call, *, include_archived: Annotated[bool, "Include archived projects."] = False) -> Projects:
    """List projects by name."""
    shown = [each for each in all_projects() if each.id != UNFILED and (include_archived or each.status != "archived")]
    return Projects([view(project) for project in sorted(shown, key=lambda project: project.name.casefold())])


@operation("project.show", Effect.READ, lock="manual", about_all_projects=True)
def show(call: Call, name: ProjectName = ".") -> ProjectView:
    """Show a project; by default, the current folder's."""
    try:
        return view(require_project(name, call.caller.folder))
    except NotFound:
        if name != ".":
            raise
        raise NotFound("This folder is not a project yet. Saving a memory here makes it one.") from None


@operation("project.add", Effect.WRITE)
def add(call: Call, name: Annotated[str, "Its name."], *, description: Description = "") -> ProjectView:
    """Add a project by name alone. It joins the repository of that name when a tool first saves there."""
    project = Project.find(ProjectRef(name=free_name(name)).register(call).project_id or "")
    if description.strip():
        project.description = description.strip()
        project.commit(call, "described", quiet=True)
    return view(project)


@operation("project.rename", Effect.WRITE, lock="manual")
def rename(call: Call, name: ProjectName, new_name: Annotated[str, "Its new name."]) -> ProjectView:
    """Rename a project. The old name stays as an alias, so tools that use it still arrive."""
    with changing(call, name, N_("renamed")) as project:
        give_name(project, new_name)
    return view(project)


@operation("project.alias", Effect.WRITE, lock="manual")
def alias(
    call: Call, name: ProjectName, alias: Annotated[str, "Another name for it."], *, remove: Remove = False
) -> ProjectView:
    """Give a project another name that finds it."""
    with changing(call, name, N_("edited")) as project:
        if remove:
            kept = _without(project.aliases, check_name(alias))
            if kept == project.aliases:
                raise NotFound("{name} has no alias '{alias}'. Show it to see them.", name=project.name, alias=alias)
            project.aliases = kept
        elif not project.is_called(alias := free_name(alias, project)):
            project.aliases = [*project.aliases, alias]
    return view(project)


@operation("project.describe", Effect.WRITE, lock="manual")
def describe(call: Call, name: ProjectName, description: Description) -> ProjectView:
    """Say what a project is."""
    with changing(call, name, "described") as project:
        project.description = description.strip()
    return view(project)


@operation("project.archive", Effect.WRITE, lock="manual")
def archive(call: Call, name: ProjectName) -> ProjectView:
    """Hide a project from lists and snapshots. Its memories stay, and tools in its folder still get them."""
    with changing(call, name, N_("archived")) as project:
        project.status = "archived"
    return view(project)


@operation("project.restore", Effect.WRITE, lock="manual")
def restore(call: Call, name: ProjectName) -> ProjectView:
    """Bring an archived project back."""
    with changing(call, name, N_("restored")) as project:
        project.status = "active"
    return view(project)


@operation("project.relate", Effect.WRITE, lock="manual")
def relate(
    call: Call,
    name: ProjectName,
    relation: Annotated[str, Meta(max_length=64), "How they relate: fork_of, part_of, depends_on, or your own word."],
    other: Annotated[str, "The other project."],
    *,
    remove: Remove = False,
) -> ProjectView:
    """Record how one project relates to another."""
    relation = links.tidy_relation(relation)
    target = require_project(other, call.caller.folder)
    with changing(call, name, N_("edited")) as project:
        if project.id == target.id or not relation:
            raise InvalidInput("Give two different projects, and how the first relates to the second.")
        existing = links.find_link(project.id, relation, target.id)
        if remove and existing is None:
            raise NotFound("There is no such relation. Show {name} to see its relations.", name=project.name)
        if remove and existing:
            existing.erase(call, quiet=True)
            call.touch("unlinked", "project", project.id, project.id)
        elif existing is None:
            links.connect(call, project.ref, relation, target.ref)
            call.touch("linked", "project", project.id, project.id)
    return view(project)


@contextmanager
def changing(call: Call, name: str, action: str) -> Iterator[Project]:
    """The project, under the write lock, saved afterwards if it changed. Finding it may run git, so comes first."""
    id = require_project(name, call.caller.folder).id
    refuse_unfiled(id)
    with call.transaction():
        project = require_project(id, None)
        before = project.content()
        yield project
        if project.content() != before:
            project.commit(call, action)


def free_name(name: str, owner: Project | None = None) -> str:
    """The tidied name, provided that no other project answers to it."""
    name = check_name(name.strip().removeprefix("project:"))
    refuse_unfiled(name.casefold())
    for other in all_projects():
        if other.is_called(name) and not (owner and other.id == owner.id):
            raise Conflict(
                "'{name}' already means project {other}. Choose another name, or merge the two.",
                name=name,
                other=other.name,
            )
    return name


def give_name(project: Project, name: str) -> None:
    name = free_name(name, project)
    # An old name that another project shares is dropped: renaming is how the two are told apart.
    is_shared = any(other.id != project.id and other.is_called(project.name) for other in all_projects())
    project.aliases = _without(project.aliases if is_shared else [*project.aliases, project.name], name)
    project.name = name


def _without(names: list[str], unwanted: str) -> list[str]:
    return [name for name in names if name.casefold() != unwanted.casefold()]
