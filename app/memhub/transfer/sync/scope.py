"""Which records a team's remote is sent, and may send."""

from collections.abc import Mapping
from typing import Any

from memhub.core.errors import InvalidInput
from memhub.memory.models import Entity, Memory
from memhub.projects.models import UNFILED, Project
from memhub.projects.similar import are_namesakes
from memhub.store import people
from memhub.store.database import sql
from memhub.store.people import Person
from memhub.transfer.models import Remote
from memhub.transfer.record_types import BOOKKEEPING, RECORD_TYPES, row_of
from memhub.transfer.records import duplicates
from memhub.transfer.records.forks import SHARED, WITHDRAWN, heads_of, standing_deletions
from memhub.transfer.records.wire import Entry, Step

_MAX_HOPS = 3


class Share:
    """The chosen projects. A record without a project, such as a link, goes where all that it refers to goes."""

    def __init__(self, project_ids: list[str], team: Remote | None = None) -> None:
        """With no `team`, as for an export, nothing is private."""
        gone = duplicates.survivors()
        chosen = {gone.get(id, id) for id in project_ids}
        self.ids = chosen | {old for old, new in gone.items() if new in chosen}
        self._team, self._my_ids = team, people.my_ids()

    def outgoing(self, record_type: str, id: str, steps: dict[int, Step], is_there: bool) -> dict[int, Step]:
        """The revisions to send. What the record said while it was private, or in another project, is withheld."""
        heads = heads_of(steps.values())
        if heads[-1].content is None:
            # Its author still has it, and would take a further tombstone for a deletion.
            is_withdrawn = any(step.action == WITHDRAWN for step in standing_deletions(steps.values()))
            return steps if is_there and not is_withdrawn else {}
        if not self.shares(record_type, id, heads):
            return {}
        withheld = {s.id for s in steps.values() if s.content and not self._shares(record_type, id, s.content)}
        for step in steps.values():
            if step.id in withheld:
                step.content = None
            elif self._team and withheld.intersection(step.parents):
                step.action = SHARED
        return steps

    def shares(self, record_type: str, id: str, heads: list[Step]) -> bool:
        return all(self._shares(record_type, id, head.content) for head in heads if head.content)

    def must_withdraw(self, record_type: str, id: str, heads: list[Step]) -> bool:
        """For a record that the remote has. One that only hangs on another is left to its author."""
        if heads[-1].content is None or self.shares(record_type, id, heads):
            return False
        return _is_mine(id) or any("project_id" in (head.content or {}) for head in heads)

    def admits(self, entry: Entry, is_there: bool) -> bool:
        """A team's remote can neither add to another project nor change what was never shared with it."""
        contents = [step.content for step in entry.revisions if step.content]
        if entry.type == Project.record_type():
            return self._admits_project(entry.id, contents, is_there)
        if entry.type == Person.record_type():
            return entry.id not in self._my_ids and entry.revisions[-1].content is not None
        row = row_of(entry.type, entry.id)
        if row and not is_there and not self._shares(entry.type, entry.id, row.content()):
            return False
        is_withdrawal = any(step.action == WITHDRAWN for step in entry.revisions)
        if row and is_withdrawal and row.content().get("project_id", next(iter(self.ids))) not in self.ids:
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
            if self._team and self._team.stage == "joining" and any(_would_join(each, private) for each in versions):
                self.ids.add(private.id)  # Whoever joins by the address brings their copy of the team's project.
            elif any(each.merged_into == private.id or _would_join(each, private) for each in versions):
                raise InvalidInput("{id} would be joined with a project that is not shared.", id=id)
        self.ids.add(id)
        return True

    def _shares(self, record_type: str, id: str, content: Mapping[str, Any], hops: int = 0) -> bool:
        if record_type == Person.record_type():
            return id in self._my_ids or not self._team
        if not self._covers(record_type, id, content, hops):
            return False
        is_entity = record_type == Entity.record_type()
        is_private = _is_unmentioned(content) if is_entity else RECORD_TYPES[record_type].is_private(content)
        return not (self._team and is_private and _is_mine(id))

    def _covers(self, record_type: str, id: str, content: Mapping[str, Any], hops: int = 0) -> bool:
        if record_type in BOOKKEEPING:
            return False
        if record_type == Project.record_type():
            return id in self.ids
        if "project_id" in content:
            return content["project_id"] in self.ids
        referred = _referred(content)
        return bool(referred) and hops < _MAX_HOPS and all(self._has(other, hops + 1) for other in referred)

    def _has(self, id: str, hops: int) -> bool:
        found = sql("SELECT record_type FROM revision WHERE record_id = ? LIMIT 1", id).fetchone()
        row = row_of(found[0], id) if found else None
        if row and row.deleted_at and self._team:  # Erasing it has taken the marks by which it was private.
            sent = (
                "SELECT 1 FROM revision JOIN remote_revision ON revision_seq = seq WHERE record_id = ? AND "
                "remote_id = ?"
            )
            return sql(sent, id, self._team.id).fetchone() is not None
        return row is not None and self._shares(found[0], id, row.content(), hops)


def hanging_on(record_type: str, id: str) -> list[tuple[str, str]]:
    """The records that come and go with this one."""
    found = sql(
        "SELECT 'link', id FROM link WHERE source_id = ?1 OR target_id = ?1 "
        "UNION ALL SELECT 'feedback', id FROM feedback WHERE memory_id = ?1 "
        "UNION ALL SELECT 'entity', e.id FROM memory m JOIN entity e "
        "ON e.name = m.entity AND e.project_id IS m.project_id WHERE m.id = ?1",
        id,
    ).fetchall()
    for table in ("task_note", "gate", "workflow_step") if record_type == "task" else ():
        found += sql(f"SELECT '{table}', id FROM {table} WHERE task_id = ?", id)
    return found


def is_kin(one: Project, other: Project) -> bool:
    return one.id == other.id or _may_be_copy(one, other)


def _is_mine(id: str) -> bool:
    first = sql("SELECT author FROM revision WHERE record_id = ? ORDER BY parent IS NOT NULL, seq LIMIT 1", id).get
    return not people.is_teammates(first)


def _is_unmentioned(entity: Mapping[str, Any]) -> bool:
    """An entity's name may come from a private memory. It goes with a shared one, or if it was made by itself."""
    about = Memory.where("entity != '' AND entity = ? AND +project_id IS ?", entity["name"], entity["project_id"])
    return all(memory.is_kept_private for memory in about) if about else not entity["kind"]


def _referred(content: Mapping[str, Any]) -> list[str]:
    return [value for name, value in sorted(content.items()) if name.endswith("_id") and isinstance(value, str)]


def _would_join(one: Project, other: Project) -> bool:
    return duplicates.is_same(one, other) or duplicates.is_alias(one, other)


def _may_be_copy(theirs: Project, ours: Project) -> bool:
    """A namesake is let in, and stays a project of its own until a person says that it is the same."""
    return theirs.merged_into == ours.id or _would_join(theirs, ours) or are_namesakes(theirs, ours)
