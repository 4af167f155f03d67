"""The tables of the inbox, imports and sync. They stay on this device."""

from typing import Any

import peewee

from memhub.core import clock
from memhub.core.ids import new_id
from memhub.store.records import Table, json_field


class InboxReceipt(Table):
    """A line that is in the store but may still be in its file. It is deleted once the line is blanked."""

    seq = peewee.AutoField()
    file = peewee.TextField()
    start = peewee.IntegerField()
    size = peewee.IntegerField()
    digest = peewee.TextField()


class InboxReject(Table):
    """A line that was set aside."""

    seq = peewee.AutoField()
    created_at = peewee.TextField(default=clock.now)
    file = peewee.TextField()
    number = peewee.IntegerField()
    reason = peewee.TextField()
    line = peewee.TextField()


class ImportRun(Table):
    id = peewee.TextField(primary_key=True, default=new_id)
    path = peewee.TextField()
    format = peewee.TextField()
    created_at = peewee.TextField(default=clock.now)
    # The first and last number of each stretch of revisions that it added, which is all that undoing it needs.
    spans: list[list[int]] = json_field(default=list)
    counts: dict[str, int] = json_field(default=dict)
    finished_at = peewee.TextField(null=True)
    undone_at = peewee.TextField(null=True)
    # How many records its undoing had to leave.
    kept = peewee.IntegerField(default=0)


class ImportItem(Table):
    """A file said this record when it was last read. The person may have chosen to leave it out."""

    class Meta:
        primary_key = peewee.CompositeKey("file", "record_id")

    file = peewee.TextField()
    record_id = peewee.TextField()
    is_left_out = peewee.BooleanField(default=False)


class FollowedSource(Table):
    """A file or folder that is imported again whenever it changes."""

    path = peewee.TextField(primary_key=True)
    # The import that its changes count towards, and the choices that were made for it.
    run_id = peewee.TextField(null=True)
    project = peewee.TextField(null=True)
    encoding = peewee.TextField(null=True)
    # A digest of its files' names, sizes and times when it was last read.
    stamp = peewee.TextField()
    is_on = peewee.BooleanField(default=True)
    # Why it could not be read, as a stored sentence.
    problem: dict[str, Any] | None = json_field(null=True)


class Remote(Table):
    id = peewee.TextField(primary_key=True, default=new_id)
    name = peewee.TextField()
    url = peewee.TextField()
    # None for everything.
    project_ids: list[str] | None = json_field(null=True)
    created_at = peewee.TextField(default=clock.now)
    # Everything in this commit is in the store, and every revision up to this number has been offered.
    pulled_commit = peewee.TextField(null=True)
    pushed_seq = peewee.IntegerField(default=0)
    synced_at = peewee.TextField(null=True)
    # The last error's code, template and details.
    failure: dict[str, Any] | None = json_field(null=True)
    # The lines of the remote that could not be read, as file:line.
    skipped: list[str] = json_field(default=list)
    # "new": its branch has yet to say whose it is. "chosen": the same, but the person's choice holds if it does not.
    # "joining": a team's, added by its address alone. "waiting": a team's, to which nothing goes until the person
    # says so. Then "running".
    stage = peewee.TextField(default="new")
    # When each person last synced with it.
    seen: dict[str, str] = json_field(default=dict)
