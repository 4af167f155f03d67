"""Beside each column that may hold a sentence of ours, its template and values. Older rows show in English."""

import apsw

_COLUMNS = {
    "task_note": "text",
    "message": "text",
    "refusal": "because",
    "approval": "reason",
    "job": "detail",
    "run": "detail",
}


def apply(connection: apsw.Connection) -> None:
    for table, column in _COLUMNS.items():
        connection.execute(f"ALTER TABLE {table} ADD COLUMN {column}_wording TEXT")
