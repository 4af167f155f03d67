import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import OpenAPIV31SpecValidator

from memhub.domains import public_operations


@pytest.fixture
def document(editor):
    return editor.request("GET", "/api/openapi.json").json


def validator(document, part):
    return Draft202012Validator(part["content"]["application/json"]["schema"] | {"components": document["components"]})


def test_the_document_is_valid_and_has_every_operation(document):
    OpenAPIV31SpecValidator(document).validate()
    assert set(document["paths"]) == {f"/api/{name}" for name in [*public_operations(), "events"]}


def test_real_requests_and_answers_fit_it(document, editor):
    for name, arguments in [
        ("memory.remember", {"text": "Use pnpm", "tags": ["js"], "project": "shop"}),
        ("memory.recall", {"query": "pnpm", "limit": 3}),
        ("graph.create_relations", {"relations": [{"from": "a", "to": "b", "relationType": "uses"}]}),
        ("memory.list", {}),
        ("activity.list", {}),
        ("hub.status", {}),
    ]:
        route = document["paths"][f"/api/{name}"]["post"]
        validator(document, route["requestBody"]).validate(arguments)
        validator(document, route["responses"]["200"]).validate(editor.call(name, **arguments))


@pytest.mark.parametrize("arguments", [{"query": ["x"]}, {"query": "x", "limit": 0}, {"query": "x", "limt": 1}])
def test_it_rejects_what_the_server_rejects(document, editor, arguments):
    route = document["paths"]["/api/memory.recall"]["post"]
    assert not validator(document, route["requestBody"]).is_valid(arguments)
    answer = editor.request("POST", "/api/memory.recall", arguments)
    assert answer.status == 400
    validator(document, document["components"]["responses"]["Failure"]).validate(answer.json)
