"""Browsing for a file or folder."""

import pytest
from playwright.sync_api import expect

from tests.support.folders import write
from tests.web.pages.crawling import Visitor


def test_a_file_is_picked_by_keyboard_and_imported(window, user_home):
    notes = write(user_home / "文档 <b>/notes.md", "- Deploy only on Tuesdays\n")
    window.open("/settings/data").click("Import…")
    window.click("Browse…")
    expect(window.get_by_role("button", name="文档 <b>")).to_be_focused()
    window.press("Enter")
    expect(window.get_by_role("button", name="notes.md")).to_be_focused()
    window.press("Enter")
    expect(window.field("File or folder")).to_have_value(str(notes))
    window.press("Enter")
    window.sees("Deploy only on Tuesdays", "#outcome")


def test_a_letter_jumps_to_a_name_and_going_up_keeps_the_place(window, user_home):
    for folder in ("art", "Shop", "site"):
        write(user_home / folder / "notes.md", "")
    window.open("/settings/data").click("Import…")
    window.click("Browse…")
    expect(window.get_by_role("button", name="art")).to_be_focused()
    window.press("s", "s", "Enter")
    window.sees("~/site", "#file-picker")
    window.press("Backspace")
    expect(window.get_by_role("button", name="site")).to_be_focused()
    window.press("ArrowUp")
    expect(window.get_by_role("button", name="Shop")).to_be_focused()


@pytest.mark.parametrize(
    "typed", ["", "~nobody-at-all/x", "https://example.org/a", "%00", "missing/deeper", "x" * 5000]
)
def test_whatever_the_field_holds_it_opens_on_a_folder(server, user_home, typed):
    write(user_home / "shop/a.txt", "")
    write(user_home / ".hidden/a.txt", "")
    page = Visitor(server).fetch(f"/ui/files?path={typed}")
    assert "<span>shop</span>" in page and ".hidden" not in page
