"""Worktrees in the terminal."""

from memhub.cli.output import table
from memhub.cli.views import Result, run

show_diff = run.show_diff


def show_list(result: Result) -> list[str]:
    rows = [(each["id"], _state(each), each["branch"], each["title"]) for each in result["worktrees"]]
    return table(("ID", "STATE", "BRANCH", "TITLE"), rows) if rows else ["No worktrees."]


def show_merge(worktree: Result) -> list[str]:
    return [f"Merged {worktree['branch']}. Nothing was pushed."]


def show_remove(worktree: Result) -> list[str]:
    return [f"Removed the worktree. The branch {worktree['branch']} stays."]


def _state(worktree: Result) -> str:
    return ("verified" if worktree["verified"] else "unverified") + (", merged" if worktree["merged"] else "")
