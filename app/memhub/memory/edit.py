"""Changing a memory in place: its words, its project, or back to an earlier revision."""

from typing import Annotated, Any

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, Refused, unknown
from memhub.core.operation import Effect, RevisionRead, operation
from memhub.memory import fields
from memhub.memory.anchors import moved_anchors
from memhub.memory.changed import Changed, changed
from memhub.memory.entities import ensure_entity
from memhub.memory.lifecycle import find_all
from memhub.memory.models import Memory, Tier, default_tier
from memhub.memory.nearest import compare
from memhub.memory.replacing import replace
from memhub.memory.saving import (
    anchors_for,
    apply_changes,
    duplicate_of,
    revoked_duplicate_of,
    with_mark,
)
from memhub.memory.similar import Gist, judge_again
from memhub.memory.views import MemoryView, Viewer
from memhub.projects.models import survivor_of
from memhub.projects.resolve import ProjectRef, identify_named, identify_project, is_named
from memhub.store import people
from memhub.store.records import latest_revision


class Edited(MemoryView, kw_only=True):
    # The revision that `memory.revert` would go back to; None if the edit changed nothing.
    previous: str | None


@operation("memory.edit", Effect.WRITE, lock="manual")
def edit(
    call: Call,
    id: fields.MemoryId,
    *,
    text: Annotated[str | None, "The new text."] = None,
    reason: fields.Reason = None,
    kind: fields.Kind = None,
    tags: fields.Tags = None,
    entity: fields.EntityName = None,
    files: fields.Files = None,
    expires: fields.Expires = None,
    tier: Annotated[Tier | None, "How prominent it is in briefings."] = None,
    private: fields.Private = None,
    applies_to: Annotated[list[str] | None, "Patterns of the only files that it holds for, such as '*.ts'."] = None,
    move_to: Annotated[str | None, "The project to move it to, or 'global'."] = None,
    revision: RevisionRead = None,
    keep_original: fields.KeepOriginal = False,
) -> Edited:
    """Correct a memory. What you leave out stays, and the earlier wording is kept in its history."""
    changes: dict[str, Any] = {
        name: tidy(value)  # type: ignore[arg-type]
        for name, value, tidy in (
            ("text", text, fields.tidy_text),
            ("reason", reason, fields.tidy_text),
            ("kind", (kind or "").strip() or None, fields.tidy_label),
            ("tags", tags, fields.tidy_tags),
            ("entity", entity, fields.tidy_text),
            ("expires_at", expires, clock.parse_expiry),
            ("tier", tier, str),
            ("private", private, bool),
            ("applies_to", applies_to, lambda patterns: list(filter(None, map(str.strip, patterns)))),
        )
        if value is not None
    }
    if files is not None:
        changes["anchors"] = _edited_anchors(call, Memory.find(id), files)
    destination = _destination(call, move_to) if move_to else None
    with call.transaction():
        memory = Memory.find(id)
        memory.require_revision(revision)
        if destination:
            changes["project_id"] = destination.register(call).project_id
        _complete(call, memory, changes)
        if keep_original:
            changes["provenance"] = with_mark(memory.provenance, keep_original)
        project_before = memory.project_id
        edited = _revise(call, memory, changes)
    if edited.project_id != project_before and edited.state == "active":
        compare(call, edited.id)
    return edited


@operation("memory.move", Effect.WRITE, lock="manual")
def move(
    call: Call,
    ids: fields.MemoryIds,
    *,
    move_to: Annotated[str | None, "The project to move them to, or 'global'."] = None,
    kind: fields.Kind = None,
    tier: Annotated[Tier | None, "How prominent they are in briefings."] = None,
) -> Changed:
    """Give memories another project, kind or tier: all of them, or none.

    One that the project has already, word for word, gives way to the one that is there.
    """
    destination = _destination(call, move_to) if move_to else None
    wanted = {name: value for name, value in (("kind", fields.tidy_label(kind or "")), ("tier", tier)) if value}
    with call.transaction():
        start, memories, repeats = latest_revision(), find_all(ids), 0
        moving = {"project_id": destination.register(call).project_id} if destination else {}
        for memory in memories:
            changes: dict[str, Any] = wanted | moving
            _complete(call, memory, changes)
            moved = Memory(id=memory.id, **memory.content() | changes)
            if memory.state == "active" and (twin := duplicate_of(moved)) and twin.reason == moved.reason:
                replace(call, memory, twin)
                repeats += 1
            else:
                _revise(call, memory, changes)
        if repeats:
            call.notice("{count} of them were there already, and gave way to those.", count=repeats)
        return changed(call, memories, start)


@operation("memory.revert", Effect.WRITE)
def revert(
    call: Call,
    id: fields.MemoryId,
    to: Annotated[str, "A revision from its history."],
    *,
    revision: RevisionRead = None,
) -> Edited:
    """Take back the edits made since a revision. Its state, pin and notes stay, and so does its history."""
    memory = Memory.find(id)
    memory.require_revision(revision)
    contents = {each.id: each.content for each in memory.history() if each.content}
    if to not in contents:
        raise unknown("revision", to, contents)
    changes = fields.editable(contents[to])
    changes["project_id"] = survivor_of(changes["project_id"])
    if not memory.is_own:
        del changes["tier"]
    _check_sharing(call, memory, changes)
    return _revise(call, memory, changes)


def _complete(call: Call, memory: Memory, changes: dict[str, Any]) -> None:
    """Add what follows from an edit."""
    _check_sharing(call, memory, changes)
    if "kind" in changes and memory.tier == default_tier(memory.kind):
        changes.setdefault("tier", default_tier(changes["kind"]))
    if (destination := changes.get("project_id", memory.project_id)) != memory.project_id:
        changes["anchors"] = moved_anchors(changes.get("anchors", memory.anchors), memory.project_id, destination)


def _check_sharing(call: Call, memory: Memory, changes: dict[str, Any]) -> None:
    if memory.owner and changes.get("private"):
        raise InvalidInput(
            "{id} is a teammate's, so only they can make it private. Save your own words privately instead.",
            id=memory.id,
        )
    is_leaving = changes.get("project_id", memory.project_id) != memory.project_id
    if memory.owner and is_leaving and memory.project_id in people.shared_projects():
        raise InvalidInput(
            "{id} is a teammate's, and moving it would take it from the team. Save your own copy there instead.",
            id=memory.id,
        )
    if memory.owner and "kind" in changes and Memory.is_private(memory.content() | changes):
        changes["private"] = False  # Or its author's device would withdraw it.
    if memory.is_kept_private and "private" not in changes and not Memory.is_private(memory.content() | changes):
        changes["private"] = True  # A new kind alone does not publish it.
    if changes.get("private") is False and not call.caller.is_user:
        if memory.is_kept_private:
            raise Refused("Only the user can share what is private. Ask them to do it in the MemHub window.")
        del changes["private"]


def _destination(call: Call, name: str) -> ProjectRef | None:
    """An agent makes a memory global only by saying so, and not by naming a folder that is no project."""
    if call.caller.is_agent and is_named(name) and identify_named(name, call.caller.folder) is None:
        raise InvalidInput("{name} is no project's folder. Name a project, or 'global'.", name=name)
    return identify_project(name, call.caller.folder)


def _revise(call: Call, memory: Memory, changes: dict[str, Any]) -> Edited:
    before = Gist.of(memory)
    previous = memory.revision if apply_changes(memory, changes) else None
    if previous:
        fields.check_content(memory.text, memory.reason)
        _refuse_duplicate(memory)
        if not call.caller.is_person and memory.state == "active" and (revoked := revoked_duplicate_of(memory)):
            raise Conflict("{id} was revoked. Ask the user to restore it in the MemHub window.", id=revoked.id)
        ensure_entity(call, memory.project_id, memory.entity)
        memory.commit(call, "edited")
        judge_again(call, memory, before)
    return Edited(**Viewer(call.scope, call.translate).fields(memory), previous=previous)


def _refuse_duplicate(memory: Memory) -> None:
    duplicate = duplicate_of(memory) if memory.state == "active" else None
    if duplicate and duplicate.reason == memory.reason:
        raise Conflict("Memory {id} already says exactly that. Forget one of the two instead.", id=duplicate.id)


def _edited_anchors(call: Call, memory: Memory, files: list[str]) -> list[dict[str, Any]]:
    """A file that stays on the list keeps its anchor, so that an edit does not hide that it changed."""
    kept = [anchor for anchor in memory.anchors if anchor["path"] in files]
    known = {anchor["path"] for anchor in kept}
    added = anchors_for(call, [name for name in files if name not in known], memory.project_id)
    return kept + [anchor for anchor in added if anchor["path"] not in known]
