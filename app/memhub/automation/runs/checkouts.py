"""The folder that a job works in, seen through git: its exact files at any moment, and what changed between two."""

import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from memhub.automation.models import Workspace
from memhub.core.call import Call
from memhub.core.errors import Unavailable
from memhub.core.paths import Home
from memhub.projects.models import folders_of
from memhub.projects.place import locate
from memhub.system.git import finish_git, start_git

_TIMEOUT_SECONDS = 300
_SETTINGS = ("core.quotePath=false", "commit.gpgSign=false")
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--no-relative")
# MemHub's own snapshots and inbox are nobody's work.
_NOT_OURS = ("--", ":/", ":(top,exclude,glob)**/.memhub/**")
_MAX_PLAIN_FILES, _MAX_PLAIN_BYTES = 20_000, 500 * 1024 * 1024


class Change(NamedTuple):
    path: str
    # A, M or D.
    status: str
    added: int
    removed: int


@dataclass(frozen=True)
class Checkout:
    folder: Path
    # For a folder that is not a repository: a private one that stands in, so that nothing is added to the folder.
    stand_in: Path | None = None
    # Set if it is a worktree of ours.
    branch: str | None = None

    def git(self, *arguments: str, variables: Mapping[str, str] | None = None) -> str:
        place = {"GIT_DIR": str(self.stand_in), "GIT_WORK_TREE": str(self.folder)} if self.stand_in else {}
        try:
            git = start_git(self.folder, *arguments, settings=_SETTINGS, variables=place | dict(variables or {}))
            finished = finish_git(git, _TIMEOUT_SECONDS)
            cause = (finished.stderr or finished.stdout).decode(errors="replace").strip()[-600:]
            if finished.returncode == 0:
                return finished.stdout.decode(errors="replace")
        except OSError as error:
            cause = str(error)
        raise Unavailable("git {verb} failed in {path}: {cause}", verb=arguments[0], path=self.folder, cause=cause)

    def revision(self, name: str) -> str | None:
        try:
            return self.git("rev-parse", "--verify", "--quiet", name).strip()
        except Unavailable:
            return None

    def snapshot(self) -> str:
        """The id of a tree with the files as they are, less the ignored ones. The user's index is not touched."""
        index = self.folder / self.git("rev-parse", "--git-path", "index").strip()
        with tempfile.TemporaryDirectory() as scratch:
            own = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
            if index.exists():
                shutil.copy2(index, own["GIT_INDEX_FILE"])
            self.git("add", "--all", variables=own)
            return self.git("write-tree", variables=own).strip()

    def changes(self, base: str, tree: str) -> list[Change]:
        fields = self.git("diff", *_PLAIN_DIFF, "--raw", "--numstat", "-z", base, tree, *_NOT_OURS).split("\0")[:-1]
        count = len(fields) // 3  # A status and a path for each file, and then a line of numbers for each.
        numbers = [[int(n) if n.isdecimal() else 0 for n in line.split("\t")[:2]] for line in fields[2 * count :]]
        return [Change(fields[2 * i + 1], fields[2 * i][-1], *numbers[i]) for i in range(count)]

    def diff(self, base: str, tree: str) -> str:
        prefixes = ("--src-prefix=a/", "--dst-prefix=b/")
        return self.git("diff", *_PLAIN_DIFF, *prefixes, "--full-index", base, tree, *_NOT_OURS)

    def text(self, tree: str, path: str) -> str:
        return self.git("cat-file", "blob", f"{tree}:{path}") if self.revision(f"{tree}:{path}") else ""

    def top(self) -> Path:
        return Path(self.git("rev-parse", "--show-toplevel").strip())

    def record(self, tree: str, author: str, message: str) -> str | None:
        """The commit that holds exactly this tree. One is made only on a branch of ours."""
        if self.branch and self.git("rev-parse", "--symbolic-full-name", "HEAD").strip() != f"refs/heads/{self.branch}":
            raise Unavailable("{path} has left its branch {branch}. Switch back.", path=self.folder, branch=self.branch)
        if self.revision("HEAD^{tree}") == tree:
            return self.revision("HEAD")
        if not self.branch:
            return None
        identity = {"GIT_AUTHOR_NAME": author, "GIT_COMMITTER_NAME": "MemHub"}
        identity |= dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "memhub@localhost")
        commit = self.git("commit-tree", tree, "-p", "HEAD", "-m", message, variables=identity).strip()
        self.git("reset", "--quiet", commit)
        return commit

    def restore(self, tree: str) -> None:
        """In a worktree of ours, take out what a check or a reader has left since this tree."""
        if self.branch and (now := self.snapshot()) != tree:
            self.git("read-tree", now)
            self.git("read-tree", "--reset", "-u", tree)
            self.git("reset", "--quiet")


def root_of(home: Home, workspace: Workspace) -> Path | None:
    """The user's checkout. None if the project has none on this computer."""
    known = [workspace.root, *(folders_of(workspace.project_id) if workspace.project_id else ())]
    found = (Path(path) for path in known if path and Path(path).is_dir())
    return next((path for path in found if not path.resolve().is_relative_to(home.root.resolve())), None)


def place_of(home: Home, workspace: Workspace) -> str:
    """The same for any two workspaces whose jobs would share files."""
    return str((None if workspace.is_isolated else root_of(home, workspace)) or workspace.id)


def is_repository(folder: Path | None) -> bool:
    return bool(folder and (place := locate(str(folder))) and place.git_folder)


def existing(home: Home, workspace: Workspace) -> Checkout:
    """Its worktree if it has one by now, else the user's checkout, else a scratch folder."""
    root = root_of(home, workspace)
    if workspace.path:
        if not Path(workspace.path).is_dir():
            raise Unavailable("The worktree {path} is gone. Remove it in MemHub too.", path=workspace.path)
        return Checkout(Path(workspace.path), branch=workspace.branch)
    if root and is_repository(root):
        return Checkout(root)
    if root is None and workspace.root:
        raise Unavailable("The folder {path} is gone. Add the project's present folder.", path=workspace.root)
    return _plain(home, root or home.folder("work", workspace.id))


def prepared(call: Call, workspace: Workspace, title: str) -> Checkout:
    """The same, after making the worktree if one is wanted."""
    if not workspace.is_isolated or workspace.path:
        return existing(call.home, workspace)
    root = root_of(call.home, workspace)
    if root is None or not is_repository(root) or not (base := Checkout(root).revision("HEAD")):
        raise Unavailable("A worktree needs a git repository with a commit. Make one, or run without isolation.")
    origin, top = Checkout(root), call.home.folder("worktrees") / workspace.id
    slug = re.sub(r"[^a-z0-9]+", "-", title.lower())[:40].strip("-")
    branch = workspace.branch or f"memhub/{slug}-{workspace.id}".replace("/-", "/")
    if not (top / ".git").exists():  # After a crash, or a removal, the worktree or its branch is already there.
        has_branch = origin.revision(f"refs/heads/{branch}")
        origin.git(
            "worktree", "add", "--force", *([str(top), branch] if has_branch else ["-b", branch, str(top), base])
        )
    workspace.base = workspace.base or Checkout(top).revision("HEAD")
    workspace.path, workspace.branch = str(top / origin.git("rev-parse", "--show-prefix").strip()), branch
    workspace.root = str(root)
    with call.transaction():
        workspace.store()
    return existing(call.home, workspace)


def _plain(home: Home, folder: Path) -> Checkout:
    size = 0
    for count, path in enumerate(folder.rglob("*")):
        with suppress(FileNotFoundError):  # An editor's or a build's passing file.
            size += path.lstat().st_size
        if count > _MAX_PLAIN_FILES or size > _MAX_PLAIN_BYTES:
            raise Unavailable("{path} is too large to follow without git. Make it a repository.", path=folder)
    checkout = Checkout(folder, home.folder("stand-ins") / sha256(os.fsencode(folder)).hexdigest()[:16])
    checkout.git("init", "--quiet")
    return checkout


class Diff(Struct):
    diff: str
