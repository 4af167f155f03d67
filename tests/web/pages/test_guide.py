"""The set-up guide, from a new computer to a memory that a real MCP server has recalled."""

import sys

import pytest
from playwright.sync_api import expect

from tests.support.folders import write


def is_done(window, step):
    expect(window.locator(f"#step-{step}")).to_contain_class("done")


def test_from_nothing_to_a_recalled_memory(window, user, user_home, mcp):
    write(user_home / ".claude/CLAUDE.md", "- Deploy only on Tuesdays\n")
    (user_home / ".cursor").mkdir()
    window.open().click("Connect all…")
    window.click("Connect all")
    is_done(window, "tools")
    assert "memhub" in (user_home / ".cursor/mcp.json").read_text()

    window.click("Preview")
    window.sees("Deploy only on Tuesdays", "#outcome")
    assert user("memory.list")["memories"] == []
    window.click("Import")
    is_done(window, "import")

    window.sees("recall uses keywords only", "#step-model")
    window.click("Remember it")
    question = window.locator("#step-trial pre").inner_text()
    window.open("/memories?q=duck").sees("Captain Heron")
    window.open().sees("Waiting for a tool")
    assert "Captain Heron" in mcp("cursor").call("recall", query=question)
    window.sees("Cursor recalled it", "#trial-state .good")

    window.click("Finish")
    window.lacks("One memory for all your AI tools")
    window.open("/insights").sees("0 · 0 · 1", "#memory-use")


def test_connecting_all_leaves_the_steps_by_hand_in_sight_and_can_be_undone(window, user_home):
    config = write(user_home / ".codex/config.toml", "# mine\n")
    (user_home / ".cursor").mkdir()
    window.open().click("Connect all…")
    window.click("Connect all")
    window.sees("Copy the lines", "#found-cursor")
    expect(window.locator("#step-tools + li .guide-mark")).to_have_text("2")
    window.click("Undo")
    window.toast("Undone")
    assert config.read_text() == "# mine\n" and not (user_home / ".cursor/mcp.json").exists()


def test_a_broken_connection_is_not_a_step_done(window, user, user_home):
    (user_home / ".cursor").mkdir()
    user("client.connect", client="cursor")
    write(user_home / ".cursor/mcp.json", "{}")
    expect(window.open().locator("#step-tools")).not_to_contain_class("done")
    window.click("Repair…", "#guide")
    window.click("Repair")
    is_done(window, "tools")


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the entry lies outside the scratch home")
def test_starting_at_login_is_one_click(window, user):
    window.open().click("Start at login")
    is_done(window, "login")
    assert user("autostart.show")["enabled"]


def test_with_no_tool_it_says_what_to_do_and_can_be_left_and_resumed(window):
    window.open().sees("No AI tool was found")
    window.field("Your first memory").fill("The staging database is called marmot")
    window.press("Enter")
    window.sees("Once a tool is connected")
    window.click("Skip")
    window.sees("Nothing needs you")
    window.open("/tasks").press("?")
    window.keyboard.type("guide")
    window.press("Enter")
    window.sees("begins “The staging database is”", "#step-trial pre")


def test_the_chinese_question_finds_the_chinese_example(window, user, agent):
    user("settings.set", name="ui.language", value="zh-hans")
    window.open().click("记住它")
    assert agent.recall(window.locator("#step-trial pre").inner_text()) == ["我的小黄鸭叫苍鹭船长。"]
    is_done(window, "trial")
