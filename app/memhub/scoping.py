"""Working out which project a call is about, before it runs, and saying so afterwards where that is in doubt."""

from dataclasses import replace
from typing import Any

from memhub.core.call import Call, Caller, Scope
from memhub.core.operation import Effect, Operation
from memhub.projects.callers import Whereabouts, explain_save, placed, whereabouts
from memhub.projects.checkouts import changes
from memhub.projects.models import Project
from memhub.projects.place import Place
from memhub.store import activity
from memhub.store.database import CANNOT_WRITE, writing

# Like a save, these say when their project is kept apart from one that may be the same.
_SAYING_DOUBTS = frozenset({"memory.recall", "briefing.fetch", "briefing.show"})
_FOLLOW_WAIT_SECONDS = 0.25
_KEEPER = Caller("memhub", "background")


def find_project(operation: Operation, values: dict[str, Any], call: Call) -> Whereabouts | None:
    """Set `call.scope`. This reads the caller's repository, so it comes before the lock."""
    if operation.about_all_projects:
        _follow_checkouts(call, None)
    if operation.scoped or call.caller.via == "mcp":
        call.caller = placed(call, lambda: _hooks_folder(call))
    if call.caller.via == "mcp" and operation.name.startswith(("memory.", "briefing.", "history.", "handoff.")):
        from memhub.collab.presence import hooks_session

        call.session = hooks_session(call)
    if not operation.scoped:
        return None
    where = whereabouts(call, operation.name, values.pop("project", None), values)
    call.scope, place = where.scope(), where.project_ref.place if where.project_ref else None
    is_write = operation.effect is not Effect.READ and call.caller.via != "hook"
    # Before a project is made, any known checkout may turn out to have come to the same remote.
    concerned = None if is_write and place and not call.scope.project_id else call.scope.project_ids
    followed = _follow_checkouts(call, concerned, place)
    if followed:
        call.scope = where.scope()
    elif followed is False and call.caller.via == "hook":  # Silence is better than another project's memories.
        call.scope = Scope(root=call.scope.root, is_open=False)
    if is_write and where.project_ref:
        where.project_ref.prepared()
    return where


def explain_project(name: str, where: Whereabouts, call: Call, result: Any) -> None:
    if name.startswith("graph."):  # Its results are server-memory's, key for key.
        return
    if where.is_save:
        explain_save(call, where, getattr(result, "project_id", call.scope.project_id))
    if where.project_ref and (where.is_save or name in _SAYING_DOUBTS):
        from memhub.projects.similar import mention_doubt

        mention_doubt(call, where.project_ref)


def _hooks_folder(call: Call) -> str | None:
    from memhub.collab.presence import hooks_folder

    return hooks_folder(call)


def _follow_checkouts(call: Call, project_ids: list[str | None] | None, here: Place | None = None) -> bool | None:
    """Part the checkouts that have come to differ. True if any was changed, False if one should have been."""
    checked_out = Project.where("merged_into IS NULL AND id IN (SELECT project_id FROM project_folder) ORDER BY seq")
    found = changes([each for each in checked_out if project_ids is None or each.id in project_ids], here)
    if not found:
        return None
    from memhub.transfer.part_projects import follow

    may_part, own = any(change.may_part for change in found), replace(call, caller=_KEEPER, touches=[])
    try:
        with writing(None if may_part and call.caller.via != "hook" else _FOLLOW_WAIT_SECONDS):
            follow(own, found)
            activity.record(own, "project.follow")
    except CANNOT_WRITE:
        return False if may_part else None
    return True
