"""Finding, writing and looking after memories."""

import pytest
from playwright.sync_api import expect

from memhub.web.pages.memories import PAGE_SIZE


def texts(user, **filters):
    return [memory["text"] for memory in user("memory.list", **filters)["memories"]]


def test_remembering_by_keyboard_alone(window, user):
    window.open().press("n")
    window.keyboard.type("Merge only on green CI")  # Begun before the form has arrived.
    expect(window.field("What should your tools know?")).to_be_focused()
    window.press("Tab")
    window.keyboard.type("It cost two releases")
    window.press("Control+Enter")
    window.toast("Remembered")
    (saved,) = user("memory.list")["memories"]
    assert (saved["text"], saved["reason"], saved["via"]) == (
        "Merge only on green CI",
        "It cost two releases",
        "window",
    )
    window.press("n")
    expect(window.field("What should your tools know?")).to_have_value("")


def test_a_refused_form_says_why_and_keeps_what_was_typed(window, user):
    user("project.add", name="shop")
    text = window.open("/memories?new=1").field("What should your tools know?")
    expect(text).to_be_focused()
    window.click("Save")
    window.sees("Fill this in first", ".field:has([name=text])")
    text.fill("The key is ghp_" + "a1B2" * 9)
    window.field("Project").select_option(label="shop")
    window.click("More")
    window.field("Expires").fill("soonish")
    window.click("Save")
    window.sees("'soonish' is not a time", ".field:has([name=expires])")
    window.field("Expires").fill("30d")
    window.click("Save")
    window.toast("Masked 1 secret before")
    (saved,) = user("memory.list")["memories"]
    assert saved["project"] == "shop" and saved["expires_at"] and "ghp_a1" not in saved["text"]


def test_a_draft_is_still_there_after_looking_elsewhere(window, user):
    user.remember("Something else")
    window.open("/memories?new=1").keyboard.type("Half written")
    window.press("Escape")
    window.sees("Something else", ".memory-text")
    window.press("n")
    expect(window.field("What should your tools know?")).to_have_value("Half written")
    window.click("Cancel")
    window.press("n")
    expect(window.field("What should your tools know?")).to_have_value("")


def test_a_draft_outlasts_a_reload_and_still_meets_a_conflict(window, user):
    id = user.remember("First")
    window.open("/memories?new=1").keyboard.type("Half written")
    window.press("Escape")
    window.sees("First", ".memory-text")
    window.press("e")
    window.field("Memory").fill("My wording")
    user("memory.edit", id=id, text="Their wording")
    window.reload()
    expect(window.field("Memory")).to_have_value("My wording")
    window.click("Save")
    window.sees("Your text is still here")
    window.click("Cancel")
    window.press("n")
    expect(window.field("What should your tools know?")).to_have_value("Half written")
    window.click("Cancel")
    window.open("/memories?new=1")
    expect(window.field("What should your tools know?")).to_have_value("")


@pytest.mark.parametrize(("key", "field", "button"), [("e", "Memory", "Save"), ("r", "What is true now?", "Replace")])
def test_an_edit_or_a_replacement_can_be_undone(window, user, key, field, button):
    id = user.remember("Use npm")
    window.open("/memories").press(key)
    window.field(field).fill("Use pnpm")
    window.click(button)
    window.click("Undo")
    window.toast("Undone")
    assert [(m["id"], m["text"]) for m in user("memory.list", state="all")["memories"]] == [(id, "Use npm")]
    assert texts(user) == ["Use npm"]


def test_no_undo_would_forget_a_memory_that_was_already_there(window, user):
    user.remember("Use pnpm")
    user.remember("Install with yarn")
    window.open("/memories").press("r")
    window.field("What is true now?").fill("Use pnpm")
    window.click("Replace")
    window.toast("Replaced")
    expect(window.locator(".toast button")).to_have_count(0)


def test_search_follows_typing_and_says_how_sure_it_is(window, user):
    user.remember("Deployment needs a clean cache")
    user.remember("部署前必须清空缓存目录")
    search = window.open("/memories").field("Search memories")
    search.press_sequentially("deplo")
    window.sees("1 strong match")
    window.sees("keywords only")
    window.sees("Deployment needs", ".memory-text")
    expect(search).to_be_focused()
    search.fill("缓存")
    window.sees("部署前", ".memory-text")
    search.fill("cache zebra giraffe okapi")
    window.sees("No strong match")
    window.sees("weak", ".rows")
    search.fill("zebra")
    window.sees("Nothing matches")


def test_a_search_that_fills_the_list_says_there_may_be_more_and_a_pin_is_found_past_it(window, user):
    user.remember("Among many other things that we have, there is a cart", pinned=True)
    for number in range(60):
        user.remember(f"cart {number}")
    window.open("/memories?q=cart").sees("40+ strong matches")
    window.open("/memories?q=cart&pinned=1").sees("1 strong match")


def test_the_filter_menu_never_offers_the_links_that_it_had_before(window, user):
    user.remember("Mine", kind="decision")
    items = window.open("/memories").locator("[data-load] .menu-item")
    window.click("Filter")
    items.filter(has_text="decision").click()
    expect(items).to_have_count(0)


def test_a_bulk_edit_that_changes_nothing_claims_nothing(window, user):
    user.remember("Mine")
    window.open("/memories").press("x", "e")
    window.click("Apply")
    expect(window.locator("dialog[open]")).to_have_count(0)
    window.wait_for_idle()
    assert "Changed" not in window.locator("#toasts").inner_text()


def test_filters_narrow_the_list_and_come_off_again(window, user, agent):
    user.remember("Mine", kind="decision", tags=["ci"])
    agent.remember("Theirs", kind="decision")
    agent.remember("Other")
    rows = window.open("/memories").locator(".row")
    for choice, left in (("decision", 2), ("Codex", 1)):
        window.click("Filter")
        window.locator("[data-load] .menu-item", has_text=choice).click()
        expect(rows).to_have_count(left)
    window.click("Remove the filter decision")
    expect(rows).to_have_count(2)


def test_a_long_list_is_paged_and_keys_cross_pages(window, user):
    ids = [user.remember(f"Entry{number}") for number in range(PAGE_SIZE + 2)]
    expect(window.open(f"/memories?id={ids[2]}").locator(".row")).to_have_count(PAGE_SIZE)
    window.press("j")
    expect(window.locator(".row")).to_have_count(2)
    window.press("j")
    window.sees("Entry0", ".memory-text")


def test_an_edit_is_a_revision_with_a_diff(window, user):
    id = user.remember("Use npm here")
    window.open("/memories").press("e")
    window.field("Memory").fill("Use pnpm here")
    window.click("Save")
    window.toast("Saved as a new revision")
    window.click("History", "main")
    expect(window.locator("del")).to_have_text("npm")
    expect(window.locator("ins")).to_have_text("pnpm")
    window.click("Go back to this version")
    expect(window.locator(".timeline li")).to_have_count(3)
    assert user("memory.show", id=id)["text"] == "Use npm here"


def test_a_conflict_loses_neither_side(window, user, agent):
    id = user.remember("First")
    window.open("/memories").press("e")
    window.field("Memory").fill("My wording")
    agent("memory.edit", id=id, text="Their wording", tags=["theirs"])
    window.sees("Their wording", ".banner")
    window.click("Save")
    window.sees("Your text is still here")
    assert texts(user) == ["Their wording"]
    window.click("Save")
    window.toast("Saved as a new revision")
    assert texts(user, tags=["theirs"]) == ["My wording"]


def test_an_edit_outlasts_the_memory_being_forgotten(window, user):
    id = user.remember("First")
    window.open("/memories").press("e")
    window.field("Memory").fill("My wording")
    user("memory.forget", ids=[id])
    window.sees("forgotten meanwhile")
    expect(window.field("Memory")).to_have_value("My wording")


def test_replacing_keeps_the_old_one_in_reach(window, user):
    user.remember("Use npm")
    window.open("/memories").press("r")
    window.field("What is true now?").fill("Use pnpm")
    window.click("Replace")
    window.toast("Replaced")
    assert texts(user) == ["Use pnpm"]
    window.press("3")
    window.locator(".card a", has_text="Use npm").click()
    window.press("1")
    window.sees("Replaced by a newer memory")
    window.click("Restore")
    window.toast("Restored")
    assert len(texts(user)) == 2


def test_each_step_of_the_lifecycle_can_be_undone(window, user):
    id = user.remember("Keep me", reason="Because")
    steps = {
        "Archive": ("state", "archived"),
        "Expire now": ("state", "expired"),
        "Core: in every briefing": ("tier", "core"),
        "Revoke as wrong…": ("state", "revoked"),
    }
    window.open("/memories")
    for label, (field, value) in steps.items():
        before = user("memory.show", id=id)[field]
        window.click("More actions")
        window.click(label)
        if label.startswith("Revoke"):
            window.click("Revoke")
        window.toast("Undo")
        window.wait_for_idle()
        assert user("memory.show", id=id)[field] == value
        window.click("Undo")
        window.wait_for_idle()
        assert user("memory.show", id=id)[field] == before


def test_forgetting_moves_on_and_can_be_undone(window, user):
    for text in ("Oldest", "Middle", "Newest"):
        user.remember(text)
    # No pause between the keys: each must wait for the page that the one before it brings.
    window.open("/memories").press("j", "Delete", "Delete")
    expect(window.locator(".row")).to_have_count(1)
    window.sees("Newest", ".memory-text")
    assert texts(user) == ["Newest"]
    window.press("z", "z")
    expect(window.locator(".row")).to_have_count(3)


def test_pin_notes_feedback_and_copy(window, user):
    id = user.remember("Keep me")
    window.context.grant_permissions(["clipboard-read", "clipboard-write"])
    window.open("/memories").press("p", "c")
    window.toast("Copied")
    assert window.evaluate("navigator.clipboard.readText()") == "Keep me"
    window.field("Add a note…").fill("Still right in May")
    window.press("Enter")
    window.sees("Still right in May", ".remark")
    expect(window.field("Add a note…")).to_have_value("")
    window.click("Helpful: rank it higher")
    window.sees("helpful", ".remark")
    shown = user("memory.show", id=id)
    assert shown["pinned"] and shown["feedback"][0]["verdict"] == "helpful"


def test_several_are_changed_at_once(window, user):
    user("project.add", name="shop")
    for text in ("Apple", "Berry", "Cherry"):
        user.remember(text)
    window.open("/memories").press("x", "j", "x", "t")
    window.field("Add").fill("fruit, red")
    window.click("Apply")
    window.toast("Tags changed")
    assert texts(user, tags=["fruit", "red"]) == ["Cherry", "Berry"]

    boxes = window.get_by_role("checkbox", name="Select")
    boxes.first.click()
    boxes.last.click(modifiers=["Shift"])
    window.press("e")
    window.field("Kind").select_option("fact")
    window.field("Project").select_option(label="shop")
    window.click("Apply")
    expect(window.locator(".row", has_text="shop")).to_have_count(3)
    window.lacks("3 selected")
    assert len(texts(user, kind="fact")) == 3

    for action in ("Archive selected", "Forget selected"):
        boxes.first.click()
        window.click("More for the selection")
        window.click("Select all")
        window.click(action)
        expect(boxes).to_have_count(0)
        window.press("z")
        expect(boxes).to_have_count(3)


def test_links_are_made_by_searching_and_drawn_in_the_graph(window, user):
    user.remember("CI must be green")
    user.remember("Unrelated")
    user.remember("Releases are tagged", entity="release")
    window.open("/memories").press("l")
    window.field("Find the other one").fill("gree")
    expect(window.locator(".choice")).to_have_count(1)
    with window.expect_response("**/*depends_on*"):
        window.field("How they relate").select_option("depends_on")
    window.wait_for_idle()
    window.click("CI must be green")
    window.sees("This depends on")
    window.click("Show in the graph")
    expect(window.locator(".graph-card")).to_have_count(3)
    window.locator(".graph-card", has_text="CI must be green").click()
    window.press("3")
    window.click("Remove link")
    window.sees("No links yet")


def test_a_search_is_explained(window, user):
    user.remember("Install with pnpm")
    user("memory.archive", ids=[user.remember("Install by hand from the tarball")])
    window.open("/memories?q=install").click("Why?")
    window.sees("It has the words: install", "#surfaced")
    window.sees("It is archived", "#left-out")


def test_tidy_up_is_accepted_in_bulk_and_undone(window, user):
    for tool in ("npm", "pnpm"):
        user.remember(f"Install packages with {tool} in this repository")
    window.open().sees("pnpm", "#needs ins")
    window.open("/memories/tidy").field("All 1").check()
    window.click("Tidy the ticked")
    window.sees("Nothing to tidy")
    assert len(user.recall("")) == 1
    window.click("Undo", "#toasts")
    window.sees("Repeats")
    window.click("Tidy the ticked")
    window.toast("Tick at least one first")
    assert len(user.recall("")) == 2


def test_going_back_to_a_version_takes_back_all_of_the_edit(window, user):
    id = user.remember("Use npm", reason="It is installed", tags=["npm"])
    user("memory.edit", id=id, text="Use pnpm", reason="It is faster", tags=["pnpm"])
    window.open(f"/memories?id={id}&view=history").click("Go back to this version")
    window.toast("Saved as a new revision")
    memory = user("memory.show", id=id)
    assert (memory["text"], memory["reason"], memory["tags"]) == ("Use npm", "It is installed", ["npm"])


def test_a_half_written_memory_is_offered_a_project_that_was_added_since(window, user):
    window.open("/memories?new=1").field("What should your tools know?").fill("Totals are in cents")
    user("project.add", name="shop")
    window.field("Project").select_option(label="shop")
    window.click("Save")
    window.toast("Remembered")
    assert texts(user, project="shop") == ["Totals are in cents"]


def test_forgetting_a_replacement_says_what_became_of_the_old_one_by_its_words(window, user):
    old = user.remember("Use npm")
    new = user.remember("Use pnpm", replaces=[old])
    window.open(f"/memories?id={new}").press("Delete")
    window.toast("It had replaced “Use npm”, which is now archived")
    assert user("memory.show", id=old)["state"] == "archived"
    window.press("z")
    window.toast("Undone")
    assert user("memory.show", id=old)["state"] == "superseded"


def test_a_pack_holds_every_tagged_memory_whole_and_follows_a_replacement(window, user):
    ids = [user.remember(f"Step {number}: {'word ' * 160}end{number}", tags=["release"]) for number in range(14)]
    window.open("/memories/packs").click("New pack…")
    window.field("What is it for?").fill("Releasing")
    window.field("Only with these tags").fill("release")
    window.click("Save")
    window.sees("14 memories")
    user.remember("Skip the first step", replaces=ids[:1])
    window.sees("Skip the first step")
    text = user("context.show", id=user("context.list")["packs"][0]["id"])["text"]
    assert [number for number in range(14) if f"end{number} " not in text] == [0]
