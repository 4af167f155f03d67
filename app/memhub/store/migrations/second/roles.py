"""A role with no permissions only reads, there is a stock one of that kind, and a tool goes by its id.

Rows and their revisions are reworded in place, as records from format 1 are when they arrive. Devices that upgrade
apart therefore end up alike, with nothing to exchange.
"""

import json
from itertools import chain, count

import apsw

from memhub.core.ids import derived_id
from memhub.core.tool_names import agent_name

READ_ONLY_DESCRIPTION = "Reads memories, tasks and messages, and changes nothing."
_READ_ONLY_ID, _READ_ONLY_NAME = "r0read0007", "read-only"
_STOCK_MOMENT = "2026-01-01T00:00:00.000Z"
# The tables that name an agent, each with the column that does.
_RECORDS = {
    "agent": "name",
    "task": "assignee",
    "message": "recipient",
    "handoff": "recipient",
    "workflow_step": "participant",
}
_LOCAL = {
    "policy_rule": "actor",
    "token": "name",
    "runner": "name",
    "job": "tool",
    "lease": "name",
    "read_mark": "reader",
}


def apply(connection: apsw.Connection) -> None:
    _spell_out_everything(connection)
    _add_read_only(connection)
    _bind_look_alikes(connection)


def _spell_out_everything(connection: apsw.Connection) -> None:
    """In format 1, a role that listed nothing allowed everything."""
    connection.execute("UPDATE role SET permissions = json_array('*') WHERE permissions = '[]' AND deleted_at IS NULL")
    connection.execute(
        "UPDATE revision SET content = json_set(content, '$.permissions', json_array('*')) "
        "WHERE record_type = 'role' AND json_array_length(content, '$.permissions') = 0"
    )


def _add_read_only(connection: apsw.Connection) -> None:
    """Its first revision is the same on every device. A role of the user's own keeps the name, if it has it."""
    taken = {name.casefold() for (name,) in connection.execute("SELECT name FROM role WHERE deleted_at IS NULL")}
    candidates = chain([_READ_ONLY_NAME], (f"{_READ_ONLY_NAME}-{number}" for number in count(2)))
    name = next(each for each in candidates if each not in taken)
    revision = _READ_ONLY_ID
    _add_revision(connection, revision, None, "stock", "added", _READ_ONLY_NAME)
    if name != _READ_ONLY_NAME:
        revision = derived_id(_READ_ONLY_ID, name)
        _add_revision(connection, revision, _READ_ONLY_ID, "upgrade", "edited", name)
    connection.execute(
        "INSERT INTO role VALUES (NULL, ?1, ?2, 'stock', ?3, ?3, NULL, ?4, ?5, json_array('read'))",
        (_READ_ONLY_ID, revision, _STOCK_MOMENT, name, READ_ONLY_DESCRIPTION),
    )


def _add_revision(
    connection: apsw.Connection, id: str, parent: str | None, device: str, action: str, name: str
) -> None:
    content = {"created_at": _STOCK_MOMENT, "name": name, "description": READ_ONLY_DESCRIPTION, "permissions": ["read"]}
    connection.execute(
        "INSERT INTO revision (id, record_type, record_id, parent, device, author, action, created_at, content) "
        "VALUES (?, 'role', ?, ?, ?, 'memhub', ?, ?, ?)",
        (id, _READ_ONLY_ID, parent, device, action, _STOCK_MOMENT, json.dumps(content)),
    )


def _bind_look_alikes(connection: apsw.Connection) -> None:
    """What was entered for "Claude Code" is now for claude-code."""
    connection.create_scalar_function("agent_name", _agent_name_or_null, 1, deterministic=True)
    # A reader's cursor may have passed the messages that are about to become its own.
    connection.execute(
        "DELETE FROM read_cursor WHERE recipient IN "
        "(SELECT agent_name(recipient) FROM message WHERE agent_name(recipient) != recipient)"
    )
    for table, column in (_RECORDS | _LOCAL).items():
        connection.execute(
            f"UPDATE OR IGNORE {table} SET {column} = agent_name({column}) "
            f"WHERE agent_name({column}) != {column} COLLATE BINARY"
        )
    for table, column in _RECORDS.items():
        stored = f"json_extract(content, '$.{column}')"
        connection.execute(
            f"UPDATE revision SET content = json_set(content, '$.{column}', agent_name({stored})) "
            f"WHERE record_type = '{table}' AND agent_name({stored}) != {stored}"
        )


def _agent_name_or_null(*arguments: object) -> str | None:
    (name,) = arguments
    return None if name is None else agent_name(str(name))
