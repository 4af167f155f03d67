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
from memhub.core.text import N_, Translate, fill
from memhub.memory.models import DOUBTS, Feedback, Memory
from memhub.projects.models import project_root
from memhub.store import people

MAX_FILES = 20
_SAMPLE_SIZE = 48
# Spacing and the style of quotes are a formatter's business, not a change of meaning.
_FORMATTING = b" \t'\""
_MAX_BYTES_READ = 2 * 1024 * 1024
_REWRITTEN_BELOW = 0.5


def make_anchors(files: Sequence[str], root: Path | None, folder: str | None) -> tuple[list[dict[str, Any]], list[str]]:
    """Anchors for the files that are in the project, and the names of those that are not."""
    if len(files) > MAX_FILES:
        raise InvalidInput("A memory can be tied to at most {limit} files. Name fewer.", limit=MAX_FILES)
    anchors: dict[str, dict[str, Any]] = {}
    missing = []
    for name in files:
        path = _inside(root, name, folder) if root else None
        if root is None or path is None:
            missing.append(name)
            continue
        relative = path.relative_to(root).as_posix()
        anchors[relative] = {"path": relative, "lines": sorted(_line_hashes(path))[:_SAMPLE_SIZE]}
    return list(anchors.values()), missing


class Staleness:
    """Why memories may no longer be true."""

    def __init__(self, scope: Scope, translate: Translate) -> None:
        self._scope = scope
        self._translate = translate
        self._roots: dict[str | None, Path | None] = {}
        self._files: dict[tuple[Path, str], frozenset[int] | None] = {}

    def reasons(self, memory: Memory) -> list[str]:
        if memory.state != "active":
            return []
        return self.file_reasons(memory.project_id, memory.anchors) + _reported_reasons(memory, self._translate)

    def file_reasons(self, project_id: str | None, anchors: list[dict[str, Any]]) -> list[str]:
        if not anchors:
            return []
        if project_id not in self._roots:
            self._roots[project_id] = project_root(project_id, self._scope)
        root = self._roots[project_id]
        if root is None:  # The project is not checked out on this device, so nothing is known.
            return []
        changes = ((self._change(root, anchor), anchor["path"]) for anchor in anchors)
        return [fill(change, {"path": path}) for change, path in changes if change]

    def _change(self, root: Path, anchor: dict[str, Any]) -> str | None:
        """Many memories share a file, which is looked up once."""
        key = (root, anchor["path"])
        if key not in self._files:
            path = _inside(root, anchor["path"], None)
            self._files[key] = _line_hashes(path) if path else None
        lines, sample = self._files[key], anchor["lines"]
        if lines is None:
            return self._translate("{path} was deleted or moved")
        if sample and len(lines.intersection(sample)) < _REWRITTEN_BELOW * len(sample):
            return self._translate("{path} was rewritten")
        return None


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
        path = Path(os.path.realpath(Path(base, name.strip().replace("\\", "/"))))
        if path.is_relative_to(root) and os.path.exists(path):  # noqa: PTH110 - Path.exists raises on odd names
            return path
    return None


def _line_hashes(path: Path) -> frozenset[int]:
    try:
        status = path.stat()
        return _read_line_hashes(path, status.st_mtime_ns, status.st_size) if path.is_file() else frozenset()
    except OSError:
        return frozenset()


@lru_cache(maxsize=256)
def _read_line_hashes(path: Path, modified: int, size: int) -> frozenset[int]:
    with path.open("rb") as file:
        lines = file.read(_MAX_BYTES_READ).removeprefix(b"\xef\xbb\xbf").splitlines()
    bare = (line.translate(None, _FORMATTING) for line in lines)
    return frozenset(crc32(line) for line in bare if len(line) > 2)
