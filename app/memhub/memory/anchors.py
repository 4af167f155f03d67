"""Tying a memory to files, and noticing when they are gone or rewritten.

An anchor keeps a sample of the file's lines as hashes. Adding, moving or re-indenting lines leaves the sample
in place; only removing or changing most of what was there counts as a rewrite.
"""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any
from zlib import crc32

from memhub.core.call import Scope
from memhub.core.errors import InvalidInput
from memhub.core.paths import typed_path
from memhub.core.text import N_, Translate, fill
from memhub.memory.models import DOUBTS, Feedback, Memory
from memhub.projects.checkouts import Checkout
from memhub.projects.models import Project, project_root, survivor_of
from memhub.projects.place import locate
from memhub.store import people

MAX_FILES = 20
_SAMPLE_SIZE = 48
# Spacing and the style of quotes are a formatter's business, not a change of meaning.
_FORMATTING = b" \t'\""
_MAX_BYTES_READ = 2 * 1024 * 1024
_REWRITTEN_BELOW = 0.5
_GONE, _REWRITTEN = N_("{path} was deleted or moved"), N_("{path} was rewritten")

# Its `path`, a sample of its `lines`, and its `project` if that is not the memory's.
Anchor = dict[str, Any]


def make_anchors(files: Sequence[str], root: Path | None, folder: str | None) -> tuple[list[Anchor], list[str]]:
    """Anchors for the files that are in the project, and the names of those that are not."""
    if len(files) > MAX_FILES:
        raise InvalidInput("A memory can be tied to at most {limit} files. Name fewer.", limit=MAX_FILES)
    anchors: dict[str, Anchor] = {}
    missing = []
    for name in files:
        path = _inside(root, name, folder) if root else None
        if root is None or path is None:
            missing.append(name)
            continue
        relative = path.relative_to(root).as_posix()
        anchors[relative] = {"path": relative, "lines": _sample(path)}
    return list(anchors.values()), missing


def moved_anchors(anchors: list[Anchor], source: str | None, destination: str | None) -> list[Anchor]:
    """Files stay where they are when their memory moves, so an anchor names their project, unless the new has them."""
    root = project_root(destination, Scope()) if anchors else None
    return [
        {"path": each["path"], "lines": each["lines"]}
        if (root and _inside(root, each["path"], None)) or each.get("project", source) in (None, destination)
        else {"project": source} | each
        for each in anchors
    ]


class Staleness:
    """Why memories may no longer be true."""

    def __init__(self, scope: Scope, translate: Translate) -> None:
        self._scope = scope
        self._translate = translate
        self._roots: dict[str | None, list[str]] = {}

    def reasons(self, memory: Memory) -> list[str]:
        if memory.state != "active":
            return []
        return self.file_reasons(memory.project_id, memory.anchors) + _reported_reasons(memory, self._translate)

    def file_reasons(self, project_id: str | None, anchors: list[Anchor]) -> list[str]:
        changes = ((self._nearest(project_id, anchor)[1], anchor["path"]) for anchor in anchors)
        return [fill(self._translate(change), {"path": path}) for change, path in changes if change]

    def renewed(self, memory: Memory) -> list[Anchor]:
        """Its anchors, tied to the files as they are now, less those that are gone."""
        found = ((anchor, *self._nearest(memory.project_id, anchor)) for anchor in memory.anchors)
        return [
            anchor | {"lines": _sample(Path(root, anchor["path"]))} if root else anchor
            for anchor, root, change in found
            if change != _GONE
        ]

    def _nearest(self, project_id: str | None, anchor: Anchor) -> tuple[str | None, str]:
        """The folder in which the file has changed least, and how. With none on this device, nothing is known."""
        project_id = str(anchor["project"]) if "project" in anchor else project_id
        if project_id not in self._roots:
            self._roots[project_id] = self._roots_of(project_id)
        changes = ((root, _change(root, anchor)) for root in self._roots[project_id])
        return min(changes, key=lambda each: ("", _REWRITTEN, _GONE).index(each[1]), default=(None, ""))

    def _roots_of(self, project_id: str | None) -> list[str]:
        """One checkout of each repository, since a merged project has several. The caller's own comes first."""
        project_id = survivor_of(project_id) if project_id and Project.ever_with_id(project_id) else None
        if project_id is None or (own := project_root(project_id, self._scope)) is None:
            return []
        checkouts = Checkout.where("project_id = ? AND NOT is_gone ORDER BY seq DESC", project_id)
        by_repository = {each.root_commit or each.path: each.path for each in checkouts if Path(each.path).is_dir()}
        main = (place.main if (place := locate(str(own))) else own) if len(by_repository) > 1 else None
        its_own = next((each.root_commit or each.path for each in checkouts if Path(each.path) == main), None)
        return [str(own), *(path for key, path in by_repository.items() if main and key != its_own)]


def _change(root: str, anchor: Anchor) -> str:
    try:
        status = os.stat(f"{root}/{anchor['path']}")  # noqa: PTH116 - Home looks at thousands, and Path is slow
    except (OSError, ValueError):
        return _GONE
    return _change_at(root, anchor["path"], status.st_mtime_ns, status.st_size, tuple(anchor["lines"]))


@lru_cache(maxsize=20_000)
def _change_at(root: str, name: str, modified: int, size: int, sample: tuple[int, ...]) -> str:
    if (path := _inside(Path(root), name, None)) is None:
        return _GONE
    return _REWRITTEN if len(_line_hashes(path).intersection(sample)) < _REWRITTEN_BELOW * len(sample) else ""


_REPORTS = {"outdated": N_("{author} reported it as outdated"), "misleading": N_("{author} reported it as misleading")}


def _reported_reasons(memory: Memory, translate: Translate) -> list[str]:
    if not memory.feedback_score:
        return []
    reports = Feedback.where(f"memory_id = ? AND verdict IN {DOUBTS}", memory.id)
    return [
        fill(translate(_REPORTS[report.verdict]), {"author": people.shown(report.author)})
        + (f": {report.reason}" if report.reason else "")
        for report in reports
    ]


def _inside(root: Path, name: str, folder: str | None) -> Path | None:
    """The existing file or folder that `name` means, from the caller's folder or from the project's top."""
    for base in (folder or root, root):
        path = Path(os.path.realpath(typed_path(name.strip().replace("\\", "/"), str(base))))
        if path.is_relative_to(root) and os.path.exists(path):  # noqa: PTH110 - Path.exists raises on odd names
            return path
    return None


def _sample(path: Path) -> list[int]:
    return sorted(_line_hashes(path))[:_SAMPLE_SIZE]


def _line_hashes(path: Path) -> frozenset[int]:
    try:
        status = path.stat()
        return _read_line_hashes(path, status.st_mtime_ns, status.st_size) if path.is_file() else frozenset()
    except OSError:
        return frozenset()


@lru_cache(maxsize=256)
def _read_line_hashes(path: Path, modified: int, size: int) -> frozenset[int]:
    with path.open("rb") as file:
        bare = file.read(_MAX_BYTES_READ).removeprefix(b"\xef\xbb\xbf").translate(None, _FORMATTING)
    return frozenset([crc32(line) for line in bare.splitlines() if len(line) > 2])
