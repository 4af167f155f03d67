"""What saving a memory and editing one both need."""

from typing import Any

from memhub.core import clock
from memhub.core.call import Call, Scope
from memhub.memory.anchors import make_anchors
from memhub.memory.models import CURRENT, UNMASKED, Memory, fingerprint
from memhub.projects.models import project_root
from memhub.projects.resolve import identify_project


def duplicate_of(memory: Memory) -> Memory | None:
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


def revoked_duplicate_of(memory: Memory) -> Memory | None:
    """Saving the same words again must not bring back what only a person may restore."""
    same = Memory.where("fingerprint = ?", fingerprint(memory.project_id, memory.text))
    revoked = [other for other in same if other.state == "revoked" and other.text == memory.text]
    return revoked[0] if revoked and not duplicate_of(memory) else None


def apply_changes(memory: Memory, changes: dict[str, Any]) -> bool:
    changed = {name: value for name, value in changes.items() if getattr(memory, name) != value}
    for name, value in changed.items():
        setattr(memory, name, value)
    return bool(changed)


def anchors_for(call: Call, files: list[str] | tuple[()], project_id: str | None) -> list[dict[str, Any]]:
    if not files:
        return []
    scope = scope_with_folder(call)
    anchors, missing = make_anchors(files, project_root(project_id, scope), call.caller.folder)
    if missing:
        call.notice("Not tied to {files}: no such file in the project's folder.", files=missing)
    return anchors


def scope_with_folder(call: Call) -> Scope:
    if call.scope.root:
        return call.scope
    here = identify_project(None, call.caller.folder)
    scope = here.scope() if here else Scope()
    return scope if scope.project_id else Scope()


def with_mark(provenance: dict[str, str], keep_original: bool) -> dict[str, str]:
    """The mark travels with the memory, so that sync and import leave its words alone too."""
    rest = {name: value for name, value in provenance.items() if name != UNMASKED}
    return rest | {UNMASKED: "yes"} if keep_original else rest
