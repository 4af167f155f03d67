"""Two devices that each made the same project or entity end up with one. Every device picks the same survivor."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

from memhub.core.call import Call
from memhub.core.ids import derived_id
from memhub.memory.models import Entity
from memhub.projects.models import UNFILED, Project, all_projects
from memhub.projects.resolve import awaits_a_folder
from memhub.projects.similar import are_told_apart
from memhub.store.database import sql
from memhub.store.records import to_json
from memhub.transfer.merge_projects import join_entity, move_identity
from memhub.transfer.models import Remote
from memhub.transfer.part_projects import follow_keys
from memhub.transfer.record_types import RECORD_TYPES, tables_with_projects
from memhub.transfer.records import ledger


def survivors() -> dict[str, str]:
    """For each project that was merged away, the one that now stands for it."""
    merged_into = dict(
        sql(
            "SELECT id, merged_into FROM project WHERE merged_into IS NOT NULL "
            "OR id IN (SELECT merged_into FROM project)"
        )
    )
    found = {}
    for id in merged_into:
        path = [id]
        while (onward := merged_into[path[-1]]) in merged_into and onward not in path:
            path.append(onward)
        # Two devices may have merged two projects into each other.
        survivor = min(path[path.index(onward) :]) if onward in path else path[-1]
        if survivor != id:
            found[id] = survivor
    return found


def state_of_projects() -> str:
    """It changes whenever uniting could have anything new to do."""
    revisions = sql("SELECT group_concat(revision) FROM project").get
    return derived_id(str(revisions), str(sql("SELECT group_concat(project_ids) FROM remote").get))


def unite_projects(call: Call) -> None:
    gone = survivors()
    for project in Project.ever("merged_into IS NOT NULL"):
        if project.id not in gone and Project.ever_with_id(project.merged_into or ""):
            project.merged_into = None
            project.commit(call, "restored", quiet=True)
    _share_what_teams_sent()
    while pair := _next_pair():
        survivor, other = sorted(pair, key=_precedence)
        move_identity(call, other, survivor)
        survivor.commit(call, "edited", quiet=True)
    move_in(call, survivors())
    follow_keys(call)


def is_same(one: Project, other: Project) -> bool:
    """By their repository, or by both being no more than one name. Anything less is for a person to decide."""
    if UNFILED in (one.id, other.id):
        return False
    if one.has_only_a_name or other.has_only_a_name:
        return one.key == other.key
    return one.has_key(other.key) or other.has_key(one.key)


def is_alias(one: Project, other: Project) -> bool:
    return one.has_alias_of(other.key, other.root_commit) and not are_told_apart(one, other)


def move_in(call: Call, gone: dict[str, str]) -> None:
    """Rows follow their project without a new revision, since every device does this for itself."""
    for old, new in gone.items():
        entities = Entity.where("project_id = ?", old)
        for table in tables_with_projects():
            if model := RECORD_TYPES.get(table):
                while rows := model.ever("project_id = ? LIMIT 500", old):
                    for row in rows:
                        row.project_id = new  # type: ignore[attr-defined]
                        row.place()
            else:
                sql(f'UPDATE OR IGNORE "{table}" SET project_id = ? WHERE project_id = ?', new, old)
        for entity in entities:
            entity.project_id = new
            unite_entities(call, entity)


def unite_entities(call: Call, entity: Entity) -> None:
    first, *others = Entity.where(
        "name = ? AND project_id IS ? ORDER BY created_at, id", entity.name, entity.project_id
    ) or [entity]
    for other in others:
        join_entity(call, other, first)


def rename_namesakes(call: Call) -> None:
    """Two agents or prompts of one name may say different things, so the later keeps its content under a new name."""
    for table, model in RECORD_TYPES.items():
        if not model.UNIQUE_BY:
            continue
        place = f"row_number() OVER (PARTITION BY {model.UNIQUE_BY} ORDER BY created_at, id)"
        ranked = f'SELECT seq, {place} AS place FROM "{table}" WHERE deleted_at IS NULL'
        later: list[Any] = model.where(f"seq IN (SELECT seq FROM ({ranked}) WHERE place > 1)")
        for row in later:
            name, row.name = row.name, f"{row.name[:58]}-{row.id[:5]}"
            row.commit(call, "edited")
            call.notice("Two devices each had a '{name}'. The later one is now '{new}'.", name=name, new=row.name)


def _precedence(project: Project) -> tuple[bool, bool, str, str]:
    """The survivor is the one that says most about its repository, and then the older."""
    has_alias_for_host = "." not in project.key.partition("/")[0]
    return project.key.startswith("name:"), has_alias_for_host, project.created_at, project.id


def _next_pair() -> tuple[Project, Project] | None:
    projects = all_projects()
    if pair := next((pair for pair in _pairs(projects, lambda each: each.keys) if is_same(*pair)), None):
        return pair
    aliased = [pair for pair in _pairs(projects, lambda each: [each.root_commit or each.id]) if is_alias(*pair)]
    for pair in aliased:
        # An alias such as `work` could stand for either of two hosts.
        kin = {project.id: project for other in aliased if set(other) & set(pair) for project in other}
        if all(is_alias(*each) for each in combinations(kin.values(), 2)):
            return pair
    # Whoever joins a team by a project's name alone means the team's project of that name.
    for remote in _team_remotes():
        shared = [project for project in projects if project.id in (remote.project_ids or ())]
        for named in filter(awaits_a_folder, shared):
            namesakes = [project for project in shared if project != named and project.is_called(named.name)]
            if len(namesakes) == 1:
                return named, namesakes[0]
    return None


def _pairs(projects: list[Project], marks_of: Callable[[Project], list[str]]) -> Iterator[tuple[Project, Project]]:
    """The pairs that have a mark in common."""
    groups = defaultdict(list)
    for project in projects:
        for mark in dict.fromkeys(marks_of(project)):
            groups[mark].append(project)
    return (pair for group in groups.values() for pair in combinations(group, 2))


def _team_remotes() -> list[Remote]:
    return Remote.where("project_ids IS NOT NULL")


def _share_what_teams_sent() -> None:
    """A teammate's project that may be ours is let in, and kept apart. What follows for it must be let in too."""
    for remote in _team_remotes():
        gone, chosen = survivors(), remote.project_ids or []
        known = {gone.get(id, id) for id in chosen}
        if sent := [each.id for each in all_projects() if each.id not in known and ledger.held(remote, each.id)]:
            sql("UPDATE remote SET project_ids = ? WHERE id = ?", to_json(chosen + sent), remote.id)
