"""Importing, and finding what there is to import."""

from pathlib import Path
from typing import Annotated

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.errors import HubError, InvalidInput
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.store import local
from memhub.store.database import in_bulk
from memhub.transfer.imports import discover
from memhub.transfer.imports.detect import detect
from memhub.transfer.imports.load import Imported, Loader
from memhub.transfer.imports.source import DateOrder, Source, given
from memhub.transfer.imports.undo import LAST_MADE_FIRST
from memhub.transfer.models import ImportRun
from memhub.transfer.records.receive import reporting_rights

_DECLINED = "import:declined"


class ImportView(Struct):
    id: str
    path: str
    format: str
    created_at: str
    added: dict[str, int]
    # False if it was cut short, or is still running.
    finished: bool
    undone: bool


class Imports(Struct):
    imports: list[ImportView]


class Store(Struct):
    tool: str
    path: str
    imported: bool
    # Not yet imported or declined, so Home offers it.
    offered: bool


class Stores(Struct):
    stores: list[Store]


@operation("data.import", Effect.WRITE, person_only=True, lock="manual", about_all_projects=True)
def import_data(
    call: Call,
    path: Annotated[str, Verbatim, "A file, or another tool's folder."],
    *,
    dry_run: Annotated[bool, "Show what would be imported, and change nothing."] = False,
    project: Annotated[
        str | None, "The project for what names none. Default: a Markdown file's own, else global."
    ] = None,
    encoding: Annotated[str | None, "The file's encoding, such as gbk. Default: detected."] = None,
    dates: Annotated[DateOrder | None, "Whether 01/02/2026 has the day or the month first."] = None,
    replace: Annotated[bool, "Use an export's profile, settings, recipes and skills where yours differ."] = False,
) -> Imported:
    """Import memories and more from another tool or an export. The format is told from the content.

    It reads server-memory, shared-agent-memory, agent-memory-bridge, ai-memory-hub, Claude Code's notes, Markdown,
    CSV and MemHub's own export. Importing twice adds nothing, and the source is never written.
    """
    if not path.strip():
        raise InvalidInput("'{name}' is missing. {help}", name="path", help="")
    source = Source(_located(call, path), encoding, dates, call.notice, project=project or None)
    format = detect(source)
    if format.name in ("markdown", "claude-code"):
        source.project = source.project or discover.project_of(source.path)
    with in_bulk(), reporting_rights(call):
        result = Loader(call, source, format.name, dry_run, replace=replace).load(format.read(source))
    if dry_run and result.added.keys() & {"agent", "role", "team"}:
        call.notice("It holds agents, roles or teams, which can change what your AI tools may do.")
    result.options = given(project=project, encoding=encoding, dates=dates, replace="true" if replace else None)
    if result.problems and not (result.added or result.known or result.differing):
        first = result.problems[0]
        raise InvalidInput(
            "Nothing could be imported. {path}, line {line}: {cause}",
            path=first.file,
            line=first.line,
            cause=first.message,
        )
    return result


@operation("data.imports", Effect.READ)
def imports(call: Call) -> Imports:
    """List the imports made on this device, newest first."""
    runs = ImportRun.where(f"1 {LAST_MADE_FIRST} LIMIT 100")
    return Imports(
        [
            ImportView(r.id, r.path, r.format, r.created_at, r.counts, bool(r.finished_at), bool(r.undone_at))
            for r in runs
        ]
    )


@operation("data.find", Effect.READ, person_only=True)
def find(call: Call) -> Stores:
    """Look in the usual places for other tools' memories."""
    runs = ImportRun.where()
    imported, seen = {run.path for run in runs if run.finished_at and not run.undone_at}, {run.path for run in runs}
    seen |= set(local.get(_DECLINED, ()))
    found = ((tool, str(path)) for tool, path in discover.stores() if _has_anything(call, path))
    return Stores([Store(tool, path, path in imported, path not in seen) for tool, path in found])


@operation("data.decline", Effect.WRITE, person_only=True)
def decline(call: Call) -> Stores:
    """Stop offering the stores that were found. They can still be imported."""
    local.put(_DECLINED, sorted({*local.get(_DECLINED, ()), *(store.path for store in find(call).stores)}))
    call.touch("declined", "import", None)
    return find(call)


def _located(call: Call, path: str) -> Path:
    # Windows' "Copy as path" adds the quotes.
    return call.path(path.strip().strip('"')).absolute()


def _has_anything(call: Call, path: Path) -> bool:
    """An instruction file may hold nothing but our own block."""
    source = Source(path)
    try:
        if path.is_dir():
            return bool(detect(source))
        return any(detect(source).read(source)) if path.suffix == ".md" else path.stat().st_size > 0
    except (HubError, OSError):
        return False
