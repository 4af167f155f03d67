"""The default search model has changed, and a conversation hears when what it was told changes."""

import apsw


def apply(connection: apsw.Connection) -> None:
    connection.execute("ALTER TABLE conversation ADD COLUMN as_of INTEGER")
    # Installing the old default wrote its name as if the user had chosen it.
    connection.execute(
        "DELETE FROM local_value WHERE name = 'setting:search.model' AND value = '\"Xenova/all-MiniLM-L6-v2\"'"
    )
