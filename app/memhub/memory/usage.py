"""Which memories each tool has recalled. Only ids are kept, never the query, and they stay on this device."""

from contextlib import suppress

import peewee

from memhub.core import clock
from memhub.core.call import Call
from memhub.store.database import CANNOT_WRITE, jotting, sql
from memhub.store.records import Table, json_field

KEPT_RECALLS = 20_000


class Recall(Table):
    seq = peewee.AutoField()
    created_at = peewee.TextField(default=clock.now)
    client = peewee.TextField()
    project_id = peewee.TextField(null=True)
    memory_ids: list[str] = json_field(default=list)


def note_recall(call: Call, ids: list[str]) -> None:
    """Once the read has ended, and unless the store stays busy. A person's own searches are not noted."""

    def write() -> None:
        with suppress(*CANNOT_WRITE), jotting():
            seq = Recall(client=call.caller.name, project_id=call.scope.project_id, memory_ids=ids).insert_row()
            sql("DELETE FROM recall WHERE seq <= ?", seq - KEPT_RECALLS)

    if not call.caller.is_person:
        call.after_commit.append(write)
