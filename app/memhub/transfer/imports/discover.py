"""Where other tools keep their memories on this computer, and which project a file of theirs belongs to."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memhub.core.paths import typed_path
from memhub.projects.resolve import identify_folder
from memhub.store.database import sql
from memhub.transfer.imports.detect import is_claude_notes

_INSTRUCTIONS = ("CLAUDE.md", "AGENTS.md", "GEMINI.md")


def stores() -> Iterator[tuple[str, Path]]:
    """The tool's name and the place of each."""
    home, claude = Path.home(), _moved("CLAUDE_CONFIG_DIR", "~/.claude")
    bridge = _moved("AGENT_MEMORY_BRIDGE_HOME", "~/.local/share/agent-memory-bridge")
    projects = [Path(row[0]) for row in sql("SELECT path FROM project_folder")]
    places = [
        ("ai-memory-hub", _moved("AI_MEMORY_DIR", "~/.ai-memory")),
        (
            "agent-memory-bridge",
            _moved("AGENT_MEMORY_BRIDGE_DB_PATH", _configured_bridge() or str(bridge / "bridge.db")),
        ),
        ("agent-memory-bridge", home / ".codex/mem-bridge/bridge.db"),
        ("shared-agent-memory", home / ".agent-memory/memory.json"),
        *(("shared-agent-memory", folder / ".shared-memory/memory.json") for folder in projects),
        *(("server-memory", path) for path in _server_memory_files(home)),
        *(("Claude Code", folder) for folder in sorted(claude.glob("projects/*/memory"))),
        ("Claude Code", claude / "CLAUDE.md"),
        ("Codex", _moved("CODEX_HOME", "~/.codex") / "AGENTS.md"),
        ("Gemini CLI", home / ".gemini/GEMINI.md"),
    ]
    return ((name, path) for name, path in dict.fromkeys(places) if os.path.exists(path))  # noqa: PTH110 - never raises


def project_of(path: Path) -> str | None:
    """For Markdown, which names no project: the one that it lies in or was written for."""
    folder = path if path.is_dir() else path.parent
    if is_claude_notes(folder):
        slug = folder.parent.name
        found = _unslugged(
            Path(f"{slug[0]}:/" if re.match(r"[A-Za-z]--", slug) else "/"), re.sub(r"^[A-Za-z]?-+", "", slug)
        )
        return str(found) if found else slug.rpartition("-")[2] or None
    if folder.parent == Path.home() and folder.name.startswith("."):
        return None
    project_ref = identify_folder(str(folder))
    is_project = project_ref and project_ref.place and (project_ref.place.git_folder or project_ref.find())
    return str(folder) if is_project or (project_ref and path.name in _INSTRUCTIONS) else None


def _unslugged(folder: Path, rest: str) -> Path | None:
    """Claude Code names a project by its path with a dash for every other sign, so the path has to be looked for."""
    with suppress(OSError):
        for child in folder.iterdir():
            slug = re.sub("[^A-Za-z0-9]", "-", child.name)
            if slug == rest and child.is_dir():
                return child
            if rest.startswith(f"{slug}-") and (found := _unslugged(child, rest[len(slug) + 1 :])):
                return found
    return None


def _server_memory_files(home: Path) -> Iterator[Path]:
    if named := os.environ.get("MEMORY_FILE_PATH"):
        yield Path(named)
    for cache in (".npm", "AppData/Local/npm-cache"):  # Unless told otherwise, it writes beside its own code.
        yield from (home / cache).glob("_npx/*/node_modules/@modelcontextprotocol/server-memory/dist/memory.json*")


def _configured_bridge() -> str | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        text = (Path.home() / ".config/agent-memory-bridge/config.toml").read_text(encoding="utf-8-sig")
        return str(tomllib.loads(text)["bridge"]["db_path"])
    return None


def _moved(variable: str, usual: str) -> Path:
    return typed_path(os.environ.get(variable) or usual)
