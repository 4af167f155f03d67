"""agent-memory-bridge: its database, and the JSON that its export tool returns."""

import re
from collections import defaultdict
from collections.abc import Iterator

from memhub.core.errors import InvalidInput
from memhub.core.ids import derived_id
from memhub.store.labels import shorten
from memhub.transfer.imports.databases import copy_of, rows_in
from memhub.transfer.imports.json_values import values_of
from memhub.transfer.imports.row import Row
from memhub.transfer.imports.source import Draft, Found, Source, attempt, given, link

_RELATIONS = ("supports", "contradicts", "supersedes", "depends_on")
_PROVENANCE = (
    *("source_app", "source_client", "source_model", "session_id", "client_session_id", "correlation_id"),
    *("client_workspace", "client_transport", "confidence", "valid_from"),
)
# Lines of the content that become columns and links here.
_MARKUP = re.compile(r"^(?:record_type|supersedes): *\S[^\n]*\n?", re.MULTILINE)
_HIDDEN_STATES = {"stale": "archived", "replaced": "superseded", "superseded": "superseded", "unsafe": "revoked"}


def recognises(row: Row) -> bool:
    return "namespace" in row.values and any(name in row.values for name in ("items", "content"))


def read_export(source: Source) -> Iterator[Found]:
    items: list[tuple[int, Row]] = []
    for number, value in values_of(source, source.path):
        try:
            if isinstance(value, InvalidInput):
                raise value
            items += [(number, item) for item in _items(Row(value, source))]
        except InvalidInput as error:
            yield Found(source.path, number, error)
    replaced = {id: "" for _, item in items for id in item.row("relations").texts("supersedes")}
    for number, item in items:
        yield attempt(source.path, number, _drafts, item, replaced)
    for number, item in items:
        edges = [(relation, id) for relation in _RELATIONS for id in item.row("relations").texts(relation)]
        yield attempt(source.path, number, _links, item, edges)


def read_database(source: Source) -> Iterator[Found]:
    with copy_of(source.path) as database:
        revisions = rows_in(database, "memory_revisions").fetchall()
        edges = defaultdict(set)
        for edge in rows_in(database, "memory_edges"):
            edges[edge["source_id"]].add((edge["relation"], edge["target_id"]))
        for revision in revisions:
            edges[revision["successor_id"]].add(("supersedes", revision["predecessor_id"]))
        replaced = {id: "" for own in edges.values() for relation, id in own if relation == "supersedes"}
        replaced |= {revision["predecessor_id"]: revision["reason"] or "" for revision in revisions}
        source.total = database.execute("SELECT count(*) FROM memories").fetchone()[0]
        for source.done, found in enumerate(rows_in(database, "memories", "ORDER BY created_at"), 1):
            more = rows_in(database, "memory_metadata", "WHERE memory_id = ?", found["id"]).fetchone()
            yield attempt(source.path, source.done, _drafts, Row(dict(more or {}) | dict(found), source), replaced)
        for id, own in edges.items():
            yield attempt(source.path, 0, _links, Row({"id": id}, source), sorted(own))
        left_out = ("agent_runs", "state_heads", "retrieval_feedback")
        if any(rows_in(database, name, "LIMIT 1").fetchone() for name in left_out):
            source.notice("Its runs, release states and votes were left out; memories and signals are imported.")


def _items(row: Row) -> list[Row]:
    if "format" in row.values and "id" not in row.values:  # The tool's whole answer.
        if "items" not in row.row("content").values:
            raise InvalidInput("This export is not in JSON. Export it again with format json, or import bridge.db.")
        row = row.row("content")
    return row.rows("items") if "items" in row.values else [row]


def _drafts(row: Row, replaced: dict[str, str]) -> Iterator[Draft]:
    theirs, content = row.required("id"), row.required("content")
    space, _, name = row.text("namespace").partition(":")
    project = name.strip() if space.lower() == "project" else "global" if space else None
    common = given(author=row.text("actor", "source_client", "source_app"), created_at=row.time("created_at"))
    if row.word("kind") == "signal":
        status = {"acked": "done", "expired": "cancelled"}.get(row.word("signal_status"))
        fields = given(status=status, expires_at=row.time("expires_at"), finished_at=row.time("acknowledged_at"))
        fields |= {"kind": "signal", "title": shorten(row.text("title") or content, 200), "details": content}
        yield Draft("task", _id(theirs), fields | common, project)
        return
    tags = [tag for tag in row.tags("tags", "tags_json") if not tag.startswith("relation:")]
    kind = row.word("record_type") or next((tag[5:] for tag in tags if tag.startswith("kind:")), "")
    if project == "global" and space.lower() != "global":
        tags.append(row.word("namespace"))
    title, text = row.text("title"), _MARKUP.sub("", content).strip() or content
    state = "superseded" if theirs in replaced else _HIDDEN_STATES.get(row.word("status"))
    fields = given(
        text=text if title.casefold() in text.casefold() else f"{title}\n{text}",
        kind=kind,
        tags=[tag for tag in tags if tag != f"kind:{kind}"],
        state=state or ("archived" if row.flag("is_learning_candidate") else None),
        state_reason=replaced.get(theirs),
        expires_at=row.time("valid_until", "expires_at"),
        provenance=given(source_id=theirs, **{name: row.text(name) for name in _PROVENANCE}),
    )
    yield Draft("memory", _id(theirs), fields | common, project)


def _links(row: Row, edges: list[tuple[str, str]]) -> list[Draft]:
    return [link(("memory", _id(row.text("id"))), relation, ("memory", _id(other))) for relation, other in edges]


def _id(theirs: str) -> str:
    return derived_id("agent-memory-bridge", theirs)
