import json

import pytest

from tests.support.devices import bare_repository, device
from tests.support.programs import git, make_repository

TEMPLATE = "https://github.com/starters/template"


@pytest.fixture
def clone(tmp_path):
    """Clones one repository, with any address for `origin`. With none, `origin` stays the repository's folder."""
    original = make_repository(tmp_path / "upstream" / "template", {"README.md": "Start here"})

    def make(name, origin=TEMPLATE):
        git(tmp_path, "clone", original, tmp_path / name)
        if origin:
            git(tmp_path / name, "remote", "set-url", "origin", origin)
        return tmp_path / name

    return make


@pytest.fixture
def remote(tmp_path):
    return bare_repository(tmp_path / "memory.git")


@pytest.fixture
def pair(tmp_path, remote):
    devices = [device(tmp_path / name, remote) for name in ("desk", "laptop")]
    yield devices
    devices[0].hub.close()


@pytest.fixture
def hook(cli):
    """What a real hook process tells a conversation in a folder."""

    def run(folder, name="session-start", client="my-tool", session="s1", **fields):
        payload = json.dumps({"session_id": session, "cwd": str(folder), **fields})
        return cli("hook", name, "--client", client, input=payload).stdout

    return run


@pytest.fixture
def seen():
    """The memories that a tool in a folder finds."""
    return lambda user, folder: sorted(each["text"] for each in user.at(folder)("memory.list")["memories"])


@pytest.fixture
def asked():
    """The pairs that Home asks about, by name."""
    return lambda user: [(each["newer"]["name"], each["older"]["name"]) for each in user("project.similar")["pairs"]]


@pytest.fixture
def answer():
    """Answers the first of them."""

    def give(user, is_same):
        newer, older = (user("project.similar")["pairs"][0][side]["id"] for side in ("newer", "older"))
        if is_same:
            return user("project.merge", name=newer, into=older)
        return user("project.relate", name=newer, relation="differs_from", other=older)

    return give
