"""What a skill had at its source, and a tool's copy of it will lack."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from memhub.core.text import Text
from memhub.extensions.skills.models import SkillFile

# Left out, since they are large and made for one computer, though a script may need them.
DEPENDENCIES = frozenset({"node_modules", ".venv"})
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_PATH = re.compile(r"(?<![\w./\\-])(?:\$\{\w+\}|[\w.-]+)(?:[/\\][\w.-]+)+")
_PLUGIN_ROOTS = ("${CLAUDE_PLUGIN_ROOT}", "CLAUDE_PLUGIN_ROOT/")
_OWN_ROOT = "${CLAUDE_SKILL_DIR}/"
_SHOWN = 8


def find_gaps(files: dict[str, SkillFile], not_taken: list[str], beside: set[str]) -> Iterator[Text]:
    """`not_taken` are the other paths in the skill's folder, and `beside` those in the rest of its source."""
    folders = {_up_to_dependencies(path) for path in not_taken}
    if left_out := folders - {str(parent) for path in (*files, *folders) for parent in PurePosixPath(path).parents}:
        yield Text(
            "These folders were left out: {paths}. If the skill needs them, set them up in each tool's copy.",
            paths=_some(left_out),
        )
    if pointers := {name for name, file in files.items() if file.content.startswith(_LFS_POINTER)}:
        yield Text(
            "These files are only Git LFS pointers: {paths}. Clone the repository with Git LFS, and install that "
            "folder.",
            paths=_some(pointers),
        )
    mentioned = ((name, path) for name, file in files.items() for path in _paths_in(file.content))
    if outside := {path for name, path in mentioned if _leaves(name, path) or (path in beside and path not in files)}:
        yield Text(
            "The skill mentions files outside its folder, which tools do not get: {paths}. "
            "If it needs them, move them into it.",
            paths=_some(outside),
        )


def _up_to_dependencies(path: str) -> str:
    parts = path.strip("/").split("/")
    return "/".join(parts[: next((n for n, part in enumerate(parts, 1) if part.lower() in DEPENDENCIES), None)])


def _paths_in(content: bytes) -> set[str]:
    found = () if b"\0" in content else _PATH.findall(content.decode(errors="replace"))
    return {path.replace("\\", "/").rstrip(".").removeprefix("./") for path in found}


def _leaves(name: str, path: str) -> bool:
    """Whether this path, as the file of that name means it, is outside the skill."""
    base = "" if path.startswith(_OWN_ROOT) else posixpath.dirname(name)
    target = posixpath.normpath(posixpath.join(base, path.removeprefix(_OWN_ROOT)))
    return path.startswith(_PLUGIN_ROOTS) or target.startswith("../")


def _some(paths: set[str]) -> list[str]:
    return [path[:120] for path in sorted(paths)[:_SHOWN]] + ["…"] * (len(paths) > _SHOWN)
