"""People in the terminal."""

from memhub.cli.output import table
from memhub.cli.views import Result
from memhub.core.clock import age


def show_list(result: Result) -> list[str]:
    rows = [
        (
            each["name"] + (" (you)" if each["is_me"] else ""),
            age(each["synced_at"]) if each["synced_at"] else "",
            each["remotes"],
        )
        for each in result["people"]
    ]
    return table(["NAME", "SYNCED", "WITH"], rows)


def show_rename(person: Result) -> list[str]:
    return [f"Teammates will see you as {person['name']}."]


def show_claim(person: Result) -> list[str]:
    return [f"What they saved is now yours, {person['name']}."]
