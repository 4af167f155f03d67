"""Removing versions that nothing uses, and whole skills, in a way that can be undone."""

from typing import Annotated

from msgspec import Struct

from memhub.configs.apply import planning
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import NotFound
from memhub.core.ids import clean_id, new_id
from memhub.core.operation import Effect, operation
from memhub.extensions.skills.deploy import Copier
from memhub.extensions.skills.install import SkillName
from memhub.extensions.skills.library import Library, Selection
from memhub.extensions.skills.models import SkillVersion

DAYS_KEPT = 7


class Collected(Struct):
    name: str
    version: int
    bytes: int


class Collection(Struct):
    versions: list[Collected]
    applied: bool
    # For `skill.restore`.
    collection: str | None = None
    # For `client.undo`, if copies were taken out of tools.
    receipt: str | None = None


@operation("skill.prune", Effect.DESTROY, person_only=True, lock="manual")
def prune(
    call: Call, *, apply: Annotated[bool, "Remove them. Without this they are only listed."] = False
) -> Collection:
    """Find versions that are not current and that no project uses, and remove them.

    'memhub skill restore' undoes it. A clean-up at least 7 days later deletes their files for good.
    """
    with planning(call) as plan:
        library = Library(call.home, plan)
        unused = [version for name in library.names() for version in unused_versions(library, name)]
        if not apply:
            return Collection(_listed(unused), applied=False)
        _delete_expired(call, library)
        return _mark(call, unused)


@operation("skill.remove", Effect.DESTROY, person_only=True, lock="manual")
def remove(call: Call, name: SkillName) -> Collection:
    """Take a skill out of every tool and project, and remove its versions. 'memhub skill restore' brings those back."""
    with planning(call) as plan:
        library = Library(call.home, plan)
        name = library.require(name)
        versions, copier = library.versions(name), Copier(call, library)
        for selection in library.selections(name):
            library.select(Selection(name, selection.folder))
        copier.align(name)
        receipt = copier.finish("removed", name, dry_run=False).receipt
        return _mark(call, versions, receipt)


@operation("skill.restore", Effect.WRITE, person_only=True, lock="manual")
def restore(call: Call, collection: Annotated[str, "The clean-up's id. Default: the latest."] = "") -> Collection:
    """Bring back the versions that a clean-up or a removal took."""
    with planning(call) as plan:
        rows = Library(call.home, plan).rows
        found = [row for row in rows if row.collection and row.collection.startswith(clean_id(collection))]
        if not found:
            raise NotFound("There is no such clean-up to undo. Install the skill again instead.")
        id = max(found, key=lambda row: row.collected_at or "").collection
        with call.transaction():
            SkillVersion.update(collection=None, collected_at=None).where(SkillVersion.collection == id).execute()
        return Collection(_listed([row for row in found if row.collection == id]), applied=True)


def unused_versions(library: Library, name: str) -> list[SkillVersion]:
    kept = library.in_use(name) | {library.version(name).number}
    return [version for version in library.versions(name) if version.number not in kept]


def _mark(call: Call, versions: list[SkillVersion], receipt: str | None = None) -> Collection:
    id, rows = new_id(), SkillVersion.seq.in_([version.seq for version in versions])
    with call.transaction():
        SkillVersion.update(collection=id, collected_at=clock.now()).where(rows).execute()
    return Collection(_listed(versions), True, id if versions else None, receipt)


def _delete_expired(call: Call, library: Library) -> None:
    deadline = clock.now(-DAYS_KEPT * 86400)
    for row in library.rows:
        if row.collected_at and row.collected_at < deadline and row.number not in library.in_use(row.name):
            with call.transaction():
                row.delete_instance()
            row.archive(call.home).unlink(missing_ok=True)


def _listed(versions: list[SkillVersion]) -> list[Collected]:
    return [Collected(version.name, version.number, version.size) for version in versions]
