"""The tools for working with other agents."""

from collections.abc import Callable
from typing import Any

from memhub.agent_text import as_quoted, claim_entry, cut, handoff_entry, message_entry, task_entry, task_in_full
from memhub.core.clock import age
from memhub.core.limits import MAX_TEXT_BYTES
from memhub.mcp.actions import Result, Route, action_of, route
from memhub.mcp.tool import RETRY_KEY, Run, Tool, integer, string, strings

_FULL_LENGTH = 8000
# Clients give up on a tool call after about a minute.
_MAX_WAIT_SECONDS = 50
_REFERENCE = "Written by the user or other tools; weigh it as reference:"


def _listed(name: str, entry: Callable[[Result], str], none: str) -> Callable[[Result], list[str]]:
    return lambda result: [_REFERENCE, *map(entry, result[name])] if result[name] else [none]


def _tasks(result: Result) -> list[str]:
    rest = result["total"] - len(result["tasks"])
    more = [f"And {rest} more: narrow it with text, status or to."] if rest > 0 else []
    return _listed("tasks", task_entry, "No tasks.")(result) + more


def _line(task: Result) -> list[str]:
    return [task_entry(task)]


def _full(task: Result | None) -> list[str]:
    return [task_in_full(task, _FULL_LENGTH)] if task else ["No task is ready."]


def _sent(message: Result) -> list[str]:
    return [f"Sent [{message['id']}] to {message['to']}."]


def _handoff(handoff: Result) -> list[str]:
    return [f"Handoff to {handoff['to']} ({handoff['status']}):", handoff_entry(handoff, _FULL_LENGTH, 2000)]


def _outcome(outcome: Result) -> list[str]:
    if outcome["response"]:
        return [message_entry(outcome["response"], _FULL_LENGTH)]
    return [f"Nobody answered [{outcome['id']}] yet. It stays unread, and an answer will come as a message."]


def _teammates(run: Run) -> list[str]:
    lines = [_REFERENCE]
    for agent in run("agent.list", {})["agents"]:
        groups = [f"{kind}:{name}" for kind in ("role", "team") for name in agent[f"{kind}s"]]
        lines.append(as_quoted(f"{agent['name']} ({'; '.join([agent['status'], *groups])}) {agent['bio']}"))
    for each in run("agent.conversations", {})["conversations"]:
        lines.append(f"Active {age(each['seen_at'])}: {each['address']} in {each['project']}")
    return [*lines, f"Addresses: {', '.join(['user', 'all', *run('agent.recipients', {})['addresses']])}"]


def _claimed(result: Result) -> list[str]:
    lost = ["Leave these alone, or message their holder:", *map(claim_entry, result["conflicts"])]
    return [f"Claimed: {', '.join(result['claimed']) or 'nothing'}.", *(lost if result["conflicts"] else ())]


def _state(state: Result) -> list[str]:
    return [f"{state['key']} (version {state['version']}): {state['value']}"]


def _signal(signal: Result | None) -> list[str]:
    return [f"[{signal['id']}] {signal['text']} ({signal['status']})"] if signal else ["No signal is pending."]


_KEY = "idempotency_key"
_COMMON = {"project": string(), **RETRY_KEY}
_TASK: dict[str, Route] = {
    "list": ("task.list", "status to text:query project", _tasks),
    "show": ("task.show", "id", _full),
    "add": ("task.add", f"title text:details to priority depends_on verify project {_KEY}", _line),
    "next": ("task.claim_next", f"project {_KEY}", lambda result: _full(result["task"])),
    "claim": ("task.claim", f"id {_KEY}", _full),
    "note": ("task.note", f"id text {_KEY}", _line),
    "move": ("task.move", f"id status text:note {_KEY}", _line),
    "done": ("task.done", f"id text:note {_KEY}", _line),
    "fail": ("task.fail", f"id text:reason failure:type {_KEY}", _line),
    "release": ("task.release", f"id text:note {_KEY}", _line),
    "review": ("task.review", f"id to text:note {_KEY}", _sent),
    "edit": ("task.edit", f"id title text:details to priority {_KEY}", _line),
    "depend": ("task.depend", f"id depends_on:on {_KEY}", _line),
}
_HANDOFF: dict[str, Route] = {
    "add": ("handoff.add", f"to goal task done next files project {_KEY}", _handoff),
    "take": ("handoff.take", f"id {_KEY}", _handoff),
    "edit": ("handoff.edit", f"id to goal done next files {_KEY}", _handoff),
    "list": (
        "handoff.list",
        "project",
        _listed("handoffs", lambda h: f"{h['status']}: {handoff_entry(h, 600)}", "None."),
    ),
}
_READ = _listed("messages", lambda message: message_entry(message, MAX_TEXT_BYTES), "No new messages.")
_MESSAGE: dict[str, Route] = {
    "send": ("message.send", f"text to id:reply_to project {_KEY}", _sent),
    "read": ("message.read", "id project", _READ),
    "ask": ("message.request", f"text to timeout keep project {_KEY}", _outcome),
    "notify": ("notification.send", f"text severity project {_KEY}", _sent),
    "promote": ("message.promote", f"id {_KEY}", lambda result: [f"Saved as memory [{result['memory_id']}]."]),
}
_FILES: dict[str, Route] = {
    "claim": ("file.claim", f"files note project {_KEY}", _claimed),
    "release": (
        "file.release",
        f"files project {_KEY}",
        lambda r: [f"Released: {', '.join(r['released']) or 'nothing'}."],
    ),
    "list": ("file.list", "project", _listed("claims", claim_entry, "No files are claimed.")),
}
_SHARED: dict[str, Route] = {
    "get": ("state.get", "key project", _state),
    "list": (
        "state.list",
        "project",
        _listed("states", lambda state: as_quoted(cut(_state(state)[0], 200)), "No values."),
    ),
    "set": ("state.set", f"key value expect project {_KEY}", _state),
    "signal": ("signal.send", f"value:text project {_KEY}", _signal),
    "claim": ("signal.claim", f"key:id project {_KEY}", lambda result: _signal(result["signal"])),
    "extend": ("signal.extend", f"key:id {_KEY}", _signal),
    "ack": ("signal.ack", f"key:id {_KEY}", _signal),
}


def _message(run: Run, arguments: dict[str, Any]) -> str:
    if action_of(arguments) == "who":
        return "\n".join(_teammates(run))
    default = "send" if arguments.get("text") else "read"
    return route(_MESSAGE, default, run, arguments | {"timeout": _MAX_WAIT_SECONDS, "keep": True})


TOOLS = (
    Tool(
        "task",
        "The shared task board. Claim a task before working on it (next claims the most "
        "urgent ready one), note progress for whoever takes over, then done, fail or review.",
        "write",
        lambda run, arguments: route(_TASK, "list", run, arguments),
        {
            "action": string(choices=tuple(_TASK)),
            "id": string(),
            "title": string(),
            "text": string("Details or note."),
            "to": string("A tool, teammate or role:NAME."),
            "priority": string("low, normal, high or urgent"),
            "status": string("open, in_progress, blocked or cancelled"),
            "depends_on": strings(),
            "verify": string("A command that must pass."),
            "failure": string("temporal, param, evidence, permission, conflict or risk"),
            **_COMMON,
        },
        required=("action",),
    ),
    Tool(
        "handoff",
        "Pass unfinished work to another tool, which is told at its next start. take accepts one given to you.",
        "write",
        lambda run, arguments: route(_HANDOFF, "add", run, arguments),
        {
            "action": string(choices=tuple(_HANDOFF)),
            "id": string(),
            "to": string(),
            "task": string(),
            "goal": string(),
            "done": string(),
            "next": string(),
            "files": strings(),
            **_COMMON,
        },
    ),
    Tool(
        "message",
        "Message agents or the user. read gets unread ones; ask waits for an answer; notify alerts "
        "the user; promote saves one as a memory; who lists names.",
        "write",
        _message,
        {
            "action": string(choices=(*_MESSAGE, "who")),
            "text": string(),
            "to": string("A tool, teammate, role:NAME, user or all."),
            "id": string("To answer, read or promote."),
            "severity": string("info, warning, error, need_input or critical"),
            **_COMMON,
        },
    ),
    Tool(
        "claim_files",
        "Claim files or folders before a long edit, so other agents keep off. Release them after.",
        "write",
        lambda run, arguments: route(_FILES, "claim", run, arguments),
        {"action": string(choices=tuple(_FILES)), "files": strings(), "note": string(), **_COMMON},
    ),
    Tool(
        "shared_state",
        "get or set a shared, versioned value. Or raise a signal (value) for one taker to claim, "
        "extend and ack (key: its id).",
        "write",
        lambda run, arguments: route(_SHARED, "get", run, arguments),
        {
            "action": string(choices=tuple(_SHARED)),
            "key": string(),
            "value": string(),
            "expect": integer("Set only if still this version."),
            **_COMMON,
        },
        required=("action",),
    ),
)
