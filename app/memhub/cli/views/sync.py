"""Sync in the terminal."""

from collections.abc import Iterator

from memhub.agent_text import as_quoted
from memhub.cli.output import plain
from memhub.cli.views import Result
from memhub.core.clock import age


def show_add(remote: Result) -> list[str]:
    return [f"Added {remote['name']}, for {_scope(remote)}. Sync with: memhub sync now"]


def show_remove(remote: Result) -> list[str]:
    return [f"No longer syncing with {remote['name']}. Nothing was deleted, here or there."]


def show_now(result: Result) -> Iterator[str]:
    failed = {failure["name"]: failure["message"] for failure in result["failures"]}
    for each in result["remotes"]:
        counts = f"received {each['received']:,}, sent {each['sent']:,}"
        yield f"{each['name']}: {failed.get(each['name']) or counts}"
    if result["conflicts"]:
        yield f"{result['conflicts']} record(s) were edited on two devices. See: memhub sync conflicts"


def show_status(result: Result) -> Iterator[str]:
    for remote in result["remotes"]:
        when = f"synced {age(remote['synced_at'])}" if remote["synced_at"] else "never synced"
        yield f"{remote['name']}  {remote['url']}  ({_scope(remote)}; {when})"
        if remote["problem"]:
            yield f"  {remote['problem']}"
        if remote["skipped"]:
            yield f"  Damaged lines that were skipped: {plain(remote['skipped'])}"
    if not result["remotes"]:
        yield "No remote yet. Add one with: memhub sync add REMOTE"


def show_conflicts(result: Result) -> Iterator[str]:
    for conflict in result["conflicts"]:
        yield f"[{conflict['id']}] {conflict['type']} in {conflict['project']}"
        for version in conflict["versions"]:
            whose = "mine" if version["mine"] else "theirs"
            yield f"  {version['revision']} ({whose}; {version['author']}; {age(version['created_at'])})"
            yield from (f"    {name}: {as_quoted(plain(value))}" for name, value in version["values"].items())
    yield "Settle one with: memhub sync resolve ID mine|theirs|both" if result["total"] else "No conflicts."


def show_resolve(result: Result) -> list[str]:
    return [f"Settled [{result['id']}].", *(f"The other version is now [{id}]." for id in result["copies"])]


def _scope(remote: Result) -> str:
    return "everything" if remote["projects"] is None else plain(remote["projects"])
