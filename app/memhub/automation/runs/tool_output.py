"""What a tool printed, read for its answer, its errors and what it was denied. Exit status 0 proves nothing.

The tools' JSON shapes do not clash, so one reader serves them all, and any command that prints the same.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from memhub.automation.models import AttemptFailed
from memhub.automation.runs.supervisor import Finished
from memhub.core.redaction import mask_secrets
from memhub.core.text import Text

Event = dict[str, Any]

MAX_ANSWER_LENGTH = 16_000
_DETAIL_LENGTH = 1500
_LOGGED_OUT = re.compile(
    r"not (logged|signed) in|(log|sign) ?in (first|again|required)|/login|\b401\b|unauthori[sz]ed|"
    r"(invalid|missing|no) (x-)?api[ _-]?key|authenticat|auth (method|type)|missing environment variable",
    re.I,
)
_DENIED = re.compile(r"denied|permission|rejected|not allowed|declined|requires? (user )?(approval|confirmation)", re.I)
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f]")
_SESSION_KEYS = ("session_id", "thread_id", "sessionID", "sessionId")


@dataclass
class Report:
    answer: str = ""
    session: str | None = None
    error: str = ""
    denials: list[str] = field(default_factory=list)
    # What it said and did, in order, for a person to follow.
    story: list[str] = field(default_factory=list)


def read(output: str) -> Report:
    report, plain = Report(), []
    has_events = False
    for item in _items(output):
        if isinstance(item, str):
            plain.append(item)
            report.story.append(item)
            continue
        has_events = True
        report.session = next((item[k] for k in _SESSION_KEYS if isinstance(item.get(k), str)), report.session)
        with suppress(LookupError, TypeError, AttributeError):  # A shape that this version has not met.
            _READERS.get(item.get("type"), _ignore)(report, item)
    if not has_events:
        report.answer = "\n".join(plain)
    report.answer = storable(report.answer, MAX_ANSWER_LENGTH)
    report.denials = [storable(denial, 200) for denial in dict.fromkeys(report.denials)][:20]
    return report


def require_success(tool: str, finished: Finished, report: Report) -> None:
    if finished.status == 0 and not report.error:
        return
    said = storable(report.error or read(finished.errors).error or finished.errors or report.answer, _DETAIL_LENGTH)
    if _LOGGED_OUT.search(said):
        raise AttemptFailed(
            "logged_out",
            Text("{tool} is not signed in. Sign in to it in a terminal. It said: {said}", tool=tool, said=said),
        )
    raise AttemptFailed(
        "error",
        Text(
            "{tool} failed with status {status}: {said}",
            tool=tool,
            status=finished.status,
            said=said or Text("it gave no reason"),
        ),
    )


def storable(text: object, length: int) -> str:
    """The end of a program's text, where its conclusion is, with no secrets or terminal codes."""
    clean = _ESCAPES.sub("", str(text)[-4 * length :]).encode(errors="replace").decode()
    clean = mask_secrets(clean)[0].strip()
    return clean if len(clean) <= length else "…" + clean[-length:]


def _items(output: str) -> Iterator[Event | str]:
    """One document, an array of events, or lines of which some are events."""
    whole = _parsed(output)
    if isinstance(whole, list) and whole and all(map(_is_event, whole)):
        yield from whole
    elif _is_event(whole):
        yield whole
    else:
        for line in output.split("\n"):
            yield event if line.startswith("{") and _is_event(event := _parsed(line)) else line.rstrip("\r")


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None


def _is_event(value: Any) -> bool:
    return isinstance(value, dict) and bool(value.keys() & {"type", "result", "response", "error", *_SESSION_KEYS})


def _message(error: Any) -> str:
    while isinstance(error, dict):
        error = error.get("message") or error.get("data") or error.get("name") or json.dumps(error)
    return str(error or "")


def _say(report: Report, text: str) -> None:
    if text.strip():
        report.answer = text
        report.story.append(text)


def _use(report: Report, tool: str, arguments: Any) -> None:
    first = next(iter(arguments.values()), "") if isinstance(arguments, dict) else arguments or ""
    report.story.append(f"→ {tool} {' '.join(str(first).split())[:160]}".rstrip())


def _tool_failed(report: Report, tool: str, error: Any) -> None:
    report.story.append(f"✗ {_message(error)[:300]}")
    if _DENIED.search(json.dumps(error)):
        report.denials.append(tool)


def _result(report: Report, event: Event) -> None:
    text = event.get("result") or event.get("response")
    if isinstance(text, str) and text != report.answer:
        _say(report, text)
    has_failed = event.get("is_error") or event.get("error") or event.get("status") == "error" or event.get("exitCode")
    if has_failed:
        report.error = _message(event.get("error")) or report.error or report.answer or "it reported a failure"
        report.story.append(f"✗ {report.error}")
    else:
        report.error = ""
    report.denials += [str(denial.get("tool_name")) for denial in event.get("permission_denials") or ()]
    tools = ((event.get("stats") or {}).get("tools") or {}).get("byName") or {}
    report.denials += [name for name, counts in tools.items() if counts["decisions"].get("reject")]


def _assistant(report: Report, event: Event) -> None:
    for block in event["message"]["content"]:
        if block["type"] == "text":
            _say(report, block["text"])
        elif block["type"] == "tool_use":
            _use(report, block["name"], block["input"])


def _codex_item(report: Report, event: Event) -> None:
    item = event["item"]
    if item["type"] == "agent_message":
        _say(report, item["text"])
    elif item["type"] not in ("reasoning", "error"):  # Its "error" items are mere warnings.
        name = item.get("tool") or item["type"]
        _use(report, name, item.get("command") or " ".join(change["path"] for change in item.get("changes", ())))
        # A command that ran and failed was not denied.
        if item.get("status") == "declined" or (item.get("status") == "failed" and item.get("exit_code") is None):
            report.denials.append(name)


def _gemini_message(report: Report, event: Event) -> None:
    if event["role"] != "assistant":
        return
    if report.story and report.story[-1] == report.answer:  # The next piece of the same answer.
        report.answer = report.story[-1] = report.answer + event["content"]
    else:
        _say(report, event["content"])


def _tool_use(report: Report, event: Event) -> None:
    if part := event.get("part"):
        _use(report, part["tool"], part["state"].get("input"))
        if part["state"]["status"] == "error":
            _tool_failed(report, part["tool"], part["state"]["error"])
    else:
        _use(report, event["tool_name"], event.get("parameters"))


def _tool_result(report: Report, event: Event) -> None:
    data = event.get("data", event)
    if data.get("error"):
        last_used = next((line.split()[1] for line in reversed(report.story) if line.startswith("→ ")), "a tool")
        _tool_failed(report, last_used, data["error"])


def _failure(report: Report, event: Event) -> None:
    if event.get("severity") != "warning":
        report.error = _message(event.get("error") or event.get("data") or event.get("message"))
        report.story.append(f"✗ {report.error}")


def _recovered(report: Report, event: Event) -> None:
    report.error = ""


def _ignore(report: Report, event: Event) -> None:
    pass


_READERS: dict[str | None, Callable[[Report, Event], None]] = {
    None: _result,
    "result": _result,
    "assistant": _assistant,
    "item.completed": _codex_item,
    "turn.completed": _recovered,
    "message": _gemini_message,
    "text": lambda report, event: _say(report, event["part"]["text"]),
    "assistant.message": lambda report, event: _say(report, event["data"]["content"]),
    "tool_use": _tool_use,
    "tool.execution_start": lambda report, event: _use(report, event["data"]["toolName"], event["data"]["arguments"]),
    **dict.fromkeys(("tool_result", "tool.execution_complete"), _tool_result),
    **dict.fromkeys(("error", "turn.failed", "session.error"), _failure),
}
