"""The trash in the terminal."""

from collections.abc import Iterator

from memhub.cli.output import plain, table, the_rest
from memhub.cli.views import Result
from memhub.cli.views.memory import remaining_copies
from memhub.core.clock import age

_WHY = {"agent": "deleted by {}", "conflict": "deleted on another device", "restore": "newer than a restored backup"}


def show_list(result: Result) -> Iterator[str]:
    if not result["items"]:
        yield "The trash is empty."
        return
    rows = [
        (
            each["id"],
            each["text"],
            each["type"],
            _WHY[each["cause"]].format(each["removed_by"]),
            age(each["removed_at"]),
        )
        for each in result["items"]
    ]
    yield from table(("ID", "TEXT", "TYPE", "WHY", "WHEN"), rows)
    yield from the_rest(result["total"], result["items"])
    yield "To bring one back: memhub trash restore ID"


def show_restore(result: Result) -> list[str]:
    return [f"Restored {plain(result['restored'])}."]


def show_delete(result: Result) -> Iterator[str]:
    yield f"Erased {plain(result['deleted'])}." if result["deleted"] else "The trash is empty."
    yield from remaining_copies(result["copies"], [])
