"""Choosing one project's server as the source for other tools. Nothing else ever copies one."""

from memhub.clients.content import SERVER_NAME
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput, NotFound
from memhub.extensions.servers.inventory import Inventory, KnownServer
from memhub.extensions.servers.project_servers import ProjectServer, ProjectServers


def named_server(call: Call, inventory: Inventory, name: str) -> KnownServer:
    """One that tools have for every project."""
    try:
        return inventory.server(name)
    except NotFound:
        if any(server.name == name for server in ProjectServers(call, inventory).servers):
            raise NotFound(
                "{server} is only a project's server, which MemHub never edits. To copy it, read its command in "
                "'memhub server list' and give its id to 'memhub server enable' as --source.",
                server=name,
            ) from None
        raise


def server_to_hold(inventory: Inventory, name: str, chosen: ProjectServer) -> KnownServer:
    """A name stands for one server in all tools, or a later sync would put one in the other's place."""
    if name == SERVER_NAME or not name.strip() or not name.isprintable():
        raise InvalidInput("A server cannot be called '{name}'. Choose another name.", name=name[:80])
    server = inventory.servers.get(name) or KnownServer(name)
    for copy in server.copies.values():
        if copy.definition is None or copy.definition.differences(chosen.portable):
            raise Conflict(
                "{tool} has another server called {server}. Give this one a different name.",
                tool=copy.client.name,
                server=name,
            )
    return server


def copies_of(inventory: Inventory, chosen: ProjectServer) -> list[str]:
    """The tools that have this very definition on for every project, under any name."""
    ids = [
        id
        for server in inventory.servers.values()
        for id, copy in server.copies.items()
        if copy.state == "on"
        and (found := copy.definition)
        # What anchoring leaves alone comes first, since that looks at the disk.
        and (found.url, found.words[1:]) == (chosen.definition.url, chosen.definition.words[1:])
        and not found.differences(chosen.portable)
    ]
    return list(dict.fromkeys(ids))
