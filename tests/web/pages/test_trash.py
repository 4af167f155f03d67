"""The trash, rescuing from a backup, and what Home says of things that happened out of sight."""

from memhub.resident.scheduler import BACKGROUND
from tests.support.devices import bare_repository, device, holds, memories, sync
from tests.support.users import User


def test_what_an_agent_forgot_is_shown_on_home_and_in_the_trash(window, user, agent):
    agent("memory.forget", ids=[user.remember("Never push to main"), user.remember("zanzibar")])
    window.open().sees("2 things went to the trash")
    window.sees("Deleted by Codex")
    window.click("Got it")
    window.lacks("went to the trash")
    window.open("/memories/trash").click("Restore", "#trash li:has-text('Never push')")
    window.lacks("Never push to main")
    window.click("Empty the trash…")
    window.click("Erase", "dialog[open]")
    window.sees("The trash is empty")
    assert memories(user) == ["Never push to main"]
    assert not holds(user, "zanzibar")


def test_an_agents_change_to_a_rule_is_undone_from_home(window, user, agent):
    agent("memory.edit", id=user.remember("Never push to main", pinned=True), text="Always push to main")
    window.open().sees("Codex changed one of your rules")
    window.click("Undo the change")
    window.lacks("changed one of your rules")
    assert memories(user) == ["Never push to main"]


def test_a_background_syncs_notice_waits_on_home(window, user, hub, tmp_path):
    remote = bare_repository(tmp_path / "remote.git")
    other = device(tmp_path / "other", remote)
    for each in (other, user):
        each("prompt.add", name="review", text="Review it")
    sync(other)
    user("sync.add", remote=remote)
    User(hub, BACKGROUND)("sync.now")
    window.open().sees("Two devices each had a 'review'")
    window.click("Got it")
    window.lacks("Two devices each had")


def test_one_memory_is_rescued_from_a_backup(window, user):
    ids = [user.remember("The deploy checklist"), user.remember("Better left forgotten")]
    user("backup.now")
    user("memory.forget", ids=ids)
    window.open("/settings/backups").click("Rescue a memory…", "#backups li:has-text('Made by you')")
    window.field("Search the backup").fill("deploy")
    window.lacks("Better left forgotten", "dialog[open]")
    window.click("Bring back")
    window.toast("Brought back")
    assert memories(user) == ["The deploy checklist"]


def test_forgetting_offers_to_remove_the_copies(window, user):
    user.remember("zanzibar")
    backup = user("backup.now")["name"]
    window.open("/memories").press("Delete")
    window.toast("Copies remain in")
    window.click("Remove those copies")
    window.toast("The copies are gone")
    assert user("backup.memories", name=backup)["total"] == 0


def test_masked_words_are_named_and_can_be_kept(window, user):
    window.open("/memories?new=1").field("What should your tools know?").fill("The demo uses password=aB3x9Zq7Lm42")
    window.click("Save")
    window.toast("password=aB3…")
    window.click("Keep the original")
    window.toast("Kept as you typed it")
    assert memories(user) == ["The demo uses password=aB3x9Zq7Lm42"]
