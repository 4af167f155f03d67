"""AI tools in the terminal."""

from collections.abc import Iterator
from textwrap import indent

from memhub.cli.output import table
from memhub.cli.views import Result
from memhub.core.clock import age

_WITHOUT_A_ROW = ("not_installed", "manual")
_ONLY_SHOWN = "Nothing was changed. Run it again without --dry-run to apply this."


def show_list(result: Result) -> Iterator[str]:
    rows, absent = [], []
    for client in result["clients"]:
        if client["installed"] or client["state"] not in _WITHOUT_A_ROW or client["projects"]:
            rows.append((client["id"], client["name"], _words(client["state"]), client["detail"]))
            rows += [("", p["folder"], _words(p["state"]), p["detail"]) for p in client["projects"]]
        else:
            absent.append(client)
    if rows:
        # The sentence says what to do, so it is never cut to fit.
        lines = table(("ID", "TOOL", "STATE", "NOTE"), [(*row[:3], "|") for row in rows])
        yield lines[0]
        yield from (line.removesuffix("|") + row[3] for line, row in zip(lines[1:], rows, strict=True))
    else:
        yield "No AI tool was found on this computer."
    yield ""
    for title, is_manual in (("Not installed", False), ("By hand ('memhub connect ID' shows the steps)", True)):
        if ids := [client["id"] for client in absent if client["manual"] == is_manual]:
            yield f"{title}: {', '.join(ids)}"


def show_connect(result: Result) -> Iterator[str]:
    yield from _change(result, {})
    if result["dry_run"] and result["changes"]:
        yield _ONLY_SHOWN


def _change(result: Result, printed: dict[str, str]) -> Iterator[str]:
    """`printed` has each snippet that is already on the screen, with the tool that it is under."""
    is_leaving = result["action"] == "disconnected"
    if result["dry_run"] and result["changes"]:
        yield from (change["diff"] for change in result["changes"])
    elif result["changes"]:
        yield f"{result['action'].capitalize()} {result['name']}."
        yield from _files(result)
    elif result["state"] != "manual":
        yield f"{result['name']} {'was not connected' if is_leaving else 'is already connected'}; nothing to change."
    if not (is_leaving or (result["dry_run"] and result["changes"])):
        yield result["detail"]
        for step in result["steps"]:
            yield f"- {step['text']}"
            if step["snippet"] in printed:
                yield f"  (They are above, under {printed[step['snippet']]}.)"
            elif step["snippet"]:
                printed[step["snippet"]] = result["name"]
                yield f"\n{indent(step['snippet'], '    ')}\n"


show_disconnect = show_connect


def show_connect_all(result: Result, nothing: str = "No AI tool was found on this computer.") -> Iterator[str]:
    yield from _each_tool(result, nothing)
    if receipts := [change["receipt"] for change in result["clients"] if change["receipt"]]:
        yield f"To undo: memhub client undo {','.join(receipts)}"


def _each_tool(result: Result, nothing: str) -> Iterator[str]:
    printed: dict[str, str] = {}
    for change in result["clients"]:
        yield from _change(change, printed)
        yield ""
    if any(change["dry_run"] and change["changes"] for change in result["clients"]):
        yield _ONLY_SHOWN
    for failure in result["failures"]:
        yield f"{failure['name']}: {failure['message']}"
    if not (result["clients"] or result["failures"]):
        yield nothing


def show_repair(result: Result) -> Iterator[str]:
    return show_connect_all(result, "No connection needs repair.")


def show_uninstall(result: Result) -> Iterator[str]:
    yield from _each_tool(result, "No tool was connected.")
    if result["put_back"]:
        yield "These would be switched on again:" if result["dry_run"] else "Switched on again:"
        yield from (f"  {each['server']} in {each['name']}" for each in result["put_back"])
    if result["switched_off"]:
        yield "These MCP servers, which you switched off, are still out of their tools:"
        yield from (f"  {each['server']} in {each['name']}, kept in {each['file']}" for each in result["switched_off"])
        yield "To put them back, run this before you remove the program: memhub uninstall --put-back"
    if result["login_entry"]:
        yield f"Uninstalling also removes the entry that starts MemHub at login: {result['login_entry']}"
    if not result["purged"]:
        yield f"Your data is still in {result['home']}."
    elif result["left"]:
        yield f"Deleted MemHub's data in {result['home']}. Left alone there: {', '.join(result['left'])}"
    else:
        yield f"Deleted {result['home']}."


def show_capabilities(result: Result) -> list[str]:
    columns = ("id", "state", "mode", "parts", "tested", "models", "strengths")
    rows = [[_words(c[name]) if name == "state" else c[name] for name in columns] for c in result["clients"]]
    return table([name.upper() for name in columns], rows)


def show_declare(result: Result) -> list[str]:
    return show_capabilities({"clients": [result]})


def show_models(result: Result) -> list[str]:
    lines = [f"{model} (declared)" for model in result["declared"]]
    lines += [model for model in result["listed"] if model not in result["declared"]]
    how = "Add --refresh to ask the tool." if result["can_list"] else "Record them with 'memhub client declare'."
    return lines or [f"No models are known. {how}"]


def show_undo(result: Result) -> Iterator[str]:
    yield from ("Undone.", *_files(result)) if result["receipt"] else _diffs(result)


def show_history(result: Result) -> list[str]:
    rows = [
        (
            r["id"],
            age(r["created_at"]),
            f"{r['action']} {r['subject']}" + (" (undone)" if r["undone_at"] else ""),
            r["files"],
        )
        for r in result["receipts"]
    ]
    return table(("ID", "WHEN", "CHANGE", "FILES"), rows) if rows else ["MemHub has changed no tool's files."]


def _diffs(result: Result) -> Iterator[str]:
    yield from (change["diff"] for change in result["changes"])
    yield _ONLY_SHOWN


def _files(result: Result) -> Iterator[str]:
    verbs = {"create": "created", "edit": "edited ", "delete": "removed"}
    yield from (f"  {verbs[change['action']]} {change['path']}" for change in result["changes"])


def _words(state: str) -> str:
    return state.replace("_", " ")
