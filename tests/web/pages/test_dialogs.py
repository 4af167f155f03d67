"""What all dialogs, menus, form errors and toasts share, in the smallest window."""

from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from memhub.desktop.placement import MINIMUM_SIZE
from tests.support.folders import write

BAD_TOAST = (0xA8, 0x28, 0x26)
KEEP_TOASTS = "() => { const later = setTimeout; window.setTimeout = (run, ms = 0) => ms < 4000 && later(run, ms) }"


@pytest.fixture
def small(window):
    window.set_viewport_size(dict(zip(("width", "height"), MINIMUM_SIZE, strict=True)))
    return window


def test_a_refusal_shows_above_the_dialog_that_caused_it(small, user):
    first = user("task.add", title="Migrate")["id"]
    user("task.add", title="Deploy", depends_on=[first])
    small.open(f"/tasks?id={first}").press("w")
    small.evaluate(KEEP_TOASTS)
    small.click("Deploy")
    toast = small.locator(".toast.bad")
    expect(toast).to_be_visible()
    picture = Image.open(BytesIO(toast.screenshot())).convert("RGB")
    assert picture.getpixel((5, picture.height // 2)) == BAD_TOAST
    small.click("Cancel")
    expect(small.locator("dialog[open]")).to_have_count(0)


def test_one_of_a_dialogs_matches_is_chosen_by_keyboard(small, user):
    tasks = {title: user("task.add", title=title)["id"] for title in ("Migrate", "Announce", "Deploy")}
    small.open(f"/tasks?id={tasks['Deploy']}").press("w")
    search = small.locator("#depend").get_by_label("Search tasks")
    search.fill("zyzzyva")
    small.sees("Nothing matches", "#depend")
    search.fill("")
    choices = small.locator(".choice")
    expect(choices).to_have_count(2)
    small.press("ArrowDown", "ArrowDown")
    expect(choices.last).to_be_focused()
    search.fill("migr")
    small.press("Enter")
    expect(small.get_by_role("button", name="Migrate")).to_be_focused()
    small.press("Enter")
    small.sees("Waits for", ".detail-pane")


def test_typing_never_goes_in_front_of_what_a_field_holds(small, user):
    user("project.add", name="shop")
    small.open("/projects").press("r", "x")
    expect(small.field("Name")).to_have_value("x")
    task = user("task.add", title="Deploy")["id"]
    small.open(f"/tasks?id={task}").press("e")
    expect(small.field("Title")).to_be_focused()
    small.press("s")
    expect(small.field("Title")).to_have_value("Deploys")


def test_a_dialog_opens_on_the_chosen_one_of_its_choices(small):
    small.open("/team/policy").press("n")
    expect(small.locator("#add-rule [type=radio]:checked")).to_be_focused()


def test_tab_closes_a_menu_that_it_leaves_and_stays_in_the_palette(small, user):
    user.remember("Deploy on Tuesdays")
    small.open("/memories").press(".", "Tab")
    expect(small.locator("details.menu[open]")).to_have_count(1)
    small.press("Shift+Tab", "Shift+Tab")
    expect(small.locator("details.menu[open]")).to_have_count(0)
    small.press("Control+k", "Tab")
    expect(small.locator("#palette-input")).to_be_focused()


@pytest.mark.parametrize(("language", "said"), [("en", "'Tool calls' must be"), ("zh-hans", "“工具调用次数”应为")])
def test_an_error_calls_a_field_by_its_label(small, user, language, said):
    user("settings.set", name="ui.language", value=language)
    small.open(f"/tasks?id={user('task.add', title='Deploy')['id']}").press(".")
    small.locator("[data-opens=budget]").click()
    small.locator("[name=tool_calls]").fill("-5")
    small.press("Enter")
    small.sees(said, "#budget")


def test_an_error_calls_a_setting_by_its_label(small):
    small.open("/settings").field("Budget").fill("3")
    small.press("Tab")
    small.sees("'Budget' must be", "main")


def test_a_jobs_outcome_comes_into_view_and_a_mistyped_path_is_kept(small, user_home):
    write(user_home / ".claude/CLAUDE.md", "- Deploy on Tuesdays\n")
    small.open("/settings/data?export=csv").click("Export")
    expect(small.get_by_text("Saved as")).to_be_in_viewport()
    small.click("Import…")
    small.field("File or folder").fill("~/nots.md")
    small.press("Enter")
    expect(small.get_by_text("There is no file or folder")).to_be_in_viewport()
    small.click("Import…")
    expect(small.field("File or folder")).to_have_value("~/nots.md")
