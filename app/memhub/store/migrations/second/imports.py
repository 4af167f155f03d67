"""Memories that apply to some files only; which file said which memory; and the sources that are followed."""

import apsw

SCHEMA = """
ALTER TABLE memory ADD COLUMN applies_to TEXT NOT NULL DEFAULT '[]';
CREATE INDEX memory_scoped ON memory (project_id, applies_to) WHERE applies_to != '[]';

ALTER TABLE import_run ADD COLUMN kept INTEGER NOT NULL DEFAULT 0;

CREATE TABLE import_item (
    file TEXT NOT NULL,
    record_id TEXT NOT NULL,
    is_left_out INTEGER NOT NULL,
    PRIMARY KEY (file, record_id)
) WITHOUT ROWID;
CREATE INDEX import_item_by_record ON import_item (record_id);

CREATE TABLE followed_source (
    path TEXT PRIMARY KEY,
    run_id TEXT,
    project TEXT,
    encoding TEXT,
    stamp TEXT NOT NULL,
    is_on INTEGER NOT NULL,
    problem TEXT
);

-- What earlier imports of Markdown brought, so that importing a file again retires what it no longer says.
INSERT OR IGNORE INTO import_item
SELECT CASE WHEN substr(run.path, -length(name)) = name THEN run.path
    ELSE run.path || iif(instr(run.path, char(92)), char(92), '/') || name END, record_id, 0
FROM import_run run, json_each(run.spans) span,
    (SELECT seq, record_id, content ->> '$.provenance.file' AS name FROM revision WHERE record_type = 'memory') said
WHERE run.format IN ('markdown', 'claude-code') AND run.undone_at IS NULL AND name IS NOT NULL
    AND said.seq BETWEEN span.value ->> 0 AND span.value ->> 1;
"""


def apply(connection: apsw.Connection) -> None:
    connection.execute(SCHEMA)
