"""Taking MemHub out of every tool, and on request deleting its data."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from memhub.clients.catalog import CLIENTS
from memhub.clients.connect import ClientChange, ClientChanges, change_each
from memhub.clients.connection import Connection, noted_connections
from memhub.configs.apply import planning
from memhub.configs.plan import Plan
from memhub.core.call import Call
from memhub.core.errors import Conflict
from memhub.core.operation import DryRun, Effect, operation
from memhub.extensions.servers.put_back import SwitchedOff, put_servers_back, spare_only_definitions, switched_off
from memhub.store.database import db
from memhub.system.app_client import running_app
from memhub.upkeep import autostart
from memhub.upkeep.data_folder import delete_our_data
from memhub.upkeep.moved_hooks import find_moved_hooks, remove_moved_hooks


class Uninstalled(ClientChanges):
    home: str
    purged: bool
    # What is still in the data folder after a purge, because it is the user's.
    left: list[str]
    # The entry that started the app at login, if there was one.
    login_entry: str | None
    # The user's servers that MemHub had taken out of a tool's config: those that it put back, and those still out.
    put_back: list[SwitchedOff]
    switched_off: list[SwitchedOff]
    dry_run: bool


@operation("client.uninstall", Effect.DESTROY, person_only=True, lock="manual")
def uninstall(
    call: Call,
    *,
    purge: Annotated[bool, "Also delete every memory, task and backup on this computer, for good."] = False,
    put_back: Annotated[
        bool | None, "Switch on again the MCP servers that you switched off in MemHub. Default: no; a terminal asks."
    ] = None,
    dry_run: DryRun = False,
) -> Uninstalled:
    """Disconnect every AI tool, globally and in each project, and stop starting at login.

    Your data stays unless you purge it.
    """
    if purge and not dry_run and running_app(call.home):
        raise Conflict("The MemHub app is using its data. Quit the app, then run 'memhub uninstall --purge'.")

    def everywhere(plan: Plan) -> list[Connection]:
        here = [Connection(plan, call.home, client) for client in CLIENTS.values() if client.parts]
        noted = {c.note_name: c for c in noted_connections(plan, call.home)}
        # Those known to be connected come first, so that a file which tools share is listed under one of them.
        distinct = noted | {c.note_name: c for c in here if c.note_name not in noted and c.is_mentioned()}
        return [replace(connection, spares_shared=False) for connection in distinct.values()]

    # Planning tidies up after a killed Connect, which may have left no connection to disconnect.
    with nullcontext(Plan()) if dry_run else planning(call) as plan:
        moved = find_moved_hooks(call, everywhere(plan))
    aside = switched_off(call.home)
    # First, since a connection may be the only record of where a tool keeps its config.
    back, failures = put_servers_back(call, aside, dry_run) if put_back else ([], [])
    result = change_each(call, everywhere, "disconnected", dry_run)
    elsewhere = remove_moved_hooks(call, moved, dry_run)
    failures += result.failures + elsewhere.failures
    login_entry = _stop_starting_at_login(call, dry_run)
    purged = purge and not failures and not dry_run
    if purge and dry_run:
        call.notice("Purging would delete MemHub's data in {path}.", path=call.home.root)
    elif purge and not (result.ok and elsewhere.ok):
        call.notice("The data was kept, since a tool is still connected. Mend its file and run this again.")
    elif purge and failures:
        call.notice("The data was kept, since a server could not be put back. Mend its tool's file and run this again.")
    left = _purge(call) if purged else []
    return Uninstalled(
        ok=not failures,
        clients=_each_change_once(result.clients + elsewhere.clients),
        failures=failures,
        home=str(call.home.root),
        purged=purged,
        left=left,
        login_entry=login_entry,
        put_back=back,
        switched_off=[each for each in aside if each not in back and Path(each.file).exists()],
        dry_run=dry_run,
    )


def _each_change_once(clients: list[ClientChange]) -> list[ClientChange]:
    """In a dry run, a shared file is still there for every tool that reads it."""
    seen = set[tuple[str, str]]()
    for client in clients:
        client.changes = [change for change in client.changes if (change.path, change.diff) not in seen]
        seen |= {(change.path, change.diff) for change in client.changes}
    return [client for client in clients if client.changes]


def _stop_starting_at_login(call: Call, dry_run: bool) -> str | None:
    login = call.run(autostart.show)
    if login.has_entry and not dry_run:
        call.run(autostart.disable)
    return login.location if login.has_entry else None


def _purge(call: Call) -> list[str]:
    spare_only_definitions(call)
    db.close()
    return delete_our_data(call.home)
