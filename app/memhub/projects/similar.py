"""Projects that may be one. They stay apart until a person merges them, or says that they differ."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.core.text import Text
from memhub.projects.addresses import path_on_host
from memhub.projects.checkouts import BOUND, PART, Checkout, all_checkouts
from memhub.projects.folders import holds_projects
from memhub.projects.models import UNFILED, Project, all_projects
from memhub.projects.place import holds
from memhub.projects.resolve import ProjectRef
from memhub.projects.views import ProjectView, view
from memhub.store.database import sql

# What two projects have in common, most telling first: their first commit, their name, or a folder.
Why = Literal["history", "name", "folder"]


class Pair(Struct):
    newer: ProjectView
    older: ProjectView
    why: Why


class Pairs(Struct):
    pairs: list[Pair]


class _Doubt(NamedTuple):
    newer: Project
    older: Project
    why: Why


@operation("project.similar", Effect.READ, about_all_projects=True)
def similar(call: Call) -> Pairs:
    """List the projects that may be one. Merge a pair, or relate one to the other as differs_from."""
    projects = _by_age()
    return Pairs([Pair(view(newer), view(older), why) for newer, older, why in _doubts(projects, projects)])


def mention_doubt(call: Call, project_ref: ProjectRef) -> None:
    """Say so if the call's project, or the one that its folder would become, is kept apart from a likely duplicate."""
    projects = _by_age()
    own = next((project for project in projects if project.id == call.scope.project_id), None)
    if own is None and project_ref.place and not call.scope.project_id and projects:
        own = Project(name=project_ref.place.name, root_commit=project_ref.root_commit)
        own.key = project_ref.place.key(own.root_commit)
        if project_ref.place.git_folder and (doubt := next(_doubts([own], [*projects, own]), None)):
            call.notice(
                "This folder may be the same project as {name}, and is kept apart until the user says so with: "
                "memhub project bind {id}",
                name=doubt.older.name,
                id=doubt.older.id,
            )
    elif own:
        checkouts = all_checkouts()
        concerned = [own, *(each for each in projects[projects.index(own) + 1 :] if _why(each, own, checkouts))]
        if doubt := next((each for each in _doubts(concerned, projects) if own in each[:2]), None):
            other = doubt.older if doubt.newer == own else doubt.newer
            call.notice(
                "Is this the same project as {name} ({place})? They are kept apart until the user answers, "
                "on MemHub's Home or with: memhub project similar",
                name=other.name,
                place=next((each.path for each in checkouts if each.project_id == other.id), None)
                or next(iter(other.remotes), Text("no folder on this computer")),
            )


def are_told_apart(one: Project, other: Project) -> bool:
    """Any relation between two projects says that they are two, even if either has since taken in a duplicate."""
    ids = "(SELECT id FROM project WHERE {} IN (id, merged_into))"
    first, second = ids.format("?1"), ids.format("?2")
    ends = f"source_id IN {first} AND target_id IN {second} OR source_id IN {second} AND target_id IN {first}"
    return sql(f"SELECT 1 FROM link WHERE ({ends}) AND +deleted_at IS NULL", one.id, other.id).fetchone() is not None


def are_namesakes(one: Project, other: Project) -> bool:
    """They share a name, and neither their histories nor their remotes show them to be unrelated."""
    if not (one.is_called(other.name) or other.is_called(one.name)):
        return False
    has_same_path = set(map(path_on_host, one.remotes)) & set(map(path_on_host, other.remotes))
    return bool(has_same_path or not (one.root_commit and other.root_commit) or one.root_commit == other.root_commit)


def _by_age() -> list[Project]:
    shown = (project for project in all_projects() if project.id != UNFILED and project.status != "archived")
    return sorted(shown, key=lambda project: project.created_at)


def _doubts(concerned: list[Project], by_age: list[Project]) -> Iterator[_Doubt]:
    """Each project is asked about its likeliest elder alone, or ten apps from one template would raise 45 questions."""
    checkouts = all_checkouts()
    for project in concerned:
        elders = by_age[: next(number for number, each in enumerate(by_age) if each is project)]
        doubts = [_Doubt(project, elder, why) for elder in elders if (why := _why(project, elder, checkouts))]
        likeliest = min(doubts, key=_unlikeliness, default=None)
        if likeliest and not are_told_apart(project, likeliest.older):
            yield likeliest


def _unlikeliness(doubt: _Doubt) -> tuple[bool, bool]:
    return doubt.why != "history", not are_namesakes(doubt.newer, doubt.older)


def _why(one: Project, other: Project, checkouts: list[Checkout]) -> Why | None:
    if one.root_commit and one.root_commit == other.root_commit:
        return "history"
    is_namesake = are_namesakes(one, other)
    if not is_namesake and one.root_commit and other.root_commit:
        return None
    ours, theirs = ([each for each in checkouts if each.project_id == project.id] for project in (one, other))
    # Two folders that are both here are seen to be two.
    if is_namesake and not all(any(each.is_there() for each in side) for side in (ours, theirs)):
        return "name"
    is_nested = any(_lies_in(a, b) or _lies_in(b, a) for a in ours for b in theirs)
    return "folder" if is_nested else None


def _lies_in(inner: Checkout, outer: Checkout) -> bool:
    """A plain folder in another project's, which may or may not be a collection of projects."""
    if inner.stamp or {inner.basis, outer.basis} & {BOUND, PART} or not inner.path.startswith(outer.path):
        return False
    return holds(Path(outer.path), Path(inner.path)) and bool(outer.stamp or not holds_projects(Path(outer.path)))
