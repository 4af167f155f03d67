"""Telling a conversation from a store of memories. What was once said in one is not what holds."""

import re
from pathlib import Path

from memhub.core.errors import InvalidInput
from memhub.core.text import flag
from memhub.transfer.imports.row import Row

# The tables in which OpenCode, Cursor and Zed keep theirs.
TABLES = ({"session", "message", "part"}, {"cursorDiskKV"}, {"threads"})
_SPEAKERS = ("user", "assistant", "human", "model", "gemini", "tool")
_RECORDS = (
    "session_meta",
    "response_item",
    "session.start",
    "user.message",
    "queue-operation",
    "file-history-snapshot",
)
# The fields of Codex's and Claude Code's lists of prompts, and of other tools' chats.
_SHAPES = (
    {"sessionid", "ts", "text"},
    {"display", "project", "timestamp"},
    {"sessionid", "projecthash"},
    {"sessionid", "history"},
    {"sessionid", "requests"},
    {"mapping", "currentnode"},
    {"uuid", "chatmessages"},
)
_TURN = re.compile(
    r"(?mi)^[#>*_ \W]{1,8}(?:(user|human|you|用户)|assistant|agent|cursor|claude|chatgpt|copilot|gemini|"
    r"助手)(?: said| \(.*\))?[*_: ：]*$"
)


def is_transcript(row: Row) -> bool:
    names = row.values.keys()
    turns = [each for each in (row.values, row.raw("message"), *row.items("messages")[:5]) if isinstance(each, dict)]
    return (
        row.raw("type") in _RECORDS
        or any(turn.get("role") in _SPEAKERS and not {"memory", "tags", "kind"} & turn.keys() for turn in turns)
        or ("sessionid" in names and row.raw("type") in _SPEAKERS)
        or names == _SHAPES[0]
        or any(shape <= names for shape in _SHAPES[1:])
    )


def is_chat(markdown: str) -> bool:
    """Headings that take turns between a person and an assistant."""
    turns = [bool(found[1]) for found in _TURN.finditer(markdown)]
    return turns[:2] == [True, False]


def refusal(path: Path) -> InvalidInput:
    return InvalidInput(
        "{path} holds conversations, which are not memories. History reads your tools' conversations where they lie, "
        "and offers what is worth remembering. To turn it on: {option}.",
        path=path,
        option=flag("memhub history enable"),
    )
