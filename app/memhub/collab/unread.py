"""The messages that each reader has not seen.

A mark for each message is the truth. A cursor only says where to start looking, so that the search stays short
however many messages have been read; triggers move it back when an older message arrives by sync.
"""

from collections.abc import Sequence
from typing import Any

from memhub.collab.delivered import NOT_DELIVERED, mark_delivered, was_delivered
from memhub.collab.models import EVERYONE, Holder, Message
from memhub.core import clock
from memhub.store.database import sql

MAX_COUNTED = 100
# A tool that is connected today is not told last year's announcements.
_ANNOUNCEMENT_SECONDS = 7 * 86400
_WAITING = (
    f"recipient = ? AND project_id IS ? AND created_at >= ? AND {NOT_DELIVERED} "
    "AND deleted_at IS NULL AND archived_at IS NULL"
)


def newest(reader: Holder, reaching: Sequence[str], projects: Sequence[str | None]) -> list[int]:
    """The numbers of the reader's latest unread messages, newest first."""
    query = (
        f"SELECT created_at, seq FROM message INDEXED BY message_by_recipient WHERE {_WAITING} "
        "AND (severity IS NOT NULL OR NOT (author = ? AND author_session = ?)) "
        f"AND (expires_at IS NULL OR expires_at > ?) AND {NOT_DELIVERED} "
        f"ORDER BY created_at DESC, seq DESC LIMIT {MAX_COUNTED}"
    )
    found = [
        row
        for address in reaching
        for project_id in projects
        for row in sql(query, *_waiting_values(reader.name, address, project_id), *reader, clock.now(), reader.address)
    ]
    return [seq for _, seq in sorted(found, reverse=True)[:MAX_COUNTED]]


def is_unread(message: Message, reader: Holder, reaching: Sequence[str]) -> bool:
    return (
        message.recipient.casefold() in map(str.casefold, reaching)
        and (message.severity is not None or Holder(message.author, message.author_session) != reader)
        and (message.recipient != EVERYONE or message.created_at >= clock.now(-_ANNOUNCEMENT_SECONDS))
        and not any(was_delivered(each, message.id) for each in (reader.name, reader.address))
    )


def mark_read(reader: str, messages: Sequence[Message]) -> None:
    mark_delivered(reader, (message.id for message in messages))
    for address, project_id in {(message.recipient, message.project_id) for message in messages}:
        oldest = sql(
            f"SELECT created_at FROM message INDEXED BY message_by_recipient WHERE {_WAITING} "
            "AND (expires_at IS NULL OR expires_at > ?) ORDER BY created_at LIMIT 1",
            *_waiting_values(reader, address, project_id),
            clock.now(),
        ).fetchone()
        moment = oldest[0] if oldest else clock.now()
        sql("INSERT OR REPLACE INTO read_cursor VALUES (?, ?, ?, ?)", address, reader, project_id or "", moment)


def _waiting_values(reader: str, address: str, project_id: str | None) -> tuple[Any, ...]:
    cursor = sql(
        "SELECT moment FROM read_cursor WHERE recipient = ? AND reader = ? AND project = ?",
        address,
        reader,
        project_id or "",
    ).fetchone()
    start = max(cursor[0] if cursor else "", clock.now(-_ANNOUNCEMENT_SECONDS) if address == EVERYONE else "")
    return address, project_id, start, reader
