"""Writing everything as JSONL, or memories as Markdown or CSV."""

import csv
import io
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.core.ids import new_id
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.memory.copies import note_exports
from memhub.memory.models import CURRENT, Memory
from memhub.projects.models import GLOBAL, project_names
from memhub.projects.resolve import require_project
from memhub.store import people
from memhub.store.database import best_effort_write, reading, sql
from memhub.transfer import export_files
from memhub.transfer.belongings import belongings
from memhub.transfer.escapes import CSV_COLUMNS, MARKDOWN_MARK, cell, inert_markdown
from memhub.transfer.export_files import Format
from memhub.transfer.records import wire
from memhub.transfer.sync.scope import Share

_BY_SUFFIX: dict[str, Format] = {".md": "markdown", ".markdown": "markdown", ".csv": "csv"}
_PAGE = 500


class Exported(Struct):
    path: str
    format: Format
    records: int
    # Where the export that had this name has gone.
    earlier: str | None = None


@operation("data.export", Effect.READ, person_only=True, lock="manual", about_all_projects=True)
def export(
    call: Call,
    path: Annotated[str, Verbatim, "The file to write, or a folder to put it in."],
    *,
    format: Annotated[Format | None, "Default: by the file's ending, else jsonl."] = None,
    project: Annotated[str | None, "Only this project. Default: all."] = None,
    force: Annotated[bool, "Replace any file of that name, and keep no copy of it."] = False,
) -> Exported:
    """Export to a file. An earlier export of that name is kept beside it, with its date.

    JSONL holds every record with its history, the profile, your recipes and your skills, and imports back without
    loss. CSV holds the memories, and Markdown the current ones.
    """
    found = require_project(project, call.caller.folder) if project and project != GLOBAL else None
    project_id = found.id if found else project or None
    target = call.path(path)
    format = format or _BY_SUFFIX.get(target.suffix.lower(), "jsonl")
    if is_folder := target.is_dir():
        target /= export_files.name_in_folder(format, found.name if found else project)
    target = Path(os.path.realpath(target))
    export_files.require_place(call, target)
    if not (force or is_folder):
        export_files.require_same_export(call, target, format, is_narrow=bool(project))
    if project_id == GLOBAL and format == "jsonl":
        raise InvalidInput("JSONL takes everything or one project. For global memories alone, use CSV or Markdown.")
    staged, earlier = target.with_name(f".{target.name}.{new_id()}.tmp"), None
    try:
        staged.touch(mode=0o600)
        with staged.open("wb") as file, reading():
            count = {"jsonl": _jsonl, "markdown": _markdown, "csv": _csv}[format](call, project_id, file.write)
            file.flush()
            os.fsync(file.fileno())
        if is_folder and not force:
            target = export_files.put_beside(staged, target)
        else:
            earlier = None if force else export_files.keep_earlier(target, staged)
            staged.replace(target)
    finally:
        with suppress(OSError):  # On a read-only disk this fails too, and would hide why the export did.
            staged.unlink()
    best_effort_write(call, lambda: note_exports(*(str(each) for each in (earlier, target) if each)))
    return Exported(str(target), format, count, str(earlier) if earlier else None)


def _jsonl(call: Call, project_id: str | None, write: Callable[[bytes], object]) -> int:
    share = Share([project_id]) if project_id else None

    def steps(record_type: str, id: str) -> list[wire.Step]:
        found = wire.steps_of(id)
        return list((share.outgoing(record_type, id, found, is_there=False) if share else found).values())

    records = [record for record in wire.changed_records() if not share or steps(*record)]
    write(wire.line(wire.Header.ours(len(records))))
    if not share:  # Ahead of the records, so that a file that is cut short always lacks some of those.
        for belonging in belongings(call):
            write(wire.line(belonging))
    for done, (record_type, id) in enumerate(records, 1):
        write(b"".join(wire.lines(record_type, id, steps(record_type, id))))
        if done % _PAGE == 0:
            call.progress(done, len(records))
    return len(records)


def _csv(call: Call, project_id: str | None, write: Callable[[bytes], object]) -> int:
    def write_row(cells: list[str]) -> None:
        line = io.StringIO()
        csv.writer(line).writerow(cells)
        write(line.getvalue().encode())

    write("\ufeff".encode())  # Without it, Excel reads the file in the system's code page.
    write_row(list(CSV_COLUMNS))
    names, count = project_names(), 0
    for memory in _memories(call, project_id, "deleted_at IS NULL"):
        made = {
            "project": names[memory.project_id],
            "tags": ", ".join(memory.tags),
            "pinned": ("yes" if memory.pinned else ""),
        }
        write_row([cell(made[name] if name in made else getattr(memory, name) or "") for name in CSV_COLUMNS])
        count += 1
    return count


def _markdown(call: Call, project_id: str | None, write: Callable[[bytes], object]) -> int:
    write(f"{MARKDOWN_MARK}\n# Memories\n".encode())
    names, count, heading = project_names(), 0, None
    for memory in _memories(call, project_id, CURRENT, clock.now()):
        if heading != names[memory.project_id]:
            heading = names[memory.project_id]
            write(f"\n## {inert_markdown(heading)}\n".encode())
        body = "\n\n".join(
            [memory.text, *([f"**Why:** {memory.reason}"] if memory.reason else []), f"*{_facts(memory)}*"]
        )
        write(("\n- " + "\n  ".join(inert_markdown(body).splitlines()) + "\n").encode())
        count += 1
    return count


def _facts(memory: Memory) -> str:
    facts = [
        memory.id,
        memory.kind,
        people.shown(memory.author),
        memory.created_at,
        *(f"#{tag}" for tag in memory.tags),
    ]
    # The entity goes last, since its name may hold the separator.
    about = f"about “{' '.join(memory.entity.splitlines())}”"
    return " · ".join(facts + (["pinned"] if memory.pinned else []) + ([about] if memory.entity else []))


def _memories(call: Call, project_id: str | None, condition: str, *values: str) -> Iterator[Memory]:
    if project_id:
        condition, values = f"{condition} AND coalesce(project_id, '{GLOBAL}') = ?", (*values, project_id)
    seqs = [row[0] for row in sql(f"SELECT seq FROM memory WHERE {condition} ORDER BY project_id, created_at", *values)]
    for start in range(0, len(seqs), _PAGE):
        yield from Memory.numbered(seqs[start : start + _PAGE])
        call.progress(min(start + _PAGE, len(seqs)), len(seqs))
