"""What every reader turns its tool's records into."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from memhub.core import clock
from memhub.core.patches import patched_files
from memhub.core.prompts import CONTINUING

Kind = Literal["user", "answer", "command", "edit", "read", "plan", "compacted", "ended"]
Stop = Literal["limit", "error", "interrupted"]

_COMMANDS = """bash shell powershell run_shell_command exec_command shell_command local_shell run_terminal_cmd
run_terminal_command run_terminal_command_v2 run_commands execute_command terminal run_in_terminal""".split()  # noqa: SIM905
_EDITS = """edit multiedit write notebookedit write_file replace create apply_patch patch strreplace search_replace
edit_file edit_file_v2 editor write_to_file replace_in_file edit_existing_file create_new_file multi_edit
single_find_and_replace""".split()  # noqa: SIM905
_READS = ("read", "read_file", "read_file_v2", "view")
_PLANS = ("todowrite", "todo_write", "write_todos", "update_plan")
_FILE_FIELDS = (
    *("file_path", "filePath", "filepath", "notebook_path", "path"),
    *("target_file", "targetFile", "relativeWorkspacePath"),
)
# Blocks that tools and hooks put into the user's turn.
_ADDED = re.compile(
    r"<(system-reminder|task-notification|ide_\w+|command-\w+|local-command-\w+|bash-\w+|hook_context|session_context|"
    r"environment_\w+|user_in(?:structions|fo)|subagent_notification|turn_aborted|timestamp|attached_files|"
    r"qwen:[\w-]+)\b[^>]{0,200}>.*?(?:</\1>|\Z)",
    re.DOTALL,
)
_WRAPPERS = re.compile(r"</?(?:user_input|user_query|task|feedback)\b[^>]{0,200}>")
OURS = re.compile(r"^(?:<hook_context>)?# (?:MemHub briefing|(?:From|New in|Corrections from) MemHub)", re.MULTILINE)


class About(NamedTuple):
    """Which conversation the following events belong to. It comes before the first."""

    session: str
    folder: str
    branch: str = ""
    # They are the work of one of its subagents.
    is_subagent: bool = False


class Event(NamedTuple):
    # The same key again is the same event, as it now is.
    key: str
    kind: Kind
    # The words, the command, the file's path, or the `Stop`.
    text: str
    at: str | None
    # Its key is the same in a fork of the conversation, and in no other.
    is_forkable: bool = False


class Outcome(NamedTuple):
    """How the command or edit with this key ended."""

    key: str
    status: int
    output: str = ""


class Rewound(NamedTuple):
    """The user took back this event and all after it."""

    key: str


Item = About | Event | Outcome | Rewound
Items = Iterator[Item]


class Unknown(ValueError):
    """A record of a kind that its reader has not met."""


def moment(given: Any) -> str | None:
    """From ISO 8601, or milliseconds since 1970."""
    if not given:
        return None
    if isinstance(given, str) and not given.isdigit():
        parsed = datetime.fromisoformat(given)
        return given if clock.STAMP.fullmatch(given) else clock.stamp(parsed)
    return clock.stamp(datetime.fromtimestamp(float(given) / 1000, UTC))


def text_of(content: Any) -> str:
    """A string, or the text among a list of parts. Reasoning and images are left out."""
    if isinstance(content, str) or content is None:
        return content or ""
    texts = (part for part in content if str(part.get("type", "text")).lower().endswith("text"))
    return "\n".join(part["text"] for part in texts if part.get("text") and not part.get("thought"))


def said(key: str, text: str, at: str | None, *, is_forkable: bool = False) -> Items:
    """The user's own words, if the turn holds any."""
    if "<" in text:
        text = _WRAPPERS.sub("", _ADDED.sub("", text))
    text = (OURS.split(text, 1)[0] if "MemHub" in text else text).strip()
    if text.startswith(CONTINUING):
        text = text.partition("\n")[0].removeprefix("# ")
    if text and not re.fullmatch(r"/[\w:-]+", text):
        yield Event(key, "user", text, at, is_forkable)


def answered(key: str, text: str, at: str | None, *, is_forkable: bool = False) -> Items:
    if text := text.strip():
        yield Event(key, "answer", text, at, is_forkable)


def called(key: str, name: str, arguments: dict[str, Any], at: str | None) -> Items:
    """A call of one of the tool's own tools, if it is of a kind worth keeping."""
    name = name.lower()
    path = next(filter(None, map(arguments.get, _FILE_FIELDS)), None)
    if name in _COMMANDS:
        command = arguments.get("command") or arguments.get("cmd") or " && ".join(arguments.get("commands") or ())
        yield Event(key, "command", command_line(command), at)
    elif name in _READS and path:
        yield Event(key, "read", path, at)
    elif name in _EDITS:
        patch = next(filter(None, map(arguments.get, ("input", "patch", "patchText"))), "")
        yield from edited(key, [path] if path else patched_files(patch), at)
    elif name in _PLANS:
        steps = (
            each for each in arguments.get("todos") or arguments.get("plan") or () if each["status"] != "completed"
        )
        names = (each.get("content") or each.get("description") or each["step"] for each in steps)
        yield Event(key, "plan", "\n".join(names), at)


def edited(key: str, paths: list[str], at: str | None) -> Items:
    return (Event(f"{key}:{place}" if place else key, "edit", path, at) for place, path in enumerate(paths))


def command_line(command: str | list[str]) -> str:
    """Without the shell that a tool wraps it in."""
    if isinstance(command, str):
        return command
    return command[-1] if len(command) >= 3 and command[-2].lower() in ("-c", "-lc", "-command") else " ".join(command)


def ended(key: str, stop: Stop, at: str | None) -> Event:
    return Event(key, "ended", stop, at)


def blocks(key: str, role: str, content: Any, at: str | None, *, is_forkable: bool = False) -> Items:
    """A message as Anthropic's API has it, which several tools store."""
    if text := text_of(content):
        yield from (said if role == "user" else answered)(key, text, at, is_forkable=is_forkable)
    for place, block in enumerate(content if isinstance(content, list) else ()):
        if block.get("type") == "tool_use":
            yield from called(block.get("id") or f"{key}:{place}", block["name"], block.get("input") or {}, at)
        elif block.get("type") == "tool_result":
            has_failed = bool(block.get("is_error"))
            yield Outcome(block["tool_use_id"], int(has_failed), text_of(block.get("content")) if has_failed else "")
