"""The hub's state in the terminal."""

import shlex
from collections.abc import Iterator

from memhub.cli.output import counted, facts, table
from memhub.cli.views import Result
from memhub.core.clock import age


def show_status(status: Result) -> list[str]:
    tools = [f"{name}: {state.replace('_', ' ')}" for name, state in status["tools"].items()]
    return facts(
        [
            ("MemHub", status["version"]),
            (
                "App",
                f"running at {status['app_url']}" if status["app_url"] else "closed (your tools work without it)",
            ),
            ("Paused", "\n".join(_pauses(status)) or None),
            ("Data", f"{status['home']} ({status['store_bytes'] / 1e6:.1f} MB)"),
            ("This folder", f"project {status['project']}" if status["project"] else "no project"),
            ("Memories", f"{status['memories']:,} current, in {counted(status['projects'], 'project')}"),
            ("Search", status["search"]),
            ("Tools", "\n".join(tools) or "none found"),
            ("Last change", status["last_change_at"] and age(status["last_change_at"])),
        ]
    )


def show_search(result: Result) -> list[str]:
    lines: list[str] = []
    for group in ("memories", "tasks", "messages", "workflows", "conversations"):
        rows = [(m["id"], m["text"], _state(m), m["project"]) for m in result[group]]
        headings = ("ID", group.upper(), "STATUS" if group in ("tasks", "workflows") else "FROM", "PROJECT")
        lines += ([""] if lines else []) + table(headings, rows) if rows else []
    return lines or ["Nothing was found."]


def _state(match: Result) -> str:
    return ", ".join([match["status"] or match["author"], *(mark for mark in ("archived", "weak") if match[mark])])


def _pauses(status: Result) -> Iterator[str]:
    if status["paused"]:
        yield "hooks, dispatch and automatic sync, everywhere (undo: memhub resume)"
    for name in status["hooks_paused_in"]:
        where = "everywhere" if name == "global" else f"in {name}"
        yield f"hooks {where} (undo: memhub briefing resume --project {shlex.quote(name)})"


def show_pause(result: Result) -> list[str]:
    if result["paused"]:
        return ["Paused hooks, dispatch and automatic sync. Tools can still remember and recall. Undo: memhub resume"]
    return ["MemHub is no longer paused." if result["changed"] else "MemHub was not paused."]


show_resume = show_pause


def show_doctor(result: Result) -> list[str]:
    width = max(len(check["name"]) for check in result["checks"])
    return [f"{check['verdict']:<8} {check['name']:<{width}}  {check['detail']}" for check in result["checks"]]


show_verify = show_doctor
