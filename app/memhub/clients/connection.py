"""One tool in one place, globally or in a project: which edits it needs, and in which files."""

import os
from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from memhub.clients.catalog import CLIENTS
from memhub.clients.commits import Exclusion, cannot_be_excluded, exclusions
from memhub.clients.content import SERVER_NAME
from memhub.clients.edits import Program, command_line, withdraw
from memhub.clients.launcher import is_same_file, launcher
from memhub.clients.locations import Locator, Machine
from memhub.clients.parts import Client, Context, Kind, Server
from memhub.configs.document import BadConfig, Format
from memhub.configs.draft import Edit, digest
from memhub.configs.plan import Plan, real_path
from memhub.core import clock
from memhub.core.errors import Conflict
from memhub.core.paths import Home

_NOTE_PREFIX = "connection:"
# The parts that name our program and the data folder.
_WITH_PATHS = ("server", "hooks")


class Step(NamedTuple):
    kind: Kind
    path: Path
    format: Format
    edit: Edit

    @property
    def identity(self) -> tuple[Path, str]:
        return real_path(self.path), self.edit.key


@dataclass(frozen=True)
class Connection:
    plan: Plan
    hub_home: Home
    client: Client
    folder: Path | None = None
    machine: Machine = field(default_factory=Machine)
    skipped: tuple[str, ...] = ()
    # When Connect last changed its files; None if it never did.
    connected_at: str | None = None
    # Kinds of part that had no file to go in then. A tool that later makes one has not broken anything.
    postponed: tuple[str, ...] = ()
    # Leave in place what another connected tool reads too.
    spares_shared: bool = True

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.machine, self.client.moves, self.folder, self.client.signs)

    @cached_property
    def server_file(self) -> Path | None:
        return self.locator.choose(self.client.server.places) if self.client.server else None

    @cached_property
    def note_name(self) -> str:
        places = self.locator.candidates(self.client.server.places if self.client.server else ())
        return f"{_NOTE_PREFIX}{self.client.id}:{places[-1] if places else ''}"

    @cached_property
    def context(self) -> Context:
        # Any path to this install will do. Keeping the one in use keeps Codex's trust in our hooks.
        program, in_use = launcher(), self.configured_command()[:1]
        if in_use and is_same_file(in_use[0], program[0]):
            program[0] = in_use[0]
        return Context(self.client.id, program, self.hub_home.root, self.locator, self.skipped)

    def configured_command(self) -> list[str]:
        """What the tool's `memhub` entry runs now."""
        if (server := self.client.server) and self.server_file and os.path.lexists(self.server_file):
            with suppress(BadConfig, OSError):
                document = self.plan.draft(self.server_file, server.format).document
                return command_line(document.get((*server.key, SERVER_NAME)))
        return []

    def other_home(self) -> str | None:
        """The data folder that the tool's entry names, if that is not ours."""
        named = next((value for flag, value in pairwise(self.configured_command()) if flag == "--home"), None)
        return named if named and not is_same_file(named, str(self.hub_home.root)) else None

    def steps(self) -> list[Step]:
        """What should be there."""
        steps = [
            Step(part.kind, path, part.format, edit)
            for part in self.client.parts
            if part.kind not in self.skipped and (path := part.file_in_use(self.locator))
            for edit in part.edits(self.context)
        ]
        return steps + self._exclusions(step.path for step in steps if self._is_for_this_computer(step))

    def files_yielded(self) -> list[Path]:
        """The user's own files that stand where a part of ours would go."""
        parts = [part for part in self.client.parts if part.kind not in self.skipped]
        return [path for part in parts if (path := self.locator.choose(part.places)) and part.yields_to(path)]

    def is_mentioned(self) -> bool:
        """Whether any file that the tool might read names MemHub."""
        return any(_mentions_us(path) for part in self.client.parts for path in self.locator.candidates(part.places))

    def connect(self) -> None:
        before = self.plan.changes()
        steps = self.steps()
        self._refuse_committing_paths(steps)
        self._remove_all_but({step.identity for step in steps})
        for step in steps:
            if isinstance(step.edit, Program) and not os.path.lexists(step.path):
                self.plan.write(step.path, step.edit.text.encode(step.edit.encoding), mode=0o700)
            else:
                self.plan.draft(step.path, step.format).apply(step.edit)
        if "approvals" in set(self.skipped) - set(self.plan.notes.get(self.note_name, {}).get("skipped", ())):
            self._withdraw_approvals()
        names = {"XDG_CONFIG_HOME", *(moved[1:].partition("/")[0] for _, moved in self.client.moves)}
        self.plan.notes[self.note_name] = {
            "client": self.client.id,
            "folder": self.folder and str(self.folder),
            # An app started from the desktop lacks the variables of the shell that connected.
            "variables": {name: self.machine.variables.get(name, "") for name in sorted(names)},
            "skipped": list(self.skipped),
            "postponed": sorted({part.kind for part in self.client.parts} - {step.kind for step in steps}),
            "connected_at": self.connected_at if self.connected_at and self.plan.changes() == before else clock.now(),
        }

    def disconnect(self) -> None:
        self.plan.notes.pop(self.note_name, None)
        self._remove_all_but(set())

    def _is_for_this_computer(self, step: Step) -> bool:
        return step.kind in _WITH_PATHS or not os.path.lexists(step.path) or self.plan.made(step.path)

    def _exclusions(self, files: Iterable[Path]) -> list[Step]:
        if self.folder is None:
            return []
        # A repository's worktrees share one file of exclusions.
        owner = f"{self.client.id} {digest(os.fsencode(self.folder))[:8]}"
        return [Step("server", path, "text", edit) for path, edit in exclusions(owner, files).items()]

    def _refuse_committing_paths(self, steps: list[Step]) -> None:
        if self.folder is None:
            return
        for step in steps:
            if step.kind not in _WITH_PATHS or isinstance(step.edit, Exclusion):
                continue
            is_due = step.edit.state(self.plan.draft(step.path, step.format).document) in ("missing", "stale")
            if is_due and cannot_be_excluded(step.path):
                raise Conflict(
                    "Git commits {path}, so it cannot be given this computer's paths. "
                    "Connect {name} for every project instead, which covers this one and changes none of its files.",
                    path=step.path,
                    name=self.client.name,
                )

    def _withdraw_approvals(self) -> None:
        """Those inside our MCP entry. Only when first asked: any that appear later are the user's own."""
        for part in self.client.parts:
            if isinstance(part, Server) and part.approvals and (path := self.locator.choose(part.places)):
                for name, ours in part.approvals.items():
                    withdraw(self.plan.draft(path, part.format).document, (*part.key, SERVER_NAME, name), ours)

    def _remove_all_but(self, wanted: set[tuple[Path, str]]) -> None:
        """In every file that the tool might read, since which one it does read can change."""
        unwanted = [step for step in self._possible_steps() if step.identity not in wanted]
        shared = self._needed_by_others() if unwanted and self.spares_shared else set()
        for step in reversed(unwanted):
            if step.identity not in shared:
                try:
                    self.plan.draft(step.path, step.format).revert(step.edit)
                except BadConfig:
                    if step.kind not in self.skipped:  # Skipping a part is the way around its damaged file.
                        raise

    def _possible_steps(self) -> Iterator[Step]:
        for part in self.client.parts:
            for path in filter(_mentions_us, self.locator.candidates(part.places)):
                if not part.yields_to(path):
                    yield from (Step(part.kind, path, part.format, edit) for edit in part.edits(self.context))
        files = (path for part in self.client.parts for path in self.locator.candidates(part.places))
        yield from (step for step in self._exclusions(files) if _mentions_us(step.path))

    def _needed_by_others(self) -> set[tuple[Path, str]]:
        others = [other for other in all_connections(self.plan, self.hub_home) if other.note_name != self.note_name]
        return {step.identity for other in others for step in other.steps()}


def noted_connections(plan: Plan, hub_home: Home, client: Client | None = None) -> list[Connection]:
    """The connections that Connect made, each with the variables that it was made with."""
    return [
        Connection(
            plan,
            hub_home,
            CLIENTS[note["client"]],
            Path(note["folder"]) if note["folder"] else None,
            Machine(variables=ChainMap(note["variables"], os.environ)),
            tuple(note["skipped"]),
            note["connected_at"],
            tuple(note["postponed"]),
        )
        for name, note in plan.notes.items()
        if name.startswith(_NOTE_PREFIX) and note["client"] in ((client.id,) if client else CLIENTS)
    ]


def all_connections(plan: Plan, hub_home: Home, client: Client | None = None) -> list[Connection]:
    """Those, and any global one that is in a tool's files though we have no note of it."""
    noted = noted_connections(plan, hub_home, client)
    names = {connection.note_name for connection in noted}
    unnoted = (Connection(plan, hub_home, each) for each in ((client,) if client else CLIENTS.values()))
    return [*noted, *(c for c in unnoted if c.note_name not in names and "--client" in c.configured_command())]


def connection_here(plan: Plan, hub_home: Home, client: Client, folder: Path | None = None) -> Connection:
    """The connection in the files that the tool reads when it is started with this process's environment."""
    here = Connection(plan, hub_home, client, folder)
    noted = next((c for c in noted_connections(plan, hub_home, client) if c.note_name == here.note_name), None)
    return replace(noted, machine=here.machine) if noted else here


def connection_in_view(plan: Plan, hub_home: Home, client: Client, folder: Path | None = None) -> Connection:
    """That one, unless it is empty and the tool was connected under another environment."""
    here = connection_here(plan, hub_home, client, folder)
    if here.connected_at or here.configured_command():
        return here
    return next((c for c in noted_connections(plan, hub_home, client) if c.folder == folder), here)


def _mentions_us(path: Path) -> bool:
    """A file that does not is none of our business, however damaged it is."""
    try:
        return path.is_file() and SERVER_NAME.encode() in path.read_bytes().lower()
    except OSError:
        return True
