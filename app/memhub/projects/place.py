"""What the disk says about a folder: its repository, its remote and its first commit. Only the last needs git."""

import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from memhub.core.paths import typed_path
from memhub.projects.addresses import local_path, normalise_remote

_CATCH_ALL_FOLDERS = ("Desktop", "Documents", "Downloads", "桌面", "文档", "下载")
_ONEDRIVE = re.compile(r"OneDrive( - |$)")
_TEMPORARY_FOLDERS = ("/tmp", "/private/tmp", "/var/tmp")
_SYSTEM_FOLDER_VARIABLES = ("SYSTEMROOT", "PROGRAMFILES", "LOCALAPPDATA")
_MAX_CLONES_OF_CLONES = 4


@dataclass(frozen=True)
class Place:
    """A folder that can be a project."""

    # The checkout that the caller is in. For a worktree, `main` is the checkout that it branched from.
    root: Path
    main: Path
    git_folder: Path | None = None
    # Its remote, as `host/owner/name` or as a folder. A clone of another checkout has that checkout's.
    source: str = ""
    # Changes when the repository is replaced or its config is edited. Empty without a repository.
    stamp: str = ""

    @property
    def name(self) -> str:
        return folder_name(self.main)

    @property
    def remote(self) -> str | None:
        """The source, unless that is a folder."""
        return self.source if self.source and not Path(self.source).is_absolute() else None

    @property
    def is_clone(self) -> bool:
        """Whether its history began somewhere else."""
        try:
            with (self.git_folder or self.main / ".git").joinpath("logs", "HEAD").open("rb") as log:
                return b"\tclone: " in log.readline()
        except OSError:
            return False

    def root_commit(self, known: str | None = None) -> str | None:
        """Its first commit. One that is `known` holds while the repository has it, whatever branch is out."""
        if self.git_folder is None:
            return None
        try:
            return _root_commit(self.root, self.stamp, known)
        except LookupError:
            return None

    def key(self, root_commit: str | None) -> str:
        """What other devices know its project by. Empty if nothing would tell it from another's."""
        if self.remote:
            return f"remote:{self.remote}"
        if not root_commit:
            return ""
        original = repository_at(Path(self.source)) if self.source else self
        if self.source and (original is None or original.main == original.git_folder):
            return f"commit:{root_commit}@{folder_name(Path(self.source)).lower()}"
        # A clone that was cut loose shares its first commit with everything else made from that template.
        return "" if original and original.is_clone else f"commit:{root_commit}"


def locate(folder: str) -> Place | None:
    """The repository that holds `folder`, else the folder itself; None for home and system folders."""
    path = Path(os.path.realpath(typed_path(folder)))
    if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on odd names
        return None
    home = Path(os.path.realpath(Path.home()))
    for candidate in (path, *path.parents):
        if holds(candidate, home):  # A dotfiles repository in the home folder owns nothing below it.
            break
        if git_folder := _git_folder(candidate / ".git"):
            return _repository(candidate, git_folder, 0)
        if candidate.suffix == ".git" and (bare := repository_at(candidate)):
            return bare
    return None if _is_catch_all(path, home) else Place(path, path)


def repository_at(folder: Path, hops: int = 0) -> Place | None:
    """The checkout or bare repository that is this very folder."""
    if git_folder := _git_folder(folder / ".git"):
        return _repository(folder, git_folder, hops)
    if (git_folder := _git_folder(folder)) and (git_folder / "objects").is_dir():
        return _repository(git_folder, git_folder, hops)
    return None


def folder_name(folder: Path) -> str:
    return folder.name.removesuffix(".git") or folder.parent.name


def same_folder(first: Path, second: Path) -> bool:
    """Whether two paths are one folder, as when they differ in case on a disk that ignores it."""
    if str(first).casefold() != str(second).casefold():
        return False
    try:
        return first == second or first.samefile(second)
    except OSError:
        return False


def holds(folder: Path, inner: Path) -> bool:
    """Whether `inner` is `folder` or lies in it."""
    return same_folder(folder, Path(*inner.parts[: len(folder.parts)]))


def _is_catch_all(path: Path, home: Path) -> bool:
    """Folders where a client is started for want of a project."""
    # OneDrive takes them in.
    tops = [home, *(folder for folder in (path, path.parent) if folder.parent == home and _ONEDRIVE.match(folder.name))]
    exact = [top / name for top in tops for name in ("", *_CATCH_ALL_FOLDERS)]
    exact += [Path(os.path.realpath(name)) for name in (*_TEMPORARY_FOLDERS, os.environ.get("TMPDIR", "/"))]
    if path == path.parent or holds(path, home) or any(same_folder(path, folder) for folder in exact):
        return True
    system = [Path(os.environ[name]) for name in _SYSTEM_FOLDER_VARIABLES if os.environ.get(name)]
    is_scratch = "TEMP" in os.environ and holds(Path(os.environ["TEMP"]), path.parent)
    return not is_scratch and any(holds(folder, path) for folder in (*system, Path("/Applications")))


def _git_folder(entry: Path) -> Path | None:
    """The folder that holds the repository's objects and config, which its worktrees share."""
    try:
        if entry.is_file():
            entry = entry.parent / _read(entry).removeprefix("gitdir:").strip()
        if (entry / "commondir").is_file():
            entry /= _read(entry / "commondir").strip()
        return Path(os.path.realpath(entry)) if (entry / "HEAD").is_file() else None
    except (OSError, ValueError):
        return None


def _repository(root: Path, git_folder: Path, hops: int) -> Place:
    main = root  # As for a submodule.
    if git_folder.name.startswith("."):
        main = git_folder.parent
    elif git_folder.suffix == ".git":  # A bare repository with worktrees.
        main = git_folder
    try:
        config = git_folder / "config"
        stamp = str(config.stat().st_mtime_ns)
        return Place(root, main, git_folder, _source(_remote_url(_read(config)), main, hops), stamp)
    except OSError:
        return Place(root, main, git_folder)


def _remote_url(config: str) -> str:
    """That of `origin`, else of the remote that a branch follows, else of the first."""
    urls: dict[str, str] = {}
    for name, body in re.findall(r'^\s*\[remote "([^"]+)"\]((?:(?!^\s*\[).)*)', config, re.M | re.S):
        if url := re.search(r'^\s*url\s*=\s*"?([^"\r\n]+)', body, re.M | re.I):
            urls.setdefault(name, url[1].strip().replace("\\\\", "\\"))
    followed = re.findall(r"^[ \t]*remote[ \t]*=[ \t]*(\S+)", config, re.M)
    return next((urls[name] for name in ("origin", *followed, *urls) if name in urls), "")


def _source(url: str, main: Path, hops: int) -> str:
    if not url:
        return ""
    if remote := normalise_remote(url):
        return remote
    folder = Path(os.path.realpath(typed_path(local_path(url), str(main))))
    original = repository_at(folder, hops + 1) if hops < _MAX_CLONES_OF_CLONES else None
    # A bare repository's own remote says only what it was forked from.
    if original is None or original.main == original.git_folder:
        return str(folder)
    return original.source or str(original.main)


@lru_cache(maxsize=64)
def _root_commit(root: Path, stamp: str, known: str | None) -> str:
    from memhub.system.git import git_output  # The MCP server loads this module as it starts.

    if known and git_output(root, "cat-file", "-t", "--", known):
        return known
    commits = (git_output(root, "rev-list", "--max-parents=0", "--first-parent", "HEAD") or "").split()
    if not commits:
        raise LookupError  # Not cached: the first commit may come at any moment.
    return commits[-1]


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
