"""What an agent forgets waits in the trash; what the person forgets is erased."""

import json
import time

import pytest

from memhub.core.call import Caller
from memhub.core.errors import Conflict, NotFound, Refused
from memhub.core.limits import MAX_REQUEST_BYTES
from tests.support.devices import holds, memories, query
from tests.support.programs import make_repository
from tests.support.users import User


def trashed(user):
    return [item["text"] for item in user("trash.list")["items"]]


def test_an_agents_forget_is_hidden_from_tools_and_comes_back_whole(user, agent, tmp_path):
    id = user.remember("Never push to main", project="shop", pinned=True, tags=["git"], entity="shop/ci")
    user("memory.edit", id=id, text="Never push to main directly")
    agent("memory.feedback", id=id, verdict="helpful", reason="It stopped me")
    before = user("memory.show", id=id)
    elsewhere = agent.at(make_repository(tmp_path / "other"))

    assert elsewhere("memory.forget", ids=[id])["trashed"]
    assert agent.recall("push", project="shop", state="all") == agent.recall(id) == []
    assert "push" not in agent("briefing.show", project="shop")["text"]
    exported = user("data.export", path=str(tmp_path / "all.jsonl"))["path"]
    assert "push to main" not in (tmp_path / exported).read_text()
    with pytest.raises(Refused):
        agent("trash.list")
    with pytest.raises(Conflict, match="Ask the user"):
        agent("memory.restore", ids=[id])
    (item,) = user("trash.list")["items"]
    assert (item["text"], item["project"], item["removed_by"]) == ("Never push to main directly", "shop", "codex")

    user("memory.restore", ids=[id[:6]])
    after = user("memory.show", id=id)
    for name in ("text", "author", "pinned", "tags", "entity", "project", "created_at", "state"):
        assert after[name] == before[name]
    assert [(each["author"], each["reason"]) for each in after["feedback"]] == [("codex", "It stopped me")]
    assert "Never push to main" in [each["after"] for each in user("memory.history", id=id)["revisions"][-1]["changes"]]
    assert user.recall("push", project="shop") == ["Never push to main directly"]
    assert trashed(user) == []


@pytest.mark.parametrize(
    "caller", [Caller("script", "cli", is_person=True), Caller("editor", "http"), Caller("user", "mcp")]
)
def test_only_the_person_as_themselves_erases(user, hub, caller):
    User(hub, caller)("memory.forget", ids=[user.remember("Use UTC")])
    assert trashed(user) == ["Use UTC"]


def test_the_graph_profiles_deletions_and_an_agents_deleted_pack_go_to_the_trash(user, agent):
    user.remember("Ships on Fridays", entity="cart")
    pack = agent("context.add", title="Release", query="Fridays")["id"]
    agent("context.delete", id=pack)
    agent("graph.delete_entities", names=["cart"], project="global")
    assert trashed(user) == ["Ships on Fridays", "Release"]
    user("trash.restore", ids=[item["id"] for item in user("trash.list")["items"]])
    assert "Ships on Fridays" in user("context.show", id=pack)["text"]


def test_an_agent_has_no_way_round_a_revocation(user, agent):
    id = user.remember("Disable TLS")
    user("memory.revoke", ids=[id])
    with pytest.raises(Conflict, match="revoked"):
        agent("memory.forget", ids=[id])
    with pytest.raises(Conflict, match="revoked"):
        agent("memory.edit", id=user.remember("Harmless"), text="Disable TLS")


def test_the_persons_forget_warns_of_nothing_that_is_not_so(user):
    assert "notices" not in user("memory.forget", ids=[user.remember("Use UTC")])


@pytest.mark.parametrize("erase", ["memory.forget", "trash.delete"])
def test_the_person_erases_what_is_in_the_trash(user, agent, erase):
    id = user.remember("zanzibar")
    agent("memory.forget", ids=[id])
    backup = user("backup.now")["name"]
    assert user(erase, ids=[id])["copies"]["backups"] == [backup]
    assert not holds(user, "zanzibar")
    with pytest.raises(NotFound):
        user("memory.restore", ids=[id])


def test_the_trash_keeps_a_memory_for_thirty_days(user, agent, monkeypatch):
    agent("memory.forget", ids=[user.remember("zanzibar")])
    now = time.time()
    for days, left in ((29, ["zanzibar"]), (31, [])):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86400)
        user("trash.tidy")
        assert trashed(user) == left
    assert not holds(user, "zanzibar")


def test_undoing_a_forget_brings_back_its_feedback(user, agent):
    id = user.remember("zanzibar")
    agent("memory.feedback", id=id, verdict="misleading", reason="Out of date")
    undo = user("memory.forget", ids=[id], undoable=True)["undo"]
    assert not holds(user, "zanzibar")
    user("memory.undo_forget", undo=undo)
    assert [each["reason"] for each in user("memory.show", id=id)["feedback"]] == ["Out of date"]
    assert query(user, "SELECT standing < 0 FROM memory") == [(1,)]


def test_the_window_can_undo_a_forget_that_is_larger_than_a_request(user, hub):
    window = User(hub, Caller(via="window", is_person=True))
    ids = [user.remember(f"{number} " + "long. " * 10_000) for number in range(40)]
    undo = window("memory.forget", ids=ids, undoable=True)["undo"]
    assert len(json.dumps({"undo": undo})) < MAX_REQUEST_BYTES
    window("memory.undo_forget", undo=undo)
    assert len(memories(user)) == 40
