"""Imports and exports in the terminal."""

from collections.abc import Iterator

from memhub.cli.output import plain, table
from memhub.cli.views import Result
from memhub.core.clock import age


def show_import(result: Result) -> Iterator[str]:
    source = f"{result['path']} ({result['format']})"
    if result["added"]:
        yield f"{'Would import' if result['dry_run'] else 'Imported'} {_counts(result['added'])} from {source}."
        if result["projects"]:
            yield f"Projects: {plain(result['projects'])}"
    else:
        yield f"Nothing is new in {source}."
    if result["dry_run"]:
        yield from (f"  {sample}" for sample in result["samples"])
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
    yield from (f"  {problem['file']}, line {problem['line']}: {problem['message']}" for problem in result["problems"])
    if result["id"]:
        yield f"To take it back: memhub data undo-import {result['id']}"


def show_export(result: Result) -> Iterator[str]:
    yield f"Wrote {result['records']:,} record(s) to {result['path']}"
    if result["earlier"]:
        yield f"The earlier export is kept as {result['earlier']}. With --force, none is kept."


def show_imports(result: Result) -> list[str]:
    rows = [
        (each["id"], age(each["created_at"]), _state(each), _counts(each["added"]), each["path"])
        for each in result["imports"]
    ]
    return table(("ID", "WHEN", "STATE", "ADDED", "FROM"), rows) if rows else ["Nothing has been imported."]


def show_undo_import(result: Result) -> Iterator[str]:
    yield f"Took out {result['removed']:,} record(s)."
    if result["kept"]:
        yield f"Kept {result['kept']:,} that were changed or used since, or that another device has too."


def show_find(result: Result) -> list[str]:
    if not result["stores"]:
        return ["No other tool's memories were found in the usual places."]
    rows = [(store["tool"], store["imported"], store["path"]) for store in result["stores"]]
    return [*table(("TOOL", "IMPORTED", "PATH"), rows), "", "Preview one with: memhub import PATH --dry-run"]


show_decline = show_find


def _state(run: Result) -> str:
    return "undone" if run["undone"] else "done" if run["finished"] else "unfinished"


def _counts(added: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {_noun(name, count)}" for name, count in added.items())


def _noun(name: str, count: int) -> str:
    name = "deletion" if name == "deleted" else name.replace("_", " ")
    return name if count == 1 else name[:-1] + "ies" if name.endswith("y") else name + "s"
