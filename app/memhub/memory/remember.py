"""Saving a memory: new, as an edit, or in place of an older one."""

import re
from typing import Annotated, Any

from msgspec import field

from memhub.core import clock
from memhub.core.call import Call, Scope
from memhub.core.errors import Conflict, InvalidInput, Refused, unknown
from memhub.core.operation import Effect, RevisionRead, operation
from memhub.memory import fields
from memhub.memory.anchors import Staleness, make_anchors, moved_anchors
from memhub.memory.changed import Changed, changed
from memhub.memory.entities import ensure_entity
from memhub.memory.lifecycle import find_all
from memhub.memory.models import CURRENT, UNMASKED, Memory, Tier, default_tier, fingerprint
from memhub.memory.nearest import MOST_SHOWN, compare
from memhub.memory.replacing import replace
from memhub.memory.similar import Gist, judge_again, note_resemblance
from memhub.memory.views import MemoryView, Viewer
from memhub.projects.checkouts import note_repeated
from memhub.projects.models import UNFILED, project_root, survivor_of
from memhub.projects.resolve import ProjectRef, identify_named, identify_project, is_named
from memhub.store import people
from memhub.store.records import latest_revision

# A preference that was saved as something else is no more the team's for that.
_ABOUT_ONESELF = re.compile(
    r"(?i)\b(?:(?:answer|address|call|(?:reply|respond|talk|speak|write|explain) to) me|I (?:prefer|like|dislike|hate)"
    r"|(?:the )?user (?:prefers|likes|dislikes))\b|回答我|回复我|[跟和与]我(?:说|对话|交流)|叫我"
    r"|我(?:更|不)?(?:喜欢|偏好|习惯)|用户(?:喜欢|偏好)"
)


class Saved(MemoryView, kw_only=True):
    # False when an identical memory was already there; `id` is then that one's.
    created: bool
    replaced: list[str]
    # Current memories that say nearly the same, and that this one may be meant to replace.
    similar: list[MemoryView]
    # Others that are close in meaning, in any language. It may reverse one of them.
    nearest: list[MemoryView] = field(default_factory=list)
    # It reads like a note of progress or an instruction for one moment, and does not expire.
    seems_passing: bool = False


class Edited(MemoryView, kw_only=True):
    # The revision that `memory.revert` would go back to; None if the edit changed nothing.
    previous: str | None


@operation("memory.remember", Effect.WRITE, scoped=True, lock="manual")
def remember(
    call: Call,
    text: Annotated[str, "What to remember, in words that make sense on their own."],
    *,
    reason: fields.Reason = None,
    kind: fields.Kind = None,
    tags: fields.Tags = None,
    entity: fields.EntityName = None,
    files: fields.Files = None,
    expires: fields.Expires = None,
    pinned: Annotated[bool, "Tell every tool this first when it starts."] = False,
    private: fields.Private = None,
    replaces: Annotated[list[str] | None, "Ids of the memories that this one makes outdated."] = None,
    provenance: Annotated[dict[str, str] | None, "More about where it came from, such as a model's name."] = None,
    keep_original: fields.KeepOriginal = False,
) -> Saved:
    """Save a memory.

    An identical memory is not stored twice. A merely similar one is stored, and the closest older ones are shown so
    that you can replace one. Secrets are masked.
    """
    draft = Memory(
        text=fields.tidy_text(text),
        reason=fields.tidy_text(reason or ""),
        kind=fields.tidy_label(kind or "") or "note",
        tags=fields.tidy_tags(tags or ()),
        entity=fields.tidy_text(entity or ""),
        anchors=_anchors(call, files or (), call.scope.project_id),
        expires_at=clock.parse_expiry(expires),
        pinned=pinned,
        private=_privacy(call, private, text, kind),
        provenance=_with_mark(provenance or {}, keep_original),
    )
    with call.transaction():
        outdated = [Memory.find(old) for old in replaces or () if old.strip()]
        draft.project_id = call.scope.project_id
        if outdated and not kind:
            draft.kind = outdated[0].kind
        if outdated and all(old.applies_to for old in outdated):
            draft.applies_to = list(dict.fromkeys(each for old in outdated for each in old.applies_to))
        # A changed rule must stay in every briefing, as the rule was.
        draft.tier = "core" if any(old.tier == "core" for old in outdated) else default_tier(draft.kind)
        saved = _save(call, draft, outdated)
    if saved.created and not outdated:
        found = compare(call, saved.id, but=[copy.id for copy in saved.similar])
        others = [each for each in found.memories if all(each.id != copy.id for copy in saved.similar)]
        saved.nearest = others[: MOST_SHOWN - len(saved.similar)]
        saved.seems_passing = found.is_passing and not (saved.expires_at or saved.pinned)
    return saved


@operation("memory.supersede", Effect.WRITE, lock="manual")
def supersede(
    call: Call,
    id: fields.MemoryId,
    text: Annotated[str, "What is true now."],
    *,
    reason: fields.Reason = None,
    kind: fields.Kind = None,
    tags: fields.Tags = None,
    keep_original: fields.KeepOriginal = False,
) -> Saved:
    """Replace an outdated memory with a new one.

    The old one leaves search and briefings, and stays in history. The new one keeps its project, kind and tags.
    """
    old = Memory.find(id)
    draft = Memory(
        project_id=old.project_id,
        text=fields.tidy_text(text),
        reason=fields.tidy_text(reason or ""),
        kind=fields.tidy_label(kind or "") or old.kind,
        tags=old.tags if tags is None else fields.tidy_tags(tags),
        entity=old.entity,
        anchors=Staleness(call.scope if call.scope.root else _caller_scope(call), str).renewed(old),
        tier=old.tier,
        applies_to=old.applies_to,
        provenance=_with_mark({}, keep_original),
    )
    with call.transaction():
        return _save(call, draft, [Memory.find(old.id)])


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
            changes["provenance"] = _with_mark(memory.provenance, keep_original)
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
            if memory.state == "active" and (twin := _duplicate(moved)) and twin.reason == moved.reason:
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


def _privacy(call: Call, asked: bool | None, text: str, kind: str | None) -> bool | None:
    """A model fills in an optional `false` without meaning it, so only the person's shares what would be private."""
    if asked or (asked is False and call.caller.is_user):
        return asked
    return True if fields.tidy_label(kind or "") != "preference" and _ABOUT_ONESELF.search(text) else None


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


def _with_mark(provenance: dict[str, str], keep_original: bool) -> dict[str, str]:
    """The mark travels with the memory, so that sync and import leave its words alone too."""
    rest = {name: value for name, value in provenance.items() if name != UNMASKED}
    return rest | {UNMASKED: "yes"} if keep_original else rest


def _revise(call: Call, memory: Memory, changes: dict[str, Any]) -> Edited:
    before = Gist.of(memory)
    previous = memory.revision if _apply(memory, changes) else None
    if previous:
        fields.check_content(memory.text, memory.reason)
        _refuse_duplicate(memory)
        if not call.caller.is_person and memory.state == "active" and (revoked := _revoked_duplicate(memory)):
            raise Conflict("{id} was revoked. Ask the user to restore it in the MemHub window.", id=revoked.id)
        ensure_entity(call, memory.project_id, memory.entity)
        memory.commit(call, "edited")
        judge_again(call, memory, before)
    return Edited(**Viewer(call.scope, call.translate).fields(memory), previous=previous)


def _save(call: Call, draft: Memory, outdated: list[Memory]) -> Saved:
    fields.check_content(draft.text, draft.reason)
    viewer = Viewer(call.scope, call.translate)
    if draft.project_id == UNFILED:  # What every project is told, or must not be, needs no filing.
        draft.project_id = None
        draft.project_id = None if _duplicate(draft) or _revoked_duplicate(draft) else UNFILED
    if not call.caller.is_person and (revoked := _revoked_duplicate(draft)):
        call.notice("{id} was revoked. Ask the user to restore it in the MemHub window.", id=revoked.id)
        return Saved(**viewer.fields(revoked), created=False, replaced=[], similar=[])
    draft.author, draft.via = call.caller.name, call.caller.via
    if session := call.caller.session or call.session:
        draft.provenance = {"session": session} | draft.provenance
    draft.pinned = draft.pinned or any(old.pinned for old in outdated)
    if draft.private is None and not draft.is_kept_private and any(old.is_kept_private for old in outdated):
        draft.private = True
    ensure_entity(call, draft.project_id, draft.entity)
    duplicate = _duplicate(draft)
    memory = _enrich(call, duplicate, draft) if duplicate else draft.commit(call, "saved")
    if duplicate:
        note_repeated(duplicate.id, call.scope.root)
    outdated = [old for old in outdated if old.id != memory.id]
    inherited = {copy.id: copy for old in outdated for copy in replace(call, old, memory)}
    similar = [copy for id, copy in inherited.items() if all(old.id != id for old in outdated)]
    if not (duplicate or outdated):
        similar = note_resemblance(call, memory)
    if memory.shown_state == "expired":
        call.notice("That time has passed, so {id} has expired and no tool will be told it.", id=memory.id)
    elif draft.expires_at and draft.expires_at != memory.expires_at:
        call.notice("Saving it again does not shorten its life. To do that, edit or expire {id}.", id=memory.id)
    return Saved(
        **viewer.fields(memory),
        created=not duplicate,
        replaced=[old.id for old in outdated],
        similar=viewer.views(similar),
    )


def _duplicate(memory: Memory) -> Memory | None:
    """The current memory that says the same. A different reason or subject makes it a different memory."""
    candidates = Memory.where(
        f"fingerprint = ? AND +{CURRENT} ORDER BY seq",
        fingerprint(memory.project_id, memory.text),
        clock.now(),
    )
    for other in candidates:
        reasons_agree = not memory.reason or not other.reason or other.reason == memory.reason
        if other.owner and memory.is_kept_private:  # What it added to theirs would go to the team.
            continue
        is_same = (other.text, other.entity, other.applies_to) == (memory.text, memory.entity, memory.applies_to)
        if other.id != memory.id and is_same and reasons_agree:
            return other
    return None


def _revoked_duplicate(memory: Memory) -> Memory | None:
    """Saving the same words again must not bring back what only a person may restore."""
    same = Memory.where("fingerprint = ?", fingerprint(memory.project_id, memory.text))
    revoked = [other for other in same if other.state == "revoked" and other.text == memory.text]
    return revoked[0] if revoked and not _duplicate(memory) else None


def _enrich(call: Call, duplicate: Memory, draft: Memory) -> Memory:
    """Keep whatever a repeated save adds."""
    anchors = {anchor["path"]: anchor for anchor in (*duplicate.anchors, *draft.anchors)}
    additions: dict[str, Any] = {
        "reason": duplicate.reason or draft.reason,
        "tags": fields.tidy_tags(duplicate.tags + draft.tags),
        "anchors": list(anchors.values()),
        "pinned": duplicate.pinned or draft.pinned,
        "expires_at": duplicate.expires_at and draft.expires_at and max(duplicate.expires_at, draft.expires_at),
    }
    if duplicate.kind == "note" != draft.kind:
        additions |= {"kind": draft.kind, "tier": draft.tier if duplicate.tier == "working" else duplicate.tier}
    if duplicate.is_proposed and draft.tier == "core":
        additions["tier"] = "core"
    if draft.is_kept_private and not Memory.is_private(duplicate.content() | additions):
        additions["private"] = True
    return duplicate.commit(call, "edited") if _apply(duplicate, additions) else duplicate


def _refuse_duplicate(memory: Memory) -> None:
    duplicate = _duplicate(memory) if memory.state == "active" else None
    if duplicate and duplicate.reason == memory.reason:
        raise Conflict("Memory {id} already says exactly that. Forget one of the two instead.", id=duplicate.id)


def _apply(memory: Memory, changes: dict[str, Any]) -> bool:
    changed = {name: value for name, value in changes.items() if getattr(memory, name) != value}
    for name, value in changed.items():
        setattr(memory, name, value)
    return bool(changed)


def _edited_anchors(call: Call, memory: Memory, files: list[str]) -> list[dict[str, Any]]:
    """A file that stays on the list keeps its anchor, so that an edit does not hide that it changed."""
    kept = [anchor for anchor in memory.anchors if anchor["path"] in files]
    known = {anchor["path"] for anchor in kept}
    added = _anchors(call, [name for name in files if name not in known], memory.project_id)
    return kept + [anchor for anchor in added if anchor["path"] not in known]


def _anchors(call: Call, files: list[str] | tuple[()], project_id: str | None) -> list[dict[str, Any]]:
    if not files:
        return []
    scope = call.scope if call.scope.root else _caller_scope(call)
    anchors, missing = make_anchors(files, project_root(project_id, scope), call.caller.folder)
    if missing:
        call.notice("Not tied to {files}: no such file in the project's folder.", files=missing)
    return anchors


def _caller_scope(call: Call) -> Scope:
    here = identify_project(None, call.caller.folder)
    scope = here.scope() if here else Scope()
    return scope if scope.project_id else Scope()
