"""File claims in the terminal."""

from memhub.agent_text import claim_entry, time_left
from memhub.cli.output import plain, table
from memhub.cli.views import Result
from memhub.core.clock import age


def show_claim(result: Result) -> list[str]:
    return [f"Claimed: {plain(result['claimed']) or 'nothing'}.", *map(claim_entry, result["conflicts"])]


def show_release(result: Result) -> list[str]:
    return [f"Released: {plain(result['released']) or 'nothing'}."]


def show_list(result: Result) -> list[str]:
    rows = [
        (
            c["path"],
            c["holder"],
            c["project"],
            age(c["created_at"]),
            "exited" if c["exited"] else time_left(c["expires_at"]),
            c["note"],
        )
        for c in result["claims"]
    ]
    return table(("PATH", "HOLDER", "PROJECT", "SINCE", "HELD", "NOTE"), rows) if rows else ["No files are claimed."]
