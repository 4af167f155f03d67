"""The Policy tab."""

import pytest

from memhub.core.errors import Refused
from tests.support.browser import HOSTILE


def test_a_rule_is_added_explains_a_refusal_and_is_removed_with_undo(window, user, agent):
    window.open("/team/policy").click("Add a rule…")
    window.get_by_role("radio", name="Deny").check()
    window.field("What").select_option(label="Save and change memories")
    window.field("Reason").fill(HOSTILE)
    window.click("Add")
    window.sees(HOSTILE, "#rules")
    with pytest.raises(Refused):
        agent.remember("No")
    window.sees("to save or change memories", "#why")
    window.field("Action").select_option(label="Save and change memories")
    window.field("Agent").select_option("gemini")
    window.sees("Deny", "#ruling")
    window.click("Remove the rule")
    window.sees("Allow", "#ruling")
    window.locator(".toast", has_text="Removed").get_by_role("button", name="Undo").click()
    window.sees(HOSTILE, "#rules")


def test_a_pack_is_given_and_taken_away(window, user):
    window.open("/team/policy").click("Give to…", "#pack-trusted-executor")
    window.field("Who").select_option("codex")
    window.click("Save")
    window.sees("Codex", "#pack-trusted-executor")
    assert user("policy.check", operation="push", actor="codex")["decision"] == "deny"
    window.click("Remove Codex")
    window.lacks("Codex", "#packs")


def test_what_a_role_denies_reads_as_refused_on_home_and_is_explained(window, user, agent):
    user("agent.add", name="codex", roles=["read-only"])
    with pytest.raises(Refused):
        agent("task.add", title="Not mine to add")
    window.open("/").sees("Codex was refused")
    window.lacks("changed task")
    window.get_by_text("Codex was refused").click()
    window.field("Action").select_option(label="Take tasks")
    for actor in ("codex", "role:read-only"):
        window.field("Agent").select_option("gemini")
        window.sees("Allow", "#ruling")
        window.field("Agent").select_option(actor)
        window.sees("Deny", "#ruling")
        window.sees("the role read-only has no permission", "#ruling")


def test_a_refusal_in_one_project_is_explained(window, user):
    user.remember("Prices are in cents", project="shop")
    user("policy.add", decision="deny", operation="push", project="shop")
    window.open("/team/policy?actor=codex&operation=push").sees("Ask", "#ruling")
    window.field("Where").select_option(label="shop")
    window.sees("Deny", "#ruling")
