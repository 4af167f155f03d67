"""The arguments that collaboration operations share."""

from typing import Annotated

from msgspec import Meta

from memhub.core.call import Call
from memhub.core.errors import InvalidInput
from memhub.projects.models import all_projects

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
