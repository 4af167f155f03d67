"""Memories, their entities and feedback, and the search indexes derived from them."""

from memhub.store.migrations.first.foundation import RECORD_COLUMNS

# In the indexes that lists walk, so that a filter which few memories pass reads no rows.
_FILTERED = "expires_at, kind, tier, author, pinned, tags"
_COUNTED = ("project_id", "state", "kind", "tier", "author", "pinned", "tags")


def _count(row: str, step: int) -> str:
    """Add `step` to each count that a memory is part of. Only an active one is counted by more than its state."""
    facets = " UNION ALL ".join(f"SELECT '{name}', {row}.{name}" for name in ("kind", "tier", "author", "pinned"))
    return f"""
    INSERT INTO memory_count SELECT coalesce({row}.project_id, ''), facet, value, {step} FROM (
        SELECT 'state' AS facet, {row}.state AS value UNION ALL {facets}
        UNION ALL SELECT 'tag', value FROM json_each({row}.tags)
    ) WHERE facet = 'state' OR {row}.state = 'active'
    ON CONFLICT DO UPDATE SET memories = memories + excluded.memories;"""


# A forgotten memory's tag must not stay behind as a count of none.
_DROP_EMPTY = "DELETE FROM memory_count WHERE shelf = coalesce(old.project_id, '') AND memories = 0;"

SCHEMA = f"""
CREATE TABLE memory ({RECORD_COLUMNS},
    project_id TEXT REFERENCES project (id),
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    tier TEXT NOT NULL,
    pinned INTEGER NOT NULL,
    expires_at TEXT,
    author TEXT NOT NULL,
    via TEXT NOT NULL,
    fingerprint INTEGER,
    standing REAL NOT NULL,
    entity TEXT NOT NULL,
    tags TEXT NOT NULL,
    anchors TEXT NOT NULL,
    provenance TEXT NOT NULL,
    state_reason TEXT NOT NULL,
    notes TEXT NOT NULL,
    reason TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX memory_by_fingerprint ON memory (fingerprint);
CREATE INDEX memory_by_date ON memory (state, created_at, seq, {_FILTERED});
CREATE INDEX memory_by_project ON memory (project_id, state, created_at, seq, {_FILTERED});
CREATE INDEX memory_by_entity ON memory (entity, state, created_at) WHERE entity != '';
CREATE INDEX memory_anchored ON memory (project_id, anchors, state, expires_at) WHERE anchors != '[]';
CREATE INDEX memory_expiring ON memory (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX memory_prominent ON memory (project_id) WHERE pinned OR tier = 'core';
CREATE INDEX memory_briefed ON memory (
    project_id,
    CASE WHEN pinned THEN 'pinned' WHEN tier = 'core' THEN 'core' WHEN kind = 'decision' THEN 'decisions'
        ELSE 'recent' END,
    created_at,
    expires_at
) WHERE state = 'active' AND tier != 'archive';

CREATE TABLE memory_count (
    shelf TEXT NOT NULL,
    facet TEXT NOT NULL,
    value TEXT NOT NULL,
    memories INTEGER NOT NULL,
    PRIMARY KEY (shelf, facet, value)
) WITHOUT ROWID;
CREATE TRIGGER memory_counted AFTER INSERT ON memory BEGIN {_count("new", 1)}
END;
CREATE TRIGGER memory_recounted AFTER UPDATE ON memory
WHEN {" OR ".join(f"new.{name} IS NOT old.{name}" for name in _COUNTED)} BEGIN {_count("old", -1)} {_count("new", 1)}
    {_DROP_EMPTY}
END;
CREATE TRIGGER memory_uncounted AFTER DELETE ON memory BEGIN {_count("old", -1)}
    {_DROP_EMPTY}
END;

CREATE TABLE entity ({RECORD_COLUMNS},
    project_id TEXT REFERENCES project (id),
    name TEXT NOT NULL,
    kind TEXT NOT NULL
);
CREATE INDEX entity_by_name ON entity (name);

CREATE TABLE feedback ({RECORD_COLUMNS},
    memory_id TEXT NOT NULL,
    author TEXT NOT NULL,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE INDEX feedback_by_memory ON feedback (memory_id);

CREATE TABLE memory_shelf (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    documents INTEGER NOT NULL,
    terms INTEGER NOT NULL
);
CREATE TABLE memory_document (seq INTEGER PRIMARY KEY, shelf INTEGER NOT NULL, terms TEXT NOT NULL);
CREATE VIRTUAL TABLE memory_postings USING fts5 (
    terms, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '+#.@'"
);
CREATE VIRTUAL TABLE memory_vocabulary USING fts5vocab (memory_postings, row);

CREATE TABLE memory_unencoded (seq INTEGER PRIMARY KEY);
CREATE TABLE memory_vector (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    seq INTEGER NOT NULL UNIQUE,
    shelf INTEGER NOT NULL,
    mean BLOB NOT NULL,
    tokens BLOB NOT NULL
);
CREATE TABLE memory_token_signs (seq INTEGER PRIMARY KEY, signs BLOB NOT NULL);

CREATE TABLE recall (
    seq INTEGER PRIMARY KEY,
    created_at TEXT NOT NULL,
    client TEXT NOT NULL,
    project_id TEXT,
    memory_ids TEXT NOT NULL
);
"""
