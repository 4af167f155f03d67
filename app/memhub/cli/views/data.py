"""Imports and exports in the terminal."""

from collections.abc import Callable, Iterator

from memhub.agent_text import as_quoted
from memhub.cli.output import counted, plain, table
from memhub.cli.views import Result
from memhub.core.clock import age

_MARKS: tuple[tuple[str, Callable[[Result], bool]], ...] = (
    ("not current", lambda memory: memory["state"] != "active"),
    ("found by search only", lambda memory: memory["state"] == "active" and memory["tier"] == "archive"),
    ("left out", lambda memory: memory["is_left_out"]),
)


def show_import(result: Result) -> Iterator[str]:
    source = f"{result['path']} ({result['format']})"
    if result["added"]:
        yield f"{'Would import' if result['dry_run'] else 'Imported'} {_counts(result['added'])} from {source}."
        if result["projects"]:
            yield f"Projects: {plain(result['projects'])}"
    else:
        yield f"Nothing is new in {source}."
    yield from _contents(result)
    if result["known"]:
        yield f"Already here: {result['known']:,}"
    if result["differing"]:
        names = (
            each["kind"] if each["kind"] == "profile" else "{kind} {name}".format(**each)
            for each in result["differing"]
        )
        yield f"Kept yours, which the file has otherwise: {', '.join(names)}. To use the file's, add --replace."
    if result["skipped"]:
        yield f"Skipped: {result['skipped']:,}"
    yield from map(_place, result["problems"])
    if result["followed"]:
        yield "While the app runs, it takes in later changes. To stop that: memhub data unfollow PATH"
    if result["id"]:
        yield f"To take it back: memhub data undo-import {result['id']}"


def show_export(result: Result) -> Iterator[str]:
    yield f"Wrote {counted(result['records'], 'record')} to {result['path']}"
    if result["earlier"]:
        yield f"The earlier export is kept as {result['earlier']}. With --force, none is kept."


def show_imports(result: Result) -> list[str]:
    rows = [
        (each["id"], age(each["created_at"]), _state(each), _counts(each["added"]), each["path"])
        for each in result["imports"]
    ]
    return table(("ID", "WHEN", "STATE", "ADDED", "FROM"), rows) if rows else ["Nothing has been imported."]


def show_undo_import(result: Result) -> Iterator[str]:
    yield f"Took out {_counts(result['removed_types'])}." if result["removed_types"] else "Nothing was taken out."
    if result["restored"]:
        yield f"Put {result['restored']:,} back as before."
    if result["kept"]:
        yield f"Kept {result['kept']:,}:"
        yield from (
            f"  [{each['id']}] {each['label'] or each['type']}: {each['why']}" for each in result["kept_records"]
        )


def show_following(result: Result) -> list[str]:
    rows = [(each["on"], each["path"], each["problem"] or "") for each in result["sources"]]
    return table(("FOLLOWED", "PATH", "PROBLEM"), rows) if rows else ["Nothing is followed."]


show_follow = show_unfollow = show_following


def show_find(result: Result) -> list[str]:
    if not result["stores"]:
        return ["No other tool's memories were found in the usual places."]
    rows = [(store["tool"], store["imported"], store["path"]) for store in result["stores"]]
    return [*table(("TOOL", "IMPORTED", "PATH"), rows), "", "Preview one with: memhub import PATH --dry-run"]


show_decline = show_find


def _contents(result: Result) -> Iterator[str]:
    for memory in result["memories"]:
        facts = [memory["project"]] if len(result["projects"]) > 1 else []
        facts += (word for word, holds in _MARKS if holds(memory))
        yield f"  [{memory['id']}] {as_quoted(memory['words'])}" + (f" ({'; '.join(facts)})" if facts else "")
    if result["rest"]:
        yield f"  And {result['rest']:,} more, which a higher --listed shows."
    if result["memories"]:
        yield "To leave some out, add --leave-out ID. To take one after all, add --include ID."
    yield from (f"  Task: {as_quoted(title)}" for title in result["tasks"])
    if result["retired"]:
        yield f"No longer in it, so {'to be ' if result['dry_run'] else ''}archived:"
        yield from (f"  {words}" for words in result["retired"])
    if result["left_out"]:
        yield f"Left out: {result['left_out_count']:,}"
        yield from map(_place, result["left_out"])


def _place(problem: Result) -> str:
    return f"  {problem['file']}, line {problem['line']}: {problem['message']}"


def _state(run: Result) -> str:
    return (
        ("partly undone" if run["kept"] else "undone") if run["undone"] else "done" if run["finished"] else "unfinished"
    )


def _counts(added: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {_noun(name, count)}" for name, count in added.items())


def _noun(name: str, count: int) -> str:
    name = "deletion" if name == "deleted" else name.replace("_", " ")
    return name if count == 1 else name[:-1] + "ies" if name.endswith("y") else name + "s"
