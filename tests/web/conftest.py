import pytest

from memhub.web.guard import owner_token
from tests.web.http_client import Http


@pytest.fixture
def owner(server, hub):
    return Http(server.address, owner_token(hub.home))


@pytest.fixture
def editor(server, user):
    """A client with an agent's token, named vscode."""
    return Http(server.address, user("token.add", name="vscode")["token"])
