"""What has been given to whom, so that nothing is given twice. Only the marks of messages reach other devices.

A reader is a tool's name for messages, a conversation's address for everything else, or one of the two below.
"""

from collections.abc import Iterable
from itertools import groupby

from memhub.collab.models import Handoff, Holder, ReadReceipt, Task
from memhub.core.call import Call
from memhub.store.database import sql

# No caller can have these names, since a caller's is stripped.
TRAY, WEBHOOK = " tray", " webhook"
# A conversation's start asked for the briefing. If that was never printed, its next prompt brings it.
BRIEFING_ASKED = "briefing-asked"
# A condition on the table `message`, given the reader.
NOT_DELIVERED = "NOT EXISTS (SELECT 1 FROM read_mark WHERE reader = ? AND subject = message.id)"
_IDS_A_RECEIPT = 500


def mark_delivered(reader: str, subjects: Iterable[str]) -> None:
    """A subject is a message's id, a warning's own key, or one that is made below."""
    for subject in subjects:
        sql("INSERT OR IGNORE INTO read_mark (reader, subject) VALUES (?, ?)", reader, subject)


def write_receipts(call: Call) -> None:
    """Under the write lock: put the new marks of messages into records, which sync can carry."""
    new = sql(
        "SELECT reader, subject FROM read_mark CROSS JOIN message ON message.id = subject "
        "WHERE NOT has_receipt AND reader NOT LIKE 'session:%' ORDER BY reader"
    ).fetchall()
    for reader, rows in groupby(new, key=lambda row: row[0]):
        ids = [id for _, id in rows]
        for start in range(0, len(ids), _IDS_A_RECEIPT):
            ReadReceipt(reader=reader, messages=ids[start : start + _IDS_A_RECEIPT]).commit(call, "added", quiet=True)
    sql("UPDATE read_mark SET has_receipt = 1 WHERE NOT has_receipt")


def note_receipt(receipt: ReadReceipt) -> None:
    for id in receipt.messages:
        sql("INSERT OR REPLACE INTO read_mark VALUES (?, ?, 1)", receipt.reader, id)


def was_delivered(reader: str, subject: str) -> bool:
    return sql("SELECT 1 FROM read_mark WHERE reader = ? AND subject = ?", reader, subject).fetchone() is not None


def keep_due(reader: str, ids: Iterable[str]) -> None:
    """What is to be given to a conversation at the next chance, in place of what was."""
    sql("DELETE FROM read_mark WHERE reader = ? AND subject GLOB 'due:*'", reader)
    mark_delivered(reader, (f"due:{id}" for id in ids))


def due_to(reader: str) -> list[str]:
    return [
        id
        for (id,) in sql("SELECT substr(subject, 5) FROM read_mark WHERE reader = ? AND subject GLOB 'due:*'", reader)
    ]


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
