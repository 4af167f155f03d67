"""Where the app keeps its passing files while the data folder's disk is full or read-only. No data goes there."""

import errno
import os
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

from memhub.core.paths import Home

# Linux keeps the first in memory, so it has room when the only disk has none. `tempfile` would write to find a place.
_PLACES = ("XDG_RUNTIME_DIR", "TMPDIR", "TEMP")


def spare_home(home: Home, *, create: bool = True) -> Home:
    """Raises `OSError` if there is none."""
    name = sha256(os.fsencode(os.path.realpath(home.root))).hexdigest()[:16]
    root = Path(next(filter(None, map(os.environ.get, _PLACES)), "/tmp"), f"memhub-{name}")
    if create:
        root.mkdir(mode=0o700, exist_ok=True)
    owner = root.lstat().st_uid
    # In /tmp, another account may have come first.
    if sys.platform != "win32" and owner != os.getuid():
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(root))
    return Home(root)


def writable_folder(home: Home, name: str) -> Path:
    """That folder of the home if it takes a write, else of the spare one."""
    try:
        folder = home.folder(name)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"\0")
    except OSError:
        return spare_home(home).folder(name)
    return folder
