"""What a task waits for."""

import json
from collections.abc import Sequence

from memhub.collab.models import Task
from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.store import links
from memhub.store.database import sql
from memhub.store.labels import label, shorten
from memhub.store.records import Ref

# `memory.link` cannot spell a relation with a hyphen, so it cannot get round the check for cycles.
DEPENDS_ON = "depends-on"
_IS_DEPENDENCY = f"+link.relation = '{DEPENDS_ON}' AND link.deleted_at IS NULL"
_UNFINISHED = (
    f"FROM link JOIN task needed ON needed.id = link.target_id WHERE {_IS_DEPENDENCY} "
    "AND +needed.status NOT IN ('done', 'cancelled') AND needed.deleted_at IS NULL"
)
# A condition on the table `task`.
WAITS_FOR_NOTHING = f"NOT EXISTS (SELECT 1 {_UNFINISHED} AND link.source_id = task.id)"


def waiting_for(task: Task) -> list[str]:
    return awaited_by([task])[task.id]


def awaited_by(tasks: Sequence[Task]) -> dict[str, list[str]]:
    """The ids of the unfinished tasks that each of these depends on, by its id."""
    awaited: dict[str, list[str]] = {task.id: [] for task in tasks}
    query = f"SELECT link.source_id, needed.id {_UNFINISHED} AND link.source_id IN (SELECT value FROM json_each(?))"
    for id, needed in sql(query, json.dumps(list(awaited))):
        awaited[id].append(needed)
    return awaited


def needed_by(task: Task) -> list[Task]:
    """The tasks that this one depends on."""
    return _linked("target_id", "source_id", task)


def dependants_of(task: Task) -> list[Task]:
    return _linked("source_id", "target_id", task)


def add(call: Call, task: Task, needed: Task) -> None:
    if path := _path(needed.id, task.id):
        raise InvalidInput(
            "That would make a cycle: {cycle}. Remove one of those dependencies first.",
            cycle=" → ".join(f"{shorten(label(Ref('task', id)) or '', 40)} [{id}]" for id in (task.id, *path)),
        )
    links.connect(call, task.ref, DEPENDS_ON, needed.ref)


def remove(call: Call, task: Task, needed: Task) -> None:
    if link := links.find_link(task.id, DEPENDS_ON, needed.id):
        link.erase(call, quiet=True)


def _linked(wanted: str, known: str, task: Task) -> list[Task]:
    ids = f"SELECT {wanted} FROM link WHERE {known} = ? AND {_IS_DEPENDENCY}"
    return Task.where(f"id IN ({ids}) ORDER BY seq LIMIT 500", task.id)


def _path(start: str, goal: str) -> list[str]:
    """A chain of dependencies from `start` to `goal`, or nothing."""
    reached_from: dict[str, str] = {start: ""}
    frontier = [start]
    while frontier and goal not in reached_from:
        id = frontier.pop()
        for (needed,) in sql(f"SELECT target_id FROM link WHERE source_id = ? AND {_IS_DEPENDENCY}", id):
            if needed not in reached_from:
                reached_from[needed] = id
                frontier.append(needed)
    path = [goal] if goal in reached_from else []
    while path and reached_from[path[-1]]:
        path.append(reached_from[path[-1]])
    return path[::-1]
