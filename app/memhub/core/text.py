"""MemHub's own sentences: a template with values, so that each can be shown in the reader's language."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self, TypeVar

from memhub.core.ids import is_id

Translate = Callable[[str], str]
Word = TypeVar("Word", bound=str)
# The fields of a template that hold a word of ours, not the user's, and so are translated with it.
_OUR_WORDS = frozenset({"what", "state", "status", "cause", "expected", "advice", "feature", "decision"})
# Those that hold a record's id, or several.
_IDS = frozenset({"id", "ids", "old", "new", "successor", "others"})
# Less than `str.format` takes, since a template may have come from another device.
_FIELD = re.compile(r"\{\{|\}\}|\{(\w+)(?::(,|\.\df))?\}")


class Text(str):
    """The sentence in English. Slicing or joining it as a string gives plain text, which stays in English."""

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: Any) -> Self:
        text = super().__new__(cls, fill(template, values))
        text.template, text.values = template, values
        return text

    def worded(self, translate: Translate) -> str:
        return fill(translate(self.template), self.values, translate)

    def stored(self) -> dict[str, Any]:
        """As JSON can hold it."""
        return {"template": self.template, "values": stored_values(self.values)}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        values = stored["values"].items()
        return cls(stored["template"], **{k: cls.from_stored(v) if isinstance(v, dict) else v for k, v in values})


class RecordId(str):
    """Given to `translate`, which may put the record's name in its place for a reader who never sees ids."""


def N_(text: Word) -> Word:
    """Mark a word or a template for the catalogue, to be translated when it is shown."""
    return text


def joined(separator: str, parts: Iterable[str]) -> str:
    """Join our sentences and other people's words, leaving out what is empty."""
    named = {f"p{number}": part for number, part in enumerate(filter(None, parts))}
    if not any(isinstance(part, Text) for part in named.values()):
        return separator.join(named.values())
    return Text(separator.join(f"{{{name}}}" for name in named), **named)


def verbatim(words: str) -> Text:
    """Words that are final already, where one of our sentences is expected."""
    template = "{p0}"
    return Text(template, p0=words)


def at_most(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length]


def text_of(error: BaseException) -> str:
    """What an error says. If it is one of our sentences, it stays one."""
    return error.args[0] if len(error.args) == 1 and isinstance(error.args[0], Text) else str(error)


def fill(template: str, values: Mapping[str, Any], translate: Translate = str) -> str:
    """Fill in a template. Lists read as comma-separated words."""

    def shown(field: re.Match[str]) -> str:
        if not field[1]:
            return field[0][0]
        name, value = field[1], values[field[1]]
        if isinstance(value, BaseException):
            value = text_of(value)
        if isinstance(value, Text):
            return value.worded(translate)
        if name in _IDS or isinstance(value, list | tuple):
            words = map(str, value if isinstance(value, list | tuple) else [value])
            return ", ".join(translate(RecordId(each)) if name in _IDS and is_id(each) else each for each in words)
        return (
            translate(value)
            if name in _OUR_WORDS and isinstance(value, str) and value
            else format(value, field[2] or "")
        )

    return _printable(_FIELD.sub(shown, template))


def stored_values(values: Mapping[str, Any]) -> dict[str, Any]:
    texts = {name: text_of(value) if isinstance(value, BaseException) else value for name, value in values.items()}
    return {name: value.stored() if isinstance(value, Text) else plain(value) for name, value in texts.items()}


def plain(value: Any) -> Any:
    """A template's value as JSON can hold it, in English."""
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value if value is None or isinstance(value, int | float) else _printable(str(value))


def _printable(text: str) -> str:
    """A message may quote bad input, and must itself be valid Unicode."""
    return text.encode(errors="replace").decode()


def flag(name: str) -> Text:
    """A command's flag, in one of our sentences. The window shows the name of its own control in its place."""
    return Text(name)
