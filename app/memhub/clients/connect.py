"""Connecting, repairing and disconnecting."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Struct

from memhub.clients.catalog import CLIENTS, find_client
from memhub.clients.connection import (
    Connection,
    all_connections,
    connection_here,
    connection_in_view,
    noted_connections,
)
from memhub.clients.guidance import GuidedStep, manual_steps
from memhub.clients.models import ClientRecord
from memhub.clients.parts import Client
from memhub.clients.status import State, is_installed, judge
from memhub.configs.apply import ShownChange, carry_out, planning
from memhub.configs.plan import Plan
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import HubError, InvalidInput, NotFound, as_hub_error
from memhub.core.inputs import Verbatim
from memhub.core.operation import DryRun, Effect, operation
from memhub.core.text import N_
from memhub.projects.models import folders_of
from memhub.projects.resolve import require_project

ClientId = Annotated[str, "The tool's id, as 'memhub tools' lists it."]
ProjectOption = Annotated[str, Verbatim, "A project's name or folder: use its own config files, not the global ones."]
OptionalPart = Literal["approvals", "instructions", "hooks", "skill"]
Action = Literal["connected", "repaired", "disconnected"]


class ClientChange(Struct):
    client: str
    name: str
    action: Action
    dry_run: bool
    changes: list[ShownChange]
    receipt: str | None
    # How the tool stands afterwards (in a dry run, how it stands now), and what is left for the user to do.
    state: State
    detail: str
    steps: list[GuidedStep]


class Failure(Struct):
    client: str
    name: str
    message: str


class ClientChanges(Struct):
    """Each tool succeeds or fails alone."""

    ok: bool
    clients: list[ClientChange]
    failures: list[Failure]


class Seen(Struct):
    last_seen_at: str


@operation("client.connect", Effect.WRITE, person_only=True, lock="manual")
def connect(
    call: Call,
    client: ClientId,
    *,
    project: ProjectOption = "",
    skip: Annotated[list[OptionalPart] | None, "Parts to leave out. '' brings them all back."] = None,
    dry_run: DryRun = False,
) -> ClientChange:
    """Give an AI tool the shared memory.

    Writes what the tool supports: the MCP entry, pre-approval of the tools that destroy nothing, a short block of
    instructions, hooks and a skill. Each file is backed up, and keeps every other byte. Running it again repairs.
    """
    found = find_client(client)
    folder = _project_folder(call, found, project)
    with planning(call) as plan:
        # A connection made under other variables is the one that the window shows, and so the one that it means.
        locate = connection_here if call.caller.via == "cli" else connection_in_view
        connection = locate(plan, call.home, found, folder)
        if skip is not None:
            connection = replace(connection, skipped=tuple(skip))
        if found.parts and not is_installed(connection):
            call.notice("{name} was not found on this computer. It will find MemHub once installed.", name=found.name)
        if folder:
            call.notice("The tool may ask you to trust this project. MemHub keeps its own files there out of git.")
        return _change(call, connection, N_("connected"), dry_run)


@operation("client.disconnect", Effect.WRITE, person_only=True, lock="manual")
def disconnect(call: Call, client: ClientId, *, project: ProjectOption = "", dry_run: DryRun = False) -> ClientChange:
    """Take MemHub out of an AI tool's files, and nothing else. Memories stay."""
    found = find_client(client)
    folder = _project_folder(call, found, project)
    with planning(call) as plan:
        return _change(call, connection_in_view(plan, call.home, found, folder), N_("disconnected"), dry_run)


@operation("client.connect_all", Effect.WRITE, person_only=True, lock="manual")
def connect_all(call: Call, *, dry_run: DryRun = False) -> ClientChanges:
    """Connect every AI tool that is installed."""

    def installed(plan: Plan) -> Iterable[Connection]:
        return filter(is_installed, (connection_in_view(plan, call.home, c) for c in CLIENTS.values() if c.parts))

    return change_each(call, installed, "connected", dry_run)


@operation("client.repair", Effect.WRITE, person_only=True, lock="manual")
def repair(
    call: Call, client: Annotated[str, "The tool's id. Default: every tool."] = "", *, dry_run: DryRun = False
) -> ClientChanges:
    """Mend connections, global or in a project, that were changed or that start a program which has moved."""
    only = find_client(client) if client else None

    def broken(plan: Plan) -> Iterable[Connection]:
        for connection in all_connections(plan, call.home, only):
            is_there = not connection.folder or connection.folder.is_dir()
            if is_there and judge(call, connection, None)[0] in ("needs_repair", "unreadable"):
                yield connection

    return change_each(call, broken, "repaired", dry_run)


@operation("client.seen", Effect.WRITE, internal=True)
def seen(call: Call, version: str = "") -> Seen:
    """Record that the calling tool has started our server."""
    record = ClientRecord.of(call.caller.name)
    connections = noted_connections(Plan(), call.home, CLIENTS[record.id]) if record.id in CLIENTS else []
    if any((connection.connected_at or "") > (record.last_seen_at or "") for connection in connections):
        call.touch("started", "client", record.id)  # Its state changes, which an open window should show.
    record.last_seen_at, record.version = clock.now(), version
    record.store()
    return Seen(record.last_seen_at)


def change_each(
    call: Call, select: Callable[[Plan], Iterable[Connection]], action: Action, dry_run: bool
) -> ClientChanges:
    done, failures = [], []
    for connection in list(select(Plan())):
        try:
            with nullcontext(Plan()) if dry_run else planning(call) as plan:
                done.append(_change(call, replace(connection, plan=plan), action, dry_run))
        except (HubError, OSError) as error:
            message = as_hub_error(error).message(call.translate)
            failures.append(Failure(connection.client.id, connection.client.name, message))
    return ClientChanges(not failures, done, failures)


def _change(call: Call, connection: Connection, action: Action, dry_run: bool) -> ClientChange:
    client, is_leaving = connection.client, action == "disconnected"
    if is_leaving and not connection.connected_at and (other := connection.other_home()):
        call.notice(
            "{name} was connected from the data folder {path}. Disconnecting it from here may leave empty files.",
            name=client.name,
            path=other,
        )
    if client.parts:
        (connection.disconnect if is_leaving else connection.connect)()
    elif is_leaving:
        call.notice("Remove the memhub server in the settings of {name}.", name=client.name)
    outcome = carry_out(call, connection.plan, action, client.id, dry_run=dry_run)
    if is_leaving and not client.parts and not dry_run:
        with call.transaction():
            ClientRecord.update(last_seen_at=None).where(ClientRecord.id == client.id).execute()

    afterwards = connection_in_view(Plan(), call.home, client, connection.folder)
    state, detail = judge(call, afterwards, ClientRecord.of(client.id).last_seen_at)
    steps = [] if is_leaving else manual_steps(call, connection)
    for path in () if is_leaving else connection.files_yielded():
        call.notice("{path} is your own hook, so MemHub's hook for that event was left out.", path=path)
    if client.approval and not is_leaving and state not in ("working", "needs_approval"):
        steps.insert(0, GuidedStep(call.translate(client.approval)))
    return ClientChange(client.id, client.name, action, dry_run, outcome.changes, outcome.receipt, state, detail, steps)


def _project_folder(call: Call, client: Client, project: str) -> Path | None:
    if project in ("", "global"):
        return None
    if not client.per_project:
        raise InvalidInput("{name} has no settings for one project. Leave the project out.", name=client.name)
    return project_folder(call, project)


def project_folder(call: Call, project: str) -> Path:
    """The folder that a project's name or path means."""
    path = call.path(project)
    if Path(project).name == project and project not in ("..", "~"):
        # A name means the project, even beside a folder of that name, as in shop/shop.
        with suppress(NotFound):
            folders = folders_of(require_project(project, call.caller.folder).id)
            path = next((Path(folder) for folder in folders if Path(folder).is_dir()), path)
    if not path.is_dir():
        raise NotFound("There is no folder for '{name}' on this computer. Give the project's folder.", name=project)
    if path.resolve() == Path.home().resolve():
        raise InvalidInput("The home folder is not a project. Leave the project out to connect globally.")
    return path.resolve()
