"""What needs the user, and who did what."""

import pytest
from playwright.sync_api import expect

from memhub.core.call import DISPATCHER, Caller
from tests.support.programs import make_repository
from tests.support.users import User


@pytest.mark.parametrize(
    ("choice", "kept"), [("Keep the newer", {"pnpm"}), ("Keep the older", {"npm"}), ("Keep both", {"npm", "pnpm"})]
)
def test_a_similar_pair_is_decided_in_one_click_and_undone_in_one(window, user, agent, choice, kept):
    for manager in ("npm", "pnpm"):
        agent.remember(f"Install the storefront dependencies with {manager}")
    window.open().click(choice)
    window.lacks("Does the newer replace the older?")
    assert {memory["text"].split()[-1] for memory in user("memory.list")["memories"]} == kept
    window.click("Undo")
    window.sees("Does the newer replace the older?")


def test_a_count_of_pairs_that_stopped_short_says_so(window, agent, monkeypatch):
    for number in range(9):
        agent.remember(f"Install the storefront dependencies with manager{number}")
    window.open().sees("3 more after these")
    for module in ("memory.similar", "web.pages.home"):
        monkeypatch.setattr(f"memhub.{module}.MOST_PAIRS", 7)
    window.open().sees("2+ more after these")


def test_a_stale_memory_is_confirmed(window, user, tmp_path):
    shop = make_repository(tmp_path / "shop", {"tax.py": "RATE = 19\n"})
    user.at(shop).remember("Tax is rounded per line", files=["tax.py"])
    (shop / "tax.py").unlink()
    window.open().sees("tax.py was deleted")
    window.click("Still true")
    window.lacks("Is this still true?")
    assert user("memory.stale")["total"] == 0


def test_a_failing_job_is_shown_and_can_be_run_again(window, server):
    scheduler = server.resident.scheduler
    window.open()
    while not scheduler.run("model.index", {"wrong": 1}, Caller()):
        window.wait_for_timeout(20)
    window.sees("There is no argument 'wrong'", "#needs")
    window.click("Try again")
    window.lacks("A background job failed")


def test_activity_says_who_did_what_and_leads_there(window, user, agent):
    ids = [agent.remember(text) for text in ("Apple", "Berry", "Cherry")]
    user("memory.pin", ids=ids)
    events = window.open().locator("#events li")
    expect(events.first).to_contain_text("You pinned")
    expect(events.first).to_contain_text("and 2 more")
    expect(events.last).to_contain_text("Codex saved")
    events.last.click()
    window.sees("Apple", ".memory-text")


def test_why_a_memory_may_be_stale_is_said_in_the_chosen_language(window, user, agent):
    agent("memory.feedback", id=user.remember("Use npm"), verdict="outdated")
    user("settings.set", name="ui.language", value="zh-hans")
    window.open("/").sees("codex 报告它已过时")


def test_a_bad_inbox_line_is_not_laid_at_the_users_door(window, user, hub):
    user.remember("Use pnpm")
    (hub.home.folder("inbox") / "events.jsonl").write_text("not JSON\n")
    user("inbox.ingest")
    window.open().sees("an inbox line that could not be saved")
    window.sees("MemHub set aside")


def test_undoing_keep_the_newer_takes_back_the_pin_that_it_inherited(window, user):
    older = user.remember("We deploy from the main branch on Tuesdays", pinned=True)
    user.remember("We deploy from the main branch on Thursdays")
    window.open().click("Keep the newer")
    window.toast("Kept the newer")
    window.press("z")
    window.toast("Undone")
    assert [each["id"] for each in user("memory.list", pinned=True)["memories"]] == [older]


def test_memhub_s_own_notice_is_offered_no_reply(window, user, agent):
    User(user.hub, DISPATCHER)("notification.send", text="The run has ended", severity="warning")
    window.open().sees("The run has ended", "#needs")
    window.lacks("Reply…", "#needs")
    agent("notification.send", text="Which port?", severity="warning")
    window.sees("Reply…", "#needs")


def test_what_waits_comes_before_a_guide_that_was_left_unfinished(window, user, agent):
    user("setup.open")
    agent("notification.send", text="Which port?", severity="need_input")
    text = window.open().locator("main").inner_text()
    assert text.index("Which port?") < text.index("Connect your tools")
