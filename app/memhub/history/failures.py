"""The gist of a failed command's output, and a signature that is the same when it fails that way again."""

import re
import zlib

from memhub.core.redaction import mask_secrets
from memhub.history.readers.events import OURS

_TAIL, _MOST_LINES, _LINE_LENGTH = 4000, 3, 240
# What tools put around the output.
_FRAMING = re.compile(
    r"(?im)^(?:(?:Error: )?Exit code:? \d+|(?:Command|Directory|Signal|Process Group PGID|Wall time): .*|"
    r"Error: \(none\)|"
    r"</?untrusted_context>|<shellId: .*>|<exited with .*>)\s*$|^Output: ?|\x1b\[[\d;?]*[A-Za-z]"
)
_NAMES_ERROR = re.compile(
    r"\w(?:Error|Exception)\b|(?i:\b(?:error|fatal|panic)(?:\[\w+\]| \w*\d+)?[:!])|\bERR[_!]|\bE[A-Z]{4,}:|错误"
)
_SPEAKS_OF_FAILURE = re.compile(
    r"(?i)\b(?:fail\w*|cannot|can't|could not|unable|denied|refused|not found|no such|timed out)\b|失败"
)
_VARIES = re.compile(r"(?:[A-Za-z]:)?[^\s'\"(]*[/\\]|\b0x[\da-f]+|\b[\da-f]{7,}\b|(?<![A-Za-z\d])\d+")


def gist(output: str, *, is_sure: bool = True) -> str:
    """A few lines, masked, with the most telling last. Unless it surely failed, only lines that name an error."""
    tail = output[-_TAIL:].partition("\n")[2] or output[-_TAIL:] if len(output) > _TAIL else output
    text = mask_secrets(_FRAMING.sub("", OURS.split(tail, 1)[0]))[0]
    lines = [line.strip()[:_LINE_LENGTH] for line in text.splitlines() if line.strip()]
    if not is_sure:
        return "\n".join(filter(_NAMES_ERROR.search, lines[-_MOST_LINES:]))
    telling = [*filter(_NAMES_ERROR.search, lines)] or [*filter(_SPEAKS_OF_FAILURE.search, lines)] or lines[-1:]
    return "\n".join(list(dict.fromkeys(telling))[-_MOST_LINES:])


def signature(error: str) -> int | None:
    """None for a gist that says too little to be known again, such as "2 failed"."""
    line = _VARIES.sub("", error.rpartition("\n")[2])
    is_telling = len(line) >= 12 and (
        _NAMES_ERROR.search(line) or (_SPEAKS_OF_FAILURE.search(line) and " passed" not in line)
    )
    return zlib.crc32(line.encode(errors="replace")) if is_telling else None
