"""Search folds and stems by language, has another default model, and notes what memories are worth."""

import json

import apsw

from memhub.core.languages import folded
from memhub.core.terms import document_terms

_SCHEMA = """
CREATE TABLE memory_worth (
    seq INTEGER PRIMARY KEY,
    uses INTEGER NOT NULL DEFAULT 0,
    sort TEXT NOT NULL DEFAULT '',
    passing REAL NOT NULL DEFAULT 0
);
INSERT INTO memory_worth (seq, uses)
SELECT memory.seq, count(*) FROM recall JOIN memory ON memory.id = memory_ids ->> 0 GROUP BY 1;

ALTER TABLE conversation ADD COLUMN briefed_at TEXT;
UPDATE conversation SET served = (
    SELECT json_group_object(value, (SELECT coalesce(max(seq), 0) FROM revision)) FROM json_each(served)
);

-- Installing the old default wrote its name as if the user had chosen it.
DELETE FROM local_value WHERE name = 'setting:search.model' AND value = '"Xenova/all-MiniLM-L6-v2"';
"""


def apply(connection: apsw.Connection) -> None:
    connection.execute(_SCHEMA).fetchall()
    connection.create_scalar_function("fold", lambda *texts: folded(str(texts[0])), 1)
    for table, text in (("task", "id || ' ' || title || ' ' || details"), ("message", "text")):
        connection.execute(_folded_index(table, text)).fetchall()
    _stem_memories_again(connection)


def _folded_index(table: str, text: str) -> str:
    def padded(row: str) -> str:
        # The padding gives every row one trigram in common, and makes each character the start of one.
        return f"'   ' || {row}.folded || '  '"

    index = f"{table}_trigrams"
    add = f"INSERT INTO {index} (rowid, text) VALUES (new.seq, {padded('new')});"
    remove = (
        f"INSERT INTO {index} ({index}, rowid, text) VALUES ('delete', old.seq, {padded('old')}); "
        f"INSERT INTO unscrubbed VALUES ('{table}') ON CONFLICT DO NOTHING;"
    )
    return f"""
DROP TRIGGER {table}_indexed;
DROP TRIGGER {table}_reindexed;
DROP TRIGGER {table}_unindexed;
DROP TABLE {table}_vocabulary;
DROP TABLE {index};
DROP VIEW {table}_text;

ALTER TABLE {table} ADD COLUMN folded TEXT NOT NULL DEFAULT '';
UPDATE {table} SET folded = fold({text});

CREATE VIEW {table}_text AS SELECT seq, {padded(table)} AS text FROM {table};
CREATE VIRTUAL TABLE {index} USING fts5 (
    text, content = {table}_text, content_rowid = seq, detail = none, columnsize = 0,
    tokenize = 'trigram case_sensitive 1'
);
INSERT INTO {index} ({index}) VALUES ('rebuild');
CREATE VIRTUAL TABLE {table}_vocabulary USING fts5vocab ({index}, row);
CREATE TRIGGER {table}_indexed AFTER INSERT ON {table} BEGIN {add} END;
CREATE TRIGGER {table}_reindexed AFTER UPDATE ON {table} WHEN new.folded != old.folded BEGIN {remove} {add} END;
CREATE TRIGGER {table}_unindexed AFTER DELETE ON {table} BEGIN {remove} END;
"""


def _stem_memories_again(connection: apsw.Connection) -> None:
    connection.execute("INSERT INTO memory_postings (memory_postings) VALUES ('delete-all')")
    connection.execute("UPDATE memory_shelf SET terms = 0")
    query = "SELECT seq, shelf, text, reason, entity, tags, anchors FROM memory JOIN memory_document USING (seq)"
    for seq, shelf, *texts, tags, anchors in connection.execute(query).fetchall():
        parts = (*texts, *json.loads(str(tags)), *(anchor["path"] for anchor in json.loads(str(anchors))))
        terms = document_terms("\n".join(map(str, parts)))
        connection.execute(
            "UPDATE memory_document SET terms = :terms WHERE seq = :seq;"
            "UPDATE memory_shelf SET terms = terms + :count WHERE number = :shelf;"
            "INSERT INTO memory_postings (rowid, terms) VALUES (:seq, :postings)",
            {
                "seq": seq,
                "shelf": shelf,
                "terms": " ".join(terms),
                "count": len(terms),
                "postings": " ".join(f"{term}@{shelf!s}" for term in dict.fromkeys(terms)),
            },
        )
