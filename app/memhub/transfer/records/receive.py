"""Taking in revisions that were made elsewhere, and bringing each record's row into line with them."""

from collections.abc import Collection, Container, Iterator
from contextlib import contextmanager
from typing import Any

import apsw
import peewee

from memhub.collab.delivered import note_receipt
from memhub.collab.models import ReadReceipt
from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.ids import derived_id
from memhub.members.membership import groups_of
from memhub.members.models import Agent, Role, Team
from memhub.memory.feedback import tally
from memhub.memory.models import KEYWORDS, Entity, Feedback, Memory, Stance, takes_credit
from memhub.projects.models import Project
from memhub.search import substring
from memhub.store import local, people, trash
from memhub.store.database import empty_journal, sql, writing
from memhub.store.records import Record
from memhub.transfer.record_types import RECORD_TYPES, row_of
from memhub.transfer.records import duplicates
from memhub.transfer.records.deletions import keep_unseen
from memhub.transfer.records.forks import (
    KEPT_BOTH,
    are_rival_choices,
    heads_of,
    joining_step,
    merge,
    standing_deletions,
)
from memhub.transfer.records.wire import STOCK, Entry, Step, add_step, steps_of

# What a revision from outside is marked with when it claims to come from this device or from MemHub itself.
_ELSEWHERE = "elsewhere"
# Set with the erasure and cleared after the scrub, so that a kill between the two leaves no text behind.
_MUST_SCRUB = "transfer:must_scrub"
_UNITED_AT = "transfer:united_at"


class Receiver:
    """All but `finish` runs under the write lock."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self._device = local.device_id()
        self._survivors = duplicates.survivors()

    def receive(self, entry: Entry) -> int:
        """Add the revisions that are new here, and return how many. A record that cannot be taken changes nothing."""
        steps = {step.id: step for step in steps_of(entry.id).values()}
        fresh = {step.id: step for step in entry.revisions if step.id not in steps}
        if not fresh:
            return 0
        if (
            steps
            and sql("SELECT 1 FROM revision WHERE record_id = ? AND record_type != ?", entry.id, entry.type).fetchone()
        ):
            raise InvalidInput("The id {id} belongs to another kind of record.", id=entry.id)
        for step in fresh.values():
            if step.device in (self._device, STOCK):
                step.device = _ELSEWHERE
        if entry.type == Memory.record_type():
            _credit_editors(steps, fresh)
        try:
            self._add(entry, steps, fresh)
        except (apsw.ConstraintError, peewee.IntegrityError) as error:
            raise InvalidInput(
                "{id} clashes with a record here, or belongs to one that is missing ({cause}).",
                id=entry.id,
                cause=error,
            ) from None
        return len(fresh)

    def _add(self, entry: Entry, steps: dict[str, Step], fresh: dict[str, Step]) -> None:
        first, *more = fresh.values()
        if entry.type == Memory.record_type() and first.content and not (steps or more):
            # The bulk of any import. Only its row can be refused, so writing that first spares a savepoint.
            self.show(entry.type, entry.id, [first], is_new=True)
            add_step(entry.type, entry.id, first)
            return
        with writing():
            for step in fresh.values():
                add_step(entry.type, entry.id, step)
            self.show(entry.type, entry.id, (steps | fresh).values(), fresh=fresh)

    def show(
        self, record_type: str, id: str, steps: Collection[Step], *, is_new: bool = False, fresh: Container[str] = ()
    ) -> None:
        """Make the row say what the revisions say. An edit that a deletion did not know of goes to the trash."""
        heads = heads_of(steps)
        if not heads or (heads[-1].content is None and record_type == Project.record_type()):
            raise InvalidInput("The history of {id} is not one that MemHub could have written.", id=id)
        # A revision that was blanked on the remote comes before the deletion that blanked it, which says who chose so.
        awaits_deletion = fresh and heads[-1].content is None and not standing_deletions(steps)
        if len(heads) > 1 or awaits_deletion:
            sql("INSERT OR IGNORE INTO fork VALUES (?, ?)", id, record_type)
        if awaits_deletion:
            return
        head, row = heads[-1], None if is_new else row_of(record_type, id)
        if head.content is None:
            keep_unseen(self.call, record_type, id, row, steps, fresh)
            self._erase(id, row, heads)
        else:
            row = row or RECORD_TYPES[record_type](id=id)
            self._fill(row, head.content)
            if isinstance(row, Memory):
                row.owner = people.split(min(steps, key=lambda step: (bool(step.parents), step.at)).author)[0]
                row.follow_stance()
        if row:
            # A record counts as made here only while no other device has had a hand in it.
            row.origin = next((step.device for step in steps if step.device != self._device), self._device)
            row.revision, row.updated_at = head.id, head.at
            row.place()
            self._derive(row)
        if row and not row.deleted_at and not is_new:
            trash.drop_returned(row)
            for step in steps:
                if step.id in fresh and step.parents and step.content:
                    row.note_change(step.parents[0], step.content, step.author, step.action)

    def unite_projects(self) -> None:
        duplicates.unite_projects(self.call)
        self._survivors = duplicates.survivors()
        duplicates.move_in(self.call, self._survivors)

    def settle_forks(self) -> None:
        """Join each fork whose sides do not contradict each other. The rest wait for a person."""
        for id, record_type in sql("SELECT record_id, record_type FROM fork").fetchall():
            steps = list(steps_of(id).values())
            heads = heads_of(steps)
            if len(heads) > 1:
                merged = merge(RECORD_TYPES[record_type], steps, heads) if heads[-1].content is not None else None
                if are_rival_choices(heads):
                    self._drop_overruled(id, heads)
                if merged is None or not merged.disputed:
                    steps.append(joining_step(heads, merged and merged.content))
                    add_step(record_type, id, steps[-1])
            if steps and ((row := row_of(record_type, id)) is None or row.revision != heads_of(steps)[-1].id):
                self.show(record_type, id, steps)
            if len(heads_of(steps)) <= 1:
                sql("DELETE FROM fork WHERE record_id = ?", id)

    def finish(self) -> None:
        """Once everything has come, since a fork seen halfway may have been joined further on."""
        with self.call.transaction():
            self.settle_forks()
            # Uniting looks at every project, so it waits for one to change.
            if local.get(_UNITED_AT) != duplicates.state_of_projects():
                self.unite_projects()
                local.put(_UNITED_AT, duplicates.state_of_projects())
            duplicates.rename_namesakes(self.call)
        if local.get(_MUST_SCRUB):
            with self.call.transaction():
                KEYWORDS.scrub()
                substring.scrub()
                local.remove(_MUST_SCRUB)
            empty_journal()

    def _drop_overruled(self, id: str, choices: list[Step]) -> None:
        """The later choice holds, so the memories that an earlier "keep both" made go again, unless edited since."""
        if any((each.action, each.content) != (choices[-1].action, choices[-1].content) for each in choices):
            self.call.notice("The conflict over {id} was settled on two devices. The later choice holds.", id=id)
        for version in () if choices[-1].action == KEPT_BOTH else choices[-1].parents:
            for copy in Memory.where("id = ?", derived_id(id, version)):
                if len(copy.history()) == 1:
                    copy.erase(self.call, quiet=True)
                    local.put(_MUST_SCRUB, True)

    def _fill(self, row: Record, content: dict[str, Any]) -> None:
        for name, value in content.items():
            setattr(row, name, self._survivors.get(value, value) if name == "project_id" else value)
        row.deleted_at = None

    def _erase(self, id: str, row: Record | None, heads: list[Step]) -> None:
        sql("UPDATE revision SET content = NULL WHERE record_id = ? AND content IS NOT NULL", id)
        local.put(_MUST_SCRUB, True)
        if row:
            local.note_erased(row.record_type())
            for name, blank in row.ERASED.items():
                setattr(row, name, blank)
            row.deleted_at = heads[-1].at

    def _derive(self, row: Record) -> None:
        if isinstance(row, Memory) and row.state == "revoked":
            local.note_erased(row.record_type())
        if isinstance(row, Feedback):
            for memory in Memory.ever("id = ?", row.memory_id):
                tally(memory)
        elif isinstance(row, Stance):
            for memory in Memory.where("id = ?", row.memory_id):
                self._fill(memory, memory.content())
                memory.follow_stance()
                memory.place()
        elif isinstance(row, ReadReceipt):
            note_receipt(row)
        elif isinstance(row, Entity) and not row.deleted_at:
            duplicates.unite_entities(self.call, row)
        elif isinstance(row, Memory) and row.deleted_at:
            for feedback in Feedback.where("memory_id = ?", row.id):
                feedback.erase(self.call, quiet=True)


def _credit_editors(steps: dict[str, Step], fresh: dict[str, Step]) -> None:
    """Format 1 left a memory under its first author's name, whoever rewrote it. Later revisions stay as they are."""
    first_said = {_words(step): step.content["author"] for step in reversed(steps.values()) if step.content}
    known = steps | fresh
    for step in fresh.values():
        before = known[step.parents[0]].content if step.parents and step.parents[0] in known else None
        if step.content and before and step.action != "imported" and not people.is_teammates(step.author):
            is_new = _words(step) not in first_said and step.action == "edited"
            if is_new and takes_credit(step.author, has_new_text=before["text"] != step.content["text"]):
                step.content["author"] = step.author
            else:
                step.content["author"] = first_said.get(
                    _words(step), before["author"] if is_new else step.content["author"]
                )
        if step.content:
            first_said.setdefault(_words(step), step.content["author"])


def _words(step: Step) -> tuple[str, str]:
    return (step.content["text"], step.content["reason"]) if step.content else ("", "")


@contextmanager
def reporting_rights(call: Call) -> Iterator[None]:
    before = _rights()
    yield
    after = _rights()
    if changed := sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name)):
        call.notice(
            "This changed the roles, teams or permissions of: {names}. To check what they may now do, "
            "see 'memhub role list'.",
            names=changed[:20],
        )


def _rights() -> dict[str, dict[str, set[str]]]:
    """For each agent that is in a group, what each group permits. Policy rules can name a team too."""
    found = {}
    for agent in Agent.everyone():
        groups = {role.id: set(role.permissions) for role in groups_of(agent, Role)}
        if groups := groups | {team.id: set() for team in groups_of(agent, Team)}:
            found[agent.name] = groups
    return found
