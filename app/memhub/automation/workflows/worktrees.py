"""The worktrees that isolated work is done in. Only the user merges or removes one, and nothing is ever pushed."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from memhub.automation import board
from memhub.automation.models import AT_WORK, CheckReceipt, Job, Workflow, Workspace
from memhub.automation.runs import checkouts
from memhub.automation.runs.checkouts import Checkout, Diff
from memhub.automation.workflows import operations as workflows
from memhub.collab.models import find_task
from memhub.core.call import Call
from memhub.core.errors import Conflict, NotFound, Unavailable
from memhub.core.operation import Effect, operation
from memhub.core.redaction import mask_secrets
from memhub.store.labels import label
from memhub.store.records import Ref
from memhub.system.git import git_output

WorkId = Annotated[str, "The id of the workflow or task."]
_OWNERS = ("workflow", "task")
_DIFF_LENGTH = 2 * 1024 * 1024


class WorktreeView(Struct):
    id: str
    title: str
    branch: str
    # None once it has been removed.
    path: str | None
    commit: str | None
    # A receipt is bound to the commit that the branch is at now.
    verified: bool
    merged: bool
    # It has commits of its own, which the checkout's branch lacks.
    unmerged: bool


class Worktrees(Struct):
    worktrees: list[WorktreeView]


@operation("worktree.list", Effect.READ, lock="manual")
def list_worktrees(
    call: Call, *, left: Annotated[bool, "List the unmerged branches of deleted workflows and tasks instead."] = False
) -> Worktrees:
    """List the worktrees, each with its branch and whether that is verified."""
    if not left:
        return Worktrees([_view(each) for each in Workspace.where("path IS NOT NULL")])
    is_gone = (f"NOT EXISTS (SELECT 1 FROM {kind} WHERE id = workspace.id AND deleted_at IS NULL)" for kind in _OWNERS)
    views = map(_view, Workspace.where(f"branch IS NOT NULL AND {' AND '.join(is_gone)}"))
    return Worktrees([view for view in views if view.unmerged])


@operation("worktree.show", Effect.READ, lock="manual")
def show(call: Call, id: WorkId) -> WorktreeView:
    """Show a worktree's branch, and whether that is verified and merged."""
    return _view(_workspace(id))


@operation("worktree.diff", Effect.READ, lock="manual")
def diff(call: Call, id: WorkId) -> Diff:
    """Show all that has changed in a worktree, committed or not."""
    workspace = _workspace(id)
    checkout = checkouts.existing(call.home, workspace)
    tree = checkout.snapshot() if workspace.path else f"refs/heads/{workspace.branch}"
    return Diff(mask_secrets(checkout.diff(workspace.base or "", tree)[:_DIFF_LENGTH])[0])


@operation("worktree.merge", Effect.WRITE, person_only=True, lock="manual")
def merge(
    call: Call, id: WorkId, *, force: Annotated[bool, "Merge it though its workflow or task is not done."] = False
) -> WorktreeView:
    """Merge its branch into the one that your checkout is on. If they conflict, nothing changes."""
    workspace = _idle(id)
    if not force and (status := _status(call, workspace)) not in ("done", None):
        raise Conflict("{id} is {status}, not done. Finish it, or force the merge.", id=workspace.id, status=status)
    origin = Checkout(Path(workspace.root or ""))
    if origin.revision("MERGE_HEAD"):
        raise Conflict("A merge is under way in {path}. Finish it first.", path=origin.folder)
    if not (target := _checked_out(origin.folder)) or target == workspace.branch:
        raise Conflict(
            "Nothing was merged: {path} is not on a branch to merge into. Switch it to one first.", path=origin.folder
        )
    if origin.revision(f"refs/heads/{workspace.branch}") == workspace.base:
        raise Conflict("Nothing was merged: {branch} has no commits of its own.", branch=workspace.branch)
    if origin.git("status", "--porcelain", "--untracked-files=no").strip():
        raise Conflict("{path} has uncommitted changes. Commit or stash them first.", path=origin.folder)
    try:
        origin.git("merge", "--no-edit", workspace.branch or "")
    except Unavailable as error:
        with suppress(Unavailable):
            origin.git("merge", "--abort")
        raise Conflict(
            "Nothing was merged. Merge {branch} by hand. {cause}", branch=workspace.branch, cause=error
        ) from None
    with call.transaction():
        call.touch("merged", "worktree", workspace.id, workspace.project_id)
    merged = _view(workspace)
    if not merged.verified:
        call.notice("No receipt covers this commit.")
    if workspace.path and git_output(Path(workspace.path), "status", "--porcelain"):
        call.notice("{path} has uncommitted changes, which were not merged.", path=workspace.path)
    return merged


@operation("worktree.remove", Effect.DESTROY, person_only=True, lock="manual")
def remove(
    call: Call, id: WorkId, *, force: Annotated[bool, "Remove it though it has uncommitted changes."] = False
) -> WorktreeView:
    """Remove a worktree's folder. Its branch stays."""
    workspace, top = _idle(id), call.home.root / "worktrees" / _workspace(id).id
    if top.exists():
        if not force and Checkout(top).git("status", "--porcelain").strip():
            raise Conflict("{path} has uncommitted changes. Commit them, or force the removal.", path=top)
        Checkout(Path(workspace.root or "")).git("worktree", "remove", "--force", str(top))
    with call.transaction():
        workspace.path = None
        workspace.store()
        call.touch("removed", "worktree", workspace.id, workspace.project_id)
    return _view(workspace)


def _workspace(id: str) -> Workspace:
    try:
        workspace = Workspace.find(id)
    except NotFound:
        workspace = board.workspace_of(find_task(id))
    if not workspace.branch:
        raise NotFound("{id} has no worktree. One is made when an isolated task first runs.", id=id)
    return workspace


def _status(call: Call, workspace: Workspace) -> str | None:
    """Of its workflow or task. None if that has been deleted."""
    if workflow := Workflow.first("id = ?", workspace.id):
        return workflows.detail(call, workflow).status
    task = board.live_task(workspace.id)
    return task.status if task else None


def _idle(id: str) -> Workspace:
    workspace = _workspace(id)
    if Job.first(f"place = ? AND state IN {AT_WORK}", workspace.id):
        raise Conflict("{id} is being run. Wait for that, or cancel its job.", id=workspace.id)
    return workspace


def _checked_out(root: Path) -> str:
    """Empty on a detached HEAD, where a merge would be lost at the next switch."""
    return (git_output(root, "branch", "--show-current") or "").strip()


def _view(workspace: Workspace) -> WorktreeView:
    root = Path(workspace.root or "")
    commit = (git_output(root, "rev-parse", "--verify", "--quiet", f"refs/heads/{workspace.branch}") or "").strip()
    has_work = commit not in ("", workspace.base)
    is_merged = (
        has_work
        and git_output(root, "merge-base", "--is-ancestor", commit, "HEAD") == ""
        and _checked_out(root) not in ("", workspace.branch)
    )
    return WorktreeView(
        id=workspace.id,
        title=label(Ref("workflow", workspace.id)) or label(Ref("task", workspace.id)) or "",
        branch=workspace.branch or "",
        path=workspace.path,
        commit=commit or None,
        verified=CheckReceipt.count("commit_id = ?", commit) > 0,
        merged=is_merged,
        unmerged=has_work and not is_merged,
    )
