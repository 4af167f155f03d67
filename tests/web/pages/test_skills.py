import pytest
from playwright.sync_api import expect

from tests.support.browser import HOSTILE
from tests.support.folders import write
from tests.support.programs import make_repository


@pytest.fixture
def source(user_home, tmp_path):
    (user_home / ".claude").mkdir()
    return write(tmp_path / "pdf/SKILL.md", f"---\nname: pdf\ndescription: {HOSTILE}\n---\nOne\n")


def test_install_switch_on_update_roll_back_and_clean_up(window, source, user_home):
    copy = user_home / ".claude/skills/pdf/SKILL.md"
    window.open("/tools/skills").click("Install…")
    window.field("Folder, ZIP file or git address").fill(str(source.parent))
    window.click("Install")
    window.sees(HOSTILE, ".detail-pane")
    window.get_by_role("switch", name="Claude Code").click()
    window.toast("Switched on")
    write(source, source.read_text().replace("One", "Two"))
    window.click("Update")
    window.sees("Current", "#version-2")
    assert "Two" in copy.read_text()
    window.click("Make current")
    window.lacks("Make current", "#version-1")
    assert "One" in copy.read_text()
    window.click("Clean up…")
    window.click("Remove")
    expect(window.locator("#version-2")).to_have_count(0)
    window.locator(".toast", has_text="Cleaned up").get_by_role("button").click()
    window.sees("Version 2", "#skill-versions")


def test_selecting_for_one_project_then_removing_and_undoing(window, source, user, tmp_path):
    shop = make_repository(tmp_path / "shop")
    user("project.init", folder=str(shop))
    user("skill.install", source=str(source))
    window.open(f"/tools/skills?project={user('project.list')['projects'][0]['id']}").sees("In shop only")
    window.click("Switch on in all")
    window.click("Pin here")
    window.sees("Pinned here")
    window.click("Remove")
    window.sees("No skills yet")
    assert not (shop / ".claude").exists()
    window.locator(".toast", has_text="Removed").get_by_role("button").click()
    window.sees("Pinned here")
    assert (shop / ".claude/skills/pdf/SKILL.md").exists()


def test_a_namesake_is_installed_only_with_the_box_ticked(window, source, user, tmp_path):
    user("skill.install", source=str(source))
    other = write(tmp_path / "other/SKILL.md", "---\nname: pdf\ndescription: Another\n---\n")
    window.open("/tools/skills").click("Install…")
    window.field("Folder, ZIP file or git address").fill(str(other))
    window.click("Install")
    window.sees("already installed from", "#install-skill")
    window.get_by_label("Replace a skill of the same name").check()
    window.click("Install")
    window.sees("Current", "#version-2")
