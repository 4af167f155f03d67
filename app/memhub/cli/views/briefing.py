"""Briefings in the terminal."""

from collections.abc import Iterator

from memhub.cli.output import table
from memhub.cli.views import Result
from memhub.core.clock import age


def show_show(briefing: Result) -> Iterator[str]:
    yield briefing["text"] or 'Nothing to tell yet. Save something with: memhub remember "TEXT" --reason "WHY"'
    left_out = [
        f"{section['left_out']}{'+' if section['has_more'] else ''} {section['name']}"
        for section in briefing["sections"]
        if section["left_out"]
    ]
    if left_out:
        yield f"\nLeft out to stay within {briefing['budget']} characters: {', '.join(left_out)}."
    if briefing["paused"]:
        yield "\nHooks are paused here, so tools are not told this. See why with: memhub status"


def show_pause(result: Result) -> list[str]:
    where = "everywhere" if result["project"] == "global" else f"in project {result['project']}"
    state = "are paused" if result["paused"] else "are no longer paused" if result["changed"] else "were not paused"
    return [f"Hooks {state} {where}."]


show_resume = show_pause


def show_served(result: Result) -> list[str]:
    rows = [(c["client"], c["project"], age(c["updated_at"]), c["ids"]) for c in result["conversations"]]
    return table(("TOOL", "PROJECT", "WHEN", "TOLD"), rows) if rows else ["No tool has been told anything yet."]


def show_snapshot(result: Result) -> list[str]:
    return [result["text"].rstrip("\n")]
