"""Masking never makes one identifier of two."""

import pytest

from memhub.core.errors import InvalidInput, NotFound

KEY_SHAPED = ["ghp_" + letters * 6 for letters in ("a1B2c3", "Z9y8X7")]


def test_a_key_that_looks_like_a_credential_is_refused_and_reaches_no_other(user):
    user("state.set", key="[masked]", value="Mine")
    for key in KEY_SHAPED:
        with pytest.raises(InvalidInput, match="'key' looks like a credential"):
            user("state.set", key=key, value="Theirs")
        with pytest.raises(NotFound):
            user("state.delete", key=key)
    assert [(each["key"], each["value"]) for each in user("state.list")["states"]] == [("[masked]", "Mine")]


def test_idempotency_keys_stay_apart(user):
    assert len({user("task.add", title="Ship", idempotency_key=key)["id"] for key in KEY_SHAPED}) == 2


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("team.add", {"name": KEY_SHAPED[0]}),
        ("prompt.add", {"name": KEY_SHAPED[0], "text": "Hello"}),
        ("file.claim", {"files": KEY_SHAPED}),
        ("graph.create_entities", {"entities": [{"name": KEY_SHAPED[0], "entityType": "key", "observations": []}]}),
    ],
)
def test_a_name_that_looks_like_a_credential_is_refused(user, operation, arguments):
    with pytest.raises(InvalidInput, match="looks like a credential"):
        user(operation, **arguments)
