"""Checking an operation's input once, on the way in, and forgiving what models and shells send."""

import inspect
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
from msgspec import inspect as types

from memhub.core.errors import InvalidInput, nearest
from memhub.core.limits import MAX_TEXT_BYTES, parse_json
from memhub.core.text import Text

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# The flag with which a person keeps words that look like a secret.
KEEP_ORIGINAL = "keep_original"
# Arguments that say which thing is meant. Masking would make one of several, so a secret in them is refused.
_IDENTIFIERS = ("name", "new_name", "names", "alias", "actor", "entity", "files", "item", "parent")
# The same within the knowledge graph's objects.
_GRAPH_ARGUMENTS, _GRAPH_NAMES = (
    ("entities", "relations", "observations", "deletions"),
    ("name", "entityName", "from", "to"),
)
_BOOLEANS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


class Verbatim:
    """Marks a parameter that is never stored as text, such as a path: it is neither masked nor held to 64 KB."""


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any
    help: str
    default: Any = inspect.Parameter.empty
    positional: bool = False
    verbatim: bool = False

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @cached_property
    def shape(self) -> types.Type:
        """The type, without its `| None`."""
        shape = types.type_info(self.annotation)
        while isinstance(shape, types.Metadata | types.UnionType):
            if isinstance(shape, types.Metadata):
                shape = shape.type
            else:
                shape = next(member for member in shape.types if not isinstance(member, types.NoneType))
        return shape

    @property
    def is_list(self) -> bool:
        return isinstance(self.shape, types.CollectionType)

    @property
    def is_flag(self) -> bool:
        return isinstance(self.shape, types.BoolType)

    @property
    def choices(self) -> tuple[str, ...]:
        shape = self.shape.item_type if isinstance(self.shape, types.CollectionType) else self.shape
        return tuple(map(str, shape.values)) if isinstance(shape, types.LiteralType) else ()

    @property
    def expected(self) -> str:
        """What a valid value is, in words."""
        return _describe(self.shape)

    def convert(self, value: Any) -> Any:
        if self.verbatim and self.is_list and isinstance(value, str) and not value.lstrip().startswith("["):
            value = [value] if value else []  # Its commas are its own.
        try:
            return msgspec.convert(_loosen(value, self.shape), self.annotation, strict=False)
        except msgspec.ValidationError as error:
            if self.choices and isinstance(items := _loosen(value, self.shape), list):
                value = next((item for item in items if item not in self.choices), value)
            if isinstance(value, str) and (close := nearest(value, self.choices, 1)):
                raise InvalidInput(
                    "'{name}' must be {expected}, but got: {given}. Did you mean: {nearest}?",
                    name=self.name,
                    expected=self.expected,
                    given=_sample(value),
                    nearest=close,
                ) from None
            # A path in the message means that the fault lies inside the value.
            given = str(error) if " - at `" in str(error) and not self.choices else _sample(value)
            raise InvalidInput(
                "'{name}' must be {expected}, but got: {given}.",
                name=self.name,
                expected=self.expected,
                given=given,
            ) from None


def check_arguments(
    parameters: Iterable[Parameter], arguments: Mapping[str, Any], *, is_write: bool, masks: bool = True
) -> tuple[dict[str, Any], list[str]]:
    """The arguments as their declared types, and a hint at each secret that was masked in them."""
    by_name = {parameter.name: parameter for parameter in parameters}
    if stray := next((name for name in arguments if name not in by_name), None):
        if not by_name:
            raise InvalidInput("This takes no arguments. Leave out '{name}'.", name=stray[:80])
        raise InvalidInput(
            "There is no argument '{name}'. Use: {nearest}.",
            name=stray[:80],
            nearest=nearest(stray, by_name) or list(by_name),
        )
    checked, masked = {}, list[str]()
    for name, parameter in by_name.items():
        value = arguments.get(name)
        if value is None or (value == "" and _is_unset_when_blank(parameter)):
            if parameter.required:
                raise InvalidInput("'{name}' is missing. {help}", name=name, help=parameter.help)
            continue
        cleaner = _TextCleaner(parameter, is_write, masks or name not in ("text", "reason"))
        checked[name] = parameter.convert(cleaner.clean(value))
        masked += cleaner.masked
    return checked, masked


class _TextCleaner:
    """Makes every string inside one argument fit to store, or to search for."""

    def __init__(self, parameter: Parameter, is_write: bool, masks: bool) -> None:
        self.parameter = parameter
        self.is_write = is_write
        self.masks = masks
        self.masked: list[str] = []

    def clean(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {self.clean(key): self.clean(item, str(key)) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.clean(item, name) for item in value]
        if not isinstance(value, str):
            return value
        if not self.is_write:
            return UNSTORABLE.sub(" ", value)
        if UNSTORABLE.search(value):
            raise InvalidInput(
                "'{name}' holds bytes that are not text. Send it as UTF-8, without NUL characters.",
                name=self.parameter.name,
            )
        return value if self.parameter.verbatim else self._storable(value, name)

    def _storable(self, text: str, name: str) -> str:
        from memhub.core.redaction import hints_at_secrets, mask_secrets  # Its patterns take a while to compile.

        if len(text.encode()) > MAX_TEXT_BYTES:
            raise InvalidInput(
                "'{name}' is longer than the limit of 64 KB. Shorten it, or split it into several.",
                name=self.parameter.name,
            )
        safe, count = mask_secrets(text, name) if self.masks else (text, 0)
        argument = self.parameter.name
        if count and (argument in _IDENTIFIERS or (argument in _GRAPH_ARGUMENTS and name in _GRAPH_NAMES)):
            raise InvalidInput(
                "'{name}' looks like a credential, so nothing was saved. Choose another.", name=name or argument
            )
        if count:
            self.masked += hints_at_secrets(text, name)
        return safe


def _is_unset_when_blank(parameter: Parameter) -> bool:
    """An empty string clears text or a list; for anything else it is a form field left blank."""
    return not (parameter.is_list or isinstance(parameter.shape, types.StrType))


def _loosen(value: Any, shape: types.Type) -> Any:
    if isinstance(shape, types.CollectionType):
        items = _split(value) if isinstance(value, str) else value
        return [_loosen(item, shape.item_type) for item in items] if isinstance(items, list) else items
    if not isinstance(value, str):
        return value
    if isinstance(shape, types.BoolType):
        return _BOOLEANS.get(value.strip().lower(), value)
    if isinstance(shape, types.LiteralType):
        return value.strip().lower()
    if isinstance(shape, types.IntType | types.FloatType):
        return value.strip()
    if isinstance(shape, types.DictType | types.StructType):
        return parse_json(value)
    return value


def _split(text: str) -> list[Any]:
    """A list sent as one string: JSON, or items between commas."""
    text = text.strip()
    if text.startswith("[") and text.endswith("]"):
        try:
            return list(parse_json(text))
        except InvalidInput:
            return [item.strip("'\"[] ") for item in _split(text[1:-1] + ",")]
    return [item.strip() for item in re.split("[,，、]", text) if item.strip()]


def _describe(shape: types.Type) -> str:
    if isinstance(shape, types.LiteralType):
        return Text("one of {values}", values=", ".join(map(str, shape.values)))
    if isinstance(shape, types.IntType | types.FloatType):
        is_whole, least, most = isinstance(shape, types.IntType), shape.ge, shape.le
        if least is None:
            return Text("a whole number") if is_whole else Text("a number")
        if most is None:
            return (
                Text("a whole number, {least} or more", least=least)
                if is_whole
                else Text("a number, {least} or more", least=least)
            )
        return (
            Text("a whole number from {least} to {most}", least=least, most=most)
            if is_whole
            else Text("a number from {least} to {most}", least=least, most=most)
        )
    if isinstance(shape, types.CollectionType):
        return Text("a list, each item {item_type}", item_type=_describe(shape.item_type))
    if isinstance(shape, types.StrType):
        return (
            Text("text of at most {max_length} characters", max_length=shape.max_length) if shape.max_length else "text"
        )
    return Text("true or false") if isinstance(shape, types.BoolType) else Text("an object")


def _sample(value: Any) -> str:
    shown = msgspec.json.encode(value, enc_hook=repr).decode()
    return shown if len(shown) <= 40 else shown[:39] + "…"
