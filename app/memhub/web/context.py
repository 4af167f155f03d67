"""What a request handler reaches for."""

from collections.abc import Mapping
from typing import Any

from flask import current_app, g, request

from memhub.core.errors import InvalidInput
from memhub.core.limits import parse_json
from memhub.core.text import Translate
from memhub.resident.service import Resident


def resident() -> Resident:
    found: Resident = current_app.extensions["memhub"]
    return found


def translator() -> Translate:
    """Messages are in English unless the request has chosen a language."""
    translate: Translate = g.get("translate", str)
    return translate


def call(name: str, arguments: Mapping[str, Any] | None = None, /, **more: Any) -> dict[str, Any]:
    """Run an operation as this request's caller."""
    return resident().hub.call(name, {**(arguments or {}), **more}, g.caller, translate=translator())


def json_body() -> dict[str, Any]:
    data = request.get_data()
    body = parse_json(data) if data.strip() else {}
    if not isinstance(body, dict):
        raise InvalidInput("The body must be a JSON object that names each argument.")
    return body
