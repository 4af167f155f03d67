"""A tool is one agent, however its name is written."""

import pytest

from memhub.clients.catalog import CLIENTS, find_client
from memhub.core.errors import Conflict, Refused
from memhub.core.tool_names import TOOL_IDS, tool_id
from tests.support.devices import bare_repository, device, records, sync


def test_every_tool_in_the_catalogue_is_known_by_its_id_and_its_name():
    assert [*TOOL_IDS, "other"] == list(CLIENTS), "Add the tool to core/tool_names.py"
    for id in TOOL_IDS:
        name = CLIENTS[id].name
        for spelling in (id, name, name.upper(), name.replace(" ", "_"), name.replace(" ", "")):
            assert tool_id(spelling) == find_client(spelling).id == id


@pytest.mark.parametrize(
    ("typed", "id"),
    [("Claude Code", "claude-code"), ("Codex", "codex"), ("gemini_cli", "gemini"), ("ＱＷＥＮ code", "qwen")],
)
def test_it_is_that_tool_wherever_a_name_is_entered(user, typed, id):
    assert user("agent.add", name=typed, roles=["read-only"])["name"] == id
    with pytest.raises(Refused):
        user.as_agent(id).remember("Use npm")
    with pytest.raises(Refused):
        user.as_agent(typed).remember("Use npm")
    with pytest.raises(Conflict, match="taken"):
        user("agent.add", name=id)
    assert user("agent.delete", name=typed)["deleted"]
    assert user("team.add", name="crew", members=[typed, id])["members"] == [id]
    assert user("team.leave", name="crew", agents=[typed])["members"] == []
    assert user("policy.add", decision="deny", operation="push", actor=typed)["actor"] == id
    assert user("task.add", title="Fix", to=typed)["assignee"] == id
    assert user("handoff.add", goal="Ship", to=typed)["to"] == id
    assert user("runner.set", name=typed, model="large")["name"] == id
    assert [runner["model"] for runner in user("runner.reset", name=typed)["runners"] if runner["name"] == id] == [""]
    user("message.send", text="Hello", to=f"@{typed}")
    assert [message["text"] for message in user.as_agent(id)("message.read")["messages"]][-1] == "Hello"
    assert user("token.identify", token=user("token.add", name=typed)["token"])["name"] == id
    assert user("token.revoke", name=typed)["name"] == id


def test_a_script_that_names_the_tool_is_held_to_its_role(user, cli):
    user("agent.add", name="claude-code", roles=["read-only"])
    assert "no permission" in cli("remember", "Use npm", "--by", "Claude Code", check=False).stderr


def test_a_name_that_only_resembles_a_tool_s_is_kept_apart_and_pointed_out(user):
    added = user("agent.add", name="Claude")
    assert (added["name"], added["is_tool"]) == ("Claude", False)
    assert "claude-code, claude-desktop" in added["notices"][0]
    assert "notices" not in user("agent.add", name="nightly")


def test_a_tool_that_was_entered_on_two_devices_is_one_agent_with_all_its_roles(tmp_path):
    remote = bare_repository(tmp_path / "remote.git")
    desk, laptop = (device(tmp_path / name, remote) for name in ("desk", "laptop"))
    desk("agent.add", name="codex", persona="Be brief")
    laptop("agent.add", name="Codex", persona="Be kind", roles=["read-only"])
    sync(desk, laptop, desk)
    for user in (desk, laptop):
        (agent,) = user("agent.list")["agents"]
        assert (agent["persona"], agent["roles"]) == ("Be brief\n\nBe kind", ["read-only"])
        with pytest.raises(Refused):
            user.as_agent("codex").remember("Use npm")
    desk("agent.edit", name="codex", persona="Be exact", roles=["qa"])
    sync(desk, laptop, desk)
    agent = laptop("agent.show", name="codex")
    assert (agent["persona"], agent["roles"]) == ("Be exact", ["qa"]) and records(desk) == records(laptop)
    laptop("agent.delete", name="codex")
    assert laptop("agent.list")["agents"] == []
