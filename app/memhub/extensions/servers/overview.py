"""Every server against every tool."""

import re
from typing import Annotated, Literal

from msgspec import Struct, structs

from memhub.clients.dialect import Transport
from memhub.clients.parts import Client
from memhub.configs.apply import planning
from memhub.core.call import Call
from memhub.core.errors import InvalidInput, NotFound
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.extensions.servers.definition import Definition, masked, one_line
from memhub.extensions.servers.edit import Editor
from memhub.extensions.servers.entries import write_entry
from memhub.extensions.servers.inventory import Inventory, KnownServer
from memhub.extensions.servers.project_servers import ProjectServer, ProjectServers
from memhub.extensions.servers.targets import copies_of

# "missing": it should be on, and the tool has lost it. "absent": the tool never had it.
State = Literal["on", "differs", "off", "missing", "absent", "unsupported", "unreadable"]


class InTool(Struct):
    client: str
    state: State
    # The names of what differs from the source's definition.
    differences: list[str] = []
    # Why the tool cannot have it.
    reason: str = ""


class ServerView(Struct):
    name: str
    transport: Transport | None
    # Its command line or address, with secrets masked. This and the next two are empty for an agent.
    summary: str
    # Names alone.
    env: list[str]
    headers: list[str]
    source: str | None
    imported: bool
    tools: list[InTool]


class ProjectServerView(Struct):
    """One that a tool has for one project only."""

    # For `server.show`, and the source of `server.enable`. It changes whenever the definition does.
    id: str
    name: str
    client: str
    folder: str
    file: str
    transport: Transport
    summary: str
    cwd: str
    env: list[str]
    headers: list[str]
    # The tools that have the same definition on for every project.
    copied_to: list[str]


class ShownProjectServer(ProjectServerView):
    """Its summary and `cwd` are those that a copy would have."""

    tools: list[InTool]


class ToolView(Struct):
    id: str
    name: str
    file: str


class Servers(Struct):
    servers: list[ServerView]
    tools: list[ToolView]
    # Files that could not be read, each with its line and cause.
    problems: list[str]
    # Import and sync leave these alone.
    project_servers: list[ProjectServerView]
    project_problems: list[str]


class Imported(Servers):
    ok: bool


@operation("server.list", Effect.READ)
def list_servers(call: Call) -> Servers:
    """List the MCP servers of every tool, and where each is on. Then those that a tool has for one project only.

    An agent is not told any server's command, address, environment or headers.
    """
    inventory = Inventory(call.home)
    in_projects = ProjectServers(call, inventory)
    return Servers(
        [_view(call, inventory, inventory.servers[name]) for name in sorted(inventory.servers, key=str.casefold)],
        [ToolView(client.id, client.name, str(inventory.files[client.id])) for client in inventory.installed],
        [fault.message(call.translate) for fault in inventory.faults.values()],
        [_project_view(call, inventory, server) for server in in_projects.servers],
        list(dict.fromkeys(fault.message(call.translate) for fault in in_projects.faults)),
    )


@operation("server.show", Effect.READ)
def show(call: Call, id: Annotated[str, Verbatim, "Its id, as 'memhub server list' shows it."]) -> ShownProjectServer:
    """Show a server that a tool has for one project only: what a copy would run, and which tools could have one."""
    inventory = Inventory(call.home)
    server = ProjectServers(call, inventory).server(id)
    view = _project_view(call, inventory, server, server.portable)
    return ShownProjectServer(
        **structs.asdict(view),
        tools=[
            InTool(client.id, "on") if client.id in view.copied_to else _offer(call, inventory, server, client)
            for client in inventory.installed
        ],
    )


@operation("server.import", Effect.WRITE, person_only=True, lock="manual")
def import_servers(
    call: Call, clients: Annotated[list[str] | None, "The tools' ids. Default: every tool."] = None
) -> Imported:
    """Have sync look after the servers that tools have now. No config is changed, and only names are stored."""
    with planning(call) as plan:
        editor = Editor(call, plan)
        ids = {client.id for client in editor.inventory.tools(clients or ["all"])}
        found = [server for server in editor.inventory.servers.values() if ids & server.copies.keys()]
        for server in found:
            editor.note(server)
        editor.finish("imported", "servers", dry_run=False)
    listed, names = list_servers(call), {server.name for server in found}
    problems = [fault.message(call.translate) for id, fault in editor.inventory.faults.items() if id in ids]
    imported = [view for view in listed.servers if view.name in names]
    left = [view for view in listed.project_servers if not clients or view.client in ids]
    return Imported(imported, listed.tools, problems, left, listed.project_problems, not problems)


def _visible(call: Call, definition: Definition) -> Definition:
    """Masking cannot tell a password of plain words from other arguments, and an agent needs none of this."""
    return definition if call.caller.is_person else Definition(definition.transport)


def _project_view(
    call: Call, inventory: Inventory, server: ProjectServer, definition: Definition | None = None
) -> ProjectServerView:
    definition = _visible(call, definition or server.definition)
    return ProjectServerView(
        server.id,
        server.name,
        server.client.id,
        str(server.folder),
        str(server.file),
        definition.transport,
        definition.summary,
        _shown_cwd(server, definition.cwd),
        list(map(one_line, definition.env)),
        list(map(one_line, definition.headers)),
        copies_of(inventory, server),
    )


def _shown_cwd(server: ProjectServer, cwd: str) -> str:
    return one_line(cwd if cwd in ("", str(server.folder)) else masked(cwd))


def _offer(call: Call, inventory: Inventory, server: ProjectServer, client: Client) -> InTool:
    if fault := inventory.faults.get(client.id):
        return InTool(client.id, "unreadable", reason=fault.message(call.translate))
    assert client.server
    # The name is the user's to change, so it rules out no tool.
    name = server.name if client.server.dialect.names.fullmatch(server.name) else re.sub(r"(?a)\W", "-", server.name)
    try:
        server.require_folder()
        write_entry(client, name or "-", server.portable)
    except (InvalidInput, NotFound) as error:
        return InTool(client.id, "unsupported", reason=error.message(call.translate))
    return InTool(client.id, "absent")


def _view(call: Call, inventory: Inventory, server: KnownServer) -> ServerView:
    source = server.source
    definition = _visible(call, source.definition) if source and source.definition else None
    return ServerView(
        server.name,
        definition.transport if definition else None,
        definition.summary if definition else "",
        list(definition.env) if definition else [],
        list(definition.headers) if definition else [],
        source.client.id if source else None,
        bool(server.source_id or server.wanted),
        [_in_tool(call, inventory, server, client) for client in inventory.installed],
    )


def _in_tool(call: Call, inventory: Inventory, server: KnownServer, client: Client) -> InTool:
    if fault := inventory.faults.get(client.id):
        return InTool(client.id, "unreadable", reason=fault.message(call.translate))
    if client.id in server.copies:
        differences = server.differences(client.id)
        if not call.caller.is_person:
            differences = list(dict.fromkeys(name.partition(".")[0] for name in differences))
        return InTool(
            client.id, ("differs" if differences else "on") if server.is_on(client.id) else "off", differences
        )
    if server.source is None or server.source.definition is None:
        return InTool(client.id, "unsupported")
    try:
        write_entry(client, server.name, server.source.definition)
    except InvalidInput as error:
        return InTool(client.id, "unsupported", reason=error.message(call.translate))
    return InTool(client.id, "missing" if client.id in server.wanted else "absent")
