from tests.support.browser import HOSTILE


def test_write_fill_in_edit_and_restore(window):
    window.open("/tools/prompts").click("New prompt…")
    window.field("Name").fill("review")
    window.field("Template").fill("Review {{ file ")
    window.click("Save")
    window.sees("has a mistake at line 1", "#new-prompt")
    window.field("Template").fill("Review {{ file }}")
    window.click("Save")
    window.sees("Review ‹file›", "#preview")
    window.field("file").fill(HOSTILE)
    window.sees(f"Review {HOSTILE}", "#preview")

    window.click("Edit")
    window.field("Template").fill("Be brief")
    window.click("Save")
    window.sees("Be brief", "#preview")
    window.locator("#version-1 summary").click()
    window.click("Make current")
    window.sees("Review ‹file›", "#preview")
    window.click("Delete")
    window.click("Delete")
    window.sees("No prompts yet")
