"""Reading a text file as people really save it, a line at a time."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from pathlib import Path

from memhub.core.decoding import SAVED_FILES, UNICODE, encoding_of
from memhub.core.errors import InvalidInput
from memhub.core.text import flag
from memhub.transfer.imports.source import Source

MAX_FILE_BYTES = 2 * 1024**3
# A line, or a JSON document that has to be read whole.
MAX_PIECE_CHARACTERS = 64 * 1024**2
_SAMPLE_BYTES = 16 * 1024**2


def lines_of(source: Source, path: Path) -> Iterator[str]:
    """With every kind of line end as a plain one."""
    size = path.stat().st_size
    if size > MAX_FILE_BYTES:
        raise InvalidInput("{path} is larger than the limit of 2 GB. Split it into several files.", path=path)
    if path not in source.encodings:
        source.encodings[path] = _encoding(source, path)
    # A byte that cannot be decoded becomes one that cannot be stored, so that its line alone is refused.
    with path.open(encoding=source.encodings[path], errors="surrogateescape") as file:
        try:
            while line := file.readline(MAX_PIECE_CHARACTERS + 1):
                if len(line) > MAX_PIECE_CHARACTERS:
                    raise too_long(path)
                if path == source.path:
                    source.done, source.total = min(source.done + len(line), size), size
                yield line.lstrip("\ufeff")
        except UnicodeError:
            raise _unreadable(path) from None


def too_long(path: Path) -> InvalidInput:
    return InvalidInput(
        "{path} has a line or a document past the limit of 64 MB. Save it with one record a line.", path=path
    )


def _encoding(source: Source, path: Path) -> str:
    if source.encoding:
        try:
            "".encode(source.encoding)
        except LookupError:
            raise InvalidInput(
                "'{name}' is not an encoding. Use one such as utf-8, gbk or cp1252.", name=source.encoding[:40]
            ) from None
    with path.open("rb") as file:
        start = file.read(_SAMPLE_BYTES)
    sample = start if len(start) < _SAMPLE_BYTES else start.rpartition(b"\n")[0]
    if source.encoding:  # A file's own mark says more than the person who names an encoding for a whole folder.
        return (
            start.startswith((BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE)) and encoding_of(sample, UNICODE)
        ) or source.encoding
    name = encoding_of(sample, SAVED_FILES)
    if name is None:
        raise _unreadable(path)
    if name not in UNICODE:
        source.notice(
            "{path} is not UTF-8, and was read as {name}. If that is wrong, use {option}.",
            path=path,
            name=name,
            option=flag("--encoding"),
        )
    return name


def _unreadable(path: Path) -> InvalidInput:
    return InvalidInput(
        "{path} is damaged, or not in an encoding that can be told for sure. Save it as UTF-8, or name its encoding "
        "with {option}, such as gbk or utf-8.",
        option=flag("--encoding"),
        path=path,
    )
