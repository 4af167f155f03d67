"""Every AI tool that MemHub knows. To add one, add its entry to a module here; docs/contributing.md has the rest."""

from memhub.clients.catalog import apps, editors, terminal
from memhub.clients.parts import Client
from memhub.core.errors import unknown
from memhub.core.tool_names import tool_id

CLIENTS = {client.id: client for client in (*terminal.CLIENTS, *editors.CLIENTS, *apps.CLIENTS)}
_ALIASES = {"claude": "claude-code", "chatgpt": "codex", "chatgpt-desktop": "codex", "agy": "antigravity"}


def find_client(name: str) -> Client:
    """By id, or by name however it is spaced."""
    wanted = tool_id(name) or "-".join(name.lower().replace("_", " ").split())
    for client in CLIENTS.values():
        if _ALIASES.get(wanted, wanted) in (client.id, client.name.lower().replace(" ", "-")):
            return client
    raise unknown("tool", name, CLIENTS)
