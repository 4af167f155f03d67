"""The servers that MemHub has taken out of tools' configs, which only it can put back."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from memhub.clients.catalog import CLIENTS
from memhub.clients.connect import Failure
from memhub.configs.apply import planning
from memhub.core.call import Call
from memhub.core.errors import HubError, as_hub_error
from memhub.core.paths import Home
from memhub.extensions.servers.disabled import ASIDE_FOLDER, aside_files, aside_path
from memhub.extensions.servers.edit import Editor
from memhub.extensions.servers.inventory import Inventory


class SwitchedOff(Struct):
    server: str
    # The tool's id and name.
    client: str
    name: str
    # Where its entry is set aside.
    file: str


def switched_off(home: Home) -> list[SwitchedOff]:
    """Not those that a tool's own switch turned off, which are still in its config."""
    return [
        SwitchedOff(server.name, id, copy.client.name, str(aside_path(home, id, server.name)))
        for server in Inventory(home).servers.values()
        for id, copy in server.copies.items()
        if copy.state == "aside"
    ]


def put_servers_back(call: Call, servers: list[SwitchedOff], dry_run: bool) -> tuple[list[SwitchedOff], list[Failure]]:
    """Each succeeds or fails alone. The last to be taken out goes first, which gives a config back its comments."""
    done, failures = [], []
    for each in sorted(servers, key=lambda each: Path(each.file).stat().st_mtime_ns, reverse=True):
        try:
            with planning(call) as plan:
                editor = Editor(call, plan)
                server = editor.inventory.server(each.server)
                editor.switch_on(server, CLIENTS[each.client])
                editor.note(server)
                editor.finish("switched on", each.server, dry_run)
            done.append(each)
        except (HubError, OSError) as error:
            failures.append(Failure(each.client, each.name, as_hub_error(error).message(call.translate)))
    return done, failures


def spare_only_definitions(call: Call) -> None:
    """Delete the entries that a tool's config has too, and say where the others are."""
    for server in Inventory(call.home).servers.values():
        in_tools = [copy.definition for copy in server.copies.values() if copy.state != "aside" and copy.definition]
        for copy in server.copies.values():
            found = copy.definition
            is_plain = copy.state == "aside" and found and not found.extras
            if is_plain and found and any(not found.differences(other) for other in in_tools):
                aside_path(call.home, copy.client.id, server.name).unlink(missing_ok=True)
    folder = call.home.root / ASIDE_FOLDER
    if aside_files(call.home):
        call.notice("Servers that you switched off are defined only in {path}, so that folder was kept.", path=folder)
    with suppress(OSError):
        folder.rmdir()
