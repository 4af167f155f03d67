"""Keeping each checkout in the project that its remote says, together with what was saved from it.

A remote that changes may be a repository that has moved, or a template that has become an app. If the project holds
nothing from anywhere else, the two come to the same, and it goes with the checkout. Otherwise the checkout leaves.
"""

import json
import os
from collections import defaultdict
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from memhub.core.call import Call
from memhub.core.ids import new_id
from memhub.memory.entities import ensure_entity
from memhub.memory.models import Memory
from memhub.policy.models import PolicyRule
from memhub.projects.checkouts import (
    BOUND,
    FOUND,
    OLD,
    Change,
    Checkout,
    add_checkout,
    all_checkouts,
    checkouts_of,
    is_misplaced,
)
from memhub.projects.models import UNFILED, Project, all_projects, keep_pause, survivor_of
from memhub.projects.resolve import keep_unfiled, name_for_folder, project_for, project_of
from memhub.store import local
from memhub.store.database import sql
from memhub.transfer.merge_projects import absorb
from memhub.transfer.move_records import move_records, tables_of_records

_IDS = "(SELECT value FROM json_each(?))"


class _Move(NamedTuple):
    checkout: Checkout
    before: Checkout

    @property
    def has_changed(self) -> bool:
        """The checkout itself has, rather than its project."""
        now, before = self
        return (now.source, now.key) != (before.source, before.key)

    @property
    def has_grown(self) -> bool:
        """It has gained its first commit or its first remote."""
        now, before = self
        is_same_history = before.root_commit in (None, now.root_commit)
        return self.has_changed and is_same_history and not before.source and bool(now.source or not before.key)


def follow(call: Call, changes: list[Change]) -> None:
    """Under the write lock: note the changes, and put each checkout where it now belongs."""
    # Whoever happened to call, this is MemHub's doing.
    call = replace(call, caller=call.caller._replace(name="memhub", via="background", is_person=False))
    moves = [move for change in changes if (move := _note(change))]
    joined = {move.checkout.project_id for move in moves if move.before.basis == OLD}
    for project_id in joined:
        _drop_guesses(call, Project.find(project_id))
    together: dict[tuple[str, str], list[_Move]] = defaultdict(list)
    for move in moves:
        project = Project.find(move.checkout.project_id)
        if project.has_only_a_name and project.adopt("", None):
            project.commit(call, "identified", quiet=True)
        if move.checkout.basis != BOUND and not move.checkout.is_gone:
            together[project.id, move.checkout.original].append(move)
    # The last to go may take the project along, so that is the one that it is named after.
    for group in sorted(together.values(), key=_has_given_its_name):
        _settle(call, group)
    for project_id in joined:
        _unfile_untraced(call, project_id, [move.checkout.id for move in moves if move.before.project_id == project_id])


def _unfile_untraced(call: Call, project_id: str, checkout_ids: list[str]) -> None:
    """Format 1 did not note which checkout a record came from. If those have now parted, the user is asked."""
    owners = {each.project_id for each in all_checkouts() if each.id in checkout_ids}
    if len(owners) < 2:
        return
    home = survivor_of(project_id) or project_id
    untraced = "project_id = ? AND origin = ? AND id NOT IN (SELECT record_id FROM saved_from)"
    if ids := [memory.id for memory in Memory.where(untraced, home, local.device_id())]:
        keep_unfiled(call)
        move_records(call, ids, home, UNFILED)
        call.notice(
            "{count} older memories could belong to either of two projects that were once taken for one. They are "
            "unfiled until the user says which, on MemHub's Home.",
            count=len(ids),
        )


def follow_keys(call: Call) -> None:
    """The same after a sync, which can take a key from a project. It asks nothing of git."""
    projects = {project.id: project for project in all_projects()}
    known = (each for each in all_checkouts() if each.project_id in projects)
    follow(call, [Change(each) for each in known if is_misplaced(each, projects[each.project_id])])
    for project in projects.values():
        if (successor := local.get(f"left_for:{project.id}")) and _is_deserted(project):
            _close(call, Project.find(project.id), Project.find(survivor_of(successor) or ""))


def _is_deserted(project: Project) -> bool:
    held = (f'SELECT 1 FROM "{table}" WHERE project_id = ?1 AND deleted_at IS NULL' for table in tables_of_records())
    is_empty = sql(f"{' UNION ALL '.join(held)} LIMIT 1", project.id).fetchone() is None
    return is_empty and not checkouts_of(project.id) and not _is_shared(project)


def _close(call: Call, project: Project, successor: Project) -> None:
    """Checkouts on several devices have each left it, and none knew that it was the last."""
    local.remove(f"left_for:{project.id}")
    if project.id != successor.id and not project.merged_into:
        project.name, project.aliases, project.former_keys = successor.name, [], []
        project.key = project.own_key()
        absorb(call, project, successor)
        successor.commit(call, "edited", quiet=True)


def _note(change: Change) -> _Move | None:
    before = change.checkout
    checkout = Checkout.latest("id = ?", before.id)
    if checkout is None or checkout.__data__ != before.__data__:  # Another process has got here first.
        return None
    if change.place and os.path.lexists(change.place.main):
        checkout.note(change.place, change.root_commit)
    checkout.is_gone = checkout.is_gone or change.is_replaced
    checkout.basis = FOUND if checkout.basis == OLD else checkout.basis
    if before.source is None:  # A person put it where it is, so its first look moves nothing.
        checkout.key = checkout.key if Project.find(checkout.project_id).has_key(checkout.key) else ""
        before = deepcopy(checkout)
    if checkout.is_gone:
        checkout.save()
    else:
        add_checkout(checkout)
    return _Move(checkout, before)


def _has_given_its_name(group: list[_Move]) -> bool:
    return Project.find(group[0].checkout.project_id).name in (move.checkout.name for move in group)


def _settle(call: Call, group: list[_Move]) -> None:
    """`group` are checkouts of one project that are clones of one repository."""
    move, checkouts = group[0], [each.checkout for each in group]
    project, first = Project.find(move.checkout.project_id), move.checkout
    if not move.has_changed and not is_misplaced(first, project):
        if project.adopt(first.key, first.root_commit):
            project.commit(call, "identified", quiet=True)
        return
    destination, key = project_of(first, all_projects(), without=[each.id for each in checkouts])
    for checkout in checkouts:
        checkout.key = key
        checkout.save()
    has_remote = any(known.startswith("remote:") or "@" in known for known in project.keys)
    if destination == project or (not destination and move.has_grown and not (first.source and has_remote)):
        if project.adopt(key, first.root_commit):
            project.commit(call, "identified", quiet=True)
    elif not move.has_changed or _holds_more(project, checkouts) or (destination and _is_shared(project)):
        _leave(call, project, checkouts, destination)
    else:
        _take_along(call, project, first, destination)


def _holds_more(project: Project, checkouts: list[Checkout]) -> bool:
    """Whether another checkout or another device has a stake in the project."""
    ids = [each.id for each in checkouts]
    if any(each.id not in ids and each.is_there() for each in checkouts_of(project.id)):
        return True
    marks = "SELECT 1 FROM saved_from WHERE record_id = id"
    is_foreign = (
        f"EXISTS ({marks} AND checkout_id NOT IN (SELECT value FROM json_each(?2))) "
        f"OR origin NOT IN (?3, 'import') AND NOT EXISTS ({marks} AND NOT is_repeat)"
    )
    query = 'SELECT 1 FROM "{}" WHERE project_id = ?1 AND deleted_at IS NULL AND ({}) LIMIT 1'
    values = (project.id, json.dumps(ids), local.device_id())
    return any(sql(query.format(table, is_foreign), *values).fetchone() for table in tables_of_records())


def _is_shared(project: Project) -> bool:
    """Merged into another project, it would carry that one's records to its team."""
    shared = "SELECT 1 FROM remote, project WHERE ? IN (project.id, merged_into) AND instr(project_ids, project.id)"
    return sql(shared, project.id).fetchone() is not None


def _take_along(call: Call, project: Project, checkout: Checkout, destination: Project | None) -> None:
    """The project gives up its old keys, or every later clone of a template would be told its memories."""
    if project.name.casefold() in (remote.rpartition("/")[2] for remote in project.remotes):
        project.name = name_for_folder(checkout.name)
    project.root_commit = checkout.root_commit
    project.former_keys = [key for key in project.former_keys if not key.startswith(("remote:", "commit:"))]
    project.key = project.own_key() if destination else checkout.key or project.own_key()
    project.commit(call, "identified", quiet=True)
    if destination:
        destination.adopt(checkout.key, checkout.root_commit)
        absorb(call, project, destination)
        destination.commit(call, "edited")


def _leave(call: Call, project: Project, checkouts: list[Checkout], destination: Project | None) -> None:
    first = checkouts[0]
    if destination is None:
        destination = project_for(first).commit(call, "added")
        _keep_protections(project, destination)
    elif destination.adopt(first.key, first.root_commit):
        destination.commit(call, "identified", quiet=True)
    for checkout in checkouts:
        checkout.project_id = destination.id
        checkout.save()
        for table in ("lease", "presence"):
            update = f"UPDATE OR IGNORE {table} SET project_id = ? WHERE project_id = ? AND root = ?"
            sql(update, destination.id, project.id, checkout.path)
    local.put(f"left_for:{project.id}", destination.id)
    ours = json.dumps([each.id for each in checkouts])
    _copy_what_both_saved(call, project, ours, destination)
    saved = sql(f"SELECT record_id FROM saved_from WHERE checkout_id IN {_IDS} AND NOT is_repeat", ours).fetchall()
    move_records(call, (id for (id,) in saved), project.id, destination.id)
    if project.name in (each.name for each in checkouts):  # The name goes with the folder that gave it.
        names = [each.name for each in checkouts_of(project.id)] + [each.rpartition("/")[2] for each in project.remotes]
        if names and name_for_folder(names[0]) != project.name:
            project.name = name_for_folder(names[0])
            project.commit(call, "renamed", quiet=True)


def _copy_what_both_saved(call: Call, project: Project, ours: str, destination: Project) -> None:
    """The same words saved from both sides were one memory, and each side keeps them."""
    is_ours = "checkout_id IN (SELECT value FROM json_each(?1))"
    marks = f"saved_from GROUP BY record_id HAVING max({is_ours}) AND (NOT min({is_ours}) OR min(is_repeat))"
    shared = Memory.where(f"id IN (SELECT record_id FROM {marks}) AND +project_id = ?2", ours, project.id)
    for memory in shared:
        copy = Memory(**memory.content() | {"project_id": destination.id}).commit(call, "saved", quiet=True)
        ensure_entity(call, destination.id, copy.entity)
        handed_over = f"UPDATE saved_from SET record_id = ? WHERE record_id = ? AND checkout_id IN {_IDS}"
        had_made_it = sql(f"{handed_over} RETURNING is_repeat", copy.id, memory.id, ours).fetchall()
        made = [copy.id, memory.id] if (0,) in had_made_it else [copy.id]
        sql(f"UPDATE saved_from SET is_repeat = 0 WHERE record_id IN {_IDS}", json.dumps(made))


def _keep_protections(project: Project, new: Project) -> None:
    keep_pause(project.id, new.id)
    for rule in PolicyRule.where("project_id = ?", project.id):
        PolicyRule(**rule.__data__ | {"seq": None, "id": new_id(), "project_id": new.id}).insert_row()


def _drop_guesses(call: Call, project: Project) -> None:
    """Format 1 gave a project every remote that a checkout of it came to have. It keeps one."""
    checkouts, before = checkouts_of(project.id), project.content()
    named = (each.key for each in checkouts if each.name == project.name and each.key.startswith("remote:"))
    project.key = next((key for key in named if project.has_key(key)), project.key)
    project.former_keys = [key for key in project.former_keys if not key.startswith(("remote:", "name:"))]
    if project.content() != before:
        project.commit(call, "identified", quiet=True)
    # Nor did it note where a memory came from, but one about a file came from the only checkout that has the file.
    unmarked = "project_id = ? AND anchors != '[]' AND id NOT IN (SELECT record_id FROM saved_from)"
    for memory in Memory.where(unmarked, project.id) if len(checkouts) > 1 else ():
        files = [anchor["path"] for anchor in memory.anchors]
        owners = [each for each in checkouts if all(os.path.lexists(Path(each.path, file)) for file in files)]
        if len(owners) == 1:
            sql("INSERT INTO saved_from (record_id, checkout_id) VALUES (?, ?)", memory.id, owners[0].id)
