"""A file or a remote is untrusted: whatever comes from one is checked against its model, and masked."""

from collections.abc import Mapping
from datetime import datetime
from functools import cache, lru_cache
from typing import Annotated, Any, get_type_hints

import msgspec
import peewee

from memhub.core import clock
from memhub.core.errors import InvalidInput
from memhub.core.inputs import UNSTORABLE
from memhub.core.limits import MAX_JSON_DEPTH, MAX_TEXT_BYTES
from memhub.core.redaction import mask_secrets
from memhub.core.tool_names import agent_name
from memhub.store.records import Record
from memhub.transfer.record_types import RECORD_TYPES
from memhub.transfer.records.wire import Entry

_WHOLE = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
_COLUMN_TYPES = ((peewee.BooleanField, bool), (peewee.IntegerField, _WHOLE), (peewee.FloatField, float))
# Format 1, and other tools, spell a tool's name freely in these.
_ADDRESSES = ("assignee", "recipient", "participant")
# Short values repeat from record to record: kinds, authors, ids.
_mask_short = lru_cache(maxsize=4096)(mask_secrets)


class Unknown(InvalidInput):
    """A type or a column that this version does not have."""


class Validator:
    def __init__(self) -> None:
        self.masked = 0

    def entry(self, value: Any) -> Entry:
        try:
            entry = msgspec.convert(value, Entry)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise InvalidInput("This is not a MemHub record ({cause}).", cause=error) from None
        model = RECORD_TYPES.get(entry.type)
        if model is None:
            raise Unknown("'{name}' is not a kind of record that can be taken in.", name=entry.type[:40])
        for step in entry.revisions:
            step.author, step.action, step.at = self.clean(step.author), self.clean(step.action), _moment(step.at)
            if step.content is not None:
                step.content = self.content(model, step.content)
        return entry

    def content(self, model: type[Record], given: Mapping[str, Any]) -> dict[str, Any]:
        """Every travelling column. One that an older version did not have takes its default."""
        columns = _columns(model)
        if stray := given.keys() - columns.keys():
            raise Unknown("A {what} has no '{name}'.", what=model.record_type(), name=min(stray)[:40])
        content, verbatim = {}, model.never_masked(dict(given))
        for name, (field, kind) in columns.items():
            default = field.default() if name not in given and callable(field.default) else field.default
            value = given.get(name, default)
            if value is not None or not field.null:
                masked_before, checked = self.masked, self._value(name, value, kind)
                value, self.masked = (value, masked_before) if name in verbatim else (checked, self.masked)
            if value is not None and name in model.CHOICES and value not in model.CHOICES[name]:
                raise InvalidInput("'{name}' cannot be {given}.", name=name, given=repr(value)[:40])
            content[name] = agent_name(value) if value and name in _ADDRESSES else value
        model.validate(content)
        return content

    def clean(self, value: Any, depth: int = 0, name: str = "") -> Any:
        if isinstance(value, str):
            return self._text(value, name)
        if depth > MAX_JSON_DEPTH:
            raise InvalidInput("The JSON is nested more than {depth} deep. Flatten it.", depth=MAX_JSON_DEPTH)
        if isinstance(value, dict):
            return {self._text(key): self.clean(item, depth + 1, key) for key, item in value.items()}
        return [self.clean(item, depth + 1, name) for item in value] if isinstance(value, list) else value

    def _value(self, name: str, value: Any, kind: Any) -> Any:
        value = self.clean(value) if not name.endswith("_at") else _moment(value)
        try:
            msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            raise InvalidInput("'{name}' is missing or wrong ({cause}).", name=name, cause=error) from None
        return value

    def _text(self, text: str, name: str = "") -> str:
        if not text:
            return text
        if UNSTORABLE.search(text):
            raise InvalidInput("It holds bytes that are not text. Save the file as UTF-8.")
        if len(text) * 4 > MAX_TEXT_BYTES and len(text.encode()) > MAX_TEXT_BYTES:
            raise InvalidInput("It holds a text that is longer than the limit of 64 KB. Split it into several.")
        text, count = (_mask_short if len(text) <= 24 else mask_secrets)(text, name)
        self.masked += count
        return text


def masked(record_type: str, content: dict[str, Any]) -> dict[str, Any]:
    """A copy of stored content without its credentials. It equals the original if there are none."""
    verbatim = RECORD_TYPES[record_type].never_masked(content)
    return {name: value if name in verbatim else _masked(value) for name, value in content.items()}


def _masked(value: Any, name: str = "") -> Any:
    if isinstance(value, str):
        return (_mask_short if len(value) <= 24 else mask_secrets)(value, name)[0]
    if isinstance(value, dict):
        return {_masked(key): _masked(item, key) for key, item in value.items()}
    return [_masked(item, name) for item in value] if isinstance(value, list) else value


@cache
def _columns(model: type[Record]) -> dict[str, tuple[Any, Any]]:
    """Each travelling column's field and type. A JSON column's type is its annotation."""
    hints = get_type_hints(model)
    columns = {}
    for name in model().content():
        field = model._meta.fields[name]
        plain = next((kind for base, kind in _COLUMN_TYPES if isinstance(field, base)), None)
        columns[name] = field, str if isinstance(field, peewee.TextField) else plain or hints.get(name, Any)
    return columns


def _moment(value: Any) -> str:
    try:
        moment = datetime.fromisoformat(value)
        if moment.tzinfo:
            return clock.stamp(moment)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InvalidInput("{given} is not a time such as 2026-03-01T09:00:00Z.", given=repr(value)[:40])
