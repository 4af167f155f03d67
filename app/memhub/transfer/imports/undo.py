"""Taking an import back, from its revisions' numbers alone."""

import json
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, NotFound
from memhub.core.ids import clean_id
from memhub.core.operation import Effect, operation
from memhub.core.text import Text
from memhub.memory.models import KEYWORDS, Entity
from memhub.projects.models import Project
from memhub.search import substring
from memhub.store.database import change, empty_journal, sql
from memhub.store.labels import label
from memhub.store.links import Link, links_of
from memhub.store.records import Record, Ref
from memhub.transfer.imports import belongings, items
from memhub.transfer.imports.match import IMPORTER, UNDONE
from memhub.transfer.models import ImportRun
from memhub.transfer.record_types import row_of, tables_with_projects
from memhub.transfer.records.receive import Receiver
from memhub.transfer.records.wire import steps_of
from memhub.transfer.sync.remotes import exclusively

_BATCH = 500
# Not by their dates, since a clock may have been wrong.
LAST_MADE_FIRST = "ORDER BY rowid DESC"


_KEPT_LISTED = 50


class Kept(Struct):
    type: str
    id: str
    label: str
    why: str


class Undone(Struct):
    id: str
    # How many records were taken out or put back as they were; how many of each type were taken out.
    removed: int = 0
    removed_types: dict[str, int] = {}
    # How many were put back as they were.
    restored: int = 0
    # How many had to stay, and the first fifty of those.
    kept: int = 0
    kept_records: list[Kept] = []

    def note(self, record_type: str, id: str, why_kept: Text | None) -> None:
        if why_kept is None:
            self.removed += 1
            self.removed_types[record_type] = self.removed_types.get(record_type, 0) + 1
            return
        self.kept += 1
        if len(self.kept_records) < _KEPT_LISTED:
            self.kept_records.append(Kept(record_type, id, label(Ref(record_type, id)) or "", why_kept))


@operation("data.undo_import", Effect.DESTROY, person_only=True, lock="manual")
def undo_import(call: Call, id: Annotated[str | None, "The import's id. Default: the latest."] = None) -> Undone:
    """Take out what an import added. What has been edited since stays."""
    run = _find(id)
    result = Undone(run.id)
    with call.transaction():
        if change("DELETE FROM followed_source WHERE run_id = ? OR path = ?", run.id, run.path):
            call.notice("{path} is no longer followed. To follow it, import it again.", path=run.path)
    for named, is_gone in belongings.take_back(call, run.id):
        result.note(named.kind, named.name, None if is_gone else Text("It has been changed here since"))
    # Last in, first out: a link goes before its ends, and a project after all that is in it.
    records = sql(
        "SELECT record_type, record_id FROM json_each(?) span CROSS JOIN revision "
        "ON seq BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]') "
        "GROUP BY record_id "
        "ORDER BY record_type != 'link', record_type = 'project', record_type = 'entity', min(seq) DESC",
        json.dumps(run.spans),
    ).fetchall()
    with exclusively(call):  # A push under way would send what is being taken for unsent.
        for start in range(0, len(records), _BATCH):
            with call.transaction():
                for record_type, record_id in records[start : start + _BATCH]:
                    why_kept, row = _take_back(call, run, record_type, record_id), row_of(record_type, record_id)
                    if why_kept or row is None or row.deleted_at:
                        result.note(record_type, record_id, why_kept)
                        continue
                    result.removed, result.restored = result.removed + 1, result.restored + 1
                    if record_type == "memory" and items.was_read(Path(run.path)):
                        items.note_restored(run.path, record_id)
            call.progress(min(start + _BATCH, len(records)), len(records))
    with call.transaction():
        KEYWORDS.scrub()
        substring.scrub()
        # If nothing could go, it is not undone, and can be tried again once the later imports are.
        undone_at = clock.now() if result.removed or not result.kept else None
        ImportRun.update(undone_at=undone_at, kept=result.kept).where(ImportRun.id == run.id).execute()
        if not ImportRun.first("path = ? AND undone_at IS NULL", run.path):
            items.forget(run.path)
        call.touch("undid", "import", None)
    empty_journal()
    return result


def _find(id: str | None) -> ImportRun:
    runs = ImportRun.where(f"1 {LAST_MADE_FIRST}")
    run = next((run for run in runs if (run.id == clean_id(id) if id else not run.undone_at)), None)
    if run is None:
        raise NotFound("There is no such import to undo. See 'memhub data imports'.")
    if run.undone_at:
        raise Conflict("That import has already been undone.")
    return run


def _take_back(call: Call, run: ImportRun, record_type: str, id: str) -> Text | None:
    """Returns why it has to stay, if it has."""
    steps, row = steps_of(id), row_of(record_type, id)
    own = [seq for seq in steps if any(first <= seq <= last for first, last in run.spans)]
    earlier = [step for seq, step in steps.items() if seq not in own]
    exchanged = {
        is_ours
        for seq in own
        for (is_ours,) in sql("SELECT is_ours FROM remote_revision WHERE revision_seq = ?", seq).fetchall()
    }
    is_new = not earlier or earlier[-1].action == UNDONE
    if not own or (row and row.deleted_at and own[-1] != max(steps)):
        return None  # It has gone already.
    if own[-1] != max(steps):
        is_imported = steps[max(steps)].device == IMPORTER
        return (
            Text("A later import has changed it. Undo that first")
            if is_imported
            else Text("It has been changed here since")
        )
    if row and is_new and _is_in_use(row):
        return Text("Other records are in it, or are linked to it")
    if exchanged:  # Other devices have it, so they must be told.
        if row is None or row.deleted_at or not is_new or isinstance(row, Project) or 0 in exchanged:
            return Text("Another device has it too")
        row.erase(call, UNDONE, quiet=True)
    elif not earlier:
        sql("DELETE FROM project_folder WHERE project_id = ?", id)
        sql("DELETE FROM revision WHERE record_id = ?", id)
        if row:
            row.discard()
    elif row and not row.deleted_at:
        sql("DELETE FROM revision WHERE seq IN (SELECT value FROM json_each(?))", json.dumps(own))
        Receiver(call).show(record_type, id, earlier)
    else:
        return Text("The import deleted it, so only the backup from before has it")
    return None


def _is_in_use(row: Record) -> bool:
    if isinstance(row, Project):
        tables = set(tables_with_projects()) - {"activity", "project_folder"}
        is_shared = sql("SELECT 1 FROM remote WHERE instr(project_ids, ?)", row.id).fetchone()
        if is_shared or Project.ever("merged_into = ?", row.id):
            return True
        if any(sql(f'SELECT 1 FROM "{table}" WHERE project_id = ? LIMIT 1', row.id).fetchone() for table in tables):
            return True
    if isinstance(row, Entity):
        query = "SELECT 1 FROM memory WHERE entity != '' AND entity = ? AND +project_id IS ? LIMIT 1"
        if sql(query, row.name, row.project_id).fetchone():
            return True
    return not isinstance(row, Link) and bool(links_of(row.id))
