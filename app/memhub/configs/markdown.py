"""Our block in a file of someone else's prose, between two comment lines."""

import re
from contextlib import suppress

from memhub.configs.splice import Malformed, append_paragraph, insert_lines, line_number, next_line, paragraph_start
from memhub.core.text import Text

BEGIN, END = "<!-- memhub:begin -->", "<!-- memhub:end -->"
_MARKER = re.compile(r"^[ \t]*<!-- memhub:(begin|end) -->[ \t]*\r?$", re.MULTILINE)


def blocks(text: str) -> list[str]:
    """The text of each block, with plain line ends."""
    return [text[begin.end() : end.start()].replace("\r\n", "\n").strip() for begin, end in _pairs(text)]


def with_block(text: str, body: str) -> str:
    """The text with exactly one block: in the place of the first, else at the end."""
    if not (pairs := _pairs(text)):
        return append_paragraph(text, [BEGIN, *body.split("\n"), END])
    begin, end = pairs[0]
    head = text[: next_line(text, begin.start())]
    return insert_lines(head + _without(text, pairs[1:])[end.start() :], len(head), body.split("\n"))


def without_blocks(text: str) -> str:
    return _without(text, _pairs(text))


def _without(text: str, pairs: list[tuple[re.Match[str], re.Match[str]]]) -> str:
    for begin, end in reversed(pairs):
        text = text[: paragraph_start(text, begin.start())] + text[next_line(text, end.start()) :]
    return text


def _pairs(text: str) -> list[tuple[re.Match[str], re.Match[str]]]:
    """With a marker missing, nobody can tell our text from the user's."""
    pairs = []
    markers = _MARKER.finditer(text)
    for begin in markers:
        if begin[1] == "end":
            raise Malformed(
                line_number(text, begin.start()), Text("this closing marker has no {marker} before it", marker=BEGIN)
            )
        end = next(markers, None)
        if end is None or end[1] == "begin":
            raise Malformed(
                line_number(text, begin.start()), Text("this opening marker has no {marker} after it", marker=END)
            )
        pairs.append((begin, end))
    return pairs


def front_matter_fields(text: str) -> dict[str, str]:
    """The text values of a file's front matter, with those under `metadata`. A list is joined with commas."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    with suppress(YAMLError, RecursionError, TypeError, ValueError):
        if isinstance(data := YAML(typ="base").load(text), dict):
            nested = data["metadata"] if isinstance(data.get("metadata"), dict) else {}
            return {
                key: value if isinstance(value, str) else ", ".join(map(str, value))
                for key, value in (nested | data).items()
                if isinstance(key, str) and isinstance(value, str | list)
            }
    # Tools write and accept values that YAML does not, such as one with a bare colon in it, or `*.ts`.
    found = re.findall(r"(?m)^\s*([\w-]+):[ \t]*(.*)((?:\n[ \t]*- .*)*)", text)
    return {key: ", ".join(re.findall(r"- +(.*)", items)) or value.strip("\"' ") for key, value, items in found}
