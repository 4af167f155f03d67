"""The limits that the docs state, and JSON parsing that keeps to them."""

import json
from typing import Any

from memhub.core.errors import InvalidInput

MAX_TEXT_BYTES = 64 * 1024
MAX_REQUEST_BYTES = 4 * 1024 * 1024
MAX_JSON_DEPTH = 64
# Where counting similar memories stops: each pair counted is two memories read.
MOST_PAIRS = 200


def request_too_large() -> InvalidInput:
    return InvalidInput("The request is larger than 4 MB. Send less at a time.")


def parse_json(data: bytes | str) -> Any:
    """Parse one request. Bytes may be UTF-8, -16 or -32, with or without a byte-order mark."""
    if len(data) > MAX_REQUEST_BYTES:
        raise request_too_large()
    try:
        value = json.loads(data, parse_constant=_refuse_constant)
    except RecursionError:
        raise _too_deep() from None
    except UnicodeDecodeError:
        raise InvalidInput("The text is not valid UTF-8. Send it as UTF-8.") from None
    except ValueError as error:
        raise InvalidInput("That is not valid JSON ({cause}). Correct it and send it again.", cause=error) from None
    _check_depth(value)
    return value


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    raise _too_deep()


def _too_deep() -> InvalidInput:
    return InvalidInput("The JSON is nested more than {depth} deep. Flatten it.", depth=MAX_JSON_DEPTH)
