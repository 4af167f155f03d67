"""Which revisions each remote has, and in which of its files."""

from memhub.store.database import sql
from memhub.transfer.models import Remote

_OF_RECORD = "FROM revision CROSS JOIN remote_revision ON revision_seq = seq WHERE record_id = ? AND remote_id = ?"


def held(remote: Remote, record_id: str) -> list[tuple[int, str]]:
    """The number and the file of each of the record's revisions that the remote has."""
    return sql(f"SELECT seq, file {_OF_RECORD}", record_id, remote.id).fetchall()


def note_received(remote: Remote, record_id: str, revision_ids: list[str], file: str) -> None:
    for id in revision_ids:
        sql(
            "INSERT OR IGNORE INTO remote_revision SELECT seq, ?, ?, 0 FROM revision WHERE record_id = ? AND id = ?",
            remote.id,
            file,
            record_id,
            id,
        )


def note_sent(remote: Remote, seqs: list[int], file: str) -> None:
    for seq in seqs:
        sql("INSERT OR REPLACE INTO remote_revision VALUES (?, ?, ?, 1)", seq, remote.id, file)


def start_over(remote: Remote) -> None:
    """The next sync reads all that the remote has, and sends all that it lacks."""
    sql("DELETE FROM remote_revision WHERE remote_id = ?", remote.id)
    sql("UPDATE remote SET pulled_commit = NULL, pushed_seq = 0, skipped = '[]' WHERE id = ?", remote.id)
    remote.pulled_commit, remote.pushed_seq, remote.skipped = None, 0, []


def drop(remote: Remote, record_id: str) -> None:
    """The record has been withdrawn, so the remote counts as never having had it."""
    sql(
        "DELETE FROM remote_revision WHERE remote_id = ? AND revision_seq IN (SELECT seq FROM revision "
        "WHERE record_id = ?)",
        remote.id,
        record_id,
    )
