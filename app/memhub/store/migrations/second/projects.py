"""A project's folders become checkouts, and the store notes which checkout each record was saved from."""

import apsw

_SCHEMA = """
ALTER TABLE project_folder RENAME TO old_folder;
CREATE TABLE project_folder (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL,
    project_id TEXT NOT NULL REFERENCES project (id),
    basis TEXT NOT NULL,
    is_gone INTEGER NOT NULL,
    inode TEXT NOT NULL,
    birth TEXT NOT NULL,
    stamp TEXT NOT NULL,
    source TEXT,
    root_commit TEXT,
    key TEXT NOT NULL
);
CREATE TABLE saved_from (
    record_id TEXT NOT NULL,
    checkout_id TEXT NOT NULL,
    -- The record was there already, and the checkout saved the same again.
    is_repeat INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (record_id, checkout_id)
) WITHOUT ROWID;
"""

# Format 1 kept no remote for a folder. Each is taken to have its project's, so that one which has another is seen
# to have changed. What a person merged or bound is left as they made it.
_CHECKOUTS = """
WITH chosen (project_id, operation) AS MATERIALIZED (
    SELECT project_id, operation FROM activity WHERE operation = 'project.bind'
    UNION SELECT record_id, operation FROM activity WHERE operation IN ('project.merge', 'project.init')
    UNION SELECT content ->> 'project_id', 'project.merge' FROM revision WHERE action = 'moved'
), folder AS (
    SELECT old_folder.rowid AS number, path, stamp, project.id, key, root_commit,
        (project.id, 'project.bind') IN chosen AS is_bound,
        (project.id, 'project.merge') IN chosen AS is_merged,
        (project.id, 'project.init') IN chosen AS is_declared
    FROM old_folder JOIN project ON project.id = project_id
), judged AS (
    SELECT *, coalesce(is_bound, 0) OR coalesce(is_merged, 0) AS is_chosen FROM folder
)
INSERT INTO project_folder (id, path, project_id, basis, is_gone, inode, birth, stamp, source, root_commit, key)
SELECT 'old-' || number, path, id,
    CASE WHEN stamp = 'part' THEN 'part' WHEN is_bound THEN 'bound' WHEN is_merged THEN 'found'
        WHEN is_declared AND key GLOB 'name:*' THEN 'declared' ELSE 'old' END,
    0, '', '', iif(stamp = 'part', '', stamp),
    CASE WHEN is_chosen THEN NULL WHEN key GLOB 'remote:*' THEN substr(key, 8) ELSE '' END,
    iif(is_chosen OR stamp = 'part', NULL, root_commit),
    iif(is_chosen OR stamp = 'part' OR key GLOB 'name:*', '', key)
FROM judged ORDER BY number;
DROP TABLE old_folder;
"""

# What this device saved came from the project's only folder here, or from that of the conversation that saved it.
_SAVED_FROM = """
INSERT OR IGNORE INTO saved_from (record_id, checkout_id)
SELECT record_id, folder.id FROM revision CROSS JOIN project_folder folder
WHERE parent IS NULL AND device = (SELECT value ->> '$' FROM local_value WHERE name = 'device')
AND folder.project_id = (
    SELECT coalesce(merged_into, id) FROM project WHERE id = content ->> 'project_id'
) AND (
    (SELECT count(*) FROM project_folder WHERE project_id = folder.project_id) = 1
    OR path = (SELECT root FROM presence WHERE name = author AND session = content ->> '$.provenance.session')
);
"""


def apply(connection: apsw.Connection) -> None:
    connection.execute(_SCHEMA + _CHECKOUTS + _SAVED_FROM).fetchall()
