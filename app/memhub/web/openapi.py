"""The OpenAPI document, made from the operations' own declarations."""

from typing import Any

import msgspec
from msgspec import Struct

from memhub import __version__
from memhub.core.inputs import Parameter
from memhub.core.operation import Operation
from memhub.domains import DOMAINS, public_operations
from memhub.overview.activity import Change
from memhub.web.events import AFTER, MAX_STREAMS

Json = dict[str, Any]

_FAILURE = {"$ref": "#/components/responses/Failure"}
_NOTICES = {"type": "array", "items": {"type": "string"}, "description": "Remarks beside the result, if any."}


class Problem(Struct):
    code: str
    message: str
    retryable: bool
    details: dict[str, Any]


class ErrorAnswer(Struct):
    error: Problem


def document(server_url: str) -> Json:
    operations = list(public_operations().values())
    types = [ErrorAnswer, Change, AFTER.annotation]
    for found in operations:
        types += [found.result_type, *(parameter.annotation for parameter in found.parameters)]
    # One call for them all, so that two types with one name are told apart.
    made, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schemas = iter(made)
    failure, change, after = next(schemas), next(schemas), next(schemas)
    paths = {
        f"/api/{found.name}": {"post": _route(found, next(schemas), [next(schemas) for _ in found.parameters])}
        for found in operations
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "MemHub", "version": __version__, "summary": "One shared memory for all your AI tools."},
        "servers": [{"url": server_url}],
        "security": [{"token": []}],
        "tags": [{"name": name, "description": about} for name, (about, _) in DOMAINS.items()],
        "paths": paths | {"/api/events": {"get": _events_route(change, after)}},
        "components": {
            "schemas": components,
            "responses": {"Failure": _answer("What went wrong, and the way out.", failure)},
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer", "description": "From `memhub token add NAME`."}
            },
        },
    }


def _route(found: Operation, result: Json, inputs: list[Json]) -> Json:
    required = [parameter.name for parameter in found.parameters if parameter.required]
    body = {
        "type": "object",
        "properties": {p.name: _property(p, schema) for p, schema in zip(found.parameters, inputs, strict=True)},
        "required": required,
        "additionalProperties": False,
    }
    return {
        "operationId": found.name,
        "tags": [found.name.partition(".")[0]],
        "summary": found.summary,
        "description": found.description,
        "x-effect": found.effect.value,
        "x-person-only": found.person_only,
        "requestBody": {"required": bool(required), "content": {"application/json": {"schema": body}}},
        "responses": {
            "200": _answer("The result.", {"allOf": [result, {"type": "object", "properties": {"notices": _NOTICES}}]}),
            "default": _FAILURE,
        },
    }


def _property(parameter: Parameter, schema: Json) -> Json:
    has_default = not parameter.required and parameter.default is not None
    default = {"default": msgspec.to_builtins(parameter.default)} if has_default else {}
    return schema | {"description": parameter.help} | default


def _events_route(change: Json, after: Json) -> Json:
    return {
        "operationId": "events",
        "tags": ["activity"],
        "summary": "Follow changes as they happen.",
        "description": "Server-sent events: one `ready`, then a `change` for each changed record, with the data "
        f"shown here. At most {MAX_STREAMS} streams may be open.",
        "parameters": [
            {"name": name, "in": place, "description": AFTER.help, "schema": after}
            for name, place in ((AFTER.name, "query"), ("Last-Event-ID", "header"))
        ],
        "responses": {"200": _answer("The stream.", change, "text/event-stream"), "default": _FAILURE},
    }


def _answer(description: str, schema: Json, media_type: str = "application/json") -> Json:
    return {"description": description, "content": {media_type: {"schema": schema}}}
