"""Approvals in the terminal. What is asked for is never cut short, since it is what gets approved."""

from memhub.agent_text import as_quoted
from memhub.cli.views import Result
from memhub.core.clock import age


def show_list(result: Result) -> list[str]:
    return [line for approval in result["approvals"] for line in show_show(approval)] or ["Nothing waits for you."]


def show_show(approval: Result) -> list[str]:
    origin = f"from {approval['requester']}, {age(approval['created_at'])}, in {approval['project']}"
    skill = [f"{name}: {value}" for name, value in approval["details"].items() if value and name != "tree"]
    heading = f"[{approval['id']}] {approval['kind']}, {approval['status']} ({origin})"
    return [as_quoted("\n".join([heading, approval["subject"], *skill, approval["reason"], approval["note"]]))]


show_request = show_approve = show_reject = show_needs_changes = show_waive = show_revoke = show_show
