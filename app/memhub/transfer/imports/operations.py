"""Importing, and finding what there is to import."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from memhub.core.call import Call
from memhub.core.errors import HubError, InvalidInput
from memhub.core.ids import clean_id
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.projects.resolve import is_path
from memhub.store import local
from memhub.store.database import in_bulk
from memhub.transfer.imports import discover, following, places
from memhub.transfer.imports.detect import Format, detect
from memhub.transfer.imports.formats import markdown
from memhub.transfer.imports.load import Choices, Loader
from memhub.transfer.imports.report import Imported
from memhub.transfer.imports.source import DateOrder, Ours, Source, given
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
    # How many records its undoing had to leave.
    kept: int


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
        str | None, "The project for what names none. Default: the one that the source belongs to, else global."
    ] = None,
    encoding: Annotated[str | None, "The file's encoding, such as gbk. Default: detected."] = None,
    dates: Annotated[DateOrder | None, "Whether 01/02/2026 has the day or the month first."] = None,
    replace: Annotated[bool, "Use an export's profile, settings, recipes and skills where yours differ."] = False,
    leave_out: Annotated[list[str] | None, "Ids of memories, from a preview, to leave out now and later."] = None,
    include: Annotated[list[str] | None, "Ids of memories that were left out before, to take after all."] = None,
    listed: Annotated[int, Meta(ge=0), "The most memories that a preview lists."] = 500,
) -> Imported:
    """Import memories and more from another tool, a project's files or an export.

    It reads instruction files, decision records, other memory tools' stores, Markdown, CSV and MemHub's own export.
    Importing again adds what is new and retires what a file no longer says. The source is never written.
    """
    if not path.strip():
        raise InvalidInput("'{name}' is missing. {help}", name="path", help="")
    source = Source(
        _located(call, path), encoding, dates, call.notice, project=project or None, has_chosen_project=bool(project)
    )
    format = detect(source)
    if format.goes_by_place and not project:
        source.project = places.project_of(source.path) or _of_basic_memory(source.path)
    elif project and is_path(project):
        source.project = str(call.path(project))  # It may be followed from elsewhere.
    is_followed = format.read is markdown.read and following.is_worth_following(source)
    stamp = following.stamp_of(source.path) if is_followed else ""
    leave_out, include = ([clean_id(id) for id in ids or ()] for ids in (leave_out, include))
    _check_ids(source, format, {*leave_out, *include})
    with in_bulk(), reporting_rights(call):
        loader = Loader(call, source, format.name, Choices(dry_run, replace, leave_out, include, listed))
        result = loader.load(format.read(source))
    if source.path.is_dir() and (others := discover.below(source.path)):
        call.notice("These were not read with the folder. Import each by itself: {paths}.", paths=others[:12])
    result.followed = is_followed and bool(source.whole_files)
    if result.followed and not dry_run:
        with call.transaction():
            result.followed = following.start(source, result.id, stamp)
    if dry_run and result.added.keys() & {"agent", "role", "team"}:
        call.notice("It holds agents, roles or teams, which can change what your AI tools may do.")
    result.options = given(project=project, encoding=encoding, dates=dates, replace="true" if replace else None)
    if result.problems and not (result.added or result.known or result.differing or result.memories):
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
            ImportView(r.id, r.path, r.format, r.created_at, r.counts, bool(r.finished_at), bool(r.undone_at), r.kept)
            for r in runs
        ]
    )


@operation("data.find", Effect.READ, person_only=True)
def find(call: Call) -> Stores:
    """Look in the usual places for other tools' memories."""
    runs = ImportRun.where()
    imported, seen = {run.path for run in runs if run.finished_at and not run.undone_at}, {run.path for run in runs}
    seen |= set(local.get(_DECLINED, ()))
    found = ((tool, str(path)) for tool, path in discover.stores(call) if _has_anything(path))
    return Stores([Store(tool, path, path in imported, path not in seen) for tool, path in found])


@operation("data.decline", Effect.WRITE, person_only=True)
def decline(call: Call) -> Stores:
    """Stop offering the stores that were found. They can still be imported."""
    local.put(_DECLINED, sorted({*local.get(_DECLINED, ()), *(store.path for store in find(call).stores)}))
    call.touch("declined", "import", None)
    return find(call)


def _check_ids(source: Source, format: Format, ids: set[str]) -> None:
    """Before anything is saved: with a mistyped id, what was meant to stay out would come in."""
    for found in (
        format.read(
            Source(
                source.path,
                source.encoding,
                source.dates,
                project=source.project,
                has_chosen_project=source.has_chosen_project,
            )
        )
        if ids
        else ()
    ):
        if isinstance(found.outcome, list):
            ids -= {draft.id for draft in found.outcome}
        elif isinstance(found.outcome, Ours) and isinstance(found.outcome.value, dict):
            ids.discard(str(found.outcome.value.get("id")))
    if ids:
        raise InvalidInput("{path} has no memory {ids}. Preview it again.", path=source.path, ids=sorted(ids))


def _located(call: Call, path: str) -> Path:
    # Windows' "Copy as path" adds the quotes.
    return call.path(path.strip().strip('"')).absolute()


def _of_basic_memory(path: Path) -> str | None:
    """Its main project holds whatever is not another's."""
    return next(
        (
            name
            for folder, name in discover.basic_memory_projects().items()
            if path.is_relative_to(folder) and name != "main"
        ),
        None,
    )


def _has_anything(path: Path) -> bool:
    with suppress(HubError, OSError):
        if path.is_dir():
            return bool(detect(Source(path)))
        status = path.stat()
        return _says_anything(path, status.st_mtime_ns, status.st_size) if path.suffix == ".md" else status.st_size > 0
    return False


@lru_cache(maxsize=512)
def _says_anything(path: Path, modified: int, size: int) -> bool:
    """An instruction file may hold nothing but our own block, or a pointer to another."""
    return any(isinstance(found.outcome, list) for found in markdown.read(Source(path)))
