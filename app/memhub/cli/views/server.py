"""MCP servers in the terminal."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from memhub.cli.output import counted, facts, table
from memhub.cli.views import Result

_CELLS = {"absent": "-", "unsupported": "n/a", "unreadable": "?"}
_MOST_COLUMNS = 6


def show_list(result: Result) -> Iterator[str]:
    ids = [tool["id"] for tool in result["tools"]]
    cells = [
        {tool["client"]: _CELLS.get(tool["state"], tool["state"]) for tool in s["tools"]} for s in result["servers"]
    ]
    # A column for each of twenty tools fits no terminal.
    empty = [id for id in ids if all(row[id] in ("-", "n/a") for row in cells)] if len(ids) > _MOST_COLUMNS else []
    shown = [id for id in ids if id not in empty]
    rows = [(s["name"], *map(row.get, shown), s["summary"]) for s, row in zip(result["servers"], cells, strict=True)]
    if rows:
        yield from table(("SERVER", *shown, "RUNS"), rows)
    elif result["project_servers"]:
        yield "No tool has an MCP server for every project, besides MemHub."
    else:
        yield "No tool has an MCP server besides MemHub."
    if rows and empty:
        yield f"With none of these: {', '.join(empty)}"
    for server in result["servers"]:
        for tool in server["tools"]:
            if tool["state"] == "differs":
                fields = ", ".join(tool["differences"])
                yield f"{server['name']} in {tool['client']} differs from {server['source']} in: {fields}"
    if any("differs" in row.values() for row in cells):
        yield "To make them agree: memhub server sync SERVER --source TOOL --force"
    yield from result["problems"]
    yield from _in_projects(result["project_servers"])
    yield from result["project_problems"]


def _in_projects(servers: list[Result]) -> Iterator[str]:
    """Not a table, which would cut short the command that the user is to judge."""
    if not servers:
        return
    yield ""
    yield "In one project only. Import and sync leave these alone."
    for folder, group in groupby(servers, key=lambda server: server["folder"]):
        yield folder
        for server in group:
            file = Path(server["file"])
            origin = f"{server['client']}, {file.relative_to(folder) if file.is_relative_to(folder) else file}"
            copies = f"; on everywhere in {', '.join(server['copied_to'])}" if server["copied_to"] else ""
            yield f"  {server['id']}  {server['name']} ({origin}{copies})"
            given = ", ".join([*server["env"], *server["headers"]])
            notes = (f"  [in {server['cwd']}]" if server["cwd"] else "") + (f"  [with {given}]" if given else "")
            yield f"{'':14}{server['summary']}{notes}"
    yield "If you trust one's command, switch it on for every project: memhub server enable NAME TOOL... --source ID"


def show_show(result: Result) -> Iterator[str]:
    yield from facts(
        [
            ("Server", result["name"]),
            ("Tool", result["client"]),
            ("Project", result["folder"]),
            ("File", result["file"]),
            ("Command" if result["transport"] == "stdio" else "Address", result["summary"]),
            ("Starts in", result["cwd"]),
            ("Variables", result["env"]),
            ("Headers", result["headers"]),
            ("On everywhere in", result["copied_to"]),
            ("Can go to", [tool["client"] for tool in result["tools"] if tool["state"] == "absent"]),
        ]
    )
    yield from dict.fromkeys(tool["reason"] for tool in result["tools"] if tool["reason"])


def show_import(result: Result) -> Iterator[str]:
    if result["servers"]:
        yield f"Imported {counted(len(result['servers']), 'server')}. No config was changed."
    yield from show_list(result)


def show_sync(result: Result) -> Iterator[str]:
    for change in result["changes"]:
        yield change["diff"] if result["dry_run"] else f"Changed {change['path']}"
    if result["receipt"]:
        yield f"Restart those tools to apply it. To undo: memhub client undo {result['receipt']}"
    else:
        yield "Nothing was changed." if result["changes"] or result["failures"] else "There is nothing to change."
    yield from (f"{failure['name']}: {failure['message']}" for failure in result["failures"])


show_enable = show_disable = show_remove = show_diff = show_sync
