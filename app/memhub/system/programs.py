"""Finding a program by its name."""

import os
import sys


def find_program(name: str, search_path: str | None = None) -> str | None:
    """Only in the PATH's absolute folders.

    Windows, and `shutil.which` there, look in the current folder first. That may be a repository with a `git.exe`.
    """
    extensions = [""]
    if sys.platform == "win32":
        known = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
        extensions = [""] if name.lower().endswith(tuple(filter(None, known))) else list(filter(None, known))
    listed = (os.environ.get("PATH", os.defpath) if search_path is None else search_path).split(os.pathsep)
    # Listing the tools tries hundreds of paths, and pathlib is slow to make them.
    folders = [""] if os.path.dirname(name) else filter(os.path.isabs, (each.strip('"') for each in listed))  # noqa: PTH120
    found = (os.path.join(folder, name + extension) for folder in folders for extension in extensions)  # noqa: PTH118
    return next((path for path in found if os.path.isfile(path) and os.access(path, os.X_OK)), None)  # noqa: PTH113
