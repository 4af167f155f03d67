"""Gates in the terminal."""

from collections.abc import Iterator

from memhub.cli.output import facts
from memhub.cli.views import Result
from memhub.cli.views.run import receipt_line, result_lines


def show_show(gate: Result) -> Iterator[str]:
    commands = (each["command"] + ("  (not approved)" if not each["approved"] else "") for each in gate["commands"])
    job = gate["job"] or {}
    yield from facts(
        [
            ("Task", f"{gate['task_id']} ({gate['status']})"),
            ("Checks", "\n".join(commands) or "none"),
            ("Review", ("required" if gate["review_required"] else "")),
            ("Job", job and job["state"]),
            ("Problem", "" if gate["results"] else job.get("detail")),
            ("Branch", gate["branch"]),
            ("Receipt", receipt_line(gate["receipt"])),
        ]
    )
    yield from result_lines(gate["results"])


show_set = show_check = show_waive = show_show
