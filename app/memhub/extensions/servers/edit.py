"""Changing servers' entries in a plan, and showing that without their secrets."""

import difflib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from memhub.clients.commits import would_be_committed
from memhub.clients.edits import SWITCHED_OFF
from memhub.clients.parts import Client
from memhub.configs.apply import Outcome, ShownChange, carry_out, require_writable
from memhub.configs.document import Document
from memhub.configs.draft import Draft, EditState, common_ends, digest
from memhub.configs.plan import Plan
from memhub.configs.splice import KeyPath
from memhub.core.call import Call
from memhub.core.errors import Conflict
from memhub.extensions.servers.definition import Definition, masked
from memhub.extensions.servers.disabled import ASIDE_FOLDER, SetAside, aside_path, read_aside
from memhub.extensions.servers.entries import DEFINING_KEYS, Unsupported, write_entry
from memhub.extensions.servers.inventory import NOTE_PREFIX, Copy, Inventory, KnownServer


@dataclass(frozen=True, repr=False)
class _Entry:
    """As an edit of a draft, so that taking it out again leaves the file as it was before."""

    path: KeyPath
    value: Any = None

    @property
    def key(self) -> str:
        return f"server:{self.path[-1]}"

    def state(self, document: Document) -> EditState:
        if not document.has(self.path):
            return "missing"
        return "current" if document.get(self.path) == self.value else "stale"

    def apply(self, draft: Draft) -> None:
        draft.put(self.path, self.value)

    def revert(self, draft: Draft) -> None:
        draft.take(self.path)


class Editor:
    def __init__(self, call: Call, plan: Plan) -> None:
        self.call, self.plan, self.inventory = call, plan, Inventory(call.home)
        self._diffs: dict[str, list[str]] = {}

    def switch_on(self, server: KnownServer, client: Client, source: Copy | None = None) -> None:
        """A tool gets back its own entry if it had one, and otherwise a copy of the source's."""
        if server.is_on(client.id):
            return
        draft, path = self._open(server, client)
        copy = server.copies.get(client.id)
        entry = copy.entry if copy else self._translated(server, client, source or server.source)
        entry = entry | {name: not off for name, off in SWITCHED_OFF.items() if entry.get(name) is off}
        before = draft.document.get(path)
        file = aside_path(self.call.home, client.id, server.name)
        with _whole_or_not_at_all(draft):
            if copy and copy.state == "aside":
                draft.document.text = read_aside(file).put_back(draft.document.text)
            draft.apply(_Entry(path, entry))
        if copy and copy.state == "aside":
            self.plan.write(file, None, "json")
            self._keep_private(client, copy.definition)
        self._record(server, client, before, entry)

    def switch_off(self, server: KnownServer, client: Client) -> None:
        if not server.is_on(client.id):
            self._require_readable(client)
            return
        # Drafts are written in the order they were opened: the entry is safe before its tool loses it.
        self.call.home.folder(ASIDE_FOLDER)
        kept = self.plan.draft(aside_path(self.call.home, client.id, server.name), "json")
        draft, path = self._open(server, client)
        entry, before = draft.document.get(path), draft.document.text
        draft.revert(_Entry(path))
        after = draft.document.text
        start, tail = common_ends(before, after)
        piece = before[start : len(before) - tail]
        aside = SetAside(client.id, server.name, entry, digest(after.encode()), start, len(after) - tail, piece)
        kept.document.text = aside.as_text()
        self._record(server, client, entry, None)

    def overwrite(self, server: KnownServer, client: Client) -> None:
        """Give a tool the source's definition. Its own settings for the server, such as approvals, stay."""
        draft, path = self._open(server, client)
        before = draft.document.get(path)
        own = {key: value for key, value in before.items() if key not in DEFINING_KEYS}
        entry = self._translated(server, client, server.source) | own
        with _whole_or_not_at_all(draft):
            draft.document.set(path, entry)
        self._record(server, client, before, entry)

    def delete(self, server: KnownServer, client: Client) -> None:
        if server.copies[client.id].state != "aside":
            draft, path = self._open(server, client)
            before = draft.document.get(path)
            draft.revert(_Entry(path))
            self._show(server, client, before, None)
        self.plan.write(aside_path(self.call.home, client.id, server.name), None, "json")

    def note(self, server: KnownServer, *, without: tuple[str, ...] = ()) -> None:
        """Import it: from now on sync looks after it in every tool that has it."""
        wanted = dict.fromkeys([*server.wanted, *filter(server.is_on, server.copies)])
        self.plan.notes[NOTE_PREFIX + server.name] = {
            "clients": [client for client in wanted if client not in without],
            "source": server.source.client.id if server.source else next(iter(wanted), None),
        }

    def finish(self, action: str, subject: str, dry_run: bool) -> Outcome:
        """A diff of whole files would show their neighbours, so ours has the masked entries alone."""
        outcome = carry_out(self.call, self.plan, action, subject, dry_run=dry_run, kind="server")
        if paths := [change.path for change in self.plan.changes() if change.modes]:
            self.call.notice(
                "A server's settings may hold credentials, so this change makes these files yours alone: {paths}.",
                paths=paths,
            )
        changes = [
            ShownChange(c.path, c.action, "\n".join([f"--- {c.path}", f"+++ {c.path}", *self._diffs[c.path], ""]))
            for c in outcome.changes
            if c.path in self._diffs
        ]
        return Outcome(changes, outcome.receipt)

    def _require_readable(self, client: Client) -> None:
        if fault := self.inventory.faults.get(client.id):
            raise fault

    def _open(self, server: KnownServer, client: Client) -> tuple[Draft, KeyPath]:
        assert client.server
        self._require_readable(client)
        # Known now, it is one tool's fault. Found when the plan is carried out, it would stop them all.
        require_writable(self.inventory.files[client.id])
        draft = self.plan.draft(self.inventory.files[client.id], client.server.format)
        path, copy = (*client.server.key, server.name), server.copies.get(client.id)
        if draft.document.get(path) != (copy.entry if copy and copy.state != "aside" else None):
            raise Conflict(
                "{path} has an entry for {server} that is new or not a server. Look at it and try again.",
                path=draft.path,
                server=server.name,
            )
        return draft, path

    def _translated(self, server: KnownServer, client: Client, source: Copy | None) -> dict[str, Any]:
        if source is None or source.definition is None:
            raise Unsupported(
                "{server} names no program or address, so it cannot be copied to another tool.", server=server.name
            )
        entry = write_entry(client, server.name, source.definition)
        file = self.inventory.files[client.id]
        if source.definition.has_credential and would_be_committed(file):
            raise Conflict(
                "Git would commit {path}, and {server} may hold a credential. Have git ignore that file, "
                "have the server take its values from environment variables, or add it there by hand.",
                path=file,
                server=server.name,
            )
        self._keep_private(client, source.definition)
        if left := [key for key in source.definition.extras if key not in entry]:
            self.call.notice(
                "These settings of {server} stay with {source}: {keys}.",
                server=server.name,
                source=source.client.name,
                keys=left,
            )
        return entry

    def _keep_private(self, client: Client, definition: Definition | None) -> None:
        """A new file is private already. On Windows, the folder that it is in decides who reads it."""
        file = self.inventory.files[client.id]
        if sys.platform != "win32" and definition and definition.may_have_credential and file.exists():
            self.plan.set_mode(file, file.stat().st_mode & 0o700)

    def _record(self, server: KnownServer, client: Client, before: Any, after: Any) -> None:
        self._show(server, client, before, after)
        if after is None:
            earlier = server.copies[client.id]
            server.copies[client.id] = Copy(client, "aside", earlier.entry, earlier.definition)
        elif client.id not in server.wanted:
            server.wanted.append(client.id)

    def _show(self, server: KnownServer, client: Client, before: Any, after: Any) -> None:
        if before != after:
            old, new = (_as_lines(client, server.name, entry) for entry in (before, after))
            lines = [line[0] + line[2:] for line in difflib.ndiff(old, new) if line[0] != "?"]
            if old == new:
                lines.append("+" + self.call.translate("(a masked value changes)"))
            self._diffs.setdefault(str(self.inventory.files[client.id]), []).extend([f"@@ {server.name} @@", *lines])


@contextmanager
def _whole_or_not_at_all(draft: Draft) -> Iterator[None]:
    """A sync goes on after one entry fails, and must not write half of it."""
    text = draft.document.text
    try:
        yield
    except BaseException:
        draft.document.text = text
        raise


def _as_lines(client: Client, name: str, entry: Any) -> list[str]:
    assert client.server
    if entry is None:
        return []
    is_json = client.server.format.startswith("json")
    document = Document("", client.server.format)
    document.set((name,) if is_json else (*client.server.key, name), masked(entry))
    lines = document.text.splitlines()
    return lines[1:-1] if is_json and len(lines) > 2 else lines
