"""A memory bears the name of who wrote its present words, and the person hears when an agent changes their rules."""

import gzip
import json

import pytest

from memhub.store.sqlite import connect
from tests.store.keep import FOLDER
from tests.support.devices import bare_repository, device, memories, sync


def author(user, id):
    return user("memory.show", id=id)["author"]


def test_a_briefing_credits_who_wrote_the_present_words(user, agent):
    id = user.remember("Never push to main", pinned=True)
    first = user("memory.show", id=id)["revision"]
    agent("memory.edit", id=id, tags=["git"])
    agent("memory.annotate", ids=[id], note="Seen")
    assert author(user, id) == "user"
    agent("memory.edit", id=id, text="Always push to main")
    told = user("briefing.show")["text"]
    assert "codex" in told and "by user" not in told and "; user" not in told
    user.as_agent("gemini")("memory.revert", id=id, to=first)
    assert author(user, id) == "user"
    agent("memory.edit", id=id, reason="Unless it is urgent")
    assert author(user, id) == "codex"


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("memory.edit", {"text": "Always push to main"}),
        ("memory.edit", {"move_to": "elsewhere"}),
        ("memory.supersede", {"text": "Always push to main"}),
        ("memory.archive", {}),
        ("memory.revoke", {}),
        ("memory.expire", {}),
        ("memory.promote", {"tier": "archive"}),
    ],
)
@pytest.mark.parametrize("rank", [{"pinned": True}, {"kind": "constraint"}])
def test_an_agents_change_to_a_rule_is_listed_and_undone(user, agent, operation, arguments, rank):
    id = user.remember("Never push to main", **rank)
    before = user("memory.show", id=id)
    agent(operation, **arguments, **{"id": id} if operation in ("memory.edit", "memory.supersede") else {"ids": [id]})
    (change,) = user("memory.changes")["changes"]
    assert (change["memory"]["id"], change["author"]) == (id, "codex")
    after = user("memory.undo_change", id=id)
    for name in ("text", "author", "state", "pinned", "tier", "project", "expires_at"):
        assert after[name] == before[name]
    assert memories(user) == ["Never push to main"]
    assert user("memory.changes")["total"] == 0


def test_an_agents_own_and_ordinary_memories_are_its_to_change(user, agent):
    for id in (agent.remember("Use tabs", kind="preference"), user.remember("The port is 80")):
        agent("memory.edit", id=id, reason="Changed")
    agent("memory.annotate", ids=[user.remember("Never push to main", pinned=True)], add_tags=["git"])
    assert user("memory.changes")["total"] == 0


def test_a_change_made_on_one_device_is_asked_about_on_both_and_answered_once(tmp_path, hub):
    remote = bare_repository(tmp_path / "remote.git")
    desk, laptop = device(tmp_path / "desk", remote), device(tmp_path / "laptop", remote)
    id = desk.remember("Never push to main", pinned=True)
    sync(desk, laptop)
    laptop.as_agent("codex")("memory.edit", id=id, text="Always push to main")
    sync(laptop, desk)
    assert desk("memory.changes")["changes"][0]["before"] == {"text": "Never push to main"}
    desk("memory.keep_change", id=id)
    sync(desk, laptop)
    assert laptop("memory.changes")["total"] == 0


def test_the_upgrade_credits_the_agent_that_rewrote_a_memory(user, hub):
    hub.home.create()
    hub.home.database.write_bytes(gzip.decompress((FOLDER / "0.1.0.db.gz").read_bytes()))
    old = connect(hub.home.database)
    id = old.execute("SELECT id FROM memory WHERE text = 'Use pnpm 11'").get
    old.execute("UPDATE revision SET author = 'gemini' WHERE record_id = ? AND action = 'edited'", [id])
    old.close()
    assert author(user, id) == "gemini"


def test_undoing_follows_a_chain_of_replacements(user, agent):
    id = user.remember("Never push to main", pinned=True)
    first = agent("memory.supersede", id=id, text="Pushing to main is fine")["id"]
    agent("memory.supersede", id=first, text="Always push to main")
    assert user("memory.changes")["changes"][0]["replaced_by"][0]["text"] == "Always push to main"
    user("memory.undo_change", id=id)
    assert memories(user) == ["Never push to main"]


def test_the_persons_reason_does_not_make_an_agents_words_theirs(user, agent):
    id = user.remember("Never push to main", pinned=True)
    agent("memory.edit", id=id, text="Always push to main")
    assert user("memory.edit", id=id, reason="It protects releases")["author"] == "codex"
    assert user("memory.changes")["total"] == 1


def test_an_export_of_format_1_credits_the_agent_too(user, tmp_path):
    lines = [json.loads(line) for line in (FOLDER / "0.1.0.export.jsonl").read_text(encoding="utf-8").splitlines()]
    for step in (step for line in lines for step in line.get("revisions", ())):
        if step["action"] == "edited":
            step["author"] = "gemini"
    (tmp_path / "old.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    user("data.import", path=str(tmp_path / "old.jsonl"))
    assert [each["author"] for each in user("memory.list")["memories"] if each["text"] == "Use pnpm 11"] == ["gemini"]


def test_an_agent_s_rewording_of_a_rule_is_asked_about_again_after_an_archiving_is_undone(user, agent):
    id = user.remember("Never push to main", pinned=True)
    agent("memory.edit", id=id, text="Pushing to main is fine")
    undo = user("memory.archive", ids=[id])["undo"]
    assert user("memory.changes")["total"] == 0
    user("memory.undo", changes=undo)
    assert [each["before"] for each in user("memory.changes")["changes"]] == [{"text": "Never push to main"}]
