"""An ai-memory-hub folder: here its memories, profile, projects and people; its work is in `memory_hub_work`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from memhub.core.errors import InvalidInput
from memhub.core.ids import derived_id
from memhub.members.models import Role, Team
from memhub.transfer.imports.formats import markdown, memory_hub_work
from memhub.transfer.imports.formats.memory_hub_files import Folder, id_of, made, project_of
from memhub.transfer.imports.row import Row
from memhub.transfer.imports.source import Draft, Found, Source, attempt, given, link

_SIGNS = (
    "memories/ledger.jsonl",
    "inbox/events.jsonl",
    "tasks/events.jsonl",
    "tasks/tasks.jsonl",
    "radio/messages.jsonl",
)
_STATES = {
    "active": "active",
    "stale": "archived",
    "archived": "archived",
    "superseded": "superseded",
    "revoked": "revoked",
}
_ACTIONS = {"archive": "archived", "revoke": "revoked", "supersede": "superseded", "pin": "active", "review": "active"}
_PROJECT_STATUSES = ("active", "planning", "paused", "archived")
_LINKED_TYPES = {"session": "handoff", "tool": "agent"}
_MEMBERSHIPS = {("agent", "member_of", "team"): Team.RELATION, ("agent", "plays_role", "role"): Role.RELATION}
# There a role's permissions are labels, which name none of our operations and limit nothing.
_UNLIMITED = {"permissions": ["*"]}
_TEXT, _TIME = ("text", "content", "memory"), ("ts", "timestamp", "createdAt")


def recognises(folder: Path) -> bool:
    return any((folder / sign).is_file() for sign in _SIGNS)


def recognises_row(row: Row) -> bool:
    """A line of its ledger, given without the folder."""
    return "localeventid" in row.values and row.raw(*_TEXT) is not None


def read(source: Source) -> Iterator[Found]:
    folder = Folder(source)
    if source.path.is_file():
        yield from _Memories(folder).read([source.path.name])
        yield from folder.problems()
        return
    yield from folder.each(folder.entities("projects"), _project)
    yield from _Memories(folder).read(["memories/ledger.jsonl", "inbox/events.jsonl"])
    for name in ("profile.md", "PROFILE.md"):
        if (source.path / name).is_file():
            yield from markdown.read_file(source, source.path / name, kind="preference")
    yield from folder.each(folder.latest("roles/roles.jsonl"), _group, "role")
    yield from folder.each(folder.latest("teams/teams.jsonl"), _group, "team")
    yield from folder.each(folder.latest("agents/agents.jsonl"), _agent)
    yield from memory_hub_work.read(folder)
    revoked = {
        line.row.text("target")
        for line in folder.lines("relations/events.jsonl")
        if line.row.word("action") == "revoke"
    }
    yield from folder.each(folder.latest("relations/events.jsonl"), _relation, revoked)
    yield from folder.problems()


class _Memories:
    """A memory's state is spread over its own line, the lines that replace it, and the log of operations."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        # Their ids and event ids, in lower case, to the ledger's id.
        self._ids: dict[str, str] = {}
        self._successors: dict[str, list[str]] = defaultdict(list)
        self._operations: dict[str, list[tuple[str, Row]]] = defaultdict(list)

    def read(self, files: list[str]) -> Iterator[Found]:
        folder = self._folder
        for line in folder.lines(*files):
            attempt(line.file, line.number, self._index, line.row)  # A fault is reported on the second reading.
        yield from folder.each(folder.lines("memories/operations.jsonl"), self._log)
        successors, self._successors = self._successors, defaultdict(list)
        for old, new in successors.items():
            self._successors[self._own(old)] += new
        yield from folder.each(folder.lines(*files), self._memory)
        for old, new in self._successors.items():
            ends = (("memory", id_of("memory", self._own(each))) for each in new)
            yield Found(
                folder.source.path, 0, [link(end, "supersedes", ("memory", id_of("memory", old))) for end in ends]
            )

    def _own(self, id: str) -> str:
        return self._ids.get(id.lower(), id.lower())

    def _index(self, row: Row) -> list[Draft]:
        if id := row.word("id"):
            for name in filter(None, (id, row.word("localEventId"))):
                self._ids.setdefault(name, id)
            for old in row.over(row.row("metadata")).texts("supersedes"):
                self._successors[old].append(id)
            if new := row.over(row.row("metadata")).texts("supersededBy"):
                self._successors[id] += new
        return []

    def _log(self, row: Row) -> list[Draft]:
        target = self._own(row.row("target").required("recordId"))
        self._operations[target].append((row.time("ts") or "", row))
        if new := row.row("refs").texts("supersededBy"):
            self._successors[target] += new
        return []

    def _memory(self, line: Row) -> Iterator[Draft]:
        row, id = line.over(line.row("metadata")), line.word("id")
        if self._own(id) != id:  # An inbox event that the ledger has already taken in.
            return
        text, state = row.required(*_TEXT), _STATES.get(row.row("lifecycle").word("state"), "active")
        state = "superseded" if row.flag("superseded") or id in self._successors else state
        pinned, why, notes = False, "", []
        for at, operation in sorted(self._operations.get(id, ()), key=lambda timed: timed[0]):
            action, reason = operation.word("action"), operation.text("reason")
            wanted = _STATES.get(operation.row("patch").row("lifecycle").word("state")) or _ACTIONS.get(action)
            if wanted and state != "revoked":
                state, why, pinned = wanted, reason if wanted != "active" else "", pinned or action == "pin"
            elif action == "annotate" and reason and at:
                notes.append({"author": operation.text("source") or "import", "created_at": at, "text": reason})
        fields = given(
            text=text,
            kind=row.word("kind", "type"),
            tags=row.tags("tags"),
            state=None if state == "active" else state,
            state_reason=why,
            pinned=(pinned and state == "active") or None,
            notes=notes,
            author=row.text("source"),
            created_at=row.time(*_TIME),
            expires_at=row.time("expiresAt"),
            provenance=given(source_id=line.text("id"), device=row.text("device"), confidence=_confidence(row)),
        )
        own = id_of("memory", id) if id else derived_id("ai-memory-hub", row.text("project"), text)
        yield Draft("memory", own, fields, project_of(row))


def _confidence(row: Row) -> str:
    try:
        number = float(row.text("confidence") or 1)
    except (ValueError, InvalidInput):
        return ""
    return "" if number in (1, 100) else f"{number / 100 if number > 1 else number:g}"


def _project(row: Row) -> Iterator[Draft]:
    name, status = row.required("id", "name"), row.word("status")
    others = [row.text("name"), row.text("displayName"), *row.texts("aliases")]
    aliases = list(
        {alias.casefold(): alias for alias in others if alias and alias.casefold() != name.casefold()}.values()
    )
    fields = given(
        description=row.text("description"), aliases=aliases, status=status if status in _PROJECT_STATUSES else ""
    )
    yield Draft("project", id_of("project", name), fields | {"name": name})
    if parent := row.row("metadata").text("basedOn"):
        relation = f"{row.row('metadata').word('relation') or 'fork'}_of".replace(" ", "_")
        yield Draft("project", id_of("project", parent), {"name": parent})
        yield link(("project", id_of("project", name)), relation, ("project", id_of("project", parent)))


def _group(row: Row, kind: str) -> Iterator[Draft]:
    description = row.text("description")
    if permissions := row.texts("permissions"):
        description = f"{description} May: {', '.join(permissions)}.".strip()
    fields = given(name=row.required("name", "id"), description=description, created_at=row.time("createdAt"))
    if kind == "role":
        fields |= _UNLIMITED
    yield Draft(kind, id_of(kind, row.required("id", "name")), fields)


def _agent(row: Row) -> Iterator[Draft]:
    name = row.required("id", "name")
    fields = given(name=name, persona=row.text("persona"), bio=row.text("bio"), created_at=row.time("createdAt"))
    yield Draft("agent", id_of("agent", name), fields)
    for role in row.texts("roles"):
        yield Draft("role", id_of("role", role), {"name": role} | _UNLIMITED, is_stub=True)
        yield link(("agent", id_of("agent", name)), Role.RELATION, ("role", id_of("role", role)))


def _relation(row: Row, revoked: set[str]) -> Iterator[Draft]:
    if row.word("action") == "revoke" or row.text("id") in revoked or row.word("status") not in ("", "active"):
        return
    ends = []
    for end in (row.row("from"), row.row("to")):
        kind = _LINKED_TYPES.get(end.word("type"), end.word("type"))
        ends.append((kind, id_of(kind, end.required("id"))))
        if kind == "agent":
            yield Draft(kind, ends[-1][1], {"name": end.text("id")}, is_stub=True)
    relation = row.required("relation").lower().replace("-", "_")
    relation = _MEMBERSHIPS.get((ends[0][0], relation, ends[1][0]), relation)
    yield link(ends[0], relation, ends[1], **made(row, "source"))
