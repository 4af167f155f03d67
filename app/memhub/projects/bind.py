"""Saying which project a folder is: for the first time, or against what its repository suggests."""

from pathlib import Path
from typing import Annotated

from msgspec import structs

from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.core.text import N_
from memhub.projects.checkouts import BOUND, DECLARED, FOUND, PART, Checkout, add_checkout, checkout_at
from memhub.projects.facts import RepositoryFacts, current_facts
from memhub.projects.models import Project, all_projects, folders_of
from memhub.projects.operations import ProjectName, changing, give_name
from memhub.projects.place import Place, locate, same_folder
from memhub.projects.resolve import ProjectRef, identify_folder, project_of
from memhub.projects.views import ProjectView, view
from memhub.store.database import sql

Folder = Annotated[str, Verbatim, "The folder."]


class Initialised(ProjectView, kw_only=True):
    created: bool
    repository: RepositoryFacts | None


@operation("project.init", Effect.WRITE, lock="manual", about_all_projects=True)
def init(
    call: Call, folder: Folder = ".", *, name: Annotated[str | None, "Its name. Default: the folder's."] = None
) -> Initialised:
    """Make a folder a project, and read its repository's facts. Running it again does no harm."""
    path, place = _locate(call, folder)
    project_ref = (identify_folder(str(path)) or ProjectRef(place=place)).prepared()
    with call.transaction():
        known = project_ref.find()
        if known is None and name and (waiting := ProjectRef(name=name).find()) and _is_free(waiting):
            _bind(call, known := waiting, Checkout().note(place, project_ref.root_commit), DECLARED)
            known.commit(call, "identified", quiet=True)
        scope = project_ref.register(call)
        if (checkout := project_ref.checkout()) and checkout.basis == FOUND:
            checkout.basis = DECLARED
            checkout.save()
        project = Project.find(scope.project_id or "")
        if name and name != project.name:
            give_name(project, name)
            project.commit(call, "renamed", quiet=known is None)
    return Initialised(**structs.asdict(view(project)), created=known is None, repository=current_facts(call, scope))


@operation("project.bind", Effect.WRITE, person_only=True, lock="manual", about_all_projects=True)
def bind_folder(call: Call, name: ProjectName, folder: Folder = ".") -> ProjectView:
    """Make a folder belong to a project, whatever it would be otherwise. For a repository, every clone follows.

    A subfolder or a worktree can be bound on its own, on this computer.
    """
    path, place = _locate(call, folder)
    is_whole = same_folder(path, place.root) and (place.root == place.main or place.main == place.git_folder)
    place = place if is_whole else Place(path, path)
    before, root_commit = identify_folder(str(path)), place.root_commit()
    former = before and before.find()
    with changing(call, name, N_("edited")) as project:
        checkout = checkout_at(place)
        if checkout is None:
            checkout = Checkout().note(place, root_commit)
            checkout.key = project_of(checkout, all_projects())[1]
        _bind(call, project, checkout, BOUND if is_whole else PART)
        call.touch("bound", "project", project.id, project.id)
    if former and former.id != project.id:
        call.notice("What was saved here stays in project {name}. Merge it to bring that along.", name=former.name)
    return view(project)


def _bind(call: Call, project: Project, checkout: Checkout, basis: str) -> None:
    """The project takes the checkout's key from any other, so that every clone follows."""
    key = checkout.key
    for other in all_projects():
        if key and other.id != project.id and other.has_key(key):
            other.former_keys = [former for former in other.former_keys if former != key]
            if other.key == key:
                other.key = other.own_key()
            other.commit(call, "identified", quiet=True)
    if key:
        sql("UPDATE project_folder SET project_id = ? WHERE key = ? AND basis != ?", project.id, key, BOUND)
    project.adopt(key, checkout.root_commit)
    checkout.project_id, checkout.basis = project.id, basis
    add_checkout(checkout)


def _is_free(project: Project) -> bool:
    return project.has_only_a_name and not folders_of(project.id)


def _locate(call: Call, folder: str) -> tuple[Path, Place]:
    path = call.path(folder).resolve()
    if not path.is_dir():
        raise InvalidInput("There is no folder {path}. Give an existing one.", path=path)
    place = locate(str(path))
    if place is None:
        raise InvalidInput("{path} is a home or system folder, not a project. Give a project's own folder.", path=path)
    return path, place
