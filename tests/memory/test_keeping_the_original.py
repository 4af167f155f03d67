"""The caller is told which words were masked, and a person may keep them."""

import pytest

from memhub.core.errors import Refused
from tests.support.devices import bare_repository, device, holds, memories, query, sync
from tests.support.programs import make_repository

TEXT = "The fixture logs in with password=aB3x9Zq7Lm42"


@pytest.fixture
def pair(tmp_path, hub):
    remote = bare_repository(tmp_path / "remote.git")
    return device(tmp_path / "desk", remote), device(tmp_path / "laptop", remote)


def test_the_caller_is_told_which_words_were_masked_but_not_the_secret(agent, mcp):
    saved = agent("memory.remember", text=TEXT)
    assert saved["masked"] == ["password=aB3…"]
    assert not holds(agent, "aB3")
    told = mcp().call("remember", text=f"Again: {TEXT}")
    assert "“password=aB3…”" in told and "aB3x" not in told


def test_only_a_person_keeps_the_original(user, agent):
    with pytest.raises(Refused):
        agent("memory.remember", text=TEXT, keep_original=True)
    assert agent("memory.remember", text=TEXT, provenance={"unmasked": "yes"})["text"].endswith("[masked]")
    id = user.remember(TEXT)
    assert user("memory.edit", id=id, text=TEXT, keep_original=True)["text"] == TEXT


def test_a_kept_original_goes_whole_through_sync_and_export(pair, tmp_path):
    desk, laptop = pair
    desk.remember(TEXT, keep_original=True)
    sync(desk, laptop)
    third = device(tmp_path / "third")
    third("data.import", path=laptop("data.export", path=str(tmp_path))["path"])
    assert memories(laptop) == memories(third) == [TEXT]


def test_a_stored_credential_holds_back_only_its_own_memory(pair):
    desk, laptop = pair
    id = desk.remember("PLACEHOLDER")
    desk("task.add", title="PLACEHOLDER")
    desk.remember("Harmless")
    query(desk, "UPDATE revision SET content = replace(content, 'PLACEHOLDER', ?)", TEXT)
    result = desk("sync.now")
    assert id in result["failures"][0]["message"] and "sent with it masked" in result["notices"][0]
    sync(laptop)
    assert memories(laptop) == ["Harmless"]
    assert laptop("task.list")["tasks"][0]["title"].endswith("[masked]")
    desk("memory.edit", id=id, text=TEXT, keep_original=True)
    sync(desk, laptop)
    assert memories(laptop) == ["Harmless", TEXT]


@pytest.mark.parametrize("name", ["sk-2024-marketing-landing-page", "ghp_" + "aB3x9Zq7Lm" * 4])
def test_a_repositorys_name_is_never_masked_and_blocks_no_sync(pair, tmp_path, name):
    desk, laptop = pair
    folder = make_repository(tmp_path / "code" / name, remote=f"https://example.com/acme/{name}.git")
    desk.at(folder).remember("The hero image is an SVG")
    sync(desk, laptop)
    assert [project["name"] for project in laptop("project.list")["projects"]] == [name]
    assert laptop.at(folder).recall("hero") == ["The hero image is an SVG"]
