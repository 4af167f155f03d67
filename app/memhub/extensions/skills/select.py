"""Choosing which tools get a skill, everywhere or in one project."""

from typing import Annotated

from msgspec import Meta

from memhub.clients.catalog import CLIENTS, find_client
from memhub.clients.connect import project_folder
from memhub.clients.connection import connection_in_view
from memhub.clients.parts import Client
from memhub.clients.status import is_installed
from memhub.configs.apply import planning
from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.inputs import Verbatim
from memhub.core.operation import DryRun, Effect, operation
from memhub.extensions.skills.deploy import Copier, SkillChanges, copy_state, foreign_copy
from memhub.extensions.skills.install import SkillName
from memhub.extensions.skills.library import Library

Tools = Annotated[list[str] | None, "The tools' ids. Default: all."]
Project = Annotated[str, Verbatim, "A project's name or folder: use its own skill folders, not the global ones."]


@operation("skill.enable", Effect.WRITE, person_only=True, lock="manual")
def enable(
    call: Call,
    name: SkillName,
    clients: Annotated[list[str] | None, "The tools' ids, or 'all'. Default: those that have it, or else all."] = None,
    *,
    project: Project = "",
    version: Annotated[
        Annotated[int, Meta(ge=0)] | None, "Pin this version here. 0 follows the current one again."
    ] = None,
    dry_run: DryRun = False,
) -> SkillChanges:
    """Copy a skill into tools, for every project or for one."""
    folder = folder_of(call, project)
    with planning(call) as plan:
        library = Library(call.home, plan)
        selection = library.selection(library.require(name), folder)
        if version is not None:
            selection.pinned = version or None
        wanted = library.version(selection.name, selection.pinned)
        named = [] if clients == ["all"] else [find_client(client) for client in clients or ()]
        for client in named or ([] if selection.paths and not clients else tools_with_skills(library, folder)):
            if (parent := library.skills_folder(client, folder)) is None:
                raise InvalidInput("{tool} has no folder for skills there. Choose another tool.", tool=client.name)
            path = selection.paths.setdefault(client.id, str(parent / selection.name))
            if named and copy_state(library, path, wanted) == "foreign":
                raise foreign_copy(path)
        if not selection.paths:
            raise InvalidInput("No tool that takes skills was found on this computer. Name one.")
        library.select(selection)
        return _align(call, library, selection.name, "switched on", dry_run)


@operation("skill.disable", Effect.WRITE, person_only=True, lock="manual")
def disable(
    call: Call, name: SkillName, clients: Tools = None, *, project: Project = "", dry_run: DryRun = False
) -> SkillChanges:
    """Take a skill out of tools. It stays installed, and a copy that you edited stays where it is."""
    with planning(call) as plan:
        library = Library(call.home, plan)
        name = library.require(name)
        is_noted = any(selection.folder == project for selection in library.selections(name))  # It may be gone.
        selection = library.selection(name, project if is_noted else folder_of(call, project))
        for client in list(selection.paths) if clients in (None, [], ["all"]) else _ids(clients):
            path = selection.paths.pop(client, None)
            if path in selection.paths.values() and clients:
                call.notice("{path} stays, since another tool uses that folder too.", path=path)
        library.select(selection)
        return _align(call, library, name, "switched off", dry_run)


@operation("skill.sync", Effect.WRITE, person_only=True, lock="manual")
def sync(
    call: Call,
    name: Annotated[str, "The skill's name. Default: every skill."] = "",
    *,
    force: Annotated[bool, "Replace MemHub's copies that were edited by hand. Others' copies always stay."] = False,
    dry_run: DryRun = False,
) -> SkillChanges:
    """Mend tools' copies of skills that are missing or out of date, in every project."""
    with planning(call) as plan:
        library = Library(call.home, plan)
        copier = Copier(call, library, force)
        for each in [library.require(name)] if name else library.names():
            copier.align(each)
        return copier.finish("synced", name, dry_run)


def folder_of(call: Call, project: str) -> str | None:
    return None if project in ("", "global") else str(project_folder(call, project))


def tools_with_skills(library: Library, folder: str | None) -> list[Client]:
    return [
        client
        for client in CLIENTS.values()
        if library.skills_folder(client, folder)
        and is_installed(connection_in_view(library.plan, library.home, client))
    ]


def _ids(clients: list[str] | None) -> list[str]:
    return [find_client(client).id for client in clients or ()]


def _align(call: Call, library: Library, name: str, action: str, dry_run: bool) -> SkillChanges:
    copier = Copier(call, library)
    copier.align(name)
    return copier.finish(action, name, dry_run)
