"""The truth about each tool, from its live files and its last handshake. No tool is ever launched for it."""

import hashlib
import json
import os
import re
from fnmatch import fnmatchcase
from typing import Any, Literal

from msgspec import Struct

from memhub.clients.catalog import CLIENTS
from memhub.clients.connection import Connection, Step, connection_in_view, noted_connections
from memhub.clients.content import SERVER_NAME
from memhub.clients.edits import HookItem
from memhub.clients.guidance import GuidedStep, manual_steps
from memhub.clients.launcher import can_run
from memhub.clients.locations import Locator
from memhub.clients.models import ClientRecord
from memhub.clients.parts import Client, Hooks, Kind
from memhub.configs.plan import Plan
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import HubError, as_hub_error
from memhub.core.operation import Effect, operation
from memhub.core.text import N_, fill
from memhub.system.programs import find_program

State = Literal[
    "not_installed",
    "not_connected",
    "restart_needed",
    "needs_approval",
    "working",
    "needs_repair",
    "unreadable",
    "manual",
]
_UNCONNECTED = ("not_installed", "not_connected", "manual", "unreadable")


class ProjectStatus(Struct):
    folder: str
    state: State
    detail: str


class ClientStatus(Struct):
    id: str
    name: str
    installed: bool
    # MemHub is in its files, or was put there. The state does not say so of a tool whose file is unreadable.
    connected: bool
    state: State
    # One sentence: what is so, and what to do next.
    detail: str
    last_seen_at: str | None
    version: str
    # The files that Connect writes, the MCP file first, and the kinds of thing that go in them.
    files: list[str]
    parts: list[Kind]
    # Those that the user chose to leave out.
    skipped: list[str]
    # Whether our tests run the real tool, and which version. Otherwise we follow its documentation.
    tested: bool
    tested_version: str | None
    # Connected by hand, by following `steps`. For other tools, `steps` is what Connect cannot do.
    manual: bool
    steps: list[GuidedStep]
    per_project: bool
    projects: list[ProjectStatus]


class Clients(Struct):
    clients: list[ClientStatus]


@operation("client.list", Effect.READ)
def list_clients(call: Call) -> Clients:
    """List the AI tools that MemHub knows, and how each stands."""
    plan, records = Plan(), {record.id: record for record in ClientRecord.where()}
    return Clients([describe(call, plan, client, records.get(id) or ClientRecord()) for id, client in CLIENTS.items()])


def describe(call: Call, plan: Plan, client: Client, record: ClientRecord) -> ClientStatus:
    connection = connection_in_view(plan, call.home, client)
    state, detail = judge(call, connection, record.last_seen_at)
    wanted = [part for part in client.parts if part.kind not in connection.skipped]
    chosen = [(part.kind, path) for part in wanted if (path := part.file_in_use(connection.locator))]
    if client.server and client.server.approvals and "approvals" not in connection.skipped:
        chosen.insert(1, ("approvals", chosen[0][1]))
    steps = manual_steps(call, connection)
    if state == "restart_needed" and awaits_approval(connection, has_been_seen=True):
        steps.insert(0, GuidedStep(call.translate(client.approval)))
    return ClientStatus(
        id=client.id,
        name=client.name,
        installed=is_installed(connection) or (state == "working"),
        connected=state not in _UNCONNECTED or bool(connection.connected_at),
        state=state,
        detail=detail,
        last_seen_at=record.last_seen_at,
        version=record.version,
        files=list(dict.fromkeys(str(path) for _, path in chosen)),
        parts=list(dict.fromkeys(kind for kind, _ in chosen)),
        skipped=list(connection.skipped),
        tested=client.tested is not None,
        tested_version=client.tested,
        manual=not client.parts,
        steps=steps,
        per_project=client.per_project,
        projects=[
            ProjectStatus(str(c.folder), *judge(call, c, record.last_seen_at))
            for c in noted_connections(plan, call.home, client)
            if c.folder and c.folder.is_dir()
        ],
    )


def is_installed(connection: Connection) -> bool:
    """What Connect itself created is no sign of the tool."""
    signs = Locator(connection.machine, connection.client.moves).candidates(connection.client.signs)
    return program_of(connection.client) is not None or any(
        os.path.lexists(sign) and not connection.plan.made(sign) for sign in signs
    )


def program_of(client: Client) -> str | None:
    return next(filter(None, map(find_program, client.programs)), None)


def judge(call: Call, connection: Connection, last_seen_at: str | None) -> tuple[State, str]:
    try:
        state, template, values = _judge(connection, last_seen_at)
    except (HubError, OSError) as error:
        return "unreadable", as_hub_error(error).message(call.translate)
    values |= {"name": connection.client.name, "age": last_seen_at and clock.age(last_seen_at)}
    return state, fill(call.translate(template), values)


def _judge(connection: Connection, last_seen_at: str | None) -> tuple[State, str, dict[str, object]]:
    has_been_seen = last_seen_at is not None and last_seen_at >= (connection.connected_at or "")
    if not connection.client.parts:
        if has_been_seen:
            return "working", N_("Working. Last seen {age}."), {}
        return "manual", N_("Follow the steps to connect it by hand."), {}
    if not connection.connected_at and not _has_our_entry(connection):
        if is_installed(connection):
            return "not_connected", N_("Connect {name} to give it the shared memory."), {}
        return "not_installed", N_("{name} was not found on this computer."), {}
    if fault := _fault(connection):
        return "needs_repair", *fault
    if key := _barring_list(connection):
        template = N_("{name} does not start MemHub, because of the list {key} in {path}. Allow memhub there.")
        return "needs_approval", template, {"key": key, "path": connection.server_file}
    if awaits_approval(connection, has_been_seen):
        return "needs_approval", connection.client.approval, {}
    if has_been_seen and (switch := _hooks_switch(connection)):
        return "working", N_("Working, but {key} in {path} keeps it from being briefed. Last seen {age}."), switch
    if has_been_seen:
        return "working", N_("Working. Last seen {age}."), {}
    return "restart_needed", N_("Start or restart {name} so that it loads MemHub."), {}


def _has_our_entry(connection: Connection) -> bool:
    if not (connection.server_file and os.path.lexists(connection.server_file)):
        return False
    step = connection.steps()[0]
    return step.edit.state(connection.plan.draft(step.path, step.format).document) != "missing"


def _barring_list(connection: Connection) -> str:
    """The user's own list that keeps the tool from starting our server. It is theirs to change."""
    server = connection.client.server
    assert server and connection.server_file
    document = connection.plan.draft(connection.server_file, server.format).document
    for key, bars_if_named in ((server.deny_list, True), (server.allow_list, False)):
        names = document.get(key) if key else None
        if names and isinstance(names, list):
            is_named = any(fnmatchcase(SERVER_NAME, str(name)) for name in names)
            if is_named == bars_if_named:
                return ".".join(map(str, key))
    return ""


def _hooks_switch(connection: Connection) -> dict[str, object]:
    """The user's own setting that keeps the tool from running our hooks, and its file."""
    for part in connection.client.parts:
        if isinstance(part, Hooks) and part.off_switch and part.kind not in connection.skipped:
            path = connection.locator.choose(part.places)
            if path and connection.plan.draft(path, part.format).document.get(part.off_switch) is True:
                return {"key": ".".join(map(str, part.off_switch)), "path": path}
    return {}


def _fault(connection: Connection) -> tuple[str, dict[str, object]] | None:
    command = connection.configured_command()
    if command and not can_run(command[0]):
        return N_("{name} starts MemHub from {path}, which is gone. Repair the connection."), {"path": command[0]}
    if other := connection.other_home():
        return N_("{name} uses the MemHub data in {path}. Repair the connection to have it use this one."), {
            "path": other
        }
    for step in connection.steps():
        if step.kind in connection.postponed:
            continue
        state = step.edit.state(connection.plan.draft(step.path, step.format).document)
        if state == "missing":
            return N_("MemHub's part of {path} is missing. Repair the connection."), {"path": step.path}
        if state == "stale":
            return N_("MemHub's part of {path} was changed or is out of date. Repair the connection."), {
                "path": step.path
            }
    return None


_DEFAULT_TIMEOUT_SECONDS = 600


def awaits_approval(connection: Connection, has_been_seen: bool) -> bool:
    if connection.client.id != "codex":
        return bool(connection.client.approval) and not has_been_seen
    # Before Codex has started our server, the next step is the restart.
    return has_been_seen and not all(_is_trusted(connection, step) for step in connection.steps())


def _is_trusted(connection: Connection, step: Step) -> bool:
    if not isinstance(step.edit, HookItem):
        return True
    (config,) = Locator(connection.machine, connection.client.moves).candidates(("~/.codex/config.toml",))
    records = connection.plan.draft(config, "toml").document
    hooks = connection.plan.draft(step.path, step.format).document
    place = step.edit.places(hooks)[0]
    event = re.sub(r"(?<!^)(?=[A-Z])", "_", str(step.edit.path[-1])).lower()
    expected = _hook_hash(event, hooks.get(place[:-2]), hooks.get(place))
    # The record's name starts with the hook file's path, in whichever spelling Codex met it.
    return any(
        name.endswith(f":{event}:{place[-3]}:{place[-1]}")
        and records.get(("hooks", "state", name, "trusted_hash")) == expected
        for name in records.members(("hooks", "state"))
    )


def _hook_hash(event: str, group: dict[str, Any], hook: dict[str, Any]) -> str:
    """Codex's digest of a hook, which any change to the command voids."""
    identity = group | {"event_name": event, "hooks": [{"async": False, "timeout": _DEFAULT_TIMEOUT_SECONDS} | hook]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
