"""Workflows, runs, approvals and dispatch in the window."""

import pytest
from playwright.sync_api import expect

from memhub.core.errors import Refused
from memhub.desktop import approvals
from memhub.desktop.menu import Action, build_view
from tests.support.browser import HOSTILE
from tests.support.dispatching import PASSES_IF_RIGHT, RIGHT, WRONG
from tests.support.programs import git


def test_one_form_starts_a_workflow_that_is_followed_reviewed_and_merged(window, user, shop, tool):
    tool("claude", WRONG, RIGHT | {"say": HOSTILE})
    user("project.init", folder=str(shop))
    window.open("/workflows").click("Start a workflow…")
    window.field("Goal").fill(HOSTILE)
    window.field("Check").fill("make | tee log")
    window.click("Start")
    window.sees("without a shell")
    window.field("Check").fill(PASSES_IF_RIGHT)
    window.click("Start")
    window.sees("Claude Code", ".step-graph")
    window.click("Turn it on")
    expect(window.get_by_role("heading", name="Ready for your review")).to_be_visible(timeout=90_000)
    window.sees("Verified at commit")
    window.sees("+right", "#changes")
    window.click("Approve")
    window.click("Merge…")
    window.click("Merge")
    window.toast("Merged")
    assert (shop / "answer.txt").read_text() == "right"
    window.click("Runs")
    window.sees(HOSTILE, "#log")
    window.press("j")
    window.sees("wrong", "#checks")
    assert window.title() != "hacked"


def test_a_recipe_s_variables_are_fields(window, user):
    window.open("/workflows/recipes?name=docs-cleanup")
    window.field("Goal").fill("Tidy")
    window.field("Which documents").fill("a.md, b.md")
    window.field("Builder").select_option("codex")
    window.click("Start")
    window.sees("Codex", ".step-graph")
    (build,) = user("task.list", to="codex")["tasks"]
    assert "Correct a.md, b.md." in user("task.show", id=build["id"])["details"]


def test_a_command_is_approved_on_home_and_taken_back(window, user, agent):
    id = agent("task.add", title=HOSTILE, verify="make test")["id"]
    window.open("/").sees("make test", "#needs")
    window.click("Approve")
    window.toast("Approved")
    assert user("gate.show", id=id)["commands"][0]["approved"]
    window.open("/workflows/reviews").click("Take back")
    window.toast("Withdrawn")
    window.open(f"/tasks?id={id}").sees("Needs your approval", "#gate")
    window.click("Finish without them")
    window.toast("Waived")
    assert user("task.show", id=id)["status"] == "done"


def test_the_queue_is_previewed_and_a_runner_is_added(window, user):
    user("task.add", title="Fix the cart", to="codex")
    window.open("/workflows/dispatch").sees("Fix the cart", "#queue")
    window.click("Add a runner…")
    window.field("Name").fill("aider")
    window.field("Command").fill("aider --message {prompt}")
    window.click("Add")
    window.sees("aider --message {prompt}", "#runners")


def test_the_tray_approves_only_what_it_can_show_whole(server, user, agent):
    agent("task.add", title="Short", verify="make test")
    agent("task.add", title="Long", verify="make " + "x" * 100)
    view = build_view(server.resident, str)
    long, short = (entry.children[2].action for entry in view.menu if entry.label.startswith("Run this command?"))
    assert view.state == "needs_you" and long is None and short == Action("approve", short.target)
    assert approvals.answer(user.hub, *short[:2], str) == "Approved"
    assert user("approval.list")["total"] == 1


def test_what_the_tray_flags_is_shown_whichever_project_is_chosen(window, user, agent):
    other = user("memory.remember", text="Prices are in cents", project="shop")["project_id"]
    agent("approval.request", text="May I drop the table?", project="blog")
    agent("message.send", text="Which region?", to="user", project="blog")
    window.open(f"/?project={other}").sees("Which region?", "#needs")
    window.sees("May I drop the table?", "#needs")
    window.open("/workflows/reviews").sees("May I drop the table?")


def test_an_agent_s_requests_are_answered_on_home_and_under_reviews(window, user, agent):
    user("policy.add", decision="ask", operation="send-message")
    with pytest.raises(Refused):
        agent("message.send", text="Hello there", to="user")
    asked = agent("approval.request", text="May I drop the table?")
    for path in ("/", "/workflows/reviews"):
        window.open(path).sees("May I drop the table?")
        window.sees("Hello there")
    window.locator("li, article, section, div").filter(has_text="May I drop").filter(
        has_text="Approve"
    ).last.get_by_role("button", name="Approve").click()
    window.toast("Approved")
    assert user("approval.show", id=asked["id"])["status"] == "approved"


@pytest.mark.usefixtures("quick_workers")
def test_an_isolated_task_is_merged_from_the_board(request, owner, shop, tool):
    tool("claude", RIGHT)
    id = owner("task.add", title="Fix it", to="claude-code", verify=PASSES_IF_RIGHT, isolate=True)["id"]
    owner("dispatch.run")
    window = request.getfixturevalue("window").open(f"/tasks?id={id}")
    window.sees(f"memhub/fix-it-{id}", "#gate")
    window.click("Merge…")
    window.click("Merge")
    window.toast("Merged")
    assert (shop / "answer.txt").read_text() == "right"


@pytest.mark.usefixtures("quick_workers")
def test_a_branch_is_merged_only_into_a_branch_and_outlives_its_workflow(request, owner, shop, tool):
    tool("claude", RIGHT)
    id = owner("workflow.start", goal="Answer", executor="claude-code", verify=PASSES_IF_RIGHT)["id"]
    owner("dispatch.run")
    owner("workflow.review", id=id, verdict="approve")
    git(shop, "checkout", "--detach")
    window = request.getfixturevalue("window").open("/workflows")
    window.click("Merge…")
    window.click("Merge")
    window.sees("is not on a branch", "dialog[open]")
    assert not (shop / "answer.txt").exists()
    window.click("Cancel")
    git(shop, "checkout", "main")
    window.click("More actions")
    window.click("Delete…")
    window.sees("is not merged", "dialog[open]")
    window.click("Delete")
    window.sees("No workflows yet")
    window.click("Merge…")
    window.click("Merge")
    window.toast("Merged")
    window.lacks("is not merged")
    assert (shop / "answer.txt").read_text() == "right"


def test_a_review_is_cancelled_with_its_build_and_comes_back_with_it(window, user, shop):
    workflow = user.at(shop)("workflow.start", goal="Answer", executor="claude-code", verify=PASSES_IF_RIGHT)
    build, review = (step["id"] for step in workflow["steps"])
    window.open(f"/tasks?id={build}").click("More actions")
    window.click("Cancel the task")
    expect(window.locator("#column-done .task-card")).to_have_count(2)
    assert not user("approval.list")["approvals"]
    window.click("Undo")
    expect(window.locator("#column-open .task-card")).to_have_count(2)
    assert user("task.show", id=review)["status"] == "open"
