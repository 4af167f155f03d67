"""Previewing, unticking, following and undoing an import in the window."""

from tests.support.devices import memories
from tests.support.programs import make_repository


def test_a_rule_is_unticked_and_the_undo_says_what_stayed(window, user, tmp_path):
    shop = make_repository(tmp_path / "shop", {"AGENTS.md": "## Never\n- Force push\n- Drop tables\n- Skip CI\n"})
    user.at(shop)("task.add", title="Known here")
    window.open("/settings/data").click("Preview")
    window.get_by_label("Never: Drop tables").uncheck()
    window.click("Import", "#outcome")
    window.sees("Imported", "#outcome")
    assert memories(user) == ["Never: Force push", "Never: Skip CI"]
    window.click("Stop following")
    window.sees("Follow again")
    user("memory.edit", id=user("memory.list")["memories"][0]["id"], text="Never skip CI")
    window.click("Undo import")
    window.sees("Took out 1 memory.", "#undone")
    window.sees("It has been changed here since", "#undone")
    window.sees("Partly undone")
