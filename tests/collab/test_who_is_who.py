"""Subagents and one-shot runs, among one tool's conversations."""

import pytest

from memhub.core.errors import Conflict
from tests.support.users import User


def edit(hook, agent=None):
    call = {"tool_name": "Edit", "tool_input": {"file_path": "src/cart.py"}}
    return str(hook("pre-edit", "claude-code", **call, **({"agent_id": agent} if agent else {})))


def test_parallel_subagents_do_not_edit_one_file(owner, hook):
    owner("settings.set", name="claims.mode", value="block")
    assert edit(hook) == edit(hook, "a1") == edit(hook, "a1") == ""
    assert "The edit was stopped" in edit(hook, "a2") and "The edit was stopped" in edit(hook)
    hook("subagent-stop", "claude-code", agent_id="a1")
    assert edit(hook, "a2") == ""


def test_parallel_subagents_do_not_hold_one_task(owner, hook):
    id, parent = owner("task.add", title="Fix the cart")["id"], owner.as_agent("claude-code", "s1")

    def calling(agent, call_id):
        hook("pre-edit", "claude-code", tool_name="mcp__memhub__task", tool_use_id=call_id, agent_id=agent)
        return User(parent.hub, parent.caller._replace(call_id=call_id))

    parent("task.claim", id=id)
    calling("a1", "toolu_1")("task.claim", id=id)
    with pytest.raises(Conflict, match="another conversation"):
        calling("a2", "toolu_2")("task.claim", id=id)
    hook("subagent-stop", "claude-code", agent_id="a1")
    assert parent("task.done", id=id)["status"] == "done"


def test_a_one_shot_run_does_not_take_the_working_conversation_s_message(owner, hook, wait):
    owner.remember("The shop sells kites")
    hook("session-start", session="working")
    wait(5)
    owner("message.send", text="Use the staging database", to="opencode")
    wait(5)
    assert "staging" in hook("session-start", session="one-shot")
    assert "staging" not in hook("prompt", session="one-shot")
    assert "staging" in hook("prompt", session="working")
    assert "staging" not in hook("prompt", session="working") + hook("session-start", session="later")
