"""Receipts and notes. Both stay on this device, and neither holds any of a file's values."""

from typing import Any

import peewee

from memhub.store.records import Table, json_field


class ConfigChange(Table):
    """The receipt of one applied plan."""

    seq = peewee.AutoField()
    id = peewee.TextField()
    created_at = peewee.TextField()
    action = peewee.TextField()
    subject = peewee.TextField()
    # For each file: `path`, the name of its `backup` (None if it was new) and the `digest` of what we left.
    files: list[dict[str, Any]] = json_field()
    # What each note that the plan changed said before.
    notes: dict[str, Any] = json_field()
    undone_at = peewee.TextField(null=True)


class ConfigNote(Table):
    """What we must know to take a change back, such as that a folder is of our making."""

    name = peewee.TextField(primary_key=True)
    value: Any = json_field()
