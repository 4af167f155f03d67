"""Searching everything from the command palette."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import HOSTILE


def test_matches_are_grouped_and_reached_by_keyboard(window, user, agent):
    user.remember("税率缓存放在Redis里")
    task = user("task.add", title="清理缓存")["id"]
    agent("message.send", text=f"缓存 {HOSTILE}", to="user")
    user("workflow.start", goal="重写缓存文档", recipe="docs-cleanup", executor="codex", isolate=False)
    window.open("/insights").press("Control+k")
    window.keyboard.type("缓存")
    for group, text in (("Memories", "Redis"), ("Tasks", "清理"), ("Messages", HOSTILE), ("Workflows", "重写")):
        expect(window.get_by_role("group", name=group, exact=True)).to_contain_text(text)
    window.press("ArrowDown", "ArrowDown")
    expect(window.locator("[aria-selected=true]")).to_contain_text("清理缓存")
    window.press("Enter")
    window.wait_for_url(f"**/tasks?id={task}")
    assert window.title() != "hacked"


def test_a_tab_of_another_screen_is_a_command(window):
    window.open().press("?")
    window.keyboard.type("workflows disp")
    window.press("Enter")
    window.wait_for_url("**/workflows/dispatch")
    window.press("g", "n")
    expect(window.locator("h1")).to_have_text("Insights")


def test_search_opens_it_and_a_name_beats_a_mention(window):
    window.open("/messages").click("Search")
    window.keyboard.type("messages")
    expect(window.locator("[aria-selected=true] span")).to_have_text("Messages")


def test_a_pause_is_a_command_and_shows_on_every_screen(window, user):
    window.open("/insights").press("?")
    window.keyboard.type("pause")
    window.press("Enter")
    window.sees("Paused", "#sidebar")
    window.press("?")
    window.keyboard.type("resume")
    window.press("Enter")
    window.lacks("Paused", "#sidebar")
    assert user("settings.get", name="paused")["value"] is False


@pytest.mark.parametrize(("typed", "address"), [("briefing", "/memories/briefing"), ("ex", "/memories/explain")])
def test_going_somewhere_outranks_changing_the_memory_on_show(window, user, typed, address):
    id = user.remember("Use UTC")
    window.open("/memories").press("Control+k")
    window.keyboard.type(typed)
    window.press("Enter")
    window.wait_for_url(f"**{address}*")
    assert len(user("memory.history", id=id)["revisions"]) == 1


def test_a_change_is_made_once_its_word_is_typed_out(window, user):
    user.remember("Use UTC")
    window.open("/memories").press("Control+k")
    window.keyboard.type("expire")
    window.press("Enter")
    window.toast("Expired")
