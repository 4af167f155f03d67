"""Folders without a repository: which hold projects, which belong to a tool, and when one was made."""

import os
import re
import sys
from itertools import islice
from pathlib import Path

from memhub.projects.place import holds

_MAX_ENTRIES = 300
_MANIFESTS = (
    *("package.json", "pyproject.toml", "setup.py", "requirements.txt", "Cargo.toml", "go.mod", "pom.xml"),
    *("build.gradle", "Gemfile", "composer.json", "pubspec.yaml", "mix.exs", "CMakeLists.txt", "Makefile"),
)
_NAMES_OF_PARTS = ("src", "lib", "test", "tests", "docs", "scripts", "build", "dist", "assets")
_NAMES_OF_COLLECTIONS = ("code", "dev", "git", "github", "projects", "repos", "src", "work", "workspace", "workspaces")
_PROGRAM_FOLDERS = ("/bin", "/etc", "/nix/store", "/opt", "/snap", "/usr", "/var/lib/flatpak", "/Library")
_PROGRAM_FOLDERS_AT_HOME = ("appdata", "applications", "snap")
# Below ~/Library, these hold the user's own files.
_CLOUD_FOLDERS = ("CloudStorage", "Mobile Documents")


def subfolders(folder: Path) -> list[Path]:
    return [Path(entry.path) for entry in _entries(folder) if entry.is_dir()]


def holds_projects(folder: Path) -> bool:
    """Whether a folder is a collection, such as ~/code, rather than one piece of work."""
    if _has_manifest(folder):
        return False
    inner = (each for each in subfolders(folder) if each.name not in _NAMES_OF_PARTS)
    return folder.name.lower() in _NAMES_OF_COLLECTIONS or any(
        os.path.lexists(each / ".git") or _has_manifest(each) for each in inner
    )


def is_part_of(folder: Path, outer: Path, *, has_projects: bool) -> bool:
    """Whether a subfolder is evidently part of the work in `outer`, which may be known to have projects in it."""
    is_usual_part = folder.parts[len(outer.parts)] in _NAMES_OF_PARTS
    has_own_files = not has_projects and any(entry.is_file() for entry in _entries(outer))
    return _has_manifest(outer) or ((is_usual_part or has_own_files) and not holds_projects(outer))


def is_tools_own(folder: Path, tool: str) -> bool:
    """Whether it is where a program is installed or keeps its settings, as many a tool starts its servers in."""
    home = Path(os.path.realpath(Path.home()))
    below_home = folder.parts[len(home.parts) :] if holds(home, folder) else ()
    if below_home and (below_home[0].startswith(".") or below_home[0].lower() in _PROGRAM_FOLDERS_AT_HOME):
        return True
    if below_home[:1] == ("Library",) and not set(below_home) & set(_CLOUD_FOLDERS):
        return True
    if any(part.startswith(".mount_") for part in folder.parts) or re.search(r"\.app[/\\]Contents", str(folder)):
        return True
    for above in (folder, *folder.parents[:3]):  # An Electron app, such as Cursor, Kiro or LM Studio.
        if any(os.path.lexists(above / "resources" / name) for name in ("app.asar", "app/package.json")):
            return True
    is_named_for_it = _letters(folder.name) == _letters(tool) != ""
    is_among_programs = not below_home and any(holds(Path(each), folder) for each in _PROGRAM_FOLDERS)
    return (is_named_for_it or is_among_programs) and not _has_manifest(folder)


def birth(folder: Path) -> str:
    """When the folder was made, which tells it from an earlier one at its path. Empty if the disk does not say."""
    if sys.platform != "linux":
        status = folder.stat()
        return f"{getattr(status, 'st_birthtime', status.st_ctime):.6f}"
    import ctypes  # Python has no statx before 3.15, and the inode of a deleted folder is used again at once.

    at_cwd, wants_birth, found = -100, 0x800, ctypes.create_string_buffer(256)
    statx = getattr(ctypes.CDLL(None), "statx", None)
    if statx is None or statx(at_cwd, os.fsencode(folder), 0, wants_birth, found) != 0:
        return ""
    return found.raw[80:92].hex() if int.from_bytes(found.raw[:4], sys.byteorder) & wants_birth else ""


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [entry for entry in islice(entries, _MAX_ENTRIES) if not entry.name.startswith(".")]
    except OSError:
        return []


def _has_manifest(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in _MANIFESTS)


def _letters(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.lower())
