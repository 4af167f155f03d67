"""Agents, roles and teams."""

import pytest

from tests.support.browser import HOSTILE
from tests.support.devices import query


def test_an_agent_is_added_edited_deleted_and_brought_back(window, user):
    window.open("/team").click("New agent")
    window.field("Name").fill("all")
    window.click("Save")
    window.sees("Choose another")
    window.field("Name").fill("codex")
    window.field("Persona").fill(HOSTILE)
    window.field("qa").check()
    window.click("Save")
    window.sees(HOSTILE, ".pane-body > .section")
    window.click("Edit")
    window.field("Bio").fill("Good at refactors")
    window.field("qa").uncheck()
    window.field("data").check()
    window.click("Save")
    window.sees("Good at refactors", ".pane-body > p")
    window.click("Delete")
    window.sees("No agents yet")
    window.click("Undo")
    window.sees("Good at refactors")
    agent = user("agent.show", name="codex")
    assert (agent["persona"], agent["roles"]) == (HOSTILE, ["data"])


@pytest.mark.parametrize("kind", ["role", "team"])
def test_a_group_is_added_edited_and_deleted_knowing_what_depends_on_it(window, user, kind):
    user("agent.add", name="codex")
    window.open(f"/team/{kind}s").click(f"New {kind}")
    window.field("Name").fill("release")
    window.field("Description").fill(HOSTILE)
    window.click("Save")
    window.sees(HOSTILE, ".pane-body > p")
    window.click("Edit")
    window.field("Name").fill("shipping")
    window.field("Codex").check()
    if kind == "role":
        window.field("Permissions").fill("state.*, task.done")
    window.click("Save")
    window.sees("Codex", ".facts")
    assert user(f"{kind}.show", name="shipping").get("permissions") in (None, ["state.*", "task.done"])

    user("task.add", title="Tag the release", to="shipping")
    window.sees("Tag the release")
    window.click("Delete")
    window.sees("Tag the release", "#delete")
    window.sees("Codex", "#delete")
    window.click("Delete anyway")
    window.lacks("shipping")
    assert user("agent.show", name="codex")[f"{kind}s"] == []


def test_a_role_s_page_says_what_its_members_may_do(window, user):
    user("agent.add", name="codex")
    window.open("/team/roles").click("New role")
    window.field("Name").fill("scribe")
    window.field("Codex").check()
    window.field("Permissions").fill("memory.remeber")
    window.click("Save")
    window.sees("Did you mean: memory.remember", ".field")
    window.field("Permissions").fill("*")
    window.click("Save")
    window.sees("Everything", ".facts")
    window.sees("May be run to edit files", ".facts")
    window.click("Edit")
    window.field("Permissions").fill("")
    window.click("Save")
    window.sees("Reading only", ".facts")
    window.sees("Not run to edit files", ".facts")
    window.click("Delete")
    window.sees("could change anything: Codex", "#delete")


def test_an_agent_s_page_says_whether_it_is_a_tool_and_what_it_may_do(window, user):
    window.open("/team").click("New agent")
    window.field("Name").fill("Claude Code")
    window.field("read-only").check()
    window.click("Save")
    window.sees("Reading only", ".facts")
    window.lacks("not one of the tools")
    assert user("role.show", name="read-only")["members"] == ["claude-code"]
    window.open(f"/team?id={user('agent.add', name='nightly')['id']}").sees("not one of the tools")
    window.sees("Everything", ".facts")


def test_an_old_permission_that_names_nothing_is_marked_and_holds_up_no_edit(window, user):
    role = user("role.add", name="scribe")["id"]
    query(user, "UPDATE role SET permissions = json_array('memroy.*') WHERE id = ?", role)
    window.open(f"/team/roles?id={role}").sees("memroy.* (permits nothing)", ".facts")
    window.sees("Reading only", ".facts")
    window.click("Edit")
    window.field("Description").fill("Keeps notes")
    window.click("Save")
    window.sees("Keeps notes", ".pane-body > p")


@pytest.mark.parametrize("kind", ["role", "team", "agent"])
def test_undoing_a_deletion_brings_its_policy_back(window, user, kind):
    id, actor = user(f"{kind}.add", name="crew")["id"], "crew" if kind == "agent" else f"{kind}:crew"
    user("policy.add", decision="deny", operation="run-tests", actor=actor)
    user("policy.attach", pack="trusted-executor", actor=actor)
    rules = user("policy.list")["rules"]
    window.open(f"/team?id={id}" if kind == "agent" else f"/team/{kind}s?id={id}").click("Delete")
    window.toast("Deleted")
    assert user("policy.list")["rules"] == (rules if kind == "agent" else [])  # A tool needs no entry to be bound.
    window.click("Undo")
    window.toast("Undone")
    assert user("policy.list")["rules"] == rules
    assert user("policy.check", operation="run-tests", actor=actor)["decision"] == "deny"


@pytest.mark.parametrize("kind", ["role", "team"])
def test_saving_a_group_keeps_what_was_changed_meanwhile(window, user, kind):
    user("agent.add", name="gemini")
    id = user(f"{kind}.add", name="crew", members=["codex"])["id"]
    window.open(f"/team/{kind}s?id={id}&edit=1").field("Codex").uncheck()
    window.field("Gemini CLI").check()
    user(f"{kind}.edit", name=id, members=["codex", "cursor"], description="Ships it")
    window.click("Save")
    window.toast("Saved")
    saved = user(f"{kind}.show", name=id)
    assert (saved["members"], saved["description"]) == (["cursor", "gemini"], "Ships it")


def test_saving_an_agent_keeps_a_team_that_it_joined_meanwhile(window, user):
    user("team.add", name="crew")
    window.open(f"/team?id={user('agent.add', name='codex')['id']}&edit=1").field("qa").check()
    user("team.join", name="crew", agents=["codex"])
    window.click("Save")
    window.toast("Saved")
    saved = user("agent.show", name="codex")
    assert (saved["roles"], saved["teams"]) == (["qa"], ["crew"])


def test_a_team_that_a_handoff_waits_for_can_be_deleted(window, user):
    id = user("team.add", name="crew")["id"]
    user("handoff.add", goal="Finish the port", to="team:crew")
    window.open(f"/team/teams?id={id}").click("Delete")
    window.sees("Finish the port", "#delete")
    window.click("Delete anyway")
    window.sees("No teams yet")


def test_deleting_a_role_that_is_in_use_is_undone_with_its_members_and_tasks(window, user):
    id = user("role.add", name="tester", members=["codex"])["id"]
    task = user("task.add", title="Test it", to="role:tester")["id"]
    window.open(f"/team/roles?id={id}").click("Delete")
    window.click("Delete anyway")
    window.toast("Deleted")
    window.press("z")
    window.toast("Undone")
    assert user("role.show", name="tester")["members"] == ["codex"]
    assert user("task.show", id=task)["assignee"] == "role:tester"
