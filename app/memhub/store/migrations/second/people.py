"""People, what is private, a person's stance on teammates' rules, and who is who among one tool's conversations."""

import apsw

_RECORD = """
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    revision TEXT NOT NULL,
    origin TEXT NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    deleted_at TEXT"""

SCHEMA = f"""
CREATE TABLE person ({_RECORD},
    name TEXT NOT NULL,
    other_ids TEXT NOT NULL
);

CREATE TABLE stance ({_RECORD},
    memory_id TEXT NOT NULL,
    words TEXT NOT NULL,
    pinned INTEGER NOT NULL,
    tier TEXT NOT NULL
);

CREATE TABLE read_receipt ({_RECORD},
    reader TEXT NOT NULL,
    messages TEXT NOT NULL
);

ALTER TABLE memory ADD COLUMN private INTEGER;
ALTER TABLE memory ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE memory ADD COLUMN owners_choice TEXT;
ALTER TABLE memory ADD COLUMN is_proposed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX memory_proposed ON memory (seq) WHERE is_proposed;
CREATE INDEX revision_by_teammates ON revision (record_type, seq) WHERE author GLOB 'person:*';

ALTER TABLE task ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
ALTER TABLE shared_state ADD COLUMN private INTEGER NOT NULL DEFAULT 0;

ALTER TABLE remote ADD COLUMN stage TEXT NOT NULL DEFAULT 'chosen';
ALTER TABLE remote ADD COLUMN seen TEXT NOT NULL DEFAULT '{{}}';

ALTER TABLE presence ADD COLUMN started_at TEXT NOT NULL DEFAULT '';
ALTER TABLE presence ADD COLUMN is_subagent INTEGER NOT NULL DEFAULT 0;

ALTER TABLE read_mark ADD COLUMN has_receipt INTEGER NOT NULL DEFAULT 0;
CREATE INDEX read_mark_without_receipt ON read_mark (reader) WHERE NOT has_receipt;
"""


def apply(connection: apsw.Connection) -> None:
    connection.execute(SCHEMA)
