"""Reading the JSON files that people write by hand, with errors that name the field."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from memhub.core.errors import InvalidInput, NotFound
from memhub.core.text import Text

T = TypeVar("T")

_MAX_BYTES = 1024 * 1024
_UNSTORABLE = re.compile(r"\\u0000|[\ud800-\udfff]")


def read_document(path: Path) -> Any:
    if not path.is_file():
        raise NotFound("There is no file {path}. Check the path.", path=path)
    if path.stat().st_size > _MAX_BYTES:
        raise InvalidInput("{path} is larger than 1 MB. Shorten it.", path=path)
    try:
        document = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        if _UNSTORABLE.search(json.dumps(document, ensure_ascii=False)):
            raise ValueError(Text("it holds a character that is not text"))
    except UnicodeDecodeError:
        raise InvalidInput("{path} is not UTF-8 text. Save it as UTF-8.", path=path) from None
    except (ValueError, RecursionError) as error:
        raise InvalidInput("{path} is not valid JSON ({cause}). Correct it.", path=path, cause=error) from None
    return document


def convert(document: Any, shape: type[T], source: object, field: str = "") -> T:
    try:
        return msgspec.convert(document, shape, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        raise invalid(source, (field + place.rstrip("`")).lstrip(".") or Text("the top level"), cause) from None


def invalid(source: object, field: str, cause: object) -> InvalidInput:
    return InvalidInput(
        "{source} is invalid at {field}: {cause}. Correct that field.",
        source=source,
        field=field,
        cause=cause if isinstance(cause, Text) else str(cause).rstrip("."),
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key would silently replace the first, and with it perhaps a check. A null is a key left out."""
    seen = set()
    for key, _ in pairs:
        if key in seen:
            raise ValueError(Text("the key '{key}' appears twice", key=key[:80]))
        seen.add(key)
    return {key: value for key, value in pairs if value is not None}
