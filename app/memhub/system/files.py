"""Changing files safely among several processes."""

import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memhub.core.errors import HubError
from memhub.core.ids import new_id


def write_atomically(
    path: Path, data: bytes, *, mode: int = 0o600, before_replace: Callable[[], None] | None = None
) -> None:
    """Replace a file so that a reader, or a crash, sees the old content or the new and nothing between.

    It writes through any link, and an existing file keeps its mode and owner.
    `before_replace` runs at the last moment, and may raise to leave the file as it was.
    """
    target = Path(os.path.realpath(path))
    staged = target.with_name(f".{target.name}.{new_id()}.tmp")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        with os.fdopen(os.open(staged, flags, mode), "wb") as file:
            _copy_permissions(target, staged)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if before_replace:
            before_replace()
        staged.replace(target)
    except BaseException:
        with suppress(OSError):
            staged.unlink()
        raise
    _sync_folder(target.parent)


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
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
