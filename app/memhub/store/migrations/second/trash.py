"""The trash, agents' changes that wait for a look, background jobs' notices, and credit for edited memories."""

import json

import apsw

SCHEMA = """
CREATE TABLE trash (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    record_type TEXT NOT NULL,
    record_id TEXT NOT NULL,
    cause TEXT NOT NULL,
    removed_by TEXT NOT NULL,
    removed_at TEXT NOT NULL,
    is_seen INTEGER NOT NULL,
    copies TEXT NOT NULL
);
CREATE INDEX trash_by_record ON trash (record_id);

CREATE TABLE agent_change (
    memory_id TEXT PRIMARY KEY,
    revision_before TEXT NOT NULL,
    author TEXT NOT NULL,
    created_at TEXT NOT NULL
);

CREATE TABLE notice (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    created_at TEXT NOT NULL,
    template TEXT NOT NULL,
    details TEXT NOT NULL,
    UNIQUE (template, details)
);
"""


def apply(connection: apsw.Connection) -> None:
    connection.execute(SCHEMA)
    edited = connection.execute(
        "SELECT DISTINCT record_id FROM revision WHERE record_type = 'memory' AND action = 'edited' "
        "AND author != content ->> 'author'"
    ).fetchall()
    for (memory_id,) in edited:
        _credit_editors(connection, str(memory_id))


def _credit_editors(connection: apsw.Connection, memory_id: str) -> None:
    """Format 1 left a memory under its first author's name, whoever rewrote it."""
    credited: dict[str, str] = {}
    words: dict[str, tuple[str, str]] = {}
    rows = connection.execute(
        "SELECT id, parent, author, action, content FROM revision WHERE record_id = ? AND content IS NOT NULL "
        "ORDER BY seq",
        [memory_id],
    ).fetchall()
    for id, parents, author, action, stored in (map(str, row) for row in rows):
        content = json.loads(stored)
        words[id] = content["text"], content["reason"]
        known = [parent for parent in parents.split() if parent in words]
        same = [parent for parent in known if words[parent] == words[id]]
        if not same and author == "user":  # A reason alone does not make it theirs.
            same = [parent for parent in known if words[parent][0] == words[id][0]]
        credited[id] = credited[same[0]] if same else author if known and action == "edited" else content["author"]
        values = {"author": credited[id], "memory": memory_id, "id": id}
        connection.execute(
            "UPDATE revision SET content = json_set(content, '$.author', :author) "
            "WHERE record_id = :memory AND id = :id",
            values,
        )
        connection.execute("UPDATE memory SET author = :author WHERE id = :memory AND revision = :id", values)
