"""Runs in the terminal."""

from collections.abc import Iterator

from memhub.agent_text import as_quoted
from memhub.cli.output import facts, table
from memhub.cli.views import Result
from memhub.core.clock import age


def show_list(result: Result) -> list[str]:
    rows = [(r["id"], r["cause"] or r["outcome"], r["tool"], age(r["created_at"]), r["goal"]) for r in result["runs"]]
    return table(("ID", "OUTCOME", "TOOL", "BEGAN", "GOAL"), rows) if rows else ["No runs yet."]


def show_show(run: Result) -> Iterator[str]:
    yield from facts(
        [
            ("Run", f"{run['goal']} [{run['id']}]"),
            ("Outcome", run["outcome"] + (f" ({run['cause']})" if run["cause"] else "")),
            ("Tool", f"{run['tool']} {run['model']}".strip()),
            ("Began", f"{age(run['created_at'])}, for {run['seconds']:g} s"),
            ("Folder", run["folder"]),
            ("Denied", run["denials"]),
            ("Files", [file["path"] for file in run["files"]]),
            ("Receipt", receipt_line(run["receipt"])),
            ("Answer", run["answer"]),
            ("Problem", "" if run["results"] else run["detail"]),
        ]
    )
    yield from result_lines(run["results"])
    yield from (as_quoted(f"{e['sequence']}. {e['type']}: {e['summary']}") for e in run["events"])


show_begin = show_event = show_complete = show_verify = show_show


def show_log(result: Result) -> list[str]:
    return [result["text"] or "Nothing has been printed."]


def show_diff(result: Result) -> list[str]:
    return [result["diff"].rstrip("\n") or "Nothing has changed."]


def result_lines(results: list[Result]) -> Iterator[str]:
    for each in results:
        yield as_quoted(f"{each['status']}: {each['check']}\n{'' if each['status'] == 'passed' else each['output']}")


def receipt_line(receipt: Result | None) -> str:
    if receipt is None:
        return ""
    bound = f"commit {receipt['commit'][:12]}" if receipt["commit"] else f"digest {receipt['digest'][:12]}"
    return f"{receipt['id']}, for {bound}, by {receipt['verifier']}"
