"""Connecting tools. The tools here are only their folders in the scratch home."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.folders import snapshot
from tests.support.programs import make_repository


@pytest.fixture
def claude(user_home):
    (user_home / ".claude").mkdir()
    (user_home / ".cursor").mkdir()
    config = user_home / ".claude.json"
    config.write_text('{"theme": "dark"}\n')
    return config


def test_first_run_from_connect_to_working(window, claude, mcp):
    window.open().click("Connect…", "#found-claude-code")
    window.sees('"alwaysLoad": true', ".diff")
    assert "memhub" not in claude.read_text()
    window.click("Connect")
    window.sees("Restart needed", "#found-claude-code")
    assert "memhub" in json.loads(claude.read_text())["mcpServers"]

    window.open("/tools?client=claude-code")
    mcp("claude-code").call("recall", query="anything")
    window.sees("Working. Last seen just now", ".detail-pane")


def test_the_step_that_only_the_user_can_take_is_said_beforehand(window, user_home):
    (user_home / ".codex").mkdir()
    window.open("/tools?client=codex").click("Connect…")
    window.sees("type /hooks", "#plan")


def test_leaving_the_diff_changes_nothing(window, claude):
    window.open("/tools?client=claude-code").press("c")
    window.sees("These are all the changes")
    window.press("Escape")
    expect(window.locator("#plan")).to_have_count(0)
    assert claude.read_text() == '{"theme": "dark"}\n'


def test_connect_all_then_disconnect_and_undo(window, claude, user_home):
    window.open("/tools?client=claude-code").click("Connect all…")
    window.click("Connect all")
    expect(window.locator(".row", has_text="Restart needed")).to_have_count(2)
    assert "memhub" in (user_home / ".cursor/mcp.json").read_text()
    window.click("Disconnect")
    window.toast("Disconnected Claude Code")
    assert claude.read_text() == '{"theme": "dark"}\n'
    window.press("z")
    window.sees("Restart needed", ".detail-pane")


def test_a_broken_connection_is_repaired_from_home(window, claude, user):
    user("client.connect", client="claude-code")
    claude.write_text("{}\n")
    window.open().sees("The connection to Claude Code is broken")
    window.click("Repair…", "#needs")
    window.click("Repair")
    window.lacks("is broken")
    assert "memhub" in claude.read_text()


def test_an_unreadable_config_is_named_and_left_alone(window, claude):
    claude.write_text('{"theme": ')
    window.open("/tools?client=claude-code&plan=connect").sees(".claude.json", "#plan .banner")
    expect(window.locator("#plan [type=submit]")).to_have_count(0)
    assert claude.read_text() == '{"theme": '


def test_connecting_in_one_project(window, claude, user, tmp_path):
    shop = make_repository(tmp_path / "shop")
    user("project.init", folder=str(shop))
    window.open("/tools?client=claude-code").click("Connect in…")
    window.click("shop", "#per-project")
    window.click("Connect")
    window.sees("Restart needed", "#per-project")
    assert "memhub" in (shop / ".mcp.json").read_text()
    window.click("Disconnect", "#per-project")
    window.toast("Disconnected")
    assert not (shop / ".mcp.json").exists()


def test_a_tool_set_up_by_hand_has_steps_to_copy(window):
    window.context.grant_permissions(["clipboard-read", "clipboard-write"])
    window.open("/tools?client=qclaw").sees("We follow its documentation")
    window.get_by_role("button", name="Copy").first.click()
    window.toast("Copied")
    assert "qclaw" in window.evaluate("navigator.clipboard.readText()")


def test_a_damaged_file_does_not_make_a_tool_connected(window, claude):
    claude.write_text("{,")
    window.open("/tools?client=claude-code").sees("cannot be read at line 1", ".detail-pane")
    expect(window.locator(".rows-heading").first).to_have_text("Found on this computer")
    expect(window.get_by_role("button", name="Disconnect")).to_have_count(0)


def test_a_part_is_left_out_on_connect_and_brought_back_later(window, claude, user_home):
    instructions = user_home / ".claude/CLAUDE.md"
    window.open("/tools?client=claude-code").click("Connect…")
    window.sees("CLAUDE.md", "#plan")
    window.field("Instructions").uncheck()
    window.lacks("CLAUDE.md", "#plan")
    window.click("Connect")
    window.toast("Connected")
    assert "memhub" in claude.read_text() and not instructions.exists()
    window.click("Choose parts…")
    expect(window.field("Instructions")).not_to_be_checked()
    window.field("Instructions").check()
    window.sees("CLAUDE.md", "#plan")
    window.click("Connect")
    window.sees("Instructions", ".facts")
    assert instructions.exists()


def test_models_and_strengths_are_declared(window, user):
    window.open("/tools?client=codex").click("Edit…")
    window.field("Models").fill("large, small")
    window.click("Save")
    window.sees("small", "#declared")
    assert user("client.capabilities", client="codex")["clients"][0]["models"] == ["large", "small"]


def test_connect_all_is_undone_though_one_tool_failed(window, claude, user_home):
    claude.write_text('{"theme": ')
    (user_home / ".codex").mkdir()
    before = snapshot(user_home)
    window.open("/tools").click("Connect all…")
    window.click("Connect all")
    window.toast("Partly done")
    assert snapshot(user_home) != before
    window.press("z")
    window.wait_for_idle()
    assert snapshot(user_home) == before
