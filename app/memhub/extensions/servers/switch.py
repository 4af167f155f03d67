"""Switching servers on and off, and making the tools agree."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Annotated

from msgspec import Struct

from memhub.clients.catalog import CLIENTS, find_client
from memhub.clients.connect import Failure
from memhub.clients.parts import Client
from memhub.configs.apply import ShownChange, planning
from memhub.core.call import Call
from memhub.core.errors import Conflict, HubError, InvalidInput, NotFound
from memhub.core.inputs import Verbatim
from memhub.core.operation import DryRun, Effect, operation
from memhub.extensions.servers.edit import Editor
from memhub.extensions.servers.entries import Unsupported
from memhub.extensions.servers.inventory import NOTE_PREFIX, KnownServer
from memhub.extensions.servers.project_servers import ProjectServers
from memhub.extensions.servers.targets import named_server, server_to_hold

Name = Annotated[str, Verbatim, "The server's name, as 'memhub server list' shows it."]
AnyName = Annotated[str, Verbatim, "The server's name. Default: every server."]
Tools = Annotated[list[str], "The tools' ids, or 'all' for every tool that is installed."]
To = Annotated[list[str] | None, "Also give it to these tools, or to 'all', except where it was switched off."]
Source = Annotated[str, "The tool whose definition the others get, from now on."]
Chosen = Annotated[str, Verbatim, "The id of a project's server in 'memhub server list'. It is copied under this name."]
Force = Annotated[bool, "Replace definitions that differ from the source's."]


class ServerChanges(Struct):
    ok: bool
    dry_run: bool
    changes: list[ShownChange]
    # For `client.undo`.
    receipt: str | None
    # Conflicts, and tools that were left as they are.
    failures: list[Failure]


@operation("server.enable", Effect.WRITE, person_only=True, lock="manual")
def enable(call: Call, name: Name, clients: Tools, *, source: Chosen = "", dry_run: DryRun = False) -> ServerChanges:
    """Switch a server on in tools. Each gets back its own entry, or else a copy in its own format."""
    with planning(call) as plan:
        editor = Editor(call, plan)
        failures: list[Failure] = []
        inventory, copied = editor.inventory, None
        if source:
            if not clients:
                raise InvalidInput("Choose at least one tool.")
            chosen = ProjectServers(call, inventory).server(source)
            server, copied = server_to_hold(inventory, name, chosen), chosen.as_source()
            if chosen.portable.cwd != chosen.definition.cwd:
                call.notice("{server} relies on its project's folder, so it always starts there.", server=name)
        else:
            server = named_server(call, inventory, name)
        for client in inventory.tools(clients):
            with _going_on(call, client, failures, is_for_all=True) if clients == ["all"] else nullcontext():
                editor.switch_on(server, client, copied)
        editor.note(server)
        return _finish(editor, "switched on", name, dry_run, failures)


@operation("server.disable", Effect.WRITE, person_only=True, lock="manual")
def disable(call: Call, name: Name, clients: Tools, *, dry_run: DryRun = False) -> ServerChanges:
    """Switch a server off in tools. Its entry is set aside in a file that only you can read, so nothing is lost."""
    with planning(call) as plan:
        editor = Editor(call, plan)
        server, tools = named_server(call, editor.inventory, name), editor.inventory.tools(clients)
        failures: list[Failure] = []
        for client in tools:
            with _going_on(call, client, failures, is_for_all=True) if clients == ["all"] else nullcontext():
                editor.switch_off(server, client)
        editor.note(server, without=tuple(client.id for client in tools))
        return _finish(editor, "switched off", name, dry_run, failures)


@operation("server.remove", Effect.DESTROY, person_only=True, lock="manual")
def remove(call: Call, name: Name, *, dry_run: DryRun = False) -> ServerChanges:
    """Delete a server from every tool, and its entries that were set aside. 'memhub client undo' brings it back."""
    with planning(call) as plan:
        editor = Editor(call, plan)
        server = named_server(call, editor.inventory, name)
        for copy in list(server.copies.values()):
            editor.delete(server, copy.client)
        plan.notes.pop(NOTE_PREFIX + name, None)
        return _finish(editor, "removed", name, dry_run, [])


@operation("server.sync", Effect.WRITE, person_only=True, lock="manual")
def sync(
    call: Call, name: AnyName = "", *, to: To = None, source: Source = "", force: Force = False, dry_run: DryRun = False
) -> ServerChanges:
    """Put servers back where a tool has lost them, and copy them to other tools.

    A tool whose own definition differs is named and left as it is, unless you force it.
    """
    with planning(call) as plan:
        editor = Editor(call, plan)
        failures: list[Failure] = []
        inventory = editor.inventory
        servers = [named_server(call, inventory, name)] if name else list(inventory.servers.values())
        if source:
            servers = _led_by(servers, find_client(source))
        added = [client.id for client in inventory.tools(to or [])]
        present = {*added, *(client.id for client in inventory.installed)}
        for server in servers:
            is_in_use = bool(name) or any(map(server.is_on, server.copies))
            for id in dict.fromkeys([*server.wanted, *server.copies, *added * is_in_use]):
                if id in present:
                    with _going_on(call, CLIENTS[id], failures, is_for_all=to == ["all"]):
                        _align(editor, server, CLIENTS[id], force)
            editor.note(server)
        return _finish(editor, "synced", name, dry_run, failures)


@operation("server.diff", Effect.READ, person_only=True, lock="manual")
def diff(call: Call, name: AnyName = "", *, to: To = None, source: Source = "") -> ServerChanges:
    """Show how tools' entries differ from the source's, as what a forced sync would change. Secrets are masked."""
    return sync(call, name, to=to, source=source, force=True, dry_run=True)


def _led_by(servers: list[KnownServer], client: Client) -> list[KnownServer]:
    led = [server for server in servers if server.is_on(client.id) and server.copies[client.id].definition]
    if not led:
        raise NotFound("{tool} has no such server switched on. Choose another source.", tool=client.name)
    for server in led:
        server.source_id = client.id
    return led


@contextmanager
def _going_on(call: Call, client: Client, failures: list[Failure], *, is_for_all: bool) -> Iterator[None]:
    """One tool's fault holds up no other. Asking for all tools means all that can run the server."""
    try:
        yield
    except HubError as error:
        if is_for_all and isinstance(error, Unsupported):
            call.notices.append(error.text)
        else:
            failures.append(Failure(client.id, client.name, error.message(call.translate)))


def _align(editor: Editor, server: KnownServer, client: Client, force: bool) -> None:
    if client.id not in server.copies:
        editor.switch_on(server, client)
    elif server.is_on(client.id) and (differences := server.differences(client.id)) and server.source:
        if not force:
            raise Conflict(
                "{server} differs between {tool} and {source}, in {fields}. Choose which one is right, and force it.",
                server=server.name,
                tool=client.name,
                source=server.source.client.name,
                fields=differences,
            )
        editor.overwrite(server, client)


def _finish(editor: Editor, action: str, subject: str, dry_run: bool, failures: list[Failure]) -> ServerChanges:
    outcome = editor.finish(action, subject, dry_run)
    editor.call.notices[:] = dict.fromkeys(editor.call.notices)
    distinct = list({failure.message: failure for failure in failures}.values())
    return ServerChanges(not failures, dry_run, outcome.changes, outcome.receipt, distinct)
