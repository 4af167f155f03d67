"""Sync in the terminal."""

from collections.abc import Iterator

from memhub.agent_text import as_quoted
from memhub.cli.output import counted, plain
from memhub.cli.views import Result
from memhub.core.clock import age


def show_add(remote: Result) -> Iterator[str]:
    if remote["preview"]:
        yield f"Added {remote['name']}, a team's remote for {_scope(remote)}."
        yield from show_preview(remote["preview"])
        yield "Nothing has gone yet. Start sharing with: memhub sync now"
    else:
        yield f"Added {remote['name']}, your own remote, for everything. Sync with: memhub sync now"


def show_preview(preview: Result) -> Iterator[str]:
    yield f"{counted(preview['total'], 'record')} will go to {preview['remote']}{':' if preview['items'] else '.'}"
    for item in preview["items"]:
        words = as_quoted(" | ".join(item["words"])) if item["content"] else "(is taken back)"
        yield f"  [{item['id']}] {item['type'].replace('_', ' ')}: {words}"
    if preview["rest"]:
        yield f"  And {preview['rest']:,} more. See: memhub sync preview --offset {preview['total'] - preview['rest']}"
    if preview["private"]:
        yield (
            f"Private memories that stay here: {preview['private']:,}. Keep another with: memhub memory edit "
            "ID --private"
        )


def show_remove(remote: Result) -> list[str]:
    return [f"No longer syncing with {remote['name']}. Nothing was deleted, here or there."]


def show_now(result: Result) -> Iterator[str]:
    failed = {failure["name"]: failure["message"] for failure in result["failures"]}
    for each in result["remotes"]:
        counts = f"received {each['received']:,}, sent {each['sent']:,}"
        yield f"{each['name']}: {failed.get(each['name']) or counts}"
    if result["conflicts"]:
        yield f"Two devices edited {counted(result['conflicts'], 'record')}. See: memhub sync conflicts"


def show_status(result: Result) -> Iterator[str]:
    for remote in result["remotes"]:
        when = f"synced {age(remote['synced_at'])}" if remote["synced_at"] else "never synced"
        yield f"{remote['name']}  {remote['url']}  ({_scope(remote)}; {when})"
        if remote["state"] == "waiting":
            yield "  Nothing has gone there yet. See 'memhub sync preview', then start with 'memhub sync now'."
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
