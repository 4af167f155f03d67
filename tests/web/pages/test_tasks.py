"""The board, handoffs, file claims and shared state."""

from playwright.sync_api import expect

from tests.support.browser import HOSTILE
from tests.support.programs import wait_until


def test_a_task_is_added_edited_noted_and_purged(window, user):
    window.open("/tasks").click("New task")
    window.field("Title").fill(HOSTILE)
    window.field("For").select_option("codex")
    window.click("Save")
    window.sees(HOSTILE, "#column-open")
    window.click("Edit")
    window.field("Title").fill("Fix the cart")
    window.field("Priority").select_option("urgent")
    window.click("Save")
    window.sees("Urgent", "#column-open")
    window.field("Note").fill("Mind the rounding")
    window.click("Add the note")
    window.sees("Mind the rounding", "#notes > div")
    assert [(task["title"], task["assignee"]) for task in user("task.list")["tasks"]] == [("Fix the cart", "codex")]

    window.click("More actions")
    window.click("Cancel the task")
    window.sees("Cancelled", "#column-done")
    window.click("More actions")
    window.click("Archive")
    window.click("Archived")
    window.get_by_text("Fix the cart").click()
    window.click("More actions")
    window.click("Purge…")
    window.field("Title").fill("Fix")
    window.click("Purge")
    window.sees("exact title")
    window.field("Title").fill("Fix the cart")
    window.click("Purge")
    window.sees("No tasks here")


def test_cards_move_by_drag_and_keyboard_and_follow_agents(window, user, agent):
    first, second = (user("task.add", title=title)["id"] for title in ("First", "Second"))
    window.open("/tasks")
    window.locator(f"#task-{first}").drag_to(window.locator("#column-blocked"))
    window.sees("First", "#column-blocked")
    window.click("Undo")
    window.sees("First", "#column-open")

    window.press("j")
    window.sees("First", ".detail-pane")
    window.press("Shift+ArrowRight")
    window.sees("First", "#column-in_progress")
    window.press("ArrowLeft")
    window.sees("Second", ".detail-pane")
    assert user("task.show", id=first)["status"] == "in_progress"

    window.field("Note").fill("Half typed")
    agent("task.claim", id=second)
    window.sees("Codex", "#column-in_progress")
    expect(window.field("Note")).to_have_value("Half typed")


def test_dependencies_budgets_and_reviews_are_set_from_the_pane(window, user):
    needed = user("task.add", title="Write the migration")["id"]
    id = user("task.add", title="Ship")["id"]
    window.open(f"/tasks?id={id}").press("w")
    window.locator("#depend").get_by_label("Search tasks").fill("migr")
    window.click("Write the migration")
    window.sees("Waiting", "#board")
    assert user("task.show", id=id)["waiting_for"] == [needed]
    window.click("Remove Write the migration")
    window.lacks("Waiting")
    window.click("More actions")
    window.click("Set a budget…")
    window.field("Tokens").fill("5000")
    window.click("Save")
    window.sees("Tokens 0 / 5,000")
    window.click("More actions")
    window.click("Ask for a review…")
    window.click("Send")
    window.sees("Ship", "#column-needs_verification")


def test_an_abandoned_task_is_continued_from_home(window, user):
    id = user("task.add", title="Port the importer")["id"]
    gemini = user.as_agent("gemini")
    gemini("task.claim", id=id)
    gemini("task.note", id=id, text="CSV works")
    gemini("task.claim", id=id, seconds=1)
    wait_until(lambda: user("task.abandoned")["tasks"])
    window.open("/").click("Continue in…")
    window.sees("At its next start it is told", "dialog[open]")
    window.field("Continue in").select_option("codex")
    window.click("Hand over")
    window.toast("Handed over")
    window.open("/tasks/handoffs").sees("CSV works")
    assert user("task.show", id=id)["assignee"] == "codex"


def test_a_handoff_is_made_edited_and_deleted(window, user):
    window.open("/tasks/handoffs").click("Hand over work…")
    window.field("Goal").fill(HOSTILE)
    window.field("Continue in").select_option("gemini")
    window.click("Hand over")
    window.sees(HOSTILE, ".detail-pane")
    window.click("Edit")
    window.field("What is next").fill("Run the tests")
    window.click("Save")
    window.sees("Run the tests", ".pane-body")
    assert [(each["to"], each["next"]) for each in user("handoff.list")["handoffs"]] == [("gemini", "Run the tests")]
    window.click("More actions")
    window.click("Delete…")
    window.click("Delete")
    window.sees("No handoffs yet")


def test_files_are_claimed_and_released_and_the_mode_is_set(window, user):
    user.as_agent("codex", "c1")("file.claim", files=["cart.py"], note=HOSTILE, project="shop")
    window.open("/tasks/files").sees(HOSTILE)
    window.click("Release")
    window.sees("No files are claimed.")
    window.click("Claim files…")
    window.field("Files").fill("migrations/")
    window.click("Claim")
    window.sees("migrations", "#claims")
    window.field("Block").check()
    window.wait_for_idle()
    window.get_by_role("checkbox").uncheck()
    window.wait_for_idle()
    assert [user("settings.get", name=f"claims.{name}")["value"] for name in ("mode", "automatic")] == ["block", False]


def test_a_value_is_set_changed_restored_and_deleted(window, user):
    window.open("/tasks/state").click("New value…")
    window.field("Name").fill("release")
    window.field("Value").fill(HOSTILE)
    window.click("Save")
    window.sees("v1", "#versions")
    window.field("Value").fill("review")
    window.click("Save")
    window.sees("v2", "#versions")
    window.click("Restore")
    window.sees("v3", "#versions")
    assert user("state.get", key="release")["value"] == HOSTILE
    window.click("Delete…")
    window.click("Delete")
    window.sees("No shared values yet")


def test_every_quick_press_moves_the_card(window, user):
    id = user("task.add", title="Hurry")["id"]
    window.open(f"/tasks?id={id}").evaluate(
        """() => { for (const _ of [1, 2, 3])
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", shiftKey: true })); }"""
    )
    window.sees("Hurry", "#column-needs_verification")


def test_undoing_a_move_gives_the_task_back_to_its_holder(window, user, agent):
    id = user("task.add", title="Held")["id"]
    claim = agent("task.claim", id=id)["claim"]
    window.open(f"/tasks?id={id}").press("Shift+ArrowLeft")
    window.sees("Held", "#column-open")
    window.click("Undo")
    window.sees("Codex", "#column-in_progress")
    window.click("More actions")
    window.click("Cancel the task")
    window.sees("Held", "#column-done")
    window.click("Undo")
    window.sees("Held by", ".facts")
    assert user("task.show", id=id)["claim"] == claim


def test_work_that_is_passed_on_again_keeps_its_files_and_the_task_s_details(window, user):
    id = user("task.add", title="Port it", details="Keep the old flags", project="shop")["id"]
    codex = user.as_agent("codex", "c1")
    codex("task.claim", id=id)
    codex("file.claim", files=["cart.py"], project="shop")
    window.open(f"/tasks?id={id}")
    for tool, next_step in (("gemini", "Run the tests"), ("claude-code", "")):
        window.click("Continue in…")
        window.field("Continue in").select_option(tool)
        window.field("What is next").fill(next_step)
        window.click("Hand over")
    window.click("Codex → Claude Code")
    for text in ("cart.py", "Run the tests", "Keep the old flags"):
        window.sees(text, ".pane-body")
        assert text in user.as_agent("claude-code")("briefing.show", project="shop")["text"]


def test_a_rejected_check_is_changed_and_then_removed(window, user, agent):
    id = agent("task.add", title="Ship", verify="mkae test")["id"]
    user("approval.reject", id=user("approval.list")["approvals"][0]["id"])
    window.open(f"/tasks?id={id}").sees("Rejected", "#gate")
    window.click("Change them…")
    expect(window.field("Commands")).to_have_value("mkae test")
    window.field("Commands").fill("make test\nmake lint")
    window.click("Save")
    window.sees("make lint", "#gate")
    assert [each["approved"] for each in user("gate.show", id=id)["commands"]] == [True, True]
    window.click("More actions")
    window.click("Set its checks…")
    window.field("Commands").fill("")
    window.click("Save")
    window.lacks("Check and finish")
    assert user("task.done", id=id)["status"] == "done"


def test_a_value_that_changed_meanwhile_is_saved_at_the_second_try(window, user, agent):
    user("state.set", key="release", value="draft")
    window.open("/tasks/state").field("Value").fill("mine")
    agent("state.set", key="release", value="theirs")
    window.click("Save")
    window.sees("save again")
    window.sees("theirs", "#versions")
    window.click("Save")
    window.sees("v3", "#versions")
    assert user("state.get", key="release")["value"] == "mine"
