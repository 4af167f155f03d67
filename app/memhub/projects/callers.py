"""Which project a call is about: the one that it names, else the one that its caller is in.

An agent that is in none saves to the unfiled project. It saves for every project only by saying `global`.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memhub.core.call import Call, Caller, Scope
from memhub.core.ids import clean_id
from memhub.core.paths import typed_path
from memhub.projects.checkouts import BOUND, DECLARED, PART, all_checkouts, note_saved, noted_at
from memhub.projects.folders import is_tools_own, subfolders
from memhub.projects.models import UNFILED, Project, all_projects
from memhub.projects.place import Place, holds, locate, repository_at
from memhub.projects.resolve import ProjectRef, belongs_in, identify_folder, identify_named, is_named, is_path
from memhub.store.database import sql

# The operations that keep something in the caller's project.
_SAVES = frozenset(
    {"memory.remember", "task.add", "handoff.add", "state.set", "context.add", "lesson.propose", "workflow.start"}
    | {"graph.create_entities", "graph.create_relations", "graph.add_observations", "run.begin"}
)
# These are saves only when they are for everyone. One that names its reader has to reach them wherever they are.
_SENDS = frozenset({"message.send", "message.request", "signal.send"})
# These look things up by name in one project, so they must look where the same caller's saves go.
_LOOKUPS = ("state.", "graph.", "memory.link", "memory.unlink", "memory.graph")
# So must these, in a workspace. With no folder at all they cover everything anyway.
_LISTS = ("memory.", "task.", "handoff.")
_CLAIMS = ("file.claim", "file.release")
_MAX_PATHS = 20


@dataclass(frozen=True)
class Whereabouts:
    # None if the call is about no project in particular.
    project_ref: ProjectRef | None
    # The folders whose projects a read covers too.
    workspace: Sequence[Path] = ()
    is_save: bool = False
    # The caller did not choose the unfiled project, but is in no other.
    is_nowhere: bool = False

    def scope(self) -> Scope:
        scope = self.project_ref.scope() if self.project_ref else Scope()
        if self.is_nowhere and not self.is_save:
            scope = scope._replace(name=None, is_open=True)
        members = tuple(id for id in _projects_in(self.workspace) if id != scope.project_id)
        is_workspace = len(self.workspace) > 1
        return scope._replace(member_ids=members, is_open=scope.is_open and not is_workspace)


def placed(call: Call, hooks_folder: Callable[[], str | None]) -> Caller:
    """The caller, with the folder that it is at work in. Many a tool starts its server just anywhere."""
    caller = call.caller
    folder = caller.folder
    if caller.repository and not (folder and (place := locate(folder)) and place.git_folder):
        folder = caller.repository if os.path.lexists(caller.repository) else folder
    if folder and caller.is_agent and _is_tools_own(call, folder):
        folder = None
    is_lost = folder is None or not _identify_last_known(folder)
    if is_lost and not caller.roots and (caller.via == "mcp" or (folder and not os.path.lexists(folder))):
        named = hooks_folder()
        folder = named if named and not _is_tools_own(call, named) else folder
    return caller._replace(folder=folder)


def whereabouts(call: Call, operation: str, named: str | None, values: Mapping[str, Any]) -> Whereabouts:
    caller = call.caller
    is_for_all = str(values.get("to") or "all").strip().lower() == "all" and not values.get("reply_to")
    is_save = operation in _SAVES or (operation in _SENDS and is_for_all)
    here = _identify_last_known(caller.folder) if caller.folder else None
    folders = caller.roots or ([caller.folder] if here and caller.folder else [])
    workspace = [Path(os.path.realpath(folder)) for folder in folders]
    if is_named(named):
        name = (named or "").strip()
        if project_ref := here if name == "." else identify_named(name, caller.folder):
            is_folder = is_path(name) and project_ref.place
            return Whereabouts(project_ref, [typed_path(name, caller.folder).resolve()] if is_folder else (), is_save)
        if not caller.is_agent:
            return Whereabouts(ProjectRef(), is_save=is_save)
        here, workspace = None, []
    # A person outside any project saves for all of them, but not one whose folder has just been deleted.
    is_nowhere = not here and (caller.is_agent or bool(caller.folder and not os.path.lexists(caller.folder)))
    goes_by_subject = (is_save and (here or is_nowhere)) or (operation in _CLAIMS and not here and caller.roots)
    if goes_by_subject and (subject := _subject(caller, here, workspace, values)):
        return Whereabouts(subject, is_save=is_save)
    if is_nowhere and operation.startswith("state.") and _is_global_value(values.get("key")):
        return Whereabouts(None)
    if is_nowhere and (is_save or operation.startswith(_LOOKUPS) or (workspace and operation.startswith(_LISTS))):
        return Whereabouts(ProjectRef(UNFILED), workspace, is_save, is_nowhere=True)
    return Whereabouts(here, workspace, is_save)


def explain_save(call: Call, where: Whereabouts, project_id: str | None) -> None:
    """Tell a caller whose save will not reach the tools that it probably meant it for."""
    if where.is_nowhere and project_id == UNFILED:
        call.notice(
            "No project is known here, so this is unfiled: tools in projects are not told it, and the user is asked "
            "where it belongs. To decide that yourself, give 'project': a project's name or folder, or 'global'."
        )
    elif call.scope.member_ids and project_id == call.scope.project_id:
        call.notice(
            "Tools that are opened in {inner} do not see what is saved for {name}. If it is about one of them, "
            "name that project or its files.",
            inner=[project.name for project in all_projects() if project.id in call.scope.member_ids][:8],
            name=call.scope.name,
        )


def note_checkout(call: Call, project_ref: ProjectRef | None, before: int) -> None:
    """Under the write lock: note which checkout the revisions after the one numbered `before` come from."""
    if not (project_ref and project_ref.place) and call.caller.folder:
        project_ref = identify_folder(call.caller.folder)
    if project_ref and (checkout := project_ref.checkout()):
        note_saved(checkout, before)


def _is_global_value(key: str | None) -> bool:
    """One that somebody has made global is read and changed where it is, as a global memory is."""
    kept_in = "SELECT project_id FROM shared_state WHERE (project_id IS NULL OR project_id = ?) AND name = ?"
    return sql(f"{kept_in} AND deleted_at IS NULL", UNFILED, " ".join((key or "").split())).fetchall() == [(None,)]


def _is_tools_own(call: Call, folder: str) -> bool:
    project_ref = identify_folder(folder)
    place = project_ref.place if project_ref else None
    if project_ref is None or place is None or place.git_folder:
        return False
    if not (holds(call.home.root.resolve(), place.root) or is_tools_own(place.root, call.caller.name)):
        return False
    checkout = project_ref.checkout()
    return not (checkout and checkout.basis in (DECLARED, BOUND, PART))


def _identify_last_known(folder: str) -> ProjectRef | None:
    """For a folder that has been deleted: the project that it was, or the repository that it was in."""
    if os.path.lexists(folder):
        return identify_folder(folder)
    path = Path(os.path.realpath(folder))
    for above in (path, *path.parents):
        if os.path.lexists(above):
            project_ref = identify_folder(str(above))
            return project_ref if project_ref and project_ref.place and project_ref.place.git_folder else None
        if checkout := noted_at(above):
            return ProjectRef(name=checkout.project_id)
    return None


def _projects_in(workspace: Sequence[Path]) -> list[str]:
    """Those with a checkout there. A submodule, or a subfolder that was bound elsewhere, is left out."""
    if not workspace:
        return []
    known = (Path(each.path) for each in all_checkouts() if each.basis != PART)
    folders = [path for path in known if any(path != top and holds(top, path) for top in workspace)]
    # A clone that has never been saved from may be a known project all the same.
    clones = [each for top in workspace for each in subfolders(top) if os.path.lexists(each / ".git")]
    places = [place for each in clones if each not in folders and (place := repository_at(each)) and place.remote]
    places += filter(None, (locate(str(each)) for each in (*folders, *(workspace if len(workspace) > 1 else ()))))
    projects: list[Project] = all_projects() if places else []
    found = (ProjectRef(place=place).find(projects) for place in places if not _is_submodule(place))
    return list(dict.fromkeys(project.id for project in found if project))


def _is_submodule(place: Place) -> bool:
    return place.git_folder is not None and "modules" in place.git_folder.parts and (place.root / ".git").is_file()


def _subject(
    caller: Caller, here: ProjectRef | None, workspace: Sequence[Path], values: Mapping[str, Any]
) -> ProjectRef | None:
    """The one project in the workspace that a save is about, going by its files, what it replaces, or its words."""
    if found := _only_project(values.get("files") or (), caller, here, workspace):
        return found
    for id in values.get("replaces") or ():
        replaced = sql("SELECT project_id FROM memory WHERE id >= ?1 AND id < ?1 || '~'", clean_id(id)).fetchall()
        if len(replaced) == 1 and replaced[0][0] and (here is None or replaced[0][0] in _projects_in(workspace)):
            return ProjectRef(name=replaced[0][0])
    if values.get("files"):
        return None
    words = " ".join(str(values.get(name) or "") for name in ("entity", "title", "text"))[:4000]
    paths = (word.rstrip(".:!?") for word in re.split(r"[\s`\"'()\[\]<>,;，。：]+", words))
    mentioned = [path for path in paths if re.search(r"\w[/\\]\w", path) and not re.search(r"//|\\\\", path)]
    return _only_project(mentioned, caller, here, workspace)


def _only_project(
    paths: Sequence[str], caller: Caller, here: ProjectRef | None, workspace: Sequence[Path]
) -> ProjectRef | None:
    owners = {}
    for path in (path for given in paths[:_MAX_PATHS] for path in _meanings(given, caller, workspace)):
        if here is None or any(holds(top, path) for top in workspace):
            owner = _owner(path, workspace) or here
            owners[owner and owner.place and owner.place.main] = owner
    if len(owners) != 1 or (here and here.place and here.place.main in owners):
        return None
    return next(iter(owners.values()))


def _meanings(given: str, caller: Caller, workspace: Sequence[Path]) -> Iterator[Path]:
    """What a path may mean: a file or folder that exists, or a file that is yet to be made in a folder that does."""
    name = re.sub(r":\d+$", "", given.strip().replace("\\", "/"))
    bases = [*workspace, *(top.parent for top in workspace if name.startswith(f"{top.name}/") and caller.roots)]
    for path in {Path(os.path.realpath(typed_path(name, str(base)))) for base in bases or [Path.home()]}:
        if os.path.lexists(path) or (path.suffix and "/" in name and os.path.lexists(path.parent)):
            yield path


def _owner(path: Path, workspace: Sequence[Path]) -> ProjectRef | None:
    folder = path if os.path.isdir(path) else path.parent  # noqa: PTH112 - Path.is_dir raises on odd names
    project_ref = identify_folder(str(folder))
    if project_ref is None or project_ref.place is None or _is_submodule(project_ref.place):
        return None
    if project_ref.place.git_folder or project_ref.checkout():
        return project_ref
    top = next((top for top in workspace if holds(top, folder)), None)
    if top is None or len(workspace) > 1:
        return identify_folder(str(top)) if top else None
    if folder == top or belongs_in(folder, top):
        return None
    return identify_folder(str(top / folder.parts[len(top.parts)]))
