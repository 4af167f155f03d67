"""Listing the files of a folder, a ZIP file or a git repository."""

import os
import re
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from memhub.core.call import Call
from memhub.core.errors import InvalidInput, NotFound, Unavailable
from memhub.extensions.skills.package import LITTER, MANIFEST, Member, Package, read_package, require_safe_path
from memhub.projects.addresses import normalise_remote
from memhub.system.git import failure_cause, finish_git, start_git

_GIT_URL = re.compile(r"(?:https?|ssh|git|file)://[^\s-].*|\w[\w.-]*@\w[\w.-]*:\S+")
_GITHUB_PAGE = re.compile(r"(https://github\.com/[^/]+/[^/]+)/(?:tree|blob)/([^/]+)/?(.*?)(?:/?SKILL\.md)?")
_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]*:[^/\s]*@|(?<=https://)[^/\s]*@|(?<=http://)[^/\s]*@|\?\S*")
_MAX_LISTED = 50_000
_GIT_SECONDS = 120
_MADE_ON_WINDOWS = 0


def fetch(call: Call, source: str, which: str, ref: str) -> tuple[Package, dict[str, str]]:
    """The skill, and the arguments that fetch it again."""
    source = source.strip().strip('"')
    if page := _GITHUB_PAGE.fullmatch(source):
        source, ref, which = page[1], ref or page[2], which or page[3]
    if _GIT_URL.fullmatch(source):
        again = {"source": _CREDENTIALS.sub("", source), "which": which, "ref": ref}
        return _from_git(call, source, which, ref), again
    path = call.path(source).absolute()
    if path.name.lower() == MANIFEST.lower():
        path = path.parent
    if not source or not path.exists():
        raise NotFound(
            "'{text}' is not a folder, a ZIP file or a git URL. Check it and try again.",
            text=_CREDENTIALS.sub("", source)[:200],
        )
    if ref:
        raise InvalidInput("A branch or tag goes only with a git URL. Leave it out.", name="ref")
    package = read_package(list(_folder_members(path)), which) if path.is_dir() else _from_zip(path, which)
    return package, {"source": str(path), "which": which, "ref": ""}


def is_same_source(first: dict[str, str], second: dict[str, str]) -> bool:
    """Whether two sets of `fetch`'s arguments lead to one skill, on whichever branch."""
    places = {normalise_remote(each["source"]) or each["source"].rstrip("/") for each in (first, second)}
    # A skill's folder may be given by its path, by its name, or not at all.
    short, long = sorted((each["which"].replace("\\", "/").strip("/") for each in (first, second)), key=len)
    return len(places) == 1 and (not short or f"/{long}".endswith(f"/{short}"))


def _folder_members(root: Path) -> Iterator[Member]:
    listed = 0
    for folder, folders, files in os.walk(root):
        yield from (_folder(Path(folder, name).relative_to(root).as_posix()) for name in folders)
        folders[:] = [name for name in folders if name.lower() not in LITTER]
        if (listed := listed + len(folders) + len(files)) > _MAX_LISTED:
            raise _too_many_files()
        for path in (Path(folder, name) for name in (*folders, *files)):
            status = path.lstat()
            is_junction = getattr(status, "st_reparse_tag", 0) == getattr(stat, "IO_REPARSE_TAG_MOUNT_POINT", None)
            if is_junction or not stat.S_ISDIR(status.st_mode):
                is_executable = None if os.name == "nt" else bool(status.st_mode & 0o100)
                name = path.relative_to(root).as_posix()
                yield Member(name, status.st_size, stat.S_ISREG(status.st_mode), is_executable, path.read_bytes)


def _folder(path: str) -> Member:
    return Member(f"{path}/", 0, False, False, bytes)


def _from_zip(path: Path, which: str) -> Package:
    try:
        if not path.is_file():
            raise zipfile.BadZipFile
        # macOS writes names as UTF-8 without saying so.
        with zipfile.ZipFile(path, metadata_encoding="utf-8") as archive:
            if len(archive.infolist()) > _MAX_LISTED:
                raise _too_many_files()
            return read_package(list(_zip_members(archive)), which)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise InvalidInput(
            "{path} is not a ZIP file that can be read: it may be damaged, have a password, or have names that are not "
            "UTF-8. "
            "Unpack it, and install the folder.",
            path=path,
        ) from None


def _zip_members(archive: zipfile.ZipFile) -> Iterator[Member]:
    def read(info: zipfile.ZipInfo) -> bytes:
        # Only these two methods stop at the size that was checked; others may inflate without bound.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile
        with archive.open(info) as file:
            return file.read(info.file_size + 1)

    for info in archive.infolist():
        name = info.filename.replace("\\", "/").removeprefix("./")  # Windows PowerShell writes backslashes.
        if name.endswith("/"):
            yield _folder(name[:-1])
        elif name:
            require_safe_path(name)
            mode = info.external_attr >> 16
            is_regular = stat.S_IFMT(mode) in (0, stat.S_IFREG)
            is_executable = bool(mode & 0o100) if mode and info.create_system != _MADE_ON_WINDOWS else None
            yield Member(name, info.file_size, is_regular, is_executable, partial(read, info))


def _from_git(call: Call, url: str, which: str, ref: str) -> Package:
    """A bare clone is never checked out, so no hook, filter or submodule can run."""
    with tempfile.TemporaryDirectory(prefix="memhub-skill-", ignore_cleanup_errors=True) as folder:
        branch = [f"--branch={ref}"] if ref else []
        _git(folder, "clone", "--quiet", "--bare", "--depth=1", "--template=", *branch, "--", url, ".")
        members = []
        for line in _git(folder, "--git-dir=.", "ls-tree", "-rlz", "HEAD").split(b"\0")[:-1]:
            facts, _, path = line.decode(errors="surrogateescape").partition("\t")
            mode, kind, id, size = facts.split()
            if kind == "blob":
                read = partial(_git, folder, "--git-dir=.", "cat-file", "blob", id)
                members.append(Member(path, int(size), mode != "120000", mode == "100755", read))
            else:
                call.notice("The submodule {path} was left out.", path=path)
        return read_package(members, which)


def _git(folder: str, *arguments: str) -> bytes:
    try:
        git = start_git(Path(folder), *arguments, variables={"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"})
    except FileNotFoundError:
        raise Unavailable("Git is not installed. Install it, or download the skill as a ZIP file.") from None
    finished = finish_git(git, _GIT_SECONDS)
    if finished.returncode:
        raise InvalidInput(
            "Git could not fetch the skill ({cause}). Check the address and your access to it.",
            cause=_CREDENTIALS.sub("", failure_cause(finished.stderr)),
            name="source",
        )
    return finished.stdout


def _too_many_files() -> InvalidInput:
    return InvalidInput("It holds too many files to search. Give the skill's own folder.")
