"""What every screen shares: getting about, live updates, failures, themes."""

import threading
import urllib.request

import pytest
from playwright.sync_api import expect

from memhub.web.guard import owner_token
from memhub.web.pages.navigation import SCREENS
from tests.support.browser import HOSTILE


def test_every_screen_opens_on_an_empty_store_without_reloading(window):
    window.open().evaluate("window.marker = 1")
    for screen in SCREENS:
        window.locator(f"#sidebar nav a[href='{screen.section}']").click()
        if screen.path != screen.section:
            window.locator(f".topbar a[href='{screen.path}']").click()
        expect(window.locator(f"nav a[aria-current][href='{screen.path}']").first).to_be_visible()
    assert window.evaluate("window.marker") == 1


def test_keys_and_the_palette_go_everywhere(window, user):
    user.remember("Deploy on Tuesdays")
    heading = window.open().locator("h1")
    window.press("g", "s")
    expect(heading).to_have_text("Settings")
    window.press("/")
    expect(window.field("Search memories")).to_be_focused()
    window.press("Control+k")
    window.keyboard.type("projects")
    window.press("Enter")
    expect(heading).to_have_text("Projects")
    window.go_back()
    expect(heading).to_have_text("Memories")
    window.press("?")
    window.keyboard.type("tuesdays")
    window.press("Enter")
    window.sees("1 strong match")


def test_the_chosen_project_narrows_every_screen(window, user):
    user.remember("Shop fact", project="shop")
    user.remember("Blog fact", project="blog")
    user.remember("Everywhere fact")
    window.open("/memories").get_by_title("Switch project").click()
    window.click("shop", "#switcher")
    expect(window.locator(".row")).to_have_count(2)
    window.click("Home")
    window.sees("Shop fact", "#events")
    window.lacks("Blog fact")


def test_a_memory_saved_over_mcp_appears_with_its_author(window, mcp):
    window.open("/memories").sees("Nothing is remembered yet")
    mcp("claude-code").call("remember", text="We merge only on green CI", reason="A broken main cost two releases")
    window.sees("We merge only on green CI", ".rows")
    window.sees("Claude Code", ".rows")
    window.sees("A broken main cost two releases", ".detail-pane")


def test_an_update_keeps_focus_scroll_selection_and_typing(window, user):
    for number in range(30):
        user.remember(f"Entry{number}")
    window.open("/memories").locator(".rows").evaluate("rows => rows.scrollTop = 500")
    row = window.locator(".row", has_text="Entry18")
    row.get_by_role("checkbox").check()
    top = row.bounding_box()["y"]
    window.field("Add a note…").press_sequentially("half a thou")

    user.remember("Newcomer")
    window.sees("Newcomer")
    window.keyboard.type("ght")

    expect(window.field("Add a note…")).to_have_value("half a thought")
    window.sees("Entry29", ".memory-text")
    window.sees("1 selected")
    assert row.bounding_box()["y"] == pytest.approx(top, abs=1)


def test_hostile_text_stays_text_on_every_screen(window, user):
    agent = user.as_agent(HOSTILE)
    label = HOSTILE[:60]
    project = user("project.add", name=label, description=HOSTILE)["id"]
    odd = {"reason": HOSTILE, "entity": HOSTILE, "kind": label, "tags": [label], "project": project}
    first, second = agent.remember(HOSTILE, **odd), agent.remember(HOSTILE + " again", **odd)
    agent("memory.link", source=first, relation=label, target=second)
    agent("memory.annotate", ids=[first], note=HOSTILE)
    agent("memory.feedback", id=first, verdict="outdated", reason=HOSTILE)
    agent("context.add", title=HOSTILE, ids=[first], project=project)
    user("settings.set", name="profile", value=HOSTILE)
    views = [f"/memories?id={first}&{view}" for view in ("", "view=history", "view=links&link=1", "edit=1")]
    others = ["/", "/memories/graph", "/memories/explain?q=onerror", "/memories/briefing", "/memories/packs"]

    for path in (*views, *others, "/projects", "/settings"):
        window.open(path)
        assert "<img src=x onerror" in window.locator("main").text_content(), path
        assert window.locator("img[src=x]").count() == 0, path
    window.open(views[0]).press("f")
    window.sees("#<img src=x", ".menu-items[data-load]")
    window.press("Escape", "e")
    expect(window.field("Memory")).to_have_value(HOSTILE)


def test_a_visitor_without_the_token_gets_a_page_that_says_what_to_do(window, server):
    assert window.goto(server.address.url).status == 401
    window.sees("Open MemHub from its icon")
    expect(window.locator(".empty")).to_have_css("text-align", "center")


def test_a_wrong_address_keeps_the_sidebar(window):
    window.open("/nowhere").sees("There is nothing here")
    window.click("Go to Home")
    expect(window.locator("h1")).to_have_text("Home")
    window.open("/memories?since=whenever").sees("'whenever' is not a time")


def test_the_owners_token_opens_pages_too(server, hub):
    asked = urllib.request.Request(server.address.url, headers={"Authorization": f"Bearer {owner_token(hub.home)}"})
    with urllib.request.urlopen(asked) as page:
        assert b">Home</h1>" in page.read()


def test_typed_text_outlasts_the_server(window, server):
    window.open("/memories?new=1").keyboard.type("Not lost")
    server.stop()
    window.toast("MemHub is not answering")
    window.click("Save")
    window.sees("MemHub is not answering", "#new-memory")
    expect(window.field("What should your tools know?")).to_have_value("Not lost")


def test_quit_is_offered_only_when_the_app_can(window, server):
    expect(window.open().locator("#quit")).to_have_count(0)
    has_quit = threading.Event()
    server.resident.controls["quit"] = has_quit.set
    window.open().click("Quit MemHub")
    window.toast("MemHub has quit")
    assert has_quit.wait(20)


def test_the_first_tab_stop_skips_the_sidebar(window):
    window.open("/tools/tokens").press("Tab", "Enter")
    expect(window.locator("h1")).to_be_focused()
    window.press("Tab")
    expect(window.get_by_role("link", name="Connections")).to_be_focused()


def test_a_page_that_is_slow_to_come_says_so(window):
    held = []
    window.open().route("**/insights", lambda route: held.append(route))
    window.click("Insights")
    window.wait_for_selector("html[data-slow]")
    held[0].continue_()
    window.wait_for_selector("html:not([data-slow])")
    window.unroute_all()


def test_keys_typed_while_a_page_is_coming_all_arrive_in_order(window):
    held = []
    window.open().route("**/insights", lambda route: held.append(route), times=1)
    window.click("Insights")
    window.wait_for_selector("html[data-slow]")
    window.keyboard.type("?mcp serverz")
    window.press("Backspace", "ArrowDown", "ArrowDown", "ArrowUp", "ArrowUp", "Enter")
    held[0].continue_()
    window.wait_for_url("**/tools/servers")


def test_the_keyboard_keeps_its_place_among_the_tabs(window):
    window.open("/team").get_by_role("link", name="Agents").focus()
    for path in ("people", "roles"):
        window.press("Tab", "Enter")
        window.wait_for_url(f"**/team/{path}")
        window.wait_for_idle()
