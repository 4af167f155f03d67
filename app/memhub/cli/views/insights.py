"""Insights in the terminal."""

from collections.abc import Iterator

from memhub.cli.output import facts, table
from memhub.cli.views import Result


def show_show(result: Result) -> Iterator[str]:
    rows = [
        (t["name"], t["runs"], f"{t['success_rate']:.0%}", t["verified"], f"{t['median_seconds']:.0f} s")
        for t in (*result["by_tool"], result["total"])
        if t["success_rate"] is not None
    ]
    yield from table(("TOOL", "RUNS", "SUCCEEDED", "VERIFIED", "MEDIAN"), rows) if rows else ["No run has ended."]
    yield ""
    failures = [("Failures", result["causes"]), ("Of those, never started", result["never_started"])]
    yield from facts([*failures, ("Tasks", result["tasks"]), ("Queue", result["queue"])])
    if result["memory"]:
        yield ""
        yield from table(("TOOL", "SAVED", "WAS TOLD", "RECALLS"), [list(use.values()) for use in result["memory"]])
