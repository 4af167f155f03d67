"""The installed skills as they stand, and the skills that tools have of their own."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct, structs

from memhub.configs.plan import Plan
from memhub.core.call import Call
from memhub.core.errors import HubError
from memhub.core.operation import Effect, operation
from memhub.extensions.skills.deploy import CopyState, copy_state
from memhub.extensions.skills.install import SkillName
from memhub.extensions.skills.library import Library, Selection
from memhub.extensions.skills.package import MANIFEST, read_manifest
from memhub.extensions.skills.prune import unused_versions
from memhub.extensions.skills.select import Project, folder_of, tools_with_skills


class ToolCopy(Struct):
    client: str
    path: str
    state: CopyState


class Place(Struct):
    # A project's folder; None for every project.
    folder: str | None
    version: int
    pinned: bool
    copies: list[ToolCopy]


class VersionView(Struct):
    number: int
    created_at: str
    source: str
    bytes: int
    # A clean-up would remove it.
    unused: bool


class SkillView(Struct):
    name: str
    description: str
    version: int
    versions: list[VersionView]
    places: list[Place]


class SkillDetail(SkillView):
    files: list[str]
    text: str


class Skills(Struct):
    skills: list[SkillView]
    # The installed tools that take skills there, and the project's folder.
    tools: list[str]
    folder: str | None


class FoundSkill(Struct):
    name: str
    description: str
    client: str
    path: str


class FoundSkills(Struct):
    skills: list[FoundSkill]


@operation("skill.list", Effect.READ)
def list_skills(call: Call, *, project: Project = "") -> Skills:
    """List the installed skills, with their versions and where each is on."""
    library, folder = Library(call.home, Plan()), folder_of(call, project)
    skills = [_view(library, name) for name in library.names()]
    for skill in skills if folder else ():
        skill.places = [place for place in skill.places if place.folder in (None, folder)]
    return Skills(skills, [client.id for client in tools_with_skills(library, folder)], folder)


@operation("skill.show", Effect.READ)
def show(call: Call, name: SkillName) -> SkillDetail:
    """Show a skill's versions, copies, files and instructions."""
    library = Library(call.home, Plan())
    view = _view(library, library.require(name))
    files = library.version(view.name).read_files(call.home)
    return SkillDetail(**structs.asdict(view), files=list(files), text=files[MANIFEST].content.decode())


@operation("skill.scan", Effect.READ)
def scan(call: Call, *, project: Project = "") -> FoundSkills:
    """List the skills in tools' folders that are not installed here. Install one to give it to other tools."""
    library, folder = Library(call.home, Plan()), folder_of(call, project)
    installed = library.names()
    found: dict[Path, FoundSkill] = {}
    for client in tools_with_skills(library, folder):
        for parent in library.locator(client, folder).candidates(client.skills):
            for manifest in sorted(parent.glob(f"*/{MANIFEST}")):
                with suppress(HubError, OSError):
                    name, description = read_manifest(manifest.read_bytes() if manifest.is_file() else b"")
                    if name not in installed:
                        found.setdefault(manifest, FoundSkill(name, description, client.id, str(manifest.parent)))
    return FoundSkills(list(found.values()))


def _view(library: Library, name: str) -> SkillView:
    current, unused = library.version(name), unused_versions(library, name)
    versions = [
        VersionView(row.number, row.created_at, row.source["source"], row.size, row in unused)
        for row in reversed(library.versions(name))
    ]
    places = [_place(library, selection) for selection in library.selections(name)]
    return SkillView(name, current.description, current.number, versions, places)


def _place(library: Library, selection: Selection) -> Place:
    version = library.version(selection.name, selection.pinned)
    copies = [ToolCopy(client, path, copy_state(library, path, version)) for client, path in selection.paths.items()]
    return Place(selection.folder, version.number, selection.pinned is not None, copies)
