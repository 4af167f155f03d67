"""What a file's name and place say about it: what kind of source it is, and whose project."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memhub.projects.checkouts import all_checkouts
from memhub.projects.models import UNFILED, survivor_of
from memhub.projects.resolve import identify_folder

SUFFIXES = (".md", ".markdown", ".mdc")
# Below a project's top, or below the folder that they apply to.
INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", "QWEN.md")
RULE_FILES = (".cursorrules", ".windsurfrules", ".clinerules", ".claude/CLAUDE.md", ".github/copilot-instructions.md")
RULE_FOLDERS = (
    ".cursor/rules",
    ".claude/rules",
    ".github/instructions",
    ".windsurf/rules",
    ".kiro/steering",
    ".clinerules",
)
DECISION_FOLDERS = ("adr", "adrs", "decisions", "decision-records", "architecture-decisions")
MEMORY_BANK, BEADS = "memory-bank", ".beads"
_MOST_FILES = 20_000
_CLAUDE_WORKTREE = re.compile(r"[/\\]\.claude[/\\]worktrees[/\\].*|--claude-worktrees-.*")


def files_in(folder: Path, *, is_deep: bool = False) -> list[Path]:
    is_deep = is_deep or applies_in(folder) is not None or folder.name.lower() in DECISION_FOLDERS
    found = folder.rglob("*") if is_deep else folder.iterdir()
    shown = (path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))
    return sorted(islice((path for path in shown if path.suffix.lower() in SUFFIXES and path.is_file()), _MOST_FILES))


def applies_in(path: Path) -> Path | None:
    """For an instruction file or a folder of rules: the folder that it speaks of."""
    for place in (path, *path.parents):
        for name in (*RULE_FOLDERS, *(RULE_FILES if place == path else ())):
            if place.as_posix().endswith(f"/{name}"):
                return place.parents[name.count("/")]
    return path.parent if path.name.casefold() in map(str.casefold, (*INSTRUCTIONS, "AGENTS.override.md")) else None


def is_claude_notes(folder: Path) -> bool:
    return folder.name == "memory" and folder.parent.parent.name == "projects"


def is_gemini_notes(folder: Path) -> bool:
    return folder.name == "memory" and folder.parent.parent.name == "tmp" and folder.parents[2].name == ".gemini"


def project_of(path: Path) -> str | None:
    """For a source that names no project: the one that it lies in or was written for. Unfiled if that is not known."""
    folder = path if path.is_dir() else path.parent
    if is_claude_notes(folder):
        return _of_claude_notes(folder.parent)
    if is_gemini_notes(folder):
        with suppress(OSError, ValueError):
            return at_folder((folder.parent / ".project_root").read_text(encoding="utf-8").strip())
        return UNFILED
    spoken_of = applies_in(path) or _owner_of(folder)
    home = Path.home()
    if home in (spoken_of, folder) or (folder.is_relative_to(home) and _is_tools_own(folder.relative_to(home))):
        return None
    project_ref = identify_folder(str(spoken_of or folder))
    if not (project_ref and project_ref.place):
        return None
    return str(project_ref.place.root) if spoken_of or project_ref.place.git_folder or project_ref.find() else None


def at_folder(folder: str) -> str:
    """The project of a folder that another tool has named, though it may since have gone."""
    folder = _CLAUDE_WORKTREE.sub("", folder)
    if Path(folder).is_absolute() and Path(folder).is_dir():
        return folder
    known = {survivor_of(each.project_id) for each in all_checkouts() if each.path == folder and not each.is_gone}
    return str(known.pop()) if len(known) == 1 else UNFILED


def _is_tools_own(below_home: Path) -> bool:
    return below_home.parts[0] in (
        ".claude",
        ".codex",
        ".gemini",
        ".qwen",
        ".cursor",
        ".config",
        ".copilot",
        ".agent-memory",
    )


def _owner_of(folder: Path) -> Path | None:
    if folder.name in (MEMORY_BANK, BEADS, ".shared-memory"):
        return folder.parent
    if folder.name.lower() in DECISION_FOLDERS:
        return next(each for each in folder.parents if each.name.lower() not in ("doc", "docs", "architecture"))
    return None


def _of_claude_notes(folder: Path) -> str:
    """Claude Code names the folder by the project's path, with a dash for every other sign."""
    slug = _CLAUDE_WORKTREE.sub("", folder.name)
    named = (
        _CLAUDE_WORKTREE.sub("", path)
        for path in (*_folders_of_transcripts(folder), *(each.path for each in all_checkouts()))
    )
    if known := next((path for path in named if _slug(path) == slug), None):
        return at_folder(known)
    top = Path(f"{slug[0]}:/" if re.match(r"[A-Za-z]--", slug) else "/")
    found = list(_unslugged(top, slug[len(_slug(str(top))) :])) if top.is_absolute() else []
    return str(found[0]) if len(found) == 1 else UNFILED


def _folders_of_transcripts(folder: Path) -> Iterator[str]:
    for transcript in islice(folder.glob("*.jsonl"), 5):
        with suppress(OSError, ValueError), transcript.open("rb") as file:
            if found := re.search(rb'"cwd": ?("(?:[^"\\]|\\.)*")', file.read(256 * 1024)):
                yield json.loads(found[1])


def _unslugged(folder: Path, rest: str) -> Iterator[Path]:
    with suppress(OSError):
        for child in folder.iterdir():
            if _slug(child.name) == rest and child.is_dir():
                yield child
            elif rest.startswith(f"{_slug(child.name)}-"):
                yield from _unslugged(child, rest[len(child.name) + 1 :])


def _slug(path: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", path)
