"""What a program from an installer does before anything else."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from memhub.core.errors import Unavailable
from memhub.system.installation import BUILD_FILE

# dpkg deletes a build's folder a moment before the new package puts it back.
_UPGRADE_SECONDS = 10


def prepare() -> None:
    forget_bootloader()
    sys.meta_path.insert(0, SameBuild(Path(__file__).parent.parent / BUILD_FILE))


def forget_bootloader() -> None:
    """Git, AI tools and the browser must load their own libraries, and another MemHub must start afresh."""
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]
    if sys.platform == "linux":  # The loader has read it already, for this process.
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    elif sys.platform == "win32":
        import ctypes

        # Children inherit the folder that the bootloader set, but not one that is added this way.
        os.add_dll_directory(str(Path(__file__).parents[2]))
        ctypes.windll.kernel32.SetDllDirectoryW(None)


class SameBuild:
    """Stops a process that outlives its files from loading another version's, as on macOS it would."""

    def __init__(self, marker: Path, patience: float = _UPGRADE_SECONDS) -> None:
        self._marker, self._patience = marker, patience
        self._built = self._read()

    def find_spec(self, *_: object) -> None:
        deadline = time.monotonic() + self._patience
        while (built := self._read()) is None and time.monotonic() < deadline:
            time.sleep(0.1)
        if built != self._built:
            self._patience = 0
            raise Unavailable("MemHub was upgraded or removed while this was running. Restart the tool that uses it.")

    def _read(self) -> int | None:
        with suppress(OSError):
            return self._marker.stat().st_mtime_ns
        return None
