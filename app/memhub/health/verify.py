"""A smoke test of our own MCP server and hooks, started as a tool would start them, on a scratch store."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memhub.clients.content import PRE_APPROVED_TOOLS
from memhub.clients.launcher import launcher
from memhub.core.call import Call
from memhub.core.operation import Effect, operation
from memhub.core.text import fill
from memhub.health.findings import Check, Report
from memhub.system.processes import NO_CONSOLE_WINDOW

_TIMEOUT_SECONDS = 60
# Not ASCII, to catch a pipe in a legacy code page.
_FACT = "The smoke test's café is called 小鹭"
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "verify", "version": "1"}}


@operation("hub.verify", Effect.READ, person_only=True, lock="manual")
def verify(call: Call) -> Report:
    """Test the MCP server and hooks on a scratch store. Your data is not touched.

    It shows that MemHub works here, not that a tool has loaded it: 'memhub tools' says that.
    """
    with tempfile.TemporaryDirectory(prefix="memhub-verify-", ignore_cleanup_errors=True) as scratch:
        checks = []
        for name, passed, complaint in _smoke_test(Path(scratch)):
            template = "Passed." if passed else "Failed: {cause} Reinstall MemHub, then connect your tools again."
            detail = fill(call.translate(template), {"cause": complaint})
            checks.append(Check(call.translate(name), "ok" if passed else "failed", detail))
            if not passed:
                break
        return Report.of(checks)


def _smoke_test(scratch: Path) -> Iterator[tuple[str, bool, str]]:
    remember = {"name": "remember", "arguments": {"text": _FACT, "kind": "decision"}}
    replies, complaint = _converse(scratch, [("tools/list", {}), ("tools/call", remember)])
    yield "The server starts", "serverInfo" in replies[0], complaint
    listed = {tool["name"] for tool in replies[1].get("tools", ())}
    yield "It lists its tools", listed >= set(PRE_APPROVED_TOOLS), complaint
    yield "It saves a memory", replies[2].get("isError") is False, _text(replies[2]) or complaint

    replies, complaint = _converse(scratch, [("tools/call", {"name": "recall", "arguments": {"query": "café"}})])
    yield "A second server recalls it", _FACT in _text(replies[1]), _text(replies[1]) or complaint
    briefing, complaint = _run(scratch, ["hook", "session-start"], json.dumps({"cwd": str(scratch)}))
    yield "The start hook tells it", _FACT in briefing, complaint


def _converse(scratch: Path, requests: list[tuple[str, dict[str, Any]]]) -> tuple[list[dict[str, Any]], str]:
    """The results of the handshake and of each request, empty where none came."""
    messages: list[dict[str, Any]] = [
        {"id": number, "method": method, "params": params}
        for number, (method, params) in enumerate([("initialize", _HELLO), *requests])
    ]
    messages.insert(1, {"method": "notifications/initialized"})
    lines = "".join(json.dumps({"jsonrpc": "2.0"} | message, ensure_ascii=False) + "\n" for message in messages)
    output, complaint = _run(scratch, ["mcp"], lines)
    try:
        results = {reply["id"]: reply.get("result", {}) for reply in map(json.loads, output.splitlines())}
    except (ValueError, LookupError, TypeError):
        results, complaint = {}, "it printed something that is not MCP."
    return [results.get(number, {}) for number in range(len(requests) + 1)], complaint


def _run(scratch: Path, words: list[str], stdin: str) -> tuple[str, str]:
    """Its output, and what to say if that disappoints."""
    try:
        finished = subprocess.run(
            [*launcher(), *words, "--client", "verify", "--home", str(scratch / "store")],
            input=stdin.encode(),
            capture_output=True,
            cwd=scratch,
            timeout=_TIMEOUT_SECONDS,
            creationflags=NO_CONSOLE_WINDOW,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return "", f"{error}."
    last_error = finished.stderr.decode(errors="replace").strip().rpartition("\n")[2][:300]
    return finished.stdout.decode(errors="replace"), last_error or "it did not give the expected answer."


def _text(result: dict[str, Any]) -> str:
    return "".join(part.get("text", "") for part in result.get("content", ()))
