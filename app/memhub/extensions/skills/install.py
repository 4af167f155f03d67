"""Installing skills, and choosing their versions."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, structs

from memhub.configs.apply import planning
from memhub.configs.draft import digest
from memhub.configs.plan import Plan, real_path
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput
from memhub.core.inputs import Verbatim
from memhub.core.operation import DryRun, Effect, operation
from memhub.core.paths import Home
from memhub.core.text import flag
from memhub.extensions.skills.deploy import Copier, SkillChanges
from memhub.extensions.skills.library import Library
from memhub.extensions.skills.models import SkillFile, SkillVersion, digests_of
from memhub.extensions.skills.package import MANIFEST, Package, read_manifest
from memhub.extensions.skills.sources import fetch, is_same_source
from memhub.store.records import to_json

SkillName = Annotated[str, "The skill's name, as 'memhub skill list' shows it."]
Number = Annotated[int, Meta(ge=1)] | None


class Versioned(SkillChanges):
    name: str
    version: int
    # The version that was current before; None for a new skill.
    previous: int | None


@operation("skill.install", Effect.WRITE, person_only=True, lock="manual")
def install(
    call: Call,
    source: Annotated[str, Verbatim, "A folder, a ZIP file or a git URL that holds a SKILL.md."],
    *,
    which: Annotated[str, "The skill's folder, if the source holds several."] = "",
    ref: Annotated[str, "A branch or tag of the repository."] = "",
    replace: Annotated[bool, "Let it take the place of a skill of the same name from another source."] = False,
) -> Versioned:
    """Install a skill, or a new version of it. None of its scripts is run.

    A new skill is in no tool until you enable it. A new version goes wherever the skill is on and not pinned.
    """
    package, origin = fetch(call, source, which, ref)
    library = Library(call.home, Plan())
    if package.name in library.names():
        current = library.version(package.name)
        if copied := _version_copied_to(library, package.name, origin):
            origin = copied.source  # Edits to a tool's copy are no new place to update from.
        elif not (replace or is_same_source(current.source, origin) or current.files == digests_of(package.files)):
            raise Conflict(
                "A skill called {skill} is already installed from {source}, and this one differs. "
                "Use {option}, or give this one another name in its SKILL.md.",
                option=flag("--replace"),
                skill=package.name,
                source=current.source["source"],
                name="source",
            )
    return add_version(call, package, origin)


def _version_copied_to(library: Library, name: str, source: dict[str, str]) -> SkillVersion | None:
    """The version that we wrote there, if the source is a tool's copy."""
    folder = real_path(Path(source["source"], source["which"]))
    copies = library.copies(name).items()
    return next((library.version(name, number) for path, number in copies if real_path(Path(path)) == folder), None)


@operation("skill.update", Effect.WRITE, person_only=True, lock="manual")
def update(call: Call, name: SkillName) -> Versioned:
    """Fetch a skill again from where it last came, and keep what has changed as a new version."""
    library = Library(call.home, Plan())
    current = library.version(library.require(name))
    # A later version may be another skill of this name, from which the user has gone back.
    latest = [row for row in library.versions(current.name) if is_same_source(row.source, current.source)][-1]
    package, source = fetch(call, **latest.source)
    if package.name != latest.name:
        raise Conflict("Its source now holds a skill called {skill}. Install that one instead.", skill=package.name)
    updated = add_version(call, package, source)
    if updated.version == updated.previous:
        call.notice("{skill} has not changed at its source.", skill=latest.name)
    elif updated.version < current.number:
        call.notice(
            "Its source still has version {number}, so that is current again. Version {previous} is kept.",
            number=updated.version,
            previous=current.number,
        )
    return updated


@operation("skill.revert", Effect.WRITE, person_only=True, lock="manual")
def revert(
    call: Call,
    name: SkillName,
    *,
    version: Annotated[Number, "The version to use. Default: the one before the current."] = None,
    dry_run: DryRun = False,
) -> Versioned:
    """Make another version of a skill the current one, in every tool where it is not pinned."""
    with planning(call) as plan:
        library = Library(call.home, plan)
        name = library.require(name)
        current = library.version(name).number
        earlier = [row.number for row in library.versions(name) if row.number < current]
        if not (version or earlier):
            raise InvalidInput("{skill} has no version before {number}.", skill=name, number=current)
        return _switch(call, library, library.version(name, version or earlier[-1]), current, "restored", dry_run)


def add_version(call: Call, package: Package, source: dict[str, str]) -> Versioned:
    call.notices.extend(package.gaps)
    files = digests_of(package.files)
    whole = digest(to_json([files, sorted(p for p, file in package.files.items() if file.is_executable)]).encode())
    with planning(call) as plan:
        library = Library(call.home, plan)
        previous = library.version(package.name).number if package.name in library.names() else None
        siblings = [row for row in library.rows if row.name == package.name]
        version = next((row for row in siblings if row.digest == whole), None) or SkillVersion(
            name=package.name,
            number=max((row.number for row in siblings), default=0) + 1,
            digest=whole,
            description=package.description,
            files=files,
            size=sum(len(file.content) for file in package.files.values()),
            created_at=clock.now(),
        )
        version.source, version.collection, version.collected_at = source, None, None
        version.store_files(call.home, package.files)
        with call.transaction():
            version.save()
            if version.number != previous:
                call.touch("installed", "skill", package.name)
        return _switch(call, Library(call.home, plan), version, previous, "updated", dry_run=False)


def _switch(
    call: Call, library: Library, version: SkillVersion, previous: int | None, action: str, dry_run: bool
) -> Versioned:
    library.make_current(version.name, version.number)
    copier = Copier(call, library)
    copier.align(version.name)
    changes = copier.finish(action, version.name, dry_run)
    return Versioned(**structs.asdict(changes), name=version.name, version=version.number, previous=previous)


@operation("skill.revise", Effect.WRITE, person_only=True, lock="manual")
def revise(
    call: Call,
    name: SkillName,
    text: Annotated[str, "The new instructions."],
    *,
    replaces: Annotated[str, "The exact text that they take the place of. Default: they go at the end."] = "",
) -> Versioned:
    """Change a skill's SKILL.md, as a new version."""
    return add_version(call, *revised(call.home, name, text, replaces))


def revised(home: Home, name: str, text: str, replaces: str) -> tuple[Package, dict[str, str]]:
    """The skill as it would be, and its source."""
    library = Library(home, Plan())
    version = library.version(library.require(name))
    files = version.read_files(home)
    before = files[MANIFEST].content.decode(errors="replace").replace("\r\n", "\n")
    if replaces and before.count(replaces) != 1:
        raise Conflict("That text is not in {skill} exactly once. Quote the passage as it is now.", skill=version.name)
    after = (before.replace(replaces, text) if replaces else f"{before.rstrip()}\n\n{text.strip()}\n").encode()
    package = Package(*read_manifest(after), files | {MANIFEST: SkillFile(after)})
    if package.name != version.name:
        raise InvalidInput("That would rename the skill. Leave its name as it is.")
    return package, version.source
