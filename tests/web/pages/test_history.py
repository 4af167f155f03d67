"""History in the window."""

import pytest

from tests.history.samples import Transcript
from tests.support.browser import HOSTILE
from tests.support.programs import make_repository
from tests.support.search_model import add_model


@pytest.fixture
def past(user_home):
    Transcript(user_home, make_repository(user_home / "blog"), 9000).user("Write about zanzibar")
    conversation = Transcript(user_home, make_repository(user_home / "cart")).user(f"Add coupons {HOSTILE}")
    return conversation.edit("cart.py").answer("Coupons come off before tax").limit()


def test_the_guide_shows_what_was_found_and_turns_history_on(window, user, past):
    window.open().sees("2 conversations in 2 projects, since")
    window.get_by_text("Leave out a tool or a project").click()
    window.get_by_label("blog (1)").check()
    window.click("Turn on History")
    window.sees("Add coupons <img", "#pick-up")
    past.user("And gift cards")
    window.open("/history").sees("And gift cards")
    window.lacks("zanzibar")


def test_a_conversation_is_found_remembered_from_and_continued(window, user, past):
    user("history.enable"), user("client.connect", client="codex")
    window.open("/history").field("Search conversations").fill("tax")
    window.sees("Coupons come off before tax", ".turn.marked")
    window.click("Remember this", ".turn.marked")
    window.click("Remember it")
    window.toast("Remembered")
    window.click("Resume…")
    window.sees(f"claude --resume {past.session}")
    window.click("Close")
    window.click("Continue in…")
    window.sees("Files changed: cart.py")
    window.click("Hand it over")
    window.toast("It waits for that tool")
    assert [(each["to"], each["project"]) for each in user("handoff.list")["handoffs"]] == [("codex", "cart")]
    window.open("/memories").get_by_role("link", name="Add coupons").click()
    window.click("Forget…")
    window.click("Forget")
    window.lacks("Add coupons")


def test_the_palette_searches_history(window, user, past):
    user("history.enable")
    window.open().press("Control+k")
    window.keyboard.type("zanzibar ")
    window.locator("#matching-conversations [role=option]").click()
    window.sees("Write about zanzibar", ".turn-user")


def test_one_key_keeps_or_dismisses_a_suggestion(window, user, hub, past):
    add_model(hub.home.root)
    past.user("we use pnpm in this repo, never npm").user("money is always integer cents here")
    user("history.enable"), user("history.index")
    window.open("/history/suggestions").sees("2 things that you said")
    window.press("k")
    window.sees("1 thing that you said")
    window.wait_for_idle()
    window.press("d")
    window.sees("Nothing to suggest")
    assert len(user.recall("")) == 1


def test_a_source_is_left_out_and_history_is_turned_off(window, user, hub, past):
    user("history.enable")
    window.open("/history/sources").click("Leave out", "li:has-text('blog')")
    window.sees("1 conversation in 1 project")
    window.click("Read it again")
    window.sees("2 conversations in 2 projects")
    window.click("Turn off…")
    window.click("Turn off")
    window.sees("Turn on History")
    assert not list(hub.home.root.glob("history.db*"))
