import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import HOSTILE
from tests.support.folders import write

GITHUB = {"command": "npx", "args": ["gh-mcp"], "env": {"GH": "plainenv"}}


@pytest.fixture
def cursor(user_home):
    write(user_home / ".claude.json", {"mcpServers": {"github": GITHUB, HOSTILE: {"command": HOSTILE}}})
    return write(user_home / ".cursor/mcp.json", "{}\n")


def test_a_switch_copies_a_server_and_undo_takes_it_back(window, cursor):
    switch = window.open("/tools/servers").get_by_role("switch", name="github in Cursor")
    window.sees(HOSTILE, ".matrix")
    switch.click()
    expect(switch).to_be_checked()
    assert json.loads(cursor.read_text())["mcpServers"] == {"github": GITHUB}
    window.click("Undo")
    expect(switch).not_to_be_checked()
    assert cursor.read_text() == "{}\n" and "plainenv" not in window.content()


def test_a_conflict_is_settled_from_its_diff(window, cursor):
    write(cursor, {"mcpServers": {"github": GITHUB | {"env": {"GH": "otherenv"}}}})
    window.open("/tools/servers?name=github").sees("Differs in env.GH")
    window.locator("#in-claude-code").get_by_text("Use this one…").click()
    window.sees("a masked value changes", ".diff")
    assert "plainenv" not in window.content() and "otherenv" not in window.content()
    window.click("Sync")
    window.toast("Synced")
    assert "plainenv" in cursor.read_text()


def test_a_damaged_config_is_named(window, cursor):
    write(cursor, "{\n,")
    window.open("/tools/servers").sees("cannot be read at line 2")
    expect(window.get_by_role("switch", name="github in Cursor")).to_be_disabled()


@pytest.fixture
def shop(user_home, cursor):
    """Claude Code's only server is one project's."""
    folder = user_home / "shop"
    write(user_home / ".claude.json", {"projects": {str(folder): {"mcpServers": {"github": GITHUB}}}})
    return folder


def test_a_projects_server_is_read_and_then_switched_on(window, cursor, shop):
    write(shop / ".mcp.json", {"mcpServers": {HOSTILE: {"command": HOSTILE}}})
    write(shop / ".vscode/mcp.json", "{\n,")
    window.open("/tools/servers").sees(HOSTILE, "#project-servers")
    window.sees("cannot be read at line 2", "#project-servers")
    row = window.locator(".project-server", has_text="npx gh-mcp")
    expect(row).to_contain_text("Claude Code")
    expect(row).to_contain_text("shop")
    row.click()
    window.sees("npx gh-mcp", "dialog[open]")
    window.click("Switch on")
    window.sees("Choose at least one tool")
    window.field("Cursor").check()
    window.field("Name in those tools").fill("shop-github")
    assert "plainenv" not in window.content()
    window.click("Switch on")
    expect(window.get_by_role("switch", name="shop-github in Cursor")).to_be_checked()
    expect(row).to_contain_text("On in Cursor")
    assert json.loads(cursor.read_text())["mcpServers"] == {"shop-github": GITHUB}
    window.click("Undo")
    window.lacks("On in Cursor")
    assert cursor.read_text() == "{}\n"


def test_with_many_tools_the_smallest_window_shows_a_projects_server_and_its_whole_form(window, user, user_home, shop):
    for folder in (".codex", ".gemini", ".qwen", ".kiro", ".copilot", ".codebuddy"):
        (user_home / folder).mkdir()
    write(shop / ".mcp.json", {"mcpServers": {"docs": {"command": "docs-mcp"}}})
    ids = {each["name"]: each["id"] for each in user("server.list")["project_servers"]}
    user("server.enable", name="github", clients="all", source=ids["github"])
    window.set_viewport_size({"width": 760, "height": 480})

    window.open("/tools/servers").sees("On in 7 tools")
    window.locator("[data-scroll]").evaluate("pane => pane.scrollTo(pane.scrollWidth, pane.scrollHeight)")
    expect(window.locator(f"#project-server-{ids['github']} strong")).to_be_in_viewport(ratio=0.99)

    window.open(f"/tools/servers?id={ids['docs']}")
    expect(window.field("Name in those tools")).to_be_in_viewport()
    window.open(f"/tools/servers?id={ids['github']}").sees("Close", "dialog[open]")
    window.lacks("Name in those tools", "dialog[open]")
    window.lacks("The tools that you choose", "dialog[open]")


def test_many_projects_servers_are_searched_and_a_changed_one_is_not_offered(window, shop):
    write(shop / ".mcp.json", {"mcpServers": {f"s{number:02}": {"command": "x"} for number in range(60)}})
    window.open("/tools/servers").sees("first 50 of 61")
    window.field("Search by server, tool or project").fill("s59")
    expect(window.locator(".project-server")).to_have_count(1)
    address = window.locator(".project-server").get_attribute("href")
    write(shop / ".mcp.json", {"mcpServers": {"s59": {"command": "y"}}})
    window.open(address).sees("This server has changed")
