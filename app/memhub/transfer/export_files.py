"""Where an export goes. No earlier file is lost unless the user asks for that."""

import csv
import filecmp
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Literal

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput
from memhub.transfer.escapes import CSV_COLUMNS, MARKDOWN_MARK

Format = Literal["jsonl", "markdown", "csv"]
_BEGINNINGS: dict[Format, bytes] = {
    "jsonl": b'{"memhub":',
    "markdown": MARKDOWN_MARK.encode(),
    "csv": "\ufeff".encode() + ",".join(CSV_COLUMNS).encode(),
}


def name_in_folder(format: Format, project: str | None) -> str:
    parts = ["memhub", clock.now()[:10], *re.findall(r"\w+", (project or "")[:40])]
    return f"{'-'.join(parts)}.{'md' if format == 'markdown' else format}"


def require_place(call: Call, target: Path) -> None:
    if not target.parent.is_dir():
        raise InvalidInput("There is no folder {path}. Create it, or choose another.", path=target.parent)
    is_store = str(target).startswith(str(call.home.database.resolve()))  # Or its write-ahead log.
    if is_store or (target.exists() and not target.is_file()):
        raise InvalidInput("{path} is not a file that an export may replace. Choose another name.", path=target)


def require_same_export(call: Call, target: Path, format: Format, *, is_narrow: bool) -> None:
    """Only an export like this one gives up its name, as when a script runs again."""
    if not _has_content(target):
        return
    with target.open("rb") as file:
        beginning = file.read(200)
    in_window = call.translate("Choose another name, or force replacing it.")
    advice = "Choose another name, or use --force." if call.caller.via == "cli" else in_window
    if not beginning.startswith(tuple(_BEGINNINGS.values())):
        raise Conflict("{path} exists and is not an export. {advice}", path=target, advice=advice)
    if not beginning.startswith(_BEGINNINGS[format]) or (is_narrow and _is_wide(target, format)):
        raise Conflict("{path} is a fuller export, or one in another format. {advice}", path=target, advice=advice)


def put_beside(staged: Path, wanted: Path) -> Path:
    """Give a file that name or, if it is taken, the name with a number."""
    for path in _numbered(wanted):
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
            break
    return staged.replace(path)


def keep_earlier(target: Path, staged: Path) -> Path | None:
    """Move an earlier export to a name with its date, unless the new one says exactly the same."""
    if not _has_content(target) or filecmp.cmp(target, staged, shallow=False):
        return None
    made = datetime.fromtimestamp(target.stat().st_mtime, UTC)
    return put_beside(target, target.with_stem(f"{target.stem}-{made:%Y-%m-%d}"))


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in count(2))


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _is_wide(path: Path, format: Format) -> bool:
    """Whether an export shows that it is of more than one project."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as lines:
        if format == "jsonl":  # Every store has roles, and they are of no project.
            return any(line.startswith('{"type":"role"') for line in lines)
        if format == "markdown":
            return sum(line.startswith("## ") for line in lines) > 1
        try:
            return len({row["project"] for row in csv.DictReader(lines)}) > 1
        except csv.Error:
            return True
