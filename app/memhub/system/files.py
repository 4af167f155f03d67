"""Changing files safely among several processes."""

import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter
from pathlib import Path

from memhub.core.errors import HubError
from memhub.core.ids import ID_PATTERN, new_id

# About a second in all.
_REPLACE_WAITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4)


def write_atomically(
    path: Path, data: bytes, *, mode: int = 0o600, before_replace: Callable[[], None] | None = None
) -> None:
    """Replace a file so that a reader, or a crash, sees the old content or the new and nothing between.

    It writes through any link, and an existing file keeps its mode and owner.
    `before_replace` runs at the last moment, and may raise to leave the file as it was.
    """
    target = Path(os.path.realpath(path))
    staged = target.with_name(f".{target.name}.{new_id()}.tmp")
    try:
        if not _stage_unnamed(staged, data, mode, target):
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
            with os.fdopen(os.open(staged, flags, mode), "wb") as file:
                _fill(file, staged, data, target)
        replace_file(staged, target, before_replace)
    except BaseException:
        with suppress(OSError):
            staged.unlink()
        raise
    _sync_folder(target.parent)


def delete_staged(path: Path) -> None:
    """Delete what a killed `write_atomically` left beside this file. Nobody may be writing it now."""
    target = Path(os.path.realpath(path))
    with suppress(OSError):
        for other in target.parent.iterdir():
            if re.fullmatch(rf"\.{re.escape(target.name)}\.{ID_PATTERN}\.tmp", other.name):
                other.unlink()


def replace_file(source: Path, target: Path, before_each_try: Callable[[], None] | None = None) -> None:
    """On Windows a virus scanner or an indexer may hold either file for a moment."""
    for wait in (*_REPLACE_WAITS, None):
        if before_each_try:
            before_each_try()
        try:
            source.replace(target)
        except PermissionError:
            if wait is None:
                raise
            time.sleep(wait)
        else:
            return


def flush_to_disk(descriptor: int) -> None:
    if sys.platform == "darwin":  # There fsync leaves the data in the drive's cache.
        import fcntl

        with suppress(OSError):  # Network disks lack it.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def delete_tree(path: Path) -> None:
    """Delete a file, a link or a folder, even if read-only: Windows refuses such files, and git's objects are."""
    import shutil  # Hooks load this module.

    is_folder = path.is_dir() and not path.is_symlink()
    for each in (path, *(path.rglob("*") if is_folder else ())):
        with suppress(OSError):
            if not each.is_symlink():
                each.chmod(0o700)
    if is_folder:
        shutil.rmtree(path)
    else:
        path.unlink()


@contextmanager
def locked(path: Path, wait_seconds: float, busy: HubError) -> Iterator[None]:
    """Hold a lock file, or raise `busy` if another process keeps it for too long."""
    from filelock import FileLock, Timeout  # It is slow to import, and hooks load this module.

    try:
        held = FileLock(path, mode=0o600).acquire(timeout=wait_seconds)
    except Timeout:
        raise busy from None
    with held:
        yield


def _stage_unnamed(staged: Path, data: bytes, mode: int, target: Path) -> bool:
    """Linux can name a file once it is whole, so that a kill meanwhile leaves nothing. Not every disk allows it."""
    if sys.platform == "linux":
        with suppress(OSError), os.fdopen(os.open(staged.parent, os.O_WRONLY | os.O_TMPFILE, mode), "wb") as file:
            unnamed = Path(f"/proc/self/fd/{file.fileno()}")
            _fill(file, unnamed, data, target)
            os.link(unnamed, staged, src_dir_fd=file.fileno())  # Only with a descriptor does Python follow that link.
            return True
    return False


def _fill(file: BufferedWriter, path: Path, data: bytes, target: Path) -> None:
    _copy_permissions(target, path)
    file.write(data)
    file.flush()
    flush_to_disk(file.fileno())


def _copy_permissions(source: Path, destination: Path) -> None:
    try:
        status = source.stat()
    except FileNotFoundError:
        return
    destination.chmod(stat.S_IMODE(status.st_mode))
    if sys.platform != "win32":
        with suppress(PermissionError):
            os.chown(destination, status.st_uid, status.st_gid)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network disks cannot sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            flush_to_disk(descriptor)
        finally:
            os.close(descriptor)
