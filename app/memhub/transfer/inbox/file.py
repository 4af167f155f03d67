"""An inbox file, which other programs append to without any lock.

Cutting or replacing such a file loses whatever is appended at that instant. So a consumed line is overwritten
with spaces where it lies, and only a file that nobody can write to any more is deleted.
"""

import codecs
import io
import os
import sys
import time
from collections.abc import Generator, Iterable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from memhub.core.ids import new_id

# Windows PowerShell's `>>` writes UTF-16.
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_BLANK = " \t\r\n\0\ufeff"
_RETIRED = ".retired-"
_RETIRE_AT_BYTES = 1024 * 1024
QUIET_SECONDS = 3600


class Span(NamedTuple):
    """Some bytes of a file, known again by their digest."""

    start: int
    size: int
    digest: str


class Line(NamedTuple):
    number: int
    # Bytes that are not text are kept as lone surrogates.
    text: str
    is_ended: bool
    span: Span


def read_lines(path: Path) -> Generator[Line, None, None]:
    """The lines that are not blank."""
    with path.open("rb") as file:
        encoding, start = _encoding(file.read(3))
        errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
        file.seek(start)
        # A UTF-16 file may end in half a character, whose line then waits.
        with io.TextIOWrapper(file, encoding, errors, newline="") as lines, suppress(UnicodeDecodeError):
            for number, whole in enumerate(lines, 1):
                text = whole.rstrip("\r\n")
                if content := text.strip(_BLANK):
                    data = text.encode(encoding, errors)
                    yield Line(number, content, text != whole, Span(start, len(data), _digest(data)))
                start += len(whole.encode(encoding, errors))


def blank_out(path: Path, spans: Iterable[Span]) -> None:
    """Overwrite each span that still holds what it held."""
    with suppress(FileNotFoundError), path.open("r+b", buffering=0) as file:
        space = " ".encode(_encoding(file.read(3))[0])
        for span in spans:
            file.seek(span.start)
            if _digest(file.read(span.size)) == span.digest:
                file.seek(span.start)
                file.write(space * (span.size // len(space)))
        os.fsync(file.fileno())


def retire_if_due(path: Path) -> None:
    """Clear away a file of blanks: renamed first, and still read, until no late writer can be left."""
    with suppress(OSError):  # Windows refuses while a writer has it open.
        status = path.stat()
        is_quiet = time.time() - status.st_mtime > QUIET_SECONDS
        if path.name.startswith(_RETIRED):
            if is_quiet and _is_open_somewhere(path):
                os.utime(path)
            elif is_quiet and _is_blank(path):
                path.unlink()
        elif status.st_size and (is_quiet or status.st_size > _RETIRE_AT_BYTES) and _is_blank(path):
            os.utime(path)
            path.rename(path.with_name(f"{_RETIRED}{new_id()}.jsonl"))


def _is_blank(path: Path) -> bool:
    return not path.read_bytes().lstrip(b"\xef\xbb\xbf\xff\xfe").strip(b" \t\r\n\0")


def _is_open_somewhere(path: Path) -> bool:
    if sys.platform == "win32":  # It refuses to delete an open file, and is very slow to list them.
        return False
    import psutil

    real = str(path.resolve())
    processes = psutil.process_iter(["open_files"])
    return any(file.path == real for process in processes for file in process.info["open_files"] or ())


def _encoding(head: bytes) -> tuple[str, int]:
    return next(((encoding, len(mark)) for mark, encoding in _MARKS.items() if head.startswith(mark)), ("utf-8", 0))


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=12).hexdigest()
