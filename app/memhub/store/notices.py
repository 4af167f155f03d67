"""What background jobs had to say. Nobody was there to read it, so it waits on Home until it is dismissed."""

from contextlib import suppress
from typing import Annotated, Any

import peewee
from msgspec import Struct

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.operation import Effect, Limit, operation
from memhub.core.text import Text, stored_values
from memhub.store.database import CANNOT_WRITE, change, sql, writing
from memhub.store.records import Table, json_field, to_json


class Notice(Table):
    seq = peewee.AutoField()
    created_at = peewee.TextField()
    template = peewee.TextField()
    details: dict[str, Any] = json_field()


class NoticeView(Struct):
    number: int
    text: str
    created_at: str


class Notices(Struct):
    waiting: list[NoticeView]
    total: int


class Dismissed(Struct):
    count: int


def keep(notices: list[Text]) -> None:
    """One that is already waiting is not added again."""
    with suppress(*CANNOT_WRITE), writing():
        for notice in notices:
            query = "INSERT OR IGNORE INTO notice (created_at, template, details) VALUES (?, ?, ?)"
            sql(query, clock.now(), notice.template, to_json(stored_values(notice.values)))


@operation("notice.list", Effect.READ, person_only=True)
def list_notices(call: Call, *, limit: Limit = 20) -> Notices:
    """List what background jobs have reported, newest first."""
    notices = Notice.where("1 ORDER BY seq DESC LIMIT ?", limit)
    views = [
        NoticeView(each.seq, Text.from_stored({"template": each.template, "values": each.details}), each.created_at)
        for each in notices
    ]
    return Notices(views, sql("SELECT count(*) FROM notice").get)


@operation("notice.dismiss", Effect.WRITE, person_only=True)
def dismiss(call: Call, number: Annotated[int | None, "The notice's number. Default: all."] = None) -> Dismissed:
    """Take notices off the list."""
    return Dismissed(change("DELETE FROM notice WHERE seq = coalesce(?, seq)", number))
