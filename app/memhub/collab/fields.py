"""The arguments that collaboration operations share."""

from typing import Annotated

from msgspec import Meta

from memhub.collab.models import SharedState, Task
from memhub.core.call import Call
from memhub.core.errors import InvalidInput, Refused
from memhub.projects.models import all_projects
from memhub.store import people

MAX_TITLE_LENGTH = 300
MAX_LEASE_SECONDS = 7 * 86400

TaskId = Annotated[str, "The task's id, or the start of it."]
MessageId = Annotated[str, "The message's id, or the start of it."]
Note = Annotated[str, "A note to keep with it."]
Seconds = Annotated[int, Meta(ge=1, le=MAX_LEASE_SECONDS), "How many seconds the claim lasts."]


def tidy(text: str) -> str:
    return text.replace("\r\n", "\n").strip("\ufeff\u200b \t\r\n\u3000")


def required(name: str, text: str) -> str:
    if not (text := tidy(text)):
        raise InvalidInput("'{name}' is empty. Write something in it.", name=name)
    return text


def one_line(name: str, text: str) -> str:
    line = " ".join(required(name, text).split())
    if len(line) > MAX_TITLE_LENGTH:
        raise InvalidInput("'{name}' is longer than {limit} characters. Shorten it.", name=name, limit=MAX_TITLE_LENGTH)
    return line


def projects_in_scope(call: Call, everywhere: bool = False) -> list[str | None]:
    """`in_scope` as a list, for queries that walk an index once for each project."""
    if everywhere or call.scope.is_open:
        return [None, *(project.id for project in all_projects())]
    return call.scope.project_ids


def set_private(call: Call, record: Task | SharedState, private: bool) -> None:
    if private and not record.private and record.seq and people.is_teammates(record.history()[0].author):
        raise InvalidInput("{id} is a teammate's, so only they can make it private.", id=record.id)
    if record.private and not private and not call.caller.is_user:
        raise Refused("Only the user can share what is private. Ask them to do it in the MemHub window.")
    record.private = private
