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
