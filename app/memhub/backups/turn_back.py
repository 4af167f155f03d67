"""What a restore does with each record that has changed since the backup.

The store in use here is the backup's copy, before it takes the place of `replaced`. Going back is a new revision on top
of all that happened since, so that the next sync spreads it and does not undo it.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import apsw

from memhub.automation.models import Gate
from memhub.backups.read import copies_from, rows, still_readable
from memhub.core.call import DISPATCHER, Call
from memhub.core.errors import InvalidInput
from memhub.members.models import Agent, Role, Team
from memhub.memory.entities import ensure_entity
from memhub.memory.models import Memory
from memhub.projects.models import UNFILED, Project
from memhub.store import trash
from memhub.store.database import sql, writing
from memhub.store.links import Link
from memhub.store.records import Record, marks
from memhub.store.trash import TrashItem
from memhub.transfer.record_types import RECORD_TYPES, row_of
from memhub.transfer.records.forks import heads_of
from memhub.transfer.records.receive import Receiver
from memhub.transfer.records.wire import Entry, Step, add_step, steps_of


class TurningBack:
    def __init__(self, call: Call, replaced: apsw.Connection) -> None:
        self._call, self._replaced = call, replaced
        self._receiver = Receiver(call)
        # Records that are newer than the backup, and records that stay as another device has changed them.
        self._trashed = self._kept = 0

    def run(self) -> None:
        self._keep_trash()
        for model in _projects_first():
            for id in self._changed(model):
                self._settle(model, id)
        for record_type, id in sql("SELECT DISTINCT record_type, record_id FROM trash").fetchall():
            if (row := row_of(record_type, id)) and not row.deleted_at:
                trash.drop_returned(row)
        if self._trashed:
            self._call.notice("Records newer than the backup are in the trash: {count}.", count=self._trashed)
        if self._kept:
            self._call.notice("Records that stay as another device has since changed them: {count}.", count=self._kept)

    def salvage(self) -> None:
        """From what can be read of a damaged store, the protections stay and newer words go to the trash."""
        for model in _projects_first():
            changed: list[str] = []
            with _unless_damaged():
                changed.extend(self._changed(model))
            for id in changed:
                with _unless_damaged():
                    steps = list(steps_of(id, self._replaced).values())
                    if self._is_protection(model, row_of(model.record_type(), id), steps):
                        self._keep(model, id, steps)
        self._save_words()

    def _save_words(self) -> None:
        projects = {each["id"]: each for each in still_readable(self._replaced, Project)}
        for record_type in trash.WORDS:
            for copy in still_readable(self._replaced, RECORD_TYPES[record_type]):
                with _unless_damaged():
                    row, project_id = row_of(record_type, copy["id"]), copy["content"].get("project_id")
                    if row and trash.words(record_type, row.content()) == trash.words(record_type, copy["content"]):
                        continue
                    if project_id and project_id not in projects and not row_of("project", project_id):
                        copy["content"]["project_id"] = UNFILED if record_type == "memory" else None
                    project = [projects[project_id]] if project_id in projects else []
                    trash.put([copy, *project], "restore", self._call.caller.name)
                    self._trashed += 1
        if self._trashed:
            self._call.notice("Records saved from the damaged store are in the trash: {count}.", count=self._trashed)

    def _changed(self, model: type[Record]) -> Iterator[str]:
        for id, revision in rows(self._replaced, f'SELECT id, revision FROM "{model.record_type()}" ORDER BY seq'):
            if not sql("SELECT 1 FROM revision WHERE record_id = ? AND id = ?", id, revision).fetchone():
                yield id

    def _settle(self, model: type[Record], id: str) -> None:
        record_type, steps = model.record_type(), list(steps_of(id, self._replaced).values())
        row, now = row_of(record_type, id), heads_of(steps)[-1].content
        if self._is_protection(model, row, steps):
            self._keep(model, id, steps)
        elif row is None or row.deleted_at:
            if now and record_type in trash.WORDS:
                trash.put(copies_from(self._replaced, record_type, id), "restore", self._call.caller.name)
                self._trashed += 1
        elif now == row.content():
            self._keep(model, id, steps)
        elif now and self._was_changed_elsewhere(id):
            self._keep(model, id, steps)
            self._kept += 1
        else:
            self._turn_back(row, steps)

    def _is_protection(self, model: type[Record], row: Record | None, steps: list[Step]) -> bool:
        """What limits agents stays as it is now: revocations, roles and who has them, checks, and partings."""
        now = heads_of(steps)[-1].content
        content: dict[str, Any] = now or (row.content() if row else {})
        if model is Link:
            return content.get("relation") in (Role.RELATION, Team.RELATION)
        if model is Project:  # MemHub has parted checkouts that turned out to be two projects.
            known = {step.id for step in steps_of(row.id).values()} if row else set()
            return any(step.author == DISPATCHER.name and step.id not in known for step in steps)
        if model is Gate:
            return bool(now and row_of("task", now["task_id"]))
        if model in (Agent, Role, Team):
            # A deleted one may come back, but must not take the name of one that has been added since.
            namesake = f"SELECT 1 FROM {model.record_type()} WHERE lower(name) = lower(?) AND deleted_at IS NULL"
            return bool(list(rows(self._replaced, namesake, content.get("name"))))
        return model is Memory and bool(now) and content["state"] == "revoked"

    def _was_changed_elsewhere(self, id: str) -> bool:
        known = {step.id for step in steps_of(id).values()}
        received = rows(
            self._replaced,
            "SELECT id FROM revision CROSS JOIN remote_revision ON revision_seq = seq "
            "WHERE record_id = ? AND NOT is_ours AND device NOT IN "
            "(SELECT own.value FROM local_value, json_each(local_value.value) own WHERE name = 'former_devices')",
            id,
        )
        return any(revision not in known for (revision,) in received)

    def _keep(self, model: type[Record], id: str, steps: list[Step]) -> None:
        self._kept_project(heads_of(steps)[-1].content or {})
        self._receiver.receive(Entry(model.record_type(), id, steps))

    def _kept_project(self, content: dict[str, Any]) -> str | None:
        project_id: str | None = content.get("project_id")
        if project_id and not row_of(Project.record_type(), project_id):
            self._keep(Project, project_id, list(steps_of(project_id, self._replaced).values()))
        return project_id

    def _turn_back(self, row: Record, steps: list[Step]) -> None:
        known = {step.id for step in steps_of(row.id).values()}
        later = [step for step in steps if step.id not in known]
        for step in later:
            add_step(row.record_type(), row.id, step)
        moves = [step for step in later if step.action == "moved" and step.content]
        if moves and moves[-1].author == DISPATCHER.name:  # It stays with the checkout that it came from.
            row.project_id = self._kept_project(moves[-1].content or {})  # type: ignore[attr-defined]
        if isinstance(row, Memory):
            ensure_entity(self._call, row.project_id, row.entity)
            # One that was revoked and then forgotten comes back revoked.
            if [step.action for step in later if step.action in ("revoked", "restored")][-1:] == ["revoked"]:
                row.state = "revoked"
        action = "restored" if heads_of(steps)[-1].content else trash.RECOVERED
        row.commit(self._call, action, quiet=True, follows_all=True)

    def _keep_trash(self) -> None:
        names = ", ".join(name for name in TrashItem._meta.sorted_field_names if name != "seq")
        for record_id, removed_at in rows(self._replaced, "SELECT record_id, removed_at FROM trash"):
            sql("DELETE FROM trash WHERE record_id = ? AND removed_at = ?", record_id, removed_at)
        for row in rows(self._replaced, f"SELECT {names} FROM trash ORDER BY seq"):
            sql(f"INSERT INTO trash ({names}) VALUES ({marks(row)})", *row)
        for item in TrashItem.where("copies ->> '$[0].content.project_id' NOT IN (SELECT id FROM project)"):
            project_id = item.content.get("project_id")
            if project_id and all(copy["id"] != project_id for copy in item.copies):
                item.copies = [*item.copies, *copies_from(self._replaced, Project.record_type(), project_id)]
                item.save()


def _projects_first() -> list[type[Record]]:
    return sorted(RECORD_TYPES.values(), key=lambda model: model is not Project)


@contextmanager
def _unless_damaged() -> Iterator[None]:
    """Damage shows as SQLite's error, or as a value that is not what it should be."""
    with suppress(apsw.Error, InvalidInput, ValueError, LookupError, TypeError), writing():
        yield
