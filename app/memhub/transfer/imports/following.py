"""Instruction files, decision records and tools' own notes are imported again whenever they change."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.errors import HubError, as_hub_error, unknown
from memhub.core.ids import derived_id
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.core.text import Text, stored_values
from memhub.store import local
from memhub.transfer.imports import places
from memhub.transfer.imports.formats import markdown
from memhub.transfer.imports.load import Choices, Loader
from memhub.transfer.imports.source import Source
from memhub.transfer.models import FollowedSource, ImportRun

SourcePath = Annotated[str, Verbatim, "The file or folder, as 'memhub data following' lists it."]


class Followed(Struct):
    path: str
    on: bool
    # Why it could not be read last time.
    problem: str | None


class Following(Struct):
    sources: list[Followed]


@operation("data.following", Effect.READ)
def following(call: Call) -> Following:
    """List the files and folders that are imported again whenever they change."""
    found = FollowedSource.where("1 ORDER BY path")
    return Following(
        [Followed(each.path, each.is_on, Text.from_stored(each.problem) if each.problem else None) for each in found]
    )


@operation("data.follow", Effect.WRITE, person_only=True)
def follow(call: Call, path: SourcePath) -> Following:
    """Follow an imported file or folder again."""
    return _switch(call, path, is_on=True)


@operation("data.unfollow", Effect.WRITE, person_only=True)
def unfollow(call: Call, path: SourcePath) -> Following:
    """Stop following a file or folder. What came from it stays as it is."""
    return _switch(call, path, is_on=False)


@operation("data.keep_up", Effect.WRITE, lock="manual", about_all_projects=True, internal=True)
def keep_up(call: Call) -> Struct:
    """Take in what has changed in the followed sources."""
    for followed, stamp in _changed():
        followed.stamp, followed.problem = stamp, None
        source = Source(Path(followed.path), followed.encoding, project=followed.project)
        source.has_chosen_project = followed.project != places.project_of(source.path)
        run = ImportRun.first("id = ?", followed.run_id) or ImportRun(path=followed.path, format="markdown")
        try:
            result = Loader(call.quietly(), source, run.format, Choices(earlier=run)).load(markdown.read(source))
            followed.run_id = result.id or followed.run_id
            if result.problems:
                first = result.problems[0]
                cause = Text("{path}, line {line}: {cause}", path=first.file, line=first.line, cause=first.message)
                followed.problem = cause.stored()
        except (HubError, OSError) as error:
            failure = as_hub_error(error) if isinstance(error, OSError) else error
            if failure.retryable:
                raise
            followed.problem = {"template": failure.template, "values": stored_values(failure.details)}
        with call.transaction():
            changes = {name: getattr(followed, name) for name in ("stamp", "problem", "run_id")}
            FollowedSource.update(**changes).where(FollowedSource.path == followed.path).execute()
    return Struct()


def is_worth_following(source: Source) -> bool:
    """A file that its project or its tool keeps up, as against one that was downloaded or exported."""
    folder = source.path if source.path.is_dir() else source.path.parent
    is_kept_up = places.applies_in(source.path) or markdown.is_basic_memory(folder)
    is_kept_up = is_kept_up or folder.name.lower() in (
        *places.DECISION_FOLDERS,
        places.MEMORY_BANK,
        "memory",
        "memories",
    )
    return bool(is_kept_up and local.setting("import.follow"))


def start(source: Source, run_id: str | None, stamp: str) -> bool:
    """Under the write lock. Returns whether it is followed: one that was switched off stays off."""
    before = FollowedSource.first("path = ?", str(source.path))
    found = before or FollowedSource(path=str(source.path))
    found.run_id, found.stamp, found.problem = run_id or found.run_id, stamp, None
    found.project, found.encoding = source.project, source.encoding
    found.store()
    return bool(found.is_on)


def stamp_of(path: Path) -> str:
    facts = []
    with suppress(OSError):
        facts = [f"{file} {(status := file.stat()).st_size} {status.st_mtime_ns}" for file in markdown.files_of(path)]
    return derived_id(*facts, "")


def pending() -> list[str]:
    """For the scheduler: it changes when there is something to take in."""
    return [stamp for _, stamp in _changed()]


def _changed() -> list[tuple[FollowedSource, str]]:
    """A source that has gone counts only while its project's folder is there: a disk may be unplugged."""
    if local.setting("paused") or not local.setting("import.follow"):
        return []
    sources = (each for each in FollowedSource.where("is_on") if os.path.exists(each.path) or _was_deleted(each))  # noqa: PTH110
    return [(each, stamp) for each in sources if (stamp := stamp_of(Path(each.path))) != each.stamp]


def _was_deleted(followed: FollowedSource) -> bool:
    path = Path(followed.path)
    return os.path.isdir(places.applies_in(path) or path.parent)  # noqa: PTH112 - never raises


def _switch(call: Call, path: str, *, is_on: bool) -> Following:
    found = FollowedSource.first("path = ?", str(call.path(path).absolute()))
    if found is None:
        raise unknown("source", path, (each.path for each in FollowedSource.where()))
    found.is_on = is_on
    found.store()
    call.touch("changed", "import", None)
    return following(call)
