"""Saving a memory: new, or in place of an older one."""

import re
from typing import Annotated, Any

from msgspec import field

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.memory import fields
from memhub.memory.anchors import Staleness
from memhub.memory.entities import ensure_entity
from memhub.memory.models import Memory, default_tier
from memhub.memory.nearest import MOST_SHOWN, compare, get_ready
from memhub.memory.replacing import replace
from memhub.memory.saving import (
    anchors_for,
    apply_changes,
    duplicate_of,
    revoked_duplicate_of,
    scope_with_folder,
    with_mark,
)
from memhub.memory.similar import note_resemblance
from memhub.memory.views import MemoryView, Viewer
from memhub.projects.checkouts import note_repeated
from memhub.projects.models import UNFILED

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
        anchors=anchors_for(call, files or (), call.scope.project_id),
        expires_at=clock.parse_expiry(expires),
        pinned=pinned,
        private=_privacy(call, private, text, kind),
        provenance=with_mark(provenance or {}, keep_original),
    )
    if not replaces:  # One that replaces another is not compared.
        get_ready(call, draft)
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
        anchors=Staleness(scope_with_folder(call), str).renewed(old),
        tier=old.tier,
        applies_to=old.applies_to,
        provenance=with_mark({}, keep_original),
    )
    with call.transaction():
        return _save(call, draft, [Memory.find(old.id)])


def _privacy(call: Call, asked: bool | None, text: str, kind: str | None) -> bool | None:
    """A model fills in an optional `false` without meaning it, so only the person's shares what would be private."""
    if asked or (asked is False and call.caller.is_user):
        return asked
    return True if fields.tidy_label(kind or "") != "preference" and _ABOUT_ONESELF.search(text) else None


def _save(call: Call, draft: Memory, outdated: list[Memory]) -> Saved:
    fields.check_content(draft.text, draft.reason)
    viewer = Viewer(call.scope, call.translate)
    if draft.project_id == UNFILED:  # What every project is told, or must not be, needs no filing.
        draft.project_id = None
        draft.project_id = None if duplicate_of(draft) or revoked_duplicate_of(draft) else UNFILED
    if not call.caller.is_person and (revoked := revoked_duplicate_of(draft)):
        call.notice("{id} was revoked. Ask the user to restore it in the MemHub window.", id=revoked.id)
        return Saved(**viewer.fields(revoked), created=False, replaced=[], similar=[])
    draft.author, draft.via = call.caller.name, call.caller.via
    if session := call.caller.session or call.session:
        draft.provenance = {"session": session} | draft.provenance
    draft.pinned = draft.pinned or any(old.pinned for old in outdated)
    if draft.private is None and not draft.is_kept_private and any(old.is_kept_private for old in outdated):
        draft.private = True
    ensure_entity(call, draft.project_id, draft.entity)
    duplicate = duplicate_of(draft)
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
    return duplicate.commit(call, "edited") if apply_changes(duplicate, additions) else duplicate
