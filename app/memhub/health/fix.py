"""Finding and mending what is amiss in a store that is otherwise whole."""

import json
from collections.abc import Callable

from memhub.backups import operations as backups
from memhub.backups.operations import apply_retention
from memhub.core.call import Call
from memhub.memory.fields import MAX_TAGS
from memhub.memory.models import Memory
from memhub.search import substring
from memhub.store.backup_files import back_up
from memhub.store.database import empty_journal, sql
from memhub.transfer.inbox import operations as inbox
from memhub.transfer.sync import exchange

_BATCH = 500


def count_misindexed() -> int:
    """Records that the indexes lack, and entries that have no record."""
    live, indexed = "SELECT seq FROM memory WHERE deleted_at IS NULL", "SELECT seq FROM memory_document"
    encoded = "SELECT seq FROM memory_vector UNION SELECT seq FROM memory_unencoded"
    differences = [(live, indexed), (indexed, live), (live, encoded), (encoded, live)]
    union = " UNION ".join(
        f"SELECT * FROM (SELECT * FROM ({one}) EXCEPT SELECT * FROM ({other}))" for one, other in differences
    )
    wrong = sql(f"SELECT count(*) FROM ({union})").fetchone()[0]
    counted, documents = sql(
        "SELECT total(documents), (SELECT count(*) FROM memory_document) FROM memory_shelf"
    ).fetchone()
    # Each distinct term of a document is one posting, so without any the postings are gone.
    has_terms = sql("SELECT 1 FROM memory_document WHERE terms != '' LIMIT 1").fetchone()
    lacks_postings = has_terms and not sql("SELECT 1 FROM memory_vocabulary LIMIT 1").fetchone()
    return int(documents if lacks_postings else wrong or abs(counted - documents)) + substring.count_misindexed()


def duplicate_groups() -> list[list[int]]:
    """The numbers of current memories that say exactly the same."""
    repeated = "SELECT fingerprint FROM memory WHERE fingerprint IS NOT NULL GROUP BY 1 HAVING count(*) > 1"
    rows = sql(
        f"SELECT json_group_array(seq) FROM memory WHERE fingerprint IN ({repeated}) AND +state = 'active' "
        "GROUP BY project_id, text, reason, entity, expires_at HAVING count(*) > 1"
    )
    return [json.loads(row[0]) for row in rows]


def rebuild_index(call: Call) -> None:
    """In one transaction, so that search never sees half an index. Memories are encoded again in the background."""
    with call.transaction():
        sql("INSERT INTO memory_postings (memory_postings) VALUES ('delete-all')")
        for table in ("document", "vector", "token_signs", "unencoded"):
            sql(f"DELETE FROM memory_{table}")
        sql("UPDATE memory_shelf SET documents = 0, terms = 0")
        seqs = [row[0] for row in sql("SELECT seq FROM memory WHERE deleted_at IS NULL")]
        for start in range(0, len(seqs), _BATCH):
            for memory in Memory.numbered(seqs[start : start + _BATCH]):
                memory.reindex()
            call.progress(start, len(seqs))
        substring.rebuild()
        call.touch("rebuilt", "index", None)


def archive_duplicates(call: Call) -> None:
    """The oldest of each stays, on every device, and takes the others' tags and pin."""
    back_up(call.home, "before-repair")
    with call.transaction():
        for group in duplicate_groups():
            kept, *repeats = sorted(Memory.numbered(group), key=lambda memory: (memory.created_at, memory.id))
            before = kept.content()
            for repeat in repeats:
                kept.tags, kept.pinned = (
                    [*dict.fromkeys(kept.tags + repeat.tags)][:MAX_TAGS],
                    kept.pinned or repeat.pinned,
                )
                repeat.state, repeat.state_reason = "archived", f"Repeats {kept.id}"
                repeat.commit(call, "archived")
            if kept.content() != before:
                kept.commit(call, "edited", quiet=True)


def reclaim_space(call: Call) -> None:
    apply_retention(call)
    sql("VACUUM")
    empty_journal()


FIXES: dict[str, Callable[[Call], object]] = {
    "index": rebuild_index,
    "duplicates": archive_duplicates,
    "inbox": lambda call: call.run(inbox.ingest),
    "growth": reclaim_space,
    "backup": lambda call: call.run(backups.now),
    "sync": lambda call: call.run(exchange.now),
}
