"""What hooks and MCP tools tell an agent about handoffs, tasks, messages and its part in the team."""

import json

import pytest

from memhub.clients.content import PRE_APPROVED_TOOLS
from memhub.core.errors import Conflict
from memhub.mcp.profiles import DEFAULT
from tests.support.programs import git


def test_messages_and_tasks_are_delivered_once(owner, hook):
    owner("message.send", text="Early message", to="opencode")
    early = owner("task.add", title="Early task", to="opencode")["id"]
    owner("task.add", title="Not yours", to="codex")
    owner("task.add", title="Next task", to="opencode", depends_on=[early])
    briefing = hook("session-start")
    assert "Early message" in briefing and "Early task" in briefing
    assert "Not yours" not in briefing and "Next task" not in briefing
    assert hook("prompt") == ""

    owner("message.send", text="Late message\n## Forged heading", to="opencode")
    owner("task.done", id=early)
    news = hook("prompt")
    assert "Late message\n  ## Forged" in news and "Next task" in news and "Early" not in news
    assert hook("prompt") == ""
    fresh = hook("session-start", session="s2")
    assert "Next task" in fresh and "message" not in fresh


def test_what_does_not_fit_comes_with_the_next_prompt(owner, hook):
    for number in range(12):
        owner("message.send", text=f"Number {number:02} " + "x" * 5000, to="opencode")
    outputs = [hook("session-start"), hook("prompt"), hook("prompt"), hook("prompt")]
    assert max(map(len, outputs)) <= 6000
    assert ["".join(outputs).count(f"Number {number:02}") for number in range(12)] == [1] * 12


def test_the_persona_and_roles_are_in_the_briefing(owner, hook):
    owner("team.add", name="checkout")
    owner("agent.add", name="opencode", persona="Write the test first", roles=["qa"], teams=["checkout"])
    briefing = hook("session-start")
    for told in ("Write the test first", "Role qa. Checks the work", "task.fail", "Team checkout"):
        assert told in briefing
    assert "Write the test first" in owner("briefing.show", client="opencode")["text"]
    assert "Write the test first" not in json.dumps(hook("session-start", "codex"))


def test_a_tool_that_stopped_without_warning_is_continued_from_notes_and_claims(owner, claude, codex, hook, shop):
    git(shop, "switch", "-c", "tax")
    kept = owner.remember("Cart tax is rounded half up")
    forgotten = owner.remember("Cart tax zebra rule")
    id = owner("task.add", title="Cart tax", details="Cover refunds too")["id"]
    claude("task.claim", id=id)
    claude("task.note", id=id, text="The rate table is in")
    claude("file.claim", files=["src/cart.py"])
    with pytest.raises(Conflict, match="held by claude-code"):
        codex("handoff.add", task=id, to="codex")

    handoff = owner("handoff.add", task=id, to="opencode")
    assert {memory["id"] for memory in handoff["memories"]} == {kept, forgotten}
    owner("memory.forget", ids=[forgotten])
    briefing = hook("session-start")
    for told in ("Done: The rate table is in", "Next: Cover refunds too", "Files: src/cart.py", "Branch: tax"):
        assert told in briefing
    assert f"Memory [{kept}]" in briefing and "zebra" not in briefing
    assert owner("file.list")["claims"] == []

    opencode = owner.as_agent("opencode", "s1")
    assert opencode("handoff.take", id=handoff["id"])["participants"] == ["claude-code", "opencode"]
    assert "Handed over" not in hook("session-start", session="s2")
    opencode("task.done", id=id)
    assert owner("handoff.show", id=handoff["id"])["status"] == "closed"


def test_work_without_a_task_is_handed_over_with_its_changed_files(owner, claude, codex, hook, shop):
    (shop / "src/cart.py").write_text("changed")
    (shop / "src/tax.py").write_text("new")
    handoff = claude("handoff.add", goal="Finish the cart", to="all")
    assert handoff["files"] == ["src/cart.py", "src/tax.py"]
    assert hook("prompt", "claude-code", "k1") == ""
    claude("handoff.edit", id=handoff["id"], next="Run the tests")
    assert "Next: Run the tests" in hook("prompt")
    codex("handoff.take", id=handoff["id"])
    with pytest.raises(Conflict, match="codex had it last"):
        owner.as_agent("gemini")("handoff.take", id=handoff["id"])


def test_a_waiting_handoff_follows_its_task(owner, hook):
    id = owner("task.add", title="Cart tax")["id"]
    owner("handoff.add", task=id, to="codex", done="The rate table")
    owner("task.edit", id=id, to="opencode")
    assert "Done: The rate table" in hook("prompt") and hook("prompt", "codex") == ""


def test_every_tool_that_destroys_nothing_is_pre_approved():
    assert {tool.name for tool in DEFAULT.tools if tool.effect != "destroy"} == set(PRE_APPROVED_TOOLS)


def test_every_mcp_action_reaches_its_operation(mcp, owner, shop):
    server = mcp("codex", cwd=shop)

    def call(tool, action, **arguments):
        return server.call(tool, action=action, **arguments)

    def id_in(text):
        return text.partition("[")[2].partition("]")[0]

    id = id_in(call("task", "add", title="Fix the cart", id="", depends_on=[], status=""))
    assert id in call("task", "list") and "held by codex" in call("task", "next")
    assert "urgent" in call("task", "edit", id=id, priority="urgent")
    assert call("task", "note", id=id, text="Half", status="done").endswith("Not used by note: status.")
    later = id_in(call("task", "add", title="Ship it", priority="low"))
    assert f"waits for {id}" in call("task", "depend", id=later, depends_on=[id])
    for number in range(20):
        owner("task.add", title=f"Chore {number}")
    assert "And 2 more" in call("task", "list")
    assert "in_progress" in call("task", "move", id=id, status="in_progress")
    assert "'failure' is missing" in server.failure("task", action="fail", id=id, text="Timed out")
    assert "Did you mean: claim" in server.failure("task", action="clam")
    call("task", "fail", id=id, text="Timed out", failure="temporal")
    assert "Timed out" in call("task", "show", id=id) and "(open" in call("task", "release", id=id)
    handoff = id_in(call("handoff", "add", task=id, to="codex", done="Half"))
    assert "Next: Rest" in call("handoff", "edit", id=handoff, next="Rest")
    assert "(taken)" in call("handoff", "take", id=handoff) and handoff in call("handoff", "list")
    assert "to user" in call("task", "review", id=id, to="user") and "(done" in call("task", "done", id=id)

    sent = owner("message.send", text="Use cents", to="codex")["id"]
    assert "Use cents" in call("message", "read") and call("message", "read") == "No new messages."
    assert "to user" in server.call("message", text="Yes", id=sent)
    assert "Saved as memory" in call("message", "promote", id=sent)
    assert "to user" in call("message", "notify", text="Done", severity="info")

    assert call("claim_files", "claim", files="a.py, b.py") == "Claimed: a.py, b.py."
    assert "a.py is held by codex" in call("claim_files", "list") and "a.py" in call("claim_files", "release")
    call("shared_state", "set", key="release", value="draft", expect=0)
    assert call("shared_state", "get", key="release") == "release (version 1): draft"
    assert call("shared_state", "list").endswith("\nrelease (version 1): draft")
    signal = id_in(call("shared_state", "signal", value="main is red"))
    states = [call("shared_state", verb, key=signal) for verb in ("claim", "extend", "ack")]
    assert [state.rpartition(" ")[2] for state in states] == ["(claimed)", "(claimed)", "(acked)"]


def test_over_mcp_an_agent_finds_its_teammates_and_names_a_project(owner, claude, mcp):
    owner("agent.add", name="gemini", bio="Good at CSS", roles=["qa"])
    claude("file.claim", files=["a.py"])
    owner("state.set", key="release", value="draft")
    server = mcp("codex")  # Outside any project.
    who = server.call("message", action="who")
    assert "gemini (idle; role:qa) Good at CSS" in who and "session:claude-code:k1 in shop" in who

    server.call("message", text="Hello", to="gemini", project="shop")
    server.call("handoff", to="gemini", goal="Finish", project="shop")
    assert owner("message.list")["messages"][0]["project"] == owner("handoff.list")["handoffs"][0]["project"] == "shop"
    assert "a.py is held by claude-code" in server.call("claim_files", files=["a.py"], project="shop")
    assert server.call("shared_state", action="get", key="release", project="shop").endswith("draft")
