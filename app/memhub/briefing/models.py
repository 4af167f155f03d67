"""The briefing tables. They hold memories' ids and never their text, so forgetting a memory is complete."""

from typing import Any, ClassVar

import peewee

from memhub.store.records import Record, Table, json_field


class Conversation(Table):
    """What one conversation of one tool has been told. It stays on this device."""

    seq = peewee.AutoField()
    client = peewee.TextField()
    session = peewee.TextField(null=True)
    project_id = peewee.TextField(null=True)
    is_briefed = peewee.BooleanField(default=False)
    # By `Item.key`, the store's latest revision when it was told. It has yet to hear of later changes.
    served: dict[str, int] = json_field(default=dict)
    updated_at = peewee.TextField()
    briefed_at = peewee.TextField(null=True)


class ContextPack(Record):
    """A named choice of memories."""

    ERASED: ClassVar[dict[str, Any]] = {"title": "", "memory_ids": []}

    project_id = peewee.TextField(null=True)
    title = peewee.TextField()
    author = peewee.TextField()
    memory_ids: list[str] = json_field(default=list)
