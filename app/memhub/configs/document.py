"""A config file's text, read and changed by key path, whatever its format.

No editor is trusted. Each proposes new text, which is parsed again and accepted only if it holds exactly the
old values plus the one change.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, Protocol

from memhub.configs.splice import Key, KeyPath, Malformed
from memhub.core.errors import InvalidInput
from memhub.core.text import Text

# "json" takes comments and trailing commas too. "text" has no key paths.
Format = Literal["json", "json5", "toml", "yaml", "text"]
_ABSENT: Any = object()


class BadConfig(InvalidInput):
    """Another program's file cannot be read or changed safely, and was left as it is."""


class Syntax(Protocol):
    """The editing methods yield ways to make the change, the neatest first."""

    def parse(self, text: str) -> Any: ...
    def insert(self, text: str, parent: KeyPath, key: Key, value: Any) -> Iterator[str]: ...
    def replace(self, text: str, path: KeyPath, value: Any) -> Iterator[str]: ...
    def delete(self, text: str, path: KeyPath) -> Iterator[str]: ...


class Document:
    def __init__(self, text: str, format: Format, path: Path = Path("config")) -> None:
        self.text, self.format, self.path = text, format, path
        self._parsed: tuple[str, dict[str, Any]] | None = None

    @property
    def data(self) -> dict[str, Any]:
        """Every value. Change them through the methods, never in place."""
        if self._parsed is None or self._parsed[0] is not self.text:
            with self.explaining_faults():
                data = _syntax(self.format).parse(self.text)
                if not isinstance(data, dict):
                    raise Malformed(1, Text("expected named settings, not a list or a single value"))
            self._parsed = self.text, data
        return self._parsed[1]

    def get(self, path: KeyPath, default: Any = None) -> Any:
        value: Any = self.data
        for key in path:
            if not (key in value if isinstance(value, dict) else _is_index(key, value)):
                return default
            value = value[key]
        return value

    def has(self, path: KeyPath) -> bool:
        return self.get(path, _ABSENT) is not _ABSENT

    def members(self, path: KeyPath) -> dict[str, Any]:
        """The object at `path`; empty if there is none."""
        return dict(self._collection(path, dict))

    def items(self, path: KeyPath) -> list[Any]:
        """The list at `path`; empty if there is none."""
        return list(self._collection(path, list))

    def set(self, path: KeyPath, value: Any) -> None:
        """Put a value at `path`, making its parents. In an existing object only what differs is rewritten."""
        old, parent, key = self.get(path, _ABSENT), path[:-1], path[-1]
        if old == value and type(old) is type(value):
            return
        syntax = _syntax(self.format)
        if value and isinstance(old, dict) and isinstance(value, dict):
            for name, member in value.items():
                self.set((*path, name), member)
            for name in old.keys() - value.keys():
                self.remove((*path, name))
        elif old is not _ABSENT:
            self._accept(syntax.replace(self.text, path, value), path, value)
        elif self.get(parent) is None:
            self.set(parent, {key: value} if isinstance(key, str) else [value])
        else:
            self._collection(parent, dict if isinstance(key, str) else list)
            self._accept(syntax.insert(self.text, parent, key, value), path, value)

    def append(self, path: KeyPath, item: Any) -> None:
        self.set((*path, len(self.items(path))), item)

    def remove(self, path: KeyPath) -> None:
        if self.has(path):
            self._accept(_syntax(self.format).delete(self.text, path), path, _ABSENT)

    @contextmanager
    def explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except (Malformed, RecursionError) as error:
            fault = error if isinstance(error, Malformed) else Malformed(1, Text("it is nested too deeply"))
            raise BadConfig(
                "{path} cannot be read at line {line}: {cause}. It was left as it is; correct it and try again.",
                path=self.path,
                line=fault.line,
                cause=fault.cause,
            ) from None

    def _collection(self, path: KeyPath, kind: type) -> Any:
        if path:
            self._collection(path[:-1], dict if isinstance(path[-1], str) else list)
        value = self.get(path)
        if value is not None and not isinstance(value, kind):
            raise BadConfig(
                "In {path}, '{key}' should be {expected}. It was left as it is; correct it and try again.",
                path=self.path,
                key=_dotted(path),
                expected=Text("a list") if kind is list else Text("a set of named values"),
            )
        return value or kind()

    def _accept(self, proposals: Iterator[str], path: KeyPath, value: Any) -> None:
        expected = _changed(self.data, path, value)
        with suppress(LookupError):  # The editor could not find the place, as when a YAML alias stands for it.
            for text in proposals:
                with suppress(Malformed):
                    data = _syntax(self.format).parse(text)
                    if data in _spellings(expected, path[:-1] if self.format == "toml" else ()):
                        self.text, self._parsed = text, (text, data)
                        return
        raise BadConfig(
            "MemHub cannot change '{key}' in {path} without disturbing the rest, so the file was left as it is. "
            "Make this change by hand.",
            path=self.path,
            key=_dotted(path),
        )


def _changed(container: Any, path: KeyPath, value: Any) -> Any:
    """A copy with `value` at `path`."""
    copy, key = container.copy(), path[0]
    if len(path) > 1:
        copy[key] = _changed(container[key], path[1:], value)
    elif value is _ABSENT:
        del copy[key]
    elif isinstance(copy, list) and key == len(copy):
        copy.append(value)
    else:
        copy[key] = value
    return copy


def _spellings(data: Any, parent: KeyPath) -> Iterator[Any]:
    """`data`, then without each emptied parent: a TOML table with no header of its own goes with its last key."""
    yield data
    inner = data
    for key in parent:
        inner = inner[key]
    if parent and not inner:
        yield from _spellings(_changed(data, parent, _ABSENT), parent[:-1])


def _is_index(key: Key, value: Any) -> bool:
    return isinstance(value, list) and isinstance(key, int) and 0 <= key < len(value)


def _dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


@cache
def _syntax(format: Format) -> Syntax:
    if format == "toml":
        from memhub.configs.toml_syntax import TomlSyntax

        return TomlSyntax()
    if format == "yaml":
        from memhub.configs.yaml_syntax import YamlSyntax

        return YamlSyntax()
    from memhub.configs.json_syntax import JsonSyntax

    return JsonSyntax(json5=format == "json5")
