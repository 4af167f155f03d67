"""The inbox: a folder of JSON lines, for tools that can write a file and nothing more."""

from collections import Counter
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from memhub.core.call import Call, Caller
from memhub.core.errors import HubError, Unavailable
from memhub.core.operation import Effect, operation
from memhub.memory.remember import remember
from memhub.store.database import change, empty_journal, sql
from memhub.system.files import locked
from memhub.transfer.inbox.file import Line, Span, blank_out, read_lines, retire_if_due
from memhub.transfer.inbox.line import fit_to_keep, is_whole, understand
from memhub.transfer.models import InboxReceipt, InboxReject

_LINES_PER_TRANSACTION = 25
# Each file's state when the background job last read it, so that an idle pass costs one `stat`.
_read_at: dict[Path, tuple[int, int, int]] = {}


class Ingested(Struct):
    saved: int = 0
    # Lines that said what a memory already says.
    already_known: int = 0
    set_aside: int = 0
    # Lines that are only half written.
    waiting: int = 0


class Reject(Struct):
    created_at: str
    file: str
    number: int
    reason: str
    line: str


class Inbox(Struct):
    folder: str
    # Lines that have not been taken in yet.
    waiting: int
    set_aside: int
    rejects: list[Reject]


class Cleared(Struct):
    cleared: int


@operation("inbox.ingest", Effect.WRITE, lock="manual")
def ingest(call: Call) -> Ingested:
    """Save the lines that tools have appended to the inbox. The app does this by itself."""
    counts: Counter[str] = Counter()
    failure = None
    busy = Unavailable("Another program is reading the inbox. Try again when it is done.")
    with locked(call.home.folder() / "inbox.lock", 60, busy):
        for path in _files(call):
            try:
                _ingest_file(call, path, counts)
            except FileNotFoundError:  # Its writer took it away.
                continue
            except OSError as error:  # One unusable file must not hold up the others.
                failure = error
    if failure:
        raise failure
    return Ingested(**counts)


@operation("inbox.show", Effect.READ)
def show(call: Call, *, limit: Annotated[int, Meta(ge=1, le=1000), "The most set-aside lines to list."] = 20) -> Inbox:
    """Show where the inbox is, how many lines wait, and the latest that were set aside, with their reasons."""
    latest = InboxReject.where("1 ORDER BY seq DESC LIMIT ?", limit)
    return Inbox(
        str(call.home.folder("inbox")),
        sum(map(_count_waiting, _files(call))),
        InboxReject.count(),
        [Reject(row.created_at, row.file, row.number, row.reason, row.line) for row in latest],
    )


@operation("inbox.clear", Effect.DESTROY, person_only=True)
def clear(call: Call) -> Cleared:
    """Erase the lines that were set aside."""
    call.after_commit.append(empty_journal)
    return Cleared(change("DELETE FROM inbox_reject"))


def _files(call: Call) -> list[Path]:
    # A link is left alone: reading a file here wipes it.
    found = (path for path in call.home.folder("inbox").iterdir() if path.suffix.lower() == ".jsonl")
    return sorted(path for path in found if path.is_file() and not path.is_symlink())


def _count_waiting(path: Path) -> int:
    with suppress(FileNotFoundError):  # It has just been retired, or its writer took it away.
        return sum(1 for _ in read_lines(path))
    return 0


def _ingest_file(call: Call, path: Path, counts: Counter[str]) -> None:
    status = path.stat()
    state = (status.st_ino, status.st_size, status.st_mtime_ns)
    if call.caller.via == "background" and _read_at.get(path) == state:
        retire_if_due(path)
        return
    path.open("r+b").close()  # Take nothing from a file that could not be wiped afterwards.
    name = fit_to_keep(path.name)
    _wipe_consumed(call, path, name)
    with closing(read_lines(path)) as lines:
        while batch := list(islice(lines, _LINES_PER_TRANSACTION)):
            ready = [line for line in batch if line.is_ended or is_whole(line.text)]
            if ready:
                with call.transaction():
                    for line in ready:
                        counts[_take(call, name, line)] += 1
                        InboxReceipt(file=name, **line.span._asdict()).insert_row()
                _wipe_consumed(call, path, name)
            counts["waiting"] += len(batch) - len(ready)
    _read_at[path] = state
    retire_if_due(path)


def _take(call: Call, file: str, line: Line) -> str:
    """Save one line or set it aside, and say which."""
    try:
        entry = understand(line.text)
        saved = call.on_behalf_of(Caller(entry.author, "inbox")).run(remember, **entry.arguments)
    except HubError as error:
        if error.retryable:  # The fault is the store's, so the line stays where it is.
            raise
        InboxReject(
            file=file, number=line.number, reason=fit_to_keep(str(error)), line=fit_to_keep(line.text)
        ).insert_row()
        call.touch("set aside", "inbox", None)
        return "set_aside"
    return "saved" if saved.created else "already_known"


def _wipe_consumed(call: Call, path: Path, name: str) -> None:
    """Blank the lines that have a receipt. After a crash, this is what keeps them from being saved twice."""
    if spans := [Span(*row) for row in sql("SELECT start, size, digest FROM inbox_receipt WHERE file = ?", name)]:
        blank_out(path, spans)
        with call.transaction():
            sql("DELETE FROM inbox_receipt WHERE file = ?", name)
