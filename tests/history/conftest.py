import pytest

from memhub.history import watching
from tests.history.samples import Transcript
from tests.support.programs import make_repository


@pytest.fixture
def shop(user_home):
    return make_repository(user_home / "shop", {"cart.py": "TOTAL = 0\n"})


@pytest.fixture(autouse=True)
def history_is_on(user, monkeypatch):
    monkeypatch.setattr(
        watching, "_FULL_LOOK_SECONDS", -1
    )  # A test's writes can fall within one tick of the disk's clock.
    user("history.enable")


@pytest.fixture
def talk(user_home, shop):
    """Begins a conversation: `talk("Fix the cart").edit("cart.py").answer("Done")`."""
    return lambda request, folder=shop, **options: Transcript(user_home, folder, **options).user(request)
