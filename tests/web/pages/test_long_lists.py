"""A list says how long it is, and an action on it does the whole job or none of it."""

import pytest
from playwright.sync_api import expect

from memhub.core.errors import Refused
from memhub.web.pages.memories import PAGE_SIZE


def fill(user, count, **options):
    return [user.remember(f"Note {number}", **options) for number in range(count)]


def tick(window, place):
    window.locator(".row > [type=checkbox]").nth(place).click()


def test_ticks_outlast_paging_and_select_all_takes_every_page(window, user):
    fill(user, PAGE_SIZE + 7)
    window.open("/memories").sees("1–50 of 57")
    tick(window, 0)
    window.click("Older")
    window.sees("51–57 of 57")
    tick(window, 0)
    window.sees("2 of 57 selected")
    window.press("p")
    window.toast("Pinned")
    assert user("memory.list", pinned=True)["total"] == 2
    tick(window, 1)
    window.click("More for the selection")
    window.click("Select all")
    window.sees("57 of 57 selected")
    window.click("Archive selected")
    window.toast("Archived")
    assert user("memory.list")["total"] == 0
    window.press("z")
    window.toast("Undone")
    assert user("memory.list")["total"] == 57


def test_ticks_do_not_follow_into_another_list(window, user):
    fill(user, 2, kind="fact")
    window.open("/memories")
    tick(window, 0)
    window.press("f")
    window.locator(".menu-item", has_text="fact").click()
    expect(window.locator("#selection")).to_be_hidden()


def test_the_filter_menu_counts_within_the_filter_in_force(window, user, agent):
    fill(user, 3, kind="fact")
    agent.remember("Use UTC", kind="fact")
    agent.remember("Use tabs", kind="lesson")
    window.open("/memories?author=codex").press("f")
    counts = {each: window.locator(".menu-item", has_text=each).locator(".count") for each in ("fact", "You")}
    expect(counts["fact"]).to_have_text("1")
    expect(counts["You"]).to_have_text("3")


def test_a_bulk_move_goes_past_a_duplicate_and_is_undone_whole(window, user):
    fill(user, 4, project="shop")
    user.remember("Note 2", project="blog")
    shop = user("project.show", name="shop")["id"]
    window.open(f"/memories?project={shop}")
    for place in range(4):
        tick(window, place)
    window.press("e")
    window.locator("#bulk-edit").get_by_label("Project").select_option(label="blog")
    window.click("Apply", "#bulk-edit")
    window.toast("1 of them were there already")
    assert [user("memory.list", project=name)["total"] for name in ("shop", "blog")] == [0, 4]
    window.press("z")
    window.toast("Undone")
    assert [user("memory.list", project=name)["total"] for name in ("shop", "blog")] == [4, 1]


def test_home_says_how_many_more_wait_and_shows_them(window, user, agent):
    user("policy.add", decision="ask", operation="memory.remember")
    for number in range(8):
        with pytest.raises(Refused):
            agent.remember(f"Note {number}")
    window.open().sees("3 more after these", "#needs")
    window.click("Show more", "#needs")
    expect(window.locator("#needs").get_by_role("button", name="Approve")).to_have_count(8)


def test_the_palette_leads_to_the_rest_of_a_kind(window, user):
    for number in range(6):
        user("task.add", title=f"Cache {number}")
    window.open().press("Control+k")
    window.keyboard.type("cache")
    window.get_by_role("option", name="More in Tasks").click()
    window.wait_for_url("**/tasks?q=cache")


def test_a_list_that_is_cut_says_so_and_then_shows_the_rest(window, user):
    for number in range(3):
        user("handoff.add", goal=f"Goal {number}", to="codex")
    window.open("/tasks/handoffs?limit=2").sees("Only 2 are shown")
    window.click("Show more")
    window.sees("3 in all")


def test_a_card_that_is_moved_past_the_cut_of_a_column_stays_in_hand(window, user):
    id = user("task.add", title="Late", priority="low")["id"]
    user("task.move", id=user("task.add", title="Early", priority="urgent")["id"], status="in_progress")
    window.open(f"/tasks?id={id}&limit=1").press("Shift+ArrowRight", "Shift+ArrowRight")
    window.sees("Late", "#column-blocked")


def test_a_search_that_is_cut_does_not_offer_to_select_all(window, user):
    fill(user, 45)
    window.open("/memories?q=note+").sees("Only 40 are shown")
    tick(window, 0)
    window.click("More for the selection")
    window.click("Select the 40 shown")
    window.sees("40 of 40+ selected")
    window.click("Show more")
    window.sees("40 of 45 selected")
    assert "More memories fit" in user("context.add", title="Notes", query="note", limit=44)["notices"][0]
