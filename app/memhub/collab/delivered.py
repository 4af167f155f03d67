"""What has been given to whom, so that nothing is given twice. The marks stay on this device.

A reader is a tool's name for messages, a conversation's address for everything else, or one of the two below.
"""

from collections.abc import Iterable

from memhub.collab.models import Handoff, Holder, Task
from memhub.store.database import sql

# No caller can have these names, since a caller's is stripped.
TRAY, WEBHOOK = " tray", " webhook"
# A conversation's start asked for the briefing. If that was never printed, its next prompt brings it.
BRIEFING_ASKED = "briefing-asked"
# A condition on the table `message`, given the reader.
NOT_DELIVERED = "NOT EXISTS (SELECT 1 FROM read_mark WHERE reader = ? AND subject = message.id)"


def mark_delivered(reader: str, subjects: Iterable[str]) -> None:
    """A subject is a message's id, a warning's own key, or one that is made below."""
    for subject in subjects:
        sql("INSERT OR IGNORE INTO read_mark VALUES (?, ?)", reader, subject)


def was_delivered(reader: str, subject: str) -> bool:
    return sql("SELECT 1 FROM read_mark WHERE reader = ? AND subject = ?", reader, subject).fetchone() is not None


def assignment_of(work: Task | Handoff) -> str:
    """Work that is assigned again is news again."""
    return f"{work.id}@{work.assigned_at}"


def last_sign_of(holder: Holder) -> str:
    """Another conversation's latest activity."""
    (seq,) = sql("SELECT max(seq) FROM presence WHERE name = ? AND conversation = ?", *holder).fetchone()
    return f"seen:{holder.address}:{seq}"


def forget_ended_conversations() -> None:
    sql(
        "DELETE FROM read_mark WHERE reader LIKE 'session:%' "
        "AND reader NOT IN (SELECT 'session:' || name || ':' || conversation FROM presence)"
    )
