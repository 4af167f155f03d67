"""Handoffs in the terminal."""

from memhub.cli.output import facts, table
from memhub.cli.views import Result
from memhub.core.clock import age


def show_show(handoff: Result) -> list[str]:
    return facts(
        [
            ("Handoff", f"{handoff['goal']} [{handoff['id']}]"),
            ("Status", f"{handoff['status']}, from {handoff['source']} to {handoff['to']}"),
            ("Task", handoff["task_id"]),
            ("Its details", handoff["task_details"]),
            ("Done", handoff["done"]),
            ("Next", handoff["next"]),
            ("Files", "\n".join(handoff["files"])),
            ("Branch", handoff["branch"]),
            ("Memories", "\n".join(f"[{memory['id']}] {memory['text']}" for memory in handoff["memories"])),
        ]
    )


show_add = show_edit = show_take = show_show


def show_list(result: Result) -> list[str]:
    rows = [(h["id"], h["status"], h["source"], h["to"], age(h["updated_at"]), h["goal"]) for h in result["handoffs"]]
    if not rows:
        return ["No handoffs. Make one with 'memhub handoff add GOAL --to TOOL'."]
    return table(("ID", "STATUS", "FROM", "TO", "UPDATED", "GOAL"), rows)
