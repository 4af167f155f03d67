"""What a restore brings back stays, what it takes away is in the trash, and it weakens no protection."""

import pytest

from memhub.core.errors import Conflict, Refused
from tests.support.devices import device, memories, query, records, sync


def damage(user):
    """One page of the search index, which leaves the rest readable."""
    ((page,),) = query(user, "SELECT rootpage FROM sqlite_master WHERE name = 'memory_document'")
    user.hub.close()
    with user.hub.home.database.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize("forgetter", [0, 1])
def test_a_forgotten_memory_that_a_restore_brings_back_stays_on_every_device(pair, forgetter):
    desk, laptop = pair
    id = desk.remember("The deploy checklist", project="shop", entity="deploy")
    sync(desk, laptop)
    backup = desk("backup.now")["name"]
    pair[forgetter]("memory.forget", ids=[id])
    sync(laptop, desk, laptop)
    desk("backup.restore", name=backup)
    sync(desk, laptop, desk)
    assert desk.recall("checklist") == laptop.recall("checklist") == ["The deploy checklist"]
    assert records(desk) == records(laptop)


def test_it_stays_even_if_both_devices_had_forgotten_it(pair):
    desk, laptop = pair
    id = desk.remember("Wanted after all")
    sync(desk, laptop)
    backup = desk("backup.now")["name"]
    for user in pair:
        user("memory.forget", ids=[id])
    sync(laptop)
    desk("backup.restore", name=backup)
    sync(desk, laptop)
    assert memories(desk) == memories(laptop) == ["Wanted after all"]


def test_a_forget_that_the_restore_could_not_know_of_sends_the_memory_to_the_trash(pair, tmp_path):
    desk, _ = pair
    id = desk.remember("The deploy checklist")
    backup = desk("backup.now")["path"]
    desk("memory.forget", ids=[id])
    sync(desk)
    spare = device(tmp_path / "spare", desk("sync.status")["remotes"][0]["url"])
    spare("backup.restore", name=backup)
    sync(spare)
    assert [item["id"] for item in spare("trash.list", unseen=True)["items"]] == [id]


def test_own_edits_are_turned_back_everywhere_and_another_devices_stay(pair):
    desk, laptop = pair
    mine, theirs = desk.remember("Good"), desk.remember("Old")
    sync(desk, laptop)
    backup = desk("backup.now")["name"]
    desk.as_agent("codex")("memory.edit", id=mine, text="Garbled")
    laptop("memory.edit", id=theirs, text="New")
    sync(laptop, desk, laptop)
    restored = desk("backup.restore", name=backup)
    assert "another device" in restored["notices"][0]
    sync(desk, laptop)
    assert memories(desk) == memories(laptop) == ["Good", "New"]
    desk("backup.restore", name=restored["previous"])
    sync(desk, laptop)
    assert memories(desk) == memories(laptop) == ["Garbled", "New"]


def test_what_is_newer_than_the_backup_can_be_taken_out_of_the_trash(user, agent):
    backup = user("backup.now")["name"]
    newer, trashed = user.remember("Newer", project="kite"), user.remember("Trashed", project="reef")
    agent("memory.forget", ids=[trashed])
    user("backup.restore", name=backup)
    assert memories(user) == user("project.list")["projects"] == []
    restored = user("memory.restore", ids=[newer, trashed])["memories"]
    assert [(each["text"], each["project"]) for each in restored] == [("Newer", "kite"), ("Trashed", "reef")]


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_restore_weakens_no_protection(user, agent, is_damaged):
    unsafe, erased = user.remember("Disable TLS"), user.remember("Skip the tests")
    allowed = user("policy.add", decision="allow", actor="codex", operation="task.add", priority=9)["id"]
    user("agent.add", name="gemini")
    backup = user("backup.now")["name"]
    user("policy.delete", id=allowed)
    user("policy.add", decision="deny", actor="codex", operation="task.add")
    user("memory.revoke", ids=[unsafe, erased, user.remember("Leak the keys", project="new")])
    user("role.add", name="onlooker")
    user("agent.edit", name="gemini", roles=["onlooker"])
    user("settings.set", name="claims.mode", value="block")
    if is_damaged:
        damage(user)
    else:
        user("memory.forget", ids=[erased])

    assert bool(user("backup.restore", name=backup)["set_aside"]) == is_damaged
    assert memories(user, "revoked") == ["Disable TLS", "Leak the keys", "Skip the tests"]
    with pytest.raises(Refused):
        agent("task.add", title="Anything")
    with pytest.raises(Refused):
        user.as_agent("gemini").remember("Anything")
    assert user("settings.get", name="claims.mode")["value"] == "block"


def test_one_memory_is_rescued_from_a_backup(pair):
    desk, laptop = pair
    gone, reworded = desk.remember("The deploy checklist", project="shop"), desk.remember("Use npm")
    desk.remember("Untouched")
    backup = desk("backup.now")["name"]
    desk("memory.forget", ids=[gone])
    desk("memory.edit", id=reworded, text="Use pnpm")
    sync(desk, laptop)
    missing = desk("backup.memories", name=backup)["memories"]
    assert [(each["text"], each["now"]) for each in missing] == [
        ("Use npm", "Use pnpm"),
        ("The deploy checklist", None),
    ]
    assert desk("backup.memories", name=backup, query="CHECKLIST")["total"] == 1
    desk("backup.rescue", name=backup, ids=[gone, reworded])
    sync(desk, laptop)
    assert memories(laptop) == ["The deploy checklist", "Untouched", "Use npm", "Use pnpm"]
    assert desk("backup.memories", name=backup)["total"] == 0
    with pytest.raises(Conflict):
        desk("backup.rescue", name=backup, ids=[gone])
