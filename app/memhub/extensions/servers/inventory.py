"""Which tool has which server, read afresh from the tools' files."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from memhub.clients.catalog import CLIENTS, find_client
from memhub.clients.connection import connection_in_view, noted_connections
from memhub.clients.content import SERVER_NAME
from memhub.clients.parts import Client
from memhub.clients.status import is_installed
from memhub.configs.document import Document
from memhub.configs.plan import Plan
from memhub.core.errors import HubError, InvalidInput, NotFound, as_hub_error, unknown
from memhub.core.paths import Home
from memhub.extensions.servers.definition import Definition
from memhub.extensions.servers.disabled import aside_files, read_aside
from memhub.extensions.servers.entries import is_switched_off, read_entry

NOTE_PREFIX = "server:"
# "disabled" is the tool's own switch; "aside" is ours.
CopyState = Literal["on", "disabled", "aside"]


@dataclass(frozen=True, repr=False)
class Copy:
    """One tool's entry for one server."""

    client: Client
    state: CopyState
    entry: Any
    definition: Definition | None


@dataclass
class KnownServer:
    name: str
    copies: dict[str, Copy] = field(default_factory=dict)
    # Once imported: the tools that should have it, and the one whose definition the others get.
    wanted: list[str] = field(default_factory=list)
    source_id: str | None = None

    @property
    def source(self) -> Copy | None:
        """The chosen one while it is in use; a copy that is off may hold a key that has since been replaced."""
        usable = [copy for copy in self.copies.values() if copy.definition]
        return min(usable, key=lambda copy: (copy.state != "on", copy.client.id != self.source_id), default=None)

    def is_on(self, client: str) -> bool:
        return client in self.copies and self.copies[client].state == "on"

    def differences(self, client: str) -> list[str]:
        copy, source = self.copies.get(client), self.source
        if copy and copy.definition and source and source.definition:
            return copy.definition.differences(source.definition)
        return []


class Inventory:
    def __init__(self, home: Home) -> None:
        self.files: dict[str, Path] = {}
        # Those of the files that could be read.
        self.documents: dict[str, Document] = {}
        self.installed: list[Client] = []
        # By tool, or by the path of a set-aside file.
        self.faults: dict[str, HubError] = {}
        self.servers: dict[str, KnownServer] = {}
        plan = Plan()
        self.connected_folders = [str(noted.folder) for noted in noted_connections(plan, home) if noted.folder]
        for path in aside_files(home):
            self._read_aside(path)
        for client in CLIENTS.values():
            self._read_tool(plan, home, client)
        for server in self.servers.values():
            note = plan.notes.get(NOTE_PREFIX + server.name, {})
            server.wanted, server.source_id = list(note.get("clients", ())), note.get("source")

    def server(self, name: str) -> KnownServer:
        if name == SERVER_NAME:
            raise InvalidInput("That is MemHub's own server. Connect or disconnect the tool instead.")
        if name in self.servers:
            return self.servers[name]
        if self.faults:
            cause = next(iter(self.faults.values()))
            raise NotFound("No readable config has a server '{name}'. {cause}", name=name[:80], cause=cause)
        raise unknown("server", name, self.servers)

    def tools(self, names: list[str]) -> list[Client]:
        if names == ["all"]:
            return self.installed
        clients = list({client.id: client for client in map(find_client, names)}.values())
        for client in clients:
            if client.id not in self.files:
                raise InvalidInput("{name} is set up by hand. Add the server in its own settings.", name=client.name)
        return clients

    def _read_tool(self, plan: Plan, home: Home, client: Client) -> None:
        if client.server is None:
            return
        connection = connection_in_view(plan, home, client)
        if (path := connection.server_file) is None:
            return
        self.files[client.id] = path
        entries = {}
        try:
            document = plan.draft(path, client.server.format).document
            entries = document.members(client.server.key)
            self.documents[client.id] = document
        except (HubError, OSError) as error:
            self.faults[client.id] = as_hub_error(error)
        for name, entry in entries.items():
            if isinstance(name, str) and name != SERVER_NAME and isinstance(entry, dict):
                self._add(client, name, "disabled" if is_switched_off(entry) else "on", entry)
        if is_installed(connection) or any(client.id in server.copies for server in self.servers.values()):
            self.installed.append(client)

    def _read_aside(self, path: Path) -> None:
        try:
            aside = read_aside(path)
            self._add(find_client(aside.client), aside.name, "aside", aside.entry)
        except HubError as error:
            self.faults[str(path)] = error

    def _add(self, client: Client, name: str, state: CopyState, entry: Any) -> None:
        server = self.servers.setdefault(name, KnownServer(name))
        server.copies[client.id] = Copy(client, state, entry, read_entry(client, entry))
