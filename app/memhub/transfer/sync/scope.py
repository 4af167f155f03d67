"""Which records a remote for chosen projects is sent, and may send."""

from collections.abc import Mapping
from typing import Any

from memhub.core.errors import InvalidInput
from memhub.projects.models import UNFILED, Project
from memhub.projects.similar import are_namesakes
from memhub.store.database import sql
from memhub.transfer.record_types import row_of
from memhub.transfer.records import duplicates
from memhub.transfer.records.forks import heads_of
from memhub.transfer.records.wire import Entry, Step

_MAX_HOPS = 3


class Share:
    """The chosen projects. A record without a project, such as a link, goes where all that it refers to goes."""

    def __init__(self, project_ids: list[str]) -> None:
        gone = duplicates.survivors()
        chosen = {gone.get(id, id) for id in project_ids}
        self.ids = chosen | {old for old, new in gone.items() if new in chosen}

    def outgoing(self, record_type: str, id: str, steps: dict[int, Step], is_there: bool) -> dict[int, Step]:
        """The revisions to send. What the record said while it was in another project is withheld."""
        heads = heads_of(steps.values())
        if heads[-1].content is None:
            return steps if is_there else {}
        if not all(self._covers(record_type, id, head.content or {}) for head in heads):
            return {}
        for step in steps.values():
            if step.content and not self._covers(record_type, id, step.content):
                step.content = None
        return steps

    def admits(self, entry: Entry, is_there: bool) -> bool:
        """A team's remote can neither add to another project nor change what was never shared with it."""
        contents = [step.content for step in entry.revisions if step.content]
        if entry.type == Project.record_type():
            return self._admits_project(entry.id, contents, is_there)
        row = row_of(entry.type, entry.id)
        if row and not is_there and not self._covers(entry.type, entry.id, row.content()):
            return False
        # What a shared record refers to may have been deleted or moved since, but it cannot be pointed elsewhere.
        settled = _referred(row.content()) if row and is_there else []
        return all(
            (settled and "project_id" not in content and _referred(content) == settled)
            or self._covers(entry.type, entry.id, content)
            for content in contents
        )

    def _admits_project(self, id: str, contents: list[dict[str, Any]], is_there: bool) -> bool:
        """A chosen project, or a teammate's copy of one."""
        versions = [Project(id=id, origin="", **content) for content in contents]
        known = Project.ever("id != ?", id)
        if id not in self.ids:
            is_copy = any(_may_be_copy(each, own) for each in versions for own in known if own.id in self.ids)
            if not is_copy or id == UNFILED or (not is_there and row_of(Project.record_type(), id)):
                return False
        # Joined with a private project, it would carry that one's records to the team.
        for private in (project for project in known if project.id not in self.ids):
            if any(each.merged_into == private.id or _would_join(each, private) for each in versions):
                raise InvalidInput("{id} would be joined with a project that is not shared.", id=id)
        self.ids.add(id)
        return True

    def _covers(self, record_type: str, id: str, content: Mapping[str, Any], hops: int = 0) -> bool:
        if record_type == Project.record_type():
            return id in self.ids
        if "project_id" in content:
            return content["project_id"] in self.ids
        referred = _referred(content)
        return bool(referred) and hops < _MAX_HOPS and all(self._has(other, hops + 1) for other in referred)

    def _has(self, id: str, hops: int) -> bool:
        found = sql("SELECT record_type FROM revision WHERE record_id = ? LIMIT 1", id).fetchone()
        row = row_of(found[0], id) if found else None
        return row is not None and self._covers(found[0], id, row.content(), hops)


def _referred(content: Mapping[str, Any]) -> list[str]:
    return [value for name, value in sorted(content.items()) if name.endswith("_id") and isinstance(value, str)]


def _would_join(one: Project, other: Project) -> bool:
    return duplicates.is_same(one, other) or duplicates.is_alias(one, other)


def _may_be_copy(theirs: Project, ours: Project) -> bool:
    """A namesake is let in, and stays a project of its own until a person says that it is the same."""
    return theirs.merged_into == ours.id or _would_join(theirs, ours) or are_namesakes(theirs, ours)
