"""OpenCode: rows that it updates in place. Its database also holds logins, in tables that are never opened here."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apsw

from memhub.history.readers import events
from memhub.history.readers.events import About, Event, Items, Outcome, Unknown, answered, ended, said
from memhub.history.readers.formats import MAX_LINE_BYTES, Database, State

# A session's own time lags behind its latest messages' and their parts'.
_LISTING = """
SELECT id, time_updated || ':' || coalesce((
    SELECT max(time_updated) || ':'
        || coalesce(max((SELECT max(time_updated) FROM part WHERE message_id = last.id)), '')
    FROM (SELECT id, time_updated FROM message WHERE session_id = session.id ORDER BY time_created DESC LIMIT 2) last
), '') FROM session ORDER BY time_created"""
_CHANGED = f"""
SELECT part.id, part.time_created, part.time_updated, message.data ->> 'role', message.data ->> 'mode',
    iif(octet_length(part.data) < {MAX_LINE_BYTES}, part.data, '')
FROM part JOIN message ON message.id = message_id WHERE part.session_id = ?1 AND part.time_updated >= ?2
UNION ALL SELECT id, time_updated, time_updated, 'error', '', data -> 'error'
FROM message WHERE session_id = ?1 AND time_updated >= ?2 AND data -> 'error' IS NOT NULL"""
_NOT_CONVERSATION = ("step-start", "step-finish", "reasoning", "file", "snapshot", "patch", "agent", "subtask", "retry")


def _rows(database: apsw.Connection, session: str, state: State) -> Iterator[Any]:
    for parent, folder in database.execute("SELECT parent_id, directory FROM session WHERE id = ?", (session,)):
        yield About(str(parent or session), str(folder), "", bool(parent))
    latest = since = state.get("since", 0)
    for row in database.execute(_CHANGED, (session, since)):
        latest = max(latest, row[2])
        yield row
    state["since"] = latest


def _parse(record: Any, path: Path, state: State) -> Items:
    if isinstance(record, About):
        yield record
        return
    key, created, _, role, mode, data = record
    part, at = json.loads(data), events.moment(created)
    if role == "error":
        is_limit, is_aborted = part.get("data", {}).get("statusCode") == 429, part["name"] == "MessageAbortedError"
        yield ended(key, "limit" if is_limit else "interrupted" if is_aborted else "error", at)
    elif part["type"] == "text":
        if not (part.get("synthetic") or mode == "compaction"):
            yield from (said if role == "user" else answered)(key, part["text"], at)
    elif part["type"] == "tool":
        call = part["state"]
        if call["status"] != "pending":
            yield from events.called(key, part["tool"], call["input"], at)
        if call["status"] in ("completed", "error"):
            facts = call.get("metadata") or {}
            code = facts.get("exit") or int(call["status"] == "error")
            yield Outcome(key, code, facts.get("output") or call.get("error") or "")
    elif part["type"] == "compaction":
        yield Event(key, "compacted", "", at)
    elif part["type"] not in _NOT_CONVERSATION:
        raise Unknown


FORMATS = {"opencode*.db": Database(_parse, _LISTING, _rows, is_whole=False)}
