"""What one line of the inbox asks to have remembered."""

import re
from typing import Any, NamedTuple

from memhub.core.errors import InvalidInput
from memhub.core.limits import MAX_REQUEST_BYTES, parse_json
from memhub.core.redaction import mask_secrets

# For each argument of `memory.remember`, the names that a line may give it.
_ARGUMENTS = {
    "text": ("text", "content", "memory"),
    "reason": ("reason", "why"),
    "kind": ("kind", "type"),
    "tags": ("tags",),
    "project": ("project",),
    "entity": ("entity",),
    "files": ("files",),
    "expires": ("expires", "expires_at", "expiresat"),
    "pinned": ("pinned",),
    "replaces": ("replaces", "supersedes"),
}
_PROVENANCE = {"source_id": ("id",), "written_at": ("ts", "timestamp", "created_at", "createdat")}
_AUTHOR = ("source", "author", "by")


class Entry(NamedTuple):
    author: str
    arguments: dict[str, Any]


def understand(line: str) -> Entry:
    if re.search("[\ud800-\udfff]", line):
        raise InvalidInput("The line is not UTF-8 text. Write it as UTF-8.")
    parsed = parse_json(line)
    if not isinstance(parsed, dict):
        raise InvalidInput('The line is not a JSON object. Write one such as {{"text": "Use pnpm"}}.')
    nested = parsed.get("metadata")
    fields = _tidied(nested if isinstance(nested, dict) else {}) | _tidied(parsed)

    def first(names: tuple[str, ...]) -> Any:
        return next((fields[name] for name in names if name in fields), None)

    provenance = {name: str(value) for name, names in _PROVENANCE.items() if (value := first(names)) is not None}
    arguments = {name: first(names) for name, names in _ARGUMENTS.items()} | {"provenance": provenance}
    return Entry(mask_secrets(str(first(_AUTHOR) or "inbox"))[0], arguments)


def is_whole(line: str) -> bool:
    """Whether a line that lacks its line end is complete all the same."""
    try:
        return isinstance(parse_json(line), dict)
    except InvalidInput:
        return False


def fit_to_keep(line: str) -> str:
    """The line without its secrets, including those that JSON's escapes would hide."""
    masked, _ = mask_secrets(re.sub("[\0\ud800-\udfff]", "\ufffd", line[:MAX_REQUEST_BYTES]))
    unescaped = re.sub(r'\\(["/])|\\[nrt]', lambda escape: escape[1] or "\n", masked)
    plain, hidden = mask_secrets(unescaped)
    return plain if hidden else masked


def _tidied(fields: dict[str, Any]) -> dict[str, Any]:
    return {name.strip().lower(): value for name, value in fields.items() if value not in (None, "")}
