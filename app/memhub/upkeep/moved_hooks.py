"""Our hooks in files that Connect did not put them in: another settings file of the tool, or a worktree's copy."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from memhub.clients.catalog import CLIENTS
from memhub.clients.connect import ClientChange, ClientChanges, Failure
from memhub.clients.connection import Connection
from memhub.clients.edits import HookItem
from memhub.clients.parts import Part
from memhub.configs.apply import Outcome, carry_out, planning
from memhub.configs.plan import Plan, real_path
from memhub.core.call import Call
from memhub.core.errors import HubError, as_hub_error
from memhub.extensions.servers.inventory import Inventory
from memhub.extensions.servers.project_servers import ProjectServers
from memhub.system.git import git_output

_OUR_HOOK = re.compile(r" hook [\w-]+ --client [\w-]+ --home ")


class MovedHooks(NamedTuple):
    path: Path
    connection: Connection
    part: Part


def find_moved_hooks(call: Call, connections: list[Connection]) -> list[MovedHooks]:
    """In the files that disconnecting these does not reach. Look first: they may be all that tells of a project."""
    seen = {real_path(path) for c in connections for part in _hooks(c) for path in c.locator.candidates(part.places)}
    plan, folders = Plan(), (None, *_checkouts(call))
    others = [Connection(plan, call.home, client, folder) for folder in folders for client in CLIENTS.values()]
    found = []
    for connection in (*connections, *others):
        for part in _hooks(connection):
            for path in _settings_files(connection, part):
                if _OUR_HOOK.search(_words_in(path)) and real_path(path) not in seen:
                    seen.add(real_path(path))
                    found.append(MovedHooks(path, connection, part))
    return found


def remove_moved_hooks(call: Call, found: list[MovedHooks], dry_run: bool) -> ClientChanges:
    done, failures = [], []
    for moved in found:
        client = moved.connection.client
        try:
            outcome = _remove(call, moved, dry_run)
        except (HubError, OSError) as error:
            failures.append(Failure(client.id, client.name, as_hub_error(error).message(call.translate)))
        else:
            changes, receipt = outcome.changes, outcome.receipt
            done.append(
                ClientChange(client.id, client.name, "disconnected", dry_run, changes, receipt, "not_connected", "", [])
            )
    return ClientChanges(not failures, done, failures)


def _remove(call: Call, moved: MovedHooks, dry_run: bool) -> Outcome:
    with planning(call) as plan:
        draft, home = plan.draft(moved.path, moved.part.format), str(call.home.root)
        # Those of another data folder are a connection of its own, which may be meant to stay.
        if any(_words(f" --home {spelling} ") in _words(draft.document.text) for spelling in (home, json.dumps(home))):
            for edit in moved.part.edits(replace(moved.connection, plan=plan).context):
                if isinstance(edit, HookItem):  # The lists that held only our hooks go with them.
                    draft.origin.made_parents += [edit.path[:-1], edit.path] if edit.path[:-1] else [edit.path]
                draft.revert(edit)
        if _OUR_HOOK.search(_words(draft.document.text)):
            call.notice("{path} still has hooks that run MemHub. Take them out by hand.", path=moved.path)
        return carry_out(call, plan, "disconnected", moved.connection.client.id, dry_run=dry_run)


def _hooks(connection: Connection) -> list[Part]:
    return [part for part in connection.client.parts if part.kind == "hooks"]


def _checkouts(call: Call) -> list[Path]:
    folders = ProjectServers(call, Inventory(call.home)).folders
    listings = [git_output(folder, "worktree", "list", "--porcelain") or "" for folder in folders]
    worktrees = re.findall(r"^worktree (.+)$", "\n".join(listings), re.MULTILINE)
    return list(dict.fromkeys([*folders, *map(Path, worktrees)]))


def _settings_files(connection: Connection, part: Part) -> Iterator[Path]:
    """Tools name a project's files like their global ones, and a private file like the shared one with `.local`."""
    in_project = [f".{place[1:]}" for place in part.places if place.startswith("~/")]
    for path in connection.locator.candidates((*part.places, *in_project)):
        stem = path.stem.removesuffix(".local")
        yield from (path.with_stem(stem), path.with_stem(f"{stem}.local"))


def _words_in(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            return _words(path.read_text(encoding="utf-8", errors="replace"))
    return ""


def _words(text: str) -> str:
    """Without the quoting of any shell or format."""
    return re.sub(r"""[\s"',;\\\]]+""", " ", text)
