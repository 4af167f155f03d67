"""What a tool is told just before it edits a file."""

import os
from dataclasses import replace
from typing import Annotated, NamedTuple

from msgspec import structs

from memhub.agent_text import claim_entry
from memhub.collab import presence
from memhub.collab.delivered import (
    was_delivered,
)
from memhub.collab.deliveries import HookText, to_caller
from memhub.collab.file_claims import operations as files
from memhub.collab.file_claims import paths
from memhub.collab.models import Holder, Lease
from memhub.core.call import Call, Scope
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.projects.models import hooks_paused
from memhub.projects.resolve import identify_folder
from memhub.store import local
from memhub.store.database import best_effort_write
from memhub.system.process_ids import has_ended

AUTOMATIC_SECONDS = 15 * 60
_CLAIMS_NAMED = 10
_MAX_FILES = 200

_BLOCKED = "The edit was stopped. Work on something else, message the holder, or ask the user to release the claim."
_STOPPED_ONCE = "The edit was stopped once to tell you. If it is still right, make it again and it will go through."
_WARNED = "Your edit may collide with that work. Read the file again, and message the holder before you change more."


class _Target(NamedTuple):
    """A file, as one project's claims name it."""

    # With that project as its scope.
    call: Call
    path: str


@operation("file.before_edit", Effect.WRITE, scoped=True, lock="manual", internal=True)
def before_edit(
    call: Call,
    edited: Annotated[list[str], Verbatim, "The files that are about to change."],
    *,
    hears_warnings: Annotated[bool, "The tool can tell its model something without stopping the edit."] = True,
) -> HookText:
    """Warn or stop a tool that is about to edit another's files, and claim the rest for it."""
    mode = local.setting("claims.mode")
    if mode == "off" or hooks_paused(call.scope.project_id):
        return HookText()
    # No edit is of a folder, and a claim on one would hold everything in it.
    named = [each for each in edited[:_MAX_FILES] if not os.path.isdir(paths.in_full(call, each) or "")]  # noqa: PTH112
    wanted = _targets(call, named)

    def judge_and_claim() -> HookText:
        me = presence.check_in(call, is_editing=True)
        verdict, conflicts = _judge(call, me.holder, wanted, mode, hears_warnings)
        if local.setting("claims.automatic") and not verdict.stop:
            for (there, path), found in zip(wanted, conflicts, strict=True):
                is_free = there.scope.project_id and all(has_ended(lease.process) for lease in found)
                if is_free and not paths.is_absolute(path) and len(path) <= files.MAX_PATH_LENGTH:
                    files.take(there, me, path, AUTOMATIC_SECONDS, is_automatic=True)
        return verdict

    if verdict := best_effort_write(call, judge_and_claim):
        return verdict
    # While nothing can be noted, stopping "once" would stop the tool every time, so that waits for a later edit.
    verdict = _judge(call, presence.identify(call), wanted, mode, True)[0]
    return verdict if hears_warnings or verdict.stop else HookText()


def _targets(call: Call, edited: list[str]) -> list[_Target]:
    """A workspace can hold several projects, so each file also counts in the known project that it lies in."""
    targets = [_Target(call, paths.anchor(call, given)) for given in edited]
    scopes: dict[str, Scope | None] = {}
    for path in filter(None, (paths.in_full(call, given) for given in edited)):
        if (folder := paths.existing_folder(path)) not in scopes:
            project_ref = identify_folder(folder)
            scopes[folder] = project_ref.scope() if project_ref else None
        scope = scopes[folder]
        if scope and scope.project_id and scope != call.scope and not hooks_paused(scope.project_id):
            there = replace(call, scope=scope)
            targets.append(_Target(there, paths.anchor(there, path)))
    return targets


def _judge(
    call: Call, me: Holder, wanted: list[_Target], mode: str, hears_warnings: bool
) -> tuple[HookText, list[list[Lease]]]:
    """The verdict, and the claims in the way of each target."""
    claims = {id: files.facing(me, id) for id in {target.call.scope.project_id for target in wanted}}
    conflicts = [files.in_the_way(claims[there.scope.project_id], path, me) for there, path in wanted]
    found = list({lease.seq: lease for each in conflicts for lease in each}.values())
    if not found:
        return HookText(), conflicts
    # In another worktree the edits meet only when the branches do.
    is_direct = any(
        lease.is_live and lease.root in (None, target.call.scope.root)
        for target, each in zip(wanted, conflicts, strict=True)
        for lease in each
    )
    untold = [warning for warning in map(_warning, found) if not was_delivered(me.address, warning)]
    # Only a claim that someone asked for is worth repeating at every edit.
    bears_repeating = hears_warnings and any(lease.is_live and not lease.is_automatic for lease in found)
    if mode == "block" and is_direct:
        advice = _BLOCKED
    elif not (untold or bears_repeating):
        return HookText(), conflicts
    else:
        advice = _WARNED if hears_warnings else _STOPPED_ONCE
    lines = [f"- {claim_entry(structs.asdict(view))}" for view in files.views(found[:_CLAIMS_NAMED])]
    if len(found) > _CLAIMS_NAMED:
        lines.append(f"- And {len(found) - _CLAIMS_NAMED} more.")
    text = "\n".join(["MemHub: another conversation has claimed what you are editing.", *lines, advice])
    delivery = structs.replace(to_caller(call), marks=untold) if untold else None
    return HookText(text, stop=advice != _WARNED, delivery=delivery), conflicts


def _warning(lease: Lease) -> str:
    return f"claim:{lease.holder.address}:{lease.created_at}:{lease.subject}"
