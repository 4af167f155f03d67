"""Where other tools keep their memories on this computer."""

import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memhub.core.call import Call
from memhub.core.paths import typed_path
from memhub.extensions.servers.inventory import Inventory
from memhub.extensions.servers.project_servers import ProjectServers
from memhub.store.database import sql
from memhub.transfer.imports import places
from memhub.transfer.imports.formats import markdown

# Each folder takes some forty looks at the disk.
_MOST_FOLDERS = 50
_DOCUMENTS = ("", "doc/", "docs/", "docs/architecture/", "doc/architecture/")


def stores(call: Call) -> Iterator[tuple[str, Path]]:
    """The tool's name and the place of each."""
    home, claude, codex = Path.home(), _moved("CLAUDE_CONFIG_DIR", "~/.claude"), _moved("CODEX_HOME", "~/.codex")
    bridge = _moved("AGENT_MEMORY_BRIDGE_HOME", "~/.local/share/agent-memory-bridge")
    projects = [Path(row[0]) for row in sql("SELECT path FROM project_folder ORDER BY seq DESC LIMIT ?", _MOST_FOLDERS)]
    found = [
        ("ai-memory-hub", _moved("AI_MEMORY_DIR", "~/.ai-memory")),
        (
            "agent-memory-bridge",
            _moved("AGENT_MEMORY_BRIDGE_DB_PATH", _configured_bridge() or str(bridge / "bridge.db")),
        ),
        ("agent-memory-bridge", home / ".codex/mem-bridge/bridge.db"),
        ("shared-agent-memory", home / ".agent-memory/memory.json"),
        *(("shared-agent-memory", folder / ".shared-memory/memory.json") for folder in projects),
        *(("server-memory", path) for path in _server_memory_files(call, home)),
        ("claude-mem", _moved("CLAUDE_MEM_DATA_DIR", "~/.claude-mem") / "claude-mem.db"),
        ("engram", _moved("ENGRAM_DATA_DIR", "~/.engram") / "engram.db"),
        *(("basic-memory", folder) for folder in basic_memory_projects()),
        *(("Claude Code", folder) for folder in sorted(claude.glob("projects/*/memory"))),
        *(("Claude Code", claude / name) for name in ("CLAUDE.md", "rules")),
        *(("Codex", codex / name) for name in ("AGENTS.md", "memories")),
        *(("Gemini CLI", path) for path in (home / ".gemini/GEMINI.md", *sorted(home.glob(".gemini/tmp/*/memory")))),
        *(each for folder in projects for each in _in_project(folder)),
    ]
    first_names = {path: name for name, path in reversed(found)}
    paths = dict.fromkeys(path for _, path in found)
    return ((first_names[path], path) for path in paths if os.path.exists(path))  # noqa: PTH110 - never raises


def basic_memory_projects() -> dict[Path, str]:
    """Each one's folder and name."""
    found = {_moved("BASIC_MEMORY_HOME", "~/basic-memory"): "main"}
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        listed = json.loads((Path.home() / ".basic-memory/config.json").read_bytes())["projects"]
        found |= {typed_path(each if isinstance(each, str) else each["path"]): name for name, each in listed.items()}
    return found


def below(folder: Path) -> list[str]:
    """The sources in a project's folder that importing the folder itself does not read."""
    if places.applies_in(folder) or markdown.is_basic_memory(folder):
        return []
    nested = (path for depth in ("*", "*/*") for name in places.INSTRUCTIONS for path in folder.glob(f"{depth}/{name}"))
    found = {*(path for _, path in _in_project(folder)), *nested} - set(markdown.files_of(folder))
    names = (path.relative_to(folder).as_posix() for path in found if os.path.exists(path))  # noqa: PTH110
    return sorted(name for name in names if not name.startswith("node_modules/"))


def _in_project(folder: Path) -> Iterator[tuple[str, Path]]:
    for name in (*places.INSTRUCTIONS, *places.RULE_FILES, *places.RULE_FOLDERS):
        yield name, folder / name
    yield from (("ADR", folder / f"{above}{name}") for above in _DOCUMENTS for name in places.DECISION_FOLDERS)
    yield "Cline", folder / places.MEMORY_BANK
    yield "beads", folder / places.BEADS / "issues.jsonl"


def _server_memory_files(call: Call, home: Path) -> Iterator[Path]:
    inventory = Inventory(call.home)
    everywhere = (copy.definition for server in inventory.servers.values() for copy in server.copies.values())
    definitions = [*filter(None, everywhere), *(each.portable for each in ProjectServers(call, inventory).servers)]
    for environment in (os.environ, *(each.env for each in definitions)):
        named = Path(os.path.expandvars(environment.get("MEMORY_FILE_PATH", ""))).expanduser()
        if named.is_absolute():
            yield named
    for cache in (".npm", "AppData/Local/npm-cache"):  # A relative path, or none, is beside its own code.
        yield from (home / cache).glob("_npx/*/node_modules/@modelcontextprotocol/server-memory/dist/*.json*")


def _configured_bridge() -> str | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        text = (Path.home() / ".config/agent-memory-bridge/config.toml").read_text(encoding="utf-8-sig")
        return str(tomllib.loads(text)["bridge"]["db_path"])
    return None


def _moved(variable: str, usual: str) -> Path:
    return typed_path(os.environ.get(variable) or usual)
