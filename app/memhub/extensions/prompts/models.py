"""The prompt table. A prompt's versions are its record's revisions."""

from typing import Any, ClassVar

import peewee

from memhub.core.errors import InvalidInput
from memhub.store.records import Record, json_field


class Prompt(Record):
    ERASED: ClassVar[dict[str, Any]] = {"name": "", "description": "", "kind": "", "text": "", "variables": {}}
    UNIQUE_BY = "lower(name)"

    name = peewee.TextField()
    description = peewee.TextField(default="")
    kind = peewee.TextField(default="general")
    text = peewee.TextField()
    # Whether each is required. Kept here so that listing prompts loads no Jinja.
    variables: dict[str, bool] = json_field(default=dict)

    @classmethod
    def validate(cls, content: dict[str, Any]) -> None:
        from memhub.extensions.prompts.sandbox import variables_of

        if content.get("text") and content.get("variables") != variables_of(content["text"]):
            raise InvalidInput("The prompt's variables are not those of its template.")
