"""The registry, briefings and packs."""

from playwright.sync_api import expect

from tests.support.programs import git, make_repository


def choose(window, item, button=None, **fields):
    window.click("More actions")
    window.click(item)
    for label, value in fields.items():
        window.field(label.replace("_", " ")).fill(value)
    if button:
        window.click(button)
    window.wait_for_idle()


def test_a_folder_is_added_and_explored(window, user, tmp_path):
    shop = make_repository(tmp_path / "shop", {"pyproject.toml": "[project]\nname = 'shop'\n"})
    window.open("/projects").click("Add a project…")
    window.field("Folder").fill(str(tmp_path / "missing"))
    window.click("Add the folder")
    window.sees("There is no folder", "#add-project")
    window.field("Folder").fill(str(shop))
    window.click("Add the folder")
    window.sees("Python", "#repository")
    user.at(shop).remember("Money is in cents", kind="decision")
    window.sees("Money is in cents")


def test_a_project_is_renamed_described_aliased_and_archived(window, user, tmp_path):
    (tmp_path / "site").mkdir()
    window.open("/projects").press("n")
    window.field("Or just a name").fill("shop")
    window.click("Add by name")
    choose(window, "Rename…", "Rename", Name="store")
    choose(window, "Describe…", "Save", What_it_is="Sells things")
    choose(window, "Add another name…", "Add", Name="boutique")
    choose(window, "Add a folder…", "Add", Folder=str(tmp_path / "site"))
    window.click("Remove shop")
    choose(window, "Archive")
    window.sees("Archived", ".rows")
    shown = user("project.show", name="store")
    assert (shown["aliases"], shown["description"], shown["status"]) == (["boutique"], "Sells things", "archived")
    assert len(shown["folders"]) == 1


def test_projects_are_related_and_merged(window, user):
    user.remember("Kiosk fact", project="kiosk")
    user.remember("Shop fact", project="shop")
    choose(window.open("/projects"), "Relate to another project…", "Relate")
    window.sees("depends on shop")
    choose(window, "Merge into another project…", "Merge")
    window.sees("Fill this in first.", "#merge")  # It cannot be undone, so no project is chosen beforehand.
    window.field("Into").select_option(label="shop")
    window.click("Merge")
    expect(window.locator(".row")).to_have_count(1)
    assert len(user("memory.list", project="shop")["memories"]) == 2


def test_the_briefing_is_shown_and_hooks_are_paused(window, user):
    user.remember("Money is in cents", project="shop", pinned=True)
    window.open("/projects").field("Brief tools here without being asked").click()
    window.sees("paused", ".rows")
    window.open("/memories/briefing").sees("There is nothing to tell yet")
    window.click("Outside any project")
    window.click("shop", "main")
    window.sees("Money is in cents")
    window.click("Resume")
    window.lacks("Hooks are paused")
    assert not user("project.show", name="shop")["hooks_paused"]


def test_a_pack_is_made_deleted_and_brought_back(window, user):
    user.remember("Refunds go through the ledger")
    user.remember("Tabs are four spaces")
    window.open("/memories/packs").click("New pack…")
    window.field("What is it for?").fill("Payments")
    window.field("Take the memories that this finds").fill("refunds")
    window.click("Save")
    window.sees("Refunds go through the ledger")
    window.lacks("Tabs are four")
    window.click("Delete")
    window.sees("No packs yet")
    window.click("Undo")
    window.sees("Refunds go through the ledger")


def test_home_asks_whether_two_projects_are_one(window, user, tmp_path):
    shop = make_repository(tmp_path / "shop", remote="https://example.com/acme/shop")
    user.at(shop).remember("From the shop")
    for name in ("fork", "moved"):
        git(tmp_path, "clone", shop, name)
        git(tmp_path / name, "remote", "set-url", "origin", f"https://example.com/me/{name}")
    user.at(tmp_path / "fork").remember("From the fork")
    window.open("/").sees("Is fork the same project as shop?")
    window.click("No, keep them apart")
    window.sees("Kept apart")
    user.at(tmp_path / "moved").remember("From the new address")
    window.sees("Is moved the same project as shop?")
    window.click("Yes, merge them")
    window.sees("Merged")
    assert sorted(user.at(shop).recall("from")) == ["From the new address", "From the shop"]
    assert user("project.similar")["pairs"] == []


def test_home_offers_what_is_unfiled(window, user, agent):
    user("project.add", name="shop")
    agent.remember("Totals are in cents")
    window.open("/").sees("Which project is this for?")
    window.page.locator(".need select").select_option(label="shop")
    window.click("File it")
    window.toast("Filed")
    assert user.recall("cents", project="shop") == ["Totals are in cents"]


def test_merge_marks_the_projects_that_are_archived(window, user):
    shop = user("project.add", name="shop")["id"]
    user("project.add", name="blog")
    user("project.archive", name="blog")
    options = window.open(f"/projects?id={shop}").locator("#merge option").all_text_contents()
    assert options == ["Choose…", "blog (archived)"]
