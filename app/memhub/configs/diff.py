"""Showing a change without showing the secrets that sit beside it."""

import difflib
import re
from collections.abc import Callable, Iterator
from typing import Any

from memhub.configs.document import BadConfig, Document
from memhub.configs.draft import common_ends, decode
from memhub.configs.plan import FileChange
from memhub.core.redaction import MASK, mask_secrets

_SECRET_NAME = re.compile(
    r"^env(?:ironment)?$|header|auth|token|secret|passw|passphrase|credential|cookie|bearer|key$"
    r"|(?:^|[_.-])(?:pass|pwd?|pat|pin|jwt|dsn)$|connection[_-]?string",
    re.IGNORECASE,
)
_URL_SECRET = re.compile(r"://[^/?#\s]*?([^/?#\s]+)@|[?&#][^=&\s]+=([^&#\s]+)|/((?=[^/?]*\d)[\w=-]{20,})")
# A name and a password with no scheme before them: after curl's flag, as in me:word@host, or as Oracle spells it.
_LOGIN = re.compile(
    r"(?<![\w-])(?:-u|--user)[ =]\S{1,99}?:(\S+)"
    r"|(?<![^\s=])(?!npm:|jsr:)[\w.-]{1,99}:(?!//)([^\s@]+)@(?!sha256:)"
    r"|(?<![^\s=])\w{1,99}/([^\s@]+)@(?://)?[\w.-]+:\d+[/:]"
)
_ASSIGNMENT = re.compile(r"([\w-]+)=(.+)", re.DOTALL)
# Inside one argument: settings as JSON, what a shell line assigns or gives to a flag, and any random-looking word.
_UNLABELLED = re.compile(
    r"""^\s*\{\s*".* | (?:\b[A-Z][A-Z0-9_]{1,60}=|(?i:key|token|secret|password|bearer|\bpwd|-pass|-pat)[\ =])
      ("[^"]*"|'[^']*'|\S+)
    | (?<![\w+=-])(?=[\w+=-]{0,60}\d[A-Za-z]{1,60}\d|[\w+=-]{0,60}[A-Za-z0-9]{24})[\w+=-]{12,}+""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_WORD = re.compile(r"\w+")
_MASKS = re.compile(r"\0(?:[^\w\"'\0]*\0)*")
_LONGEST_LINE = 400


def unified_diff(change: FileChange) -> str:
    try:
        texts = [decode(content or b"", change.path) for content in (change.before, change.after)]
    except BadConfig:
        return f"{change.path} is not text\n"
    before, after = (text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else [] for text in texts)
    body = list(difflib.unified_diff(before, after, n=2, lineterm=""))[2:]
    mask = (lambda line: line) if change.format == "text" else _masker(change, texts)
    body = [line if line.startswith("@@") else line[0] + mask_secrets(mask(line[1:]))[0] for line in body]
    old, new = ("/dev/null" if content is None else change.path for content in (change.before, change.after))
    return "\n".join([f"--- {old}", f"+++ {new}", *_shortened(body), ""])


def secret_values(value: Any, is_secret: bool = False) -> Iterator[str]:
    """Every value that may be a credential: environments, headers, keys, and such parts of arguments and URLs."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield from secret_values(member, is_secret or bool(_SECRET_NAME.search(str(name))))
    elif isinstance(value, list):
        for index, (previous, item) in enumerate(zip(["", *value], value, strict=False)):
            is_flag = isinstance(previous, str) and previous.startswith("-") and "=" not in previous
            follows_flag = is_flag and (previous in ("-e", "-H", "-p") or _SECRET_NAME.search(previous.lstrip("-")))
            is_login = previous in ("-u", "--user") and ":" in str(item)
            yield from secret_values(item, is_secret or bool(follows_flag) or is_login or _ends_a_pair(value, index))
    elif is_secret and value is not None and not isinstance(value, bool):
        yield str(value)
    elif isinstance(value, str):
        if (pair := _ASSIGNMENT.fullmatch(value)) and (pair[1].isupper() or _SECRET_NAME.search(pair[1])):
            yield pair[2]
        yield from (match[match.lastindex or 0] for match in _UNLABELLED.finditer(value))
        yield from (match[match.lastindex or 0] for match in _LOGIN.finditer(value))
        if "://" in value:
            yield from (match[match.lastindex or 0] for match in _URL_SECRET.finditer(value))


def _ends_a_pair(words: list[Any], index: int) -> bool:
    """Whether this is the value in `--headers NAME VALUE` or `-e NAME VALUE`, as mcp-proxy takes them."""
    if index < 2 or not isinstance(name := words[index - 1], str) or str(words[index]).startswith("--"):
        return False
    if words[index - 2] in ("-e", "--env"):
        # Docker's takes a name alone, and what follows is the image.
        return bool(re.fullmatch(r"[A-Z_][A-Z0-9_]*", name)) and not any(
            word in words[:index] for word in ("run", "exec")
        )
    return words[index - 2] in ("-H", "--header", "--headers") and bool(re.fullmatch(r"[A-Za-z][\w-]*", name))


def _masker(change: FileChange, texts: list[str]) -> Callable[[str], str]:
    """Shows only words known to be harmless, so a secret stays hidden even if escaped, folded or commented out."""
    data = [Document(text, change.format, change.path).data for text in texts]
    secrets = set(secret_values(data)) - {""}
    harmless = {"true", "false", "null"}
    for text in set(_names_and_values(data)) - secrets:
        for secret in secret_values(text):
            text = text.replace(secret, " ")
        harmless.update(_WORD.findall(text))

    def mask(line: str) -> str:
        for secret in sorted((secret for secret in secrets if secret in line), key=len, reverse=True):
            line = re.sub(rf"(?<![\w./\\-]){re.escape(secret)}(?![\w./\\-])", "\0", line)
        return _MASKS.sub(MASK, _WORD.sub(lambda word: word[0] if word[0] in harmless else "\0", line))

    return mask


def _names_and_values(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from map(str, value)
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _names_and_values(item)
    else:
        yield str(value)


def _shortened(lines: list[str]) -> Iterator[str]:
    """Of a very long line, as in a minified file, only what surrounds the change."""
    for index, line in enumerate(lines):
        if len(line) <= _LONGEST_LINE:
            yield line
            continue
        neighbours = [other for other in lines[max(index - 1, 0) : index + 2] if {other[0], line[0]} == {"+", "-"}]
        text = line[1:]
        if neighbours:
            head, tail = common_ends(text, neighbours[0][1:])
            start, end = max(head - 60, 0), len(text) - tail + 60
        else:
            start, end = 0, _LONGEST_LINE if line[0] == " " else len(text)
        yield line[0] + ("…" if start > 0 else "") + text[start:end] + ("…" if end < len(text) else "")
