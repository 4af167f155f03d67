"""Noticing that one of the store's files was replaced, as by a sync service or by copying a backup over it.

A note beside the store says which files were last in use, and each connection holds a shared lock on that note. So
a process that arrives knows whether others are still working on files that have since lost their names.
"""

import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import apsw

from memhub.core.errors import CannotWrite
from memhub.core.logs import log
from memhub.core.paths import Home
from memhub.store import journal
from memhub.store.backup_files import moment_for_name
from memhub.store.identity import file_number
from memhub.store.journal import Content
from memhub.store.sqlite import LOCK_WAIT_SECONDS, beside, checkpoint_on_close, look_at, size_of

# The note is rewritten in place, always at this length.
_NOTE_BYTES = 256


class LogIsElsewhere(CannotWrite):
    """Only another process still has the write-ahead log, so the store cannot even be read whole."""


class Numbers(NamedTuple):
    store: int | None
    journal: int | None
    shared: int | None


class Note(NamedTuple):
    numbers: Numbers
    # The store's size and time when `content` was read.
    stamp: list[int]
    content: Content
    salt: str


class Files:
    """The store's files, by name."""

    def __init__(self, home: Home) -> None:
        self.home, self.store = home, home.database
        self.journal, self.shared, self.note = (beside(self.store, suffix) for suffix in ("-wal", "-shm", "-open"))

    def numbers(self) -> Numbers:
        return Numbers(file_number(self.store), file_number(self.journal), file_number(self.shared))

    def read_note(self) -> Note | None:
        try:
            numbers, stamp, content, salt = json.loads(self.note.read_bytes())
            return Note(Numbers(*numbers), stamp, Content(*content), salt)
        except (OSError, ValueError, TypeError):
            return None

    def followed(self, note: Note) -> Note | None:
        """The note after any checkpoints since. None if the store is another file, or was overwritten with one."""
        if file_number(self.store) != note.numbers.store:
            return None
        stamp = stamp_of(self.store)
        if stamp == note.stamp or (now := journal.content_of(self.store)) is None:
            return note
        was = note.content
        if not now.uses_journal or now.file not in (was.file, str(note.numbers.store)) or now.changes < was.changes:
            return None
        return note._replace(stamp=stamp, content=now)

    def are_as(self, note: Note) -> bool:
        return self.numbers() == note.numbers and self.followed(note) is not None

    def are_in_use(self) -> bool:
        with suppress(FileNotFoundError), self.note.open("rb") as file:
            return not _lock(file.fileno(), is_shared=False)
        return False


class Watch:
    """A connection, and the files that it opened."""

    def __init__(self, files: Files, connection: apsw.Connection, note: Note) -> None:
        self.connection, self._files, self._note = connection, files, note
        self._held: int | None = None
        self._is_closed = False
        # Closing would otherwise write the log into whatever has been copied over the store.
        checkpoint_on_close(connection, False)
        with suppress(OSError):  # On a full disk there is no note.
            self._held = os.open(files.note, os.O_RDWR)
            while not _lock(self._held, is_shared=True):  # Someone is asking whether it is held.
                time.sleep(0.001)

    def __del__(self) -> None:
        if not sys.is_finalizing():  # Its thread has ended.
            self.close()

    def is_intact(self) -> bool:
        if self._files.numbers() != self._note.numbers:
            return False
        if stamp_of(self._files.store) == self._note.stamp:
            return True
        followed = self._files.followed(self._latest_note())
        if followed:
            self._keep(followed)
        return followed is not None

    def require_intact(self) -> None:
        if not self.is_intact():
            raise _was_replaced(self._files)

    def require_own_journal(self) -> None:
        """Under the write lock. A log that was overwritten keeps its number, but no longer says what we see."""
        files = self._files
        if self._has_noted_journal():
            return
        with closing(look_at(files.store)) as afresh:
            is_own = journal.last_activity(afresh) == journal.last_activity(self.connection)
        if not is_own:
            with _alone(files):
                if files.numbers() == self._note.numbers:
                    _retire(files, self._note, may_keep_journal=False)
            raise _was_replaced(files)

    def note_journal(self) -> None:
        """After a write, which may have started the log over."""
        if (salt := journal.salt_of(self._files.journal)) != self._note.salt:
            self._keep(self._latest_note()._replace(salt=salt))

    def close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        if self.is_intact():
            checkpoint_on_close(self.connection, self._has_noted_journal())
        else:
            with suppress(apsw.Error, OSError, CannotWrite):  # Whoever else has the log open will try again.
                self._rescue()
        if self._held is not None:  # First, or the log that closing deletes would look lost.
            os.close(self._held)
        self.connection.close()

    def _rescue(self) -> None:
        """If only the log has lost its name, what it holds can still be written to the store."""
        files = self._files
        with _alone(files):
            note = self._latest_note()
            if files.followed(note) and files.numbers().journal != note.numbers.journal:
                self.connection.set_busy_timeout(2000)
                self.connection.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_FULL)
                _retire(files, note, may_keep_journal=False)

    def _has_noted_journal(self) -> bool:
        salt = journal.salt_of(self._files.journal)
        return salt == self._note.salt or salt == self._latest_note().salt

    def _latest_note(self) -> Note:
        """Another process may have seen more of the same files."""
        note = self._files.read_note()
        return note if note and note.numbers == self._note.numbers else self._note

    def _keep(self, note: Note) -> None:
        self._note = note
        if self._held is not None:
            with suppress(OSError):
                os.lseek(self._held, 0, os.SEEK_SET)
                os.write(self._held, _encoded(note))


def watch(home: Home, open_store: Callable[[], apsw.Connection]) -> Watch:
    """Open the store, but never with a log or an index that is another file's."""
    files = Files(home)
    note = files.read_note()
    if note and files.are_as(note) and journal.salt_of(files.journal) == note.salt:
        connection = open_store()
        if files.numbers() == note.numbers:
            return Watch(files, connection, note)
        checkpoint_on_close(connection, False)
        connection.close()  # The last other connection has just closed, and taken its log along.
    with _alone(files):
        _settle(files)
        connection = open_store()
        note = files.read_note()
        if not (note and files.are_in_use() and files.are_as(note)):
            note = _write_note(files)
        return Watch(files, connection, note)


def settle(home: Home) -> None:
    """For those who read the store's file without opening the store."""
    files = Files(home)
    with suppress(OSError), _alone(files):  # Nothing can be moved on a read-only disk, nor harmed.
        _settle(files)


def stamp_of(path: Path) -> list[int]:
    try:
        status = path.stat()
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns]


def _settle(files: Files) -> None:
    note = files.read_note()
    if note is None:
        return
    # More than once, since the last connection may close and another open between the two questions.
    if all(files.are_in_use() and not files.are_as(note) for _ in range(3)):
        is_journal_lost = files.followed(note) and files.numbers().journal != note.numbers.journal
        if is_journal_lost and journal.is_whole(files.store, with_journal=False):
            raise LogIsElsewhere(
                "{path} was replaced or deleted while in use, and another program holds the latest changes. Close "
                "your AI tools and MemHub, so that they write them to the store, then try again.",
                path=files.journal,
            )
        _retire(files, note, may_keep_journal=True)
    elif not files.are_in_use():
        is_as_left = files.followed(note) and journal.salt_of(files.journal) == note.salt
        if not is_as_left and _has_foreign_journal(files, note):
            _set_journal_aside(files)


def _retire(files: Files, note: Note, *, may_keep_journal: bool) -> None:
    """Leave the processes that have the old files open with none that is still the store's."""
    files.shared.unlink(missing_ok=True)  # From here on, none of them acknowledges a write.
    numbers = files.numbers()
    if not may_keep_journal or _has_foreign_journal(files, note):
        _set_journal_aside(files)
    elif numbers.journal == note.numbers.journal:
        _put_copy_in_place(files.journal)
    if numbers.store == note.numbers.store:
        _put_copy_in_place(Path(os.path.realpath(files.store)))
    files.note.unlink(missing_ok=True)  # They keep their locks on it, and the next note is a new file.


def _has_foreign_journal(files: Files, note: Note) -> bool:
    if not size_of(files.journal) or journal.belongs(files.store):
        return False
    # A store that is damaged in itself keeps its log, which has the latest changes.
    return file_number(files.store) != note.numbers.store or journal.is_whole(files.store, with_journal=False)


def _set_journal_aside(files: Files) -> None:
    files.shared.unlink(missing_ok=True)
    if size_of(files.journal):
        kept = shutil.move(files.journal, files.home.folder("damaged", moment_for_name()) / files.journal.name)
        log(files.home, f"A write-ahead log that does not belong to {files.store} was set aside as {kept}")
    files.journal.unlink(missing_ok=True)


def _put_copy_in_place(path: Path) -> None:
    staged = path.with_name(f"{path.name}.partial")
    try:
        staged.touch(mode=0o600)
        shutil.copyfile(path, staged)
        with staged.open("rb+") as file:
            os.fsync(file.fileno())
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def _write_note(files: Files) -> Note:
    stamp, content = stamp_of(files.store), journal.content_of(files.store)
    note = Note(files.numbers(), stamp, content or Content(), journal.salt_of(files.journal))
    try:
        with os.fdopen(os.open(files.note, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(_encoded(note))
    except OSError:  # The disk is full. No note is better than one that is out of date.
        with suppress(OSError):
            files.note.unlink()
    return note


def _encoded(note: Note) -> bytes:
    return json.dumps(note).encode().ljust(_NOTE_BYTES)


@contextmanager
def _alone(files: Files) -> Iterator[None]:
    """One process at a time moves the files. The folder is what is locked, which needs no room on the disk."""
    if sys.platform == "win32":
        yield
        return
    folder, deadline = os.open(files.note.parent, os.O_RDONLY), time.monotonic() + LOCK_WAIT_SECONDS
    try:
        while not _lock(folder, is_shared=False):
            if time.monotonic() > deadline:
                raise CannotWrite(
                    "Another program has locked {path}, so nothing was saved. Try again, or close that program.",
                    path=files.store,
                )
            time.sleep(0.002)
        yield
    finally:
        os.close(folder)


def _lock(descriptor: int, *, is_shared: bool) -> bool:
    """False if another holds it. Windows needs no lock, since an open file cannot be replaced there."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_NB | (fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX))
        except OSError as error:  # Some network disks have no such locks.
            return not isinstance(error, BlockingIOError)
    return True


def _was_replaced(files: Files) -> CannotWrite:
    return CannotWrite(
        "{path} was replaced while in use, so this was not saved. Try again. If a service syncs the data folder, "
        "move the folder out of it.",
        path=files.store,
    )
