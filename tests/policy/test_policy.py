"""Rules, roles, packs and approvals."""

import subprocess
import sys

import pytest

from memhub.core.errors import Conflict, NotFound, Refused
from memhub.store.database import sql
from tests.support.devices import holds
from tests.support.dispatching import PASSES_IF_RIGHT, RIGHT
from tests.support.folders import write


def decision(user, operation, **more):
    return user("policy.check", operation=operation, **{"actor": "codex"} | more)["decision"]


def test_a_denied_agent_is_told_why_and_the_user_is_never_bound(user, agent):
    rule = user("policy.add", decision="deny", operation="write-memory", reason="Read only this week")
    with pytest.raises(Refused, match="Read only this week"):
        agent.remember("Not saved")
    with pytest.raises(Refused):
        user.as_agent("user").remember("Not saved either")
    user.remember("Saved")
    assert agent.recall("saved") == ["Saved"]
    assert user("policy.why")["refusals"][0]["rule_id"] == rule["id"]
    with pytest.raises(Refused):
        agent("policy.delete", id=rule["id"])
    with pytest.raises(NotFound, match="write-memory"):
        user("policy.add", decision="deny", operation="write-memroy")


def test_the_most_specific_rule_wins_then_priority_then_the_newest(user):
    user.remember("x", project="shop")
    rules = [
        ("deny", {"priority": 900}),
        ("allow", {"scope": "project"}),
        ("ask", {"project": "shop"}),
        ("deny", {"actor": "codex", "priority": 1}),
        ("allow", {"actor": "codex", "priority": 2}),
        ("ask", {"actor": "codex", "priority": 2}),
    ]
    for said, more in rules:
        user("policy.add", decision=said, operation="task.*", **more)
        assert decision(user, "task.claim", project="shop") == said


def test_rules_follow_the_record_and_reach_hooks_and_wide_searches(user, agent):
    secret = user.remember("The plan", project="secret")
    theirs, own = user.remember("Theirs"), agent.remember("Own")
    user("policy.add", decision="deny", operation="read-memory", project="secret")
    user("policy.add", decision="deny", operation="delete")
    user("policy.add", decision="allow", operation="delete", scope="own")
    refused = [
        ("memory.show", {"id": secret}),
        ("memory.recall", {"query": "plan"}),
        ("memory.forget", {"ids": [own, theirs]}),
    ]
    for name, arguments in [*refused, ("briefing.fetch", {"project": "secret"})]:
        with pytest.raises(Refused):
            agent(name, **arguments)
    agent("memory.forget", ids=[own])
    assert agent.recall("theirs", project="global") == ["Theirs"]


def test_an_approval_covers_that_call_once_and_expires(user, agent):
    def ask(text):
        with pytest.raises(Refused, match="needs the user's approval") as raised:
            agent.remember(text)
        return raised.value.details["id"]

    user("policy.add", decision="ask", operation="memory.remember", actor="codex")
    id = ask("One")
    assert ask("One") == id
    user("approval.approve", id=id)
    other = ask("Two")
    agent.remember("One")
    assert ask("One") != id
    sql("UPDATE approval SET expires_at = '2001-01-01T00:00:00.000Z'")
    assert user("approval.list")["total"] == 0
    with pytest.raises(Conflict, match="expired"):
        user("approval.approve", id=other)


def test_nobody_approves_their_own_request(user, mcp):
    with pytest.raises(Refused, match="their own"):
        user("approval.approve", id=user("approval.request", text="Push")["id"])
    codex = mcp("codex")
    assert "requested" in codex.call("ask_approval", text="Push to main")
    user("approval.reject", id=user("approval.list")["approvals"][0]["id"], note="Open a pull request")
    assert "rejected. Open a pull request" in codex.call("ask_approval", text="Push to main")


def test_a_role_limits_what_its_members_change(user, agent):
    user("role.add", name="scribe", permissions=["write-memory"], members=["codex"])
    agent.remember("Allowed")
    agent("task.list")
    with pytest.raises(Refused, match="the role scribe has no permission for"):
        agent("task.add", title="No")
    user("policy.add", decision="allow", operation="task.add", actor="role:scribe")
    agent("task.add", title="Yes")


def test_a_tool_s_pack_beats_its_role_s(user):
    assert len(user("policy.packs")["packs"]) == 5
    user("role.add", name="crew", members=["codex"])
    user("policy.attach", pack="senior-developer", actor="codex")
    user("policy.attach", pack="junior-developer", actor="role:crew")
    assert [decision(user, action) for action in ("delete", "purge", "modify-files")] == ["ask", "deny", "ask"]
    user("policy.detach", pack="senior-developer", actor="codex")
    assert decision(user, "delete") == "deny"


@pytest.mark.usefixtures("quick_workers")
def test_policy_is_checked_before_a_tool_is_started(owner, tool):
    claude, codex = tool("claude", RIGHT), tool("codex", RIGHT)
    owner("policy.attach", pack="junior-developer", actor="claude-code")
    owner("policy.attach", pack="conservative-reviewer", actor="codex")
    for name in ("claude-code", "codex"):
        owner("task.add", title="Fix it", to=name, verify=PASSES_IF_RIGHT)
    assert [job["state"] for job in owner("dispatch.run")["jobs"]] == ["approval_required", "failed"]
    assert not claude.calls and owner("policy.why")["refusals"][0]["operation"] == "modify-files"
    owner("approval.waive", id=owner("approval.list")["approvals"][0]["id"])
    assert owner("dispatch.run")["jobs"][0]["state"] == "completed" and not codex.calls


def test_without_rules_an_agent_s_call_loads_no_automation():
    script = (
        "import sys; from memhub.hub import Hub, Caller; hub, codex = Hub(), Caller('codex', 'mcp');"
        "hub.call('memory.remember', {'text': 'x'}, codex); hub.call('memory.recall', {'query': 'x'}, codex);"
        "hub.call('briefing.start', {}, codex); print('memhub.automation' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_a_lesson_becomes_a_memory_only_when_approved(user, agent):
    id = agent("task.add", title="Deploy")["id"]
    agent("task.done", id=id, note="It went well in the end.\nAlways clear the cache before deploying.")
    (lesson,) = user("approval.list")["approvals"]
    assert user.recall("cache") == []
    user("approval.approve", id=lesson["id"])
    assert user.recall("cache") == ["Always clear the cache before deploying."]


def test_a_skill_changes_only_when_approved(user, agent, tmp_path):
    write(tmp_path / "deploy/SKILL.md", "---\nname: deploy\ndescription: Ship it\n---\nRun npm publish.\n")
    user("skill.install", source=str(tmp_path / "deploy"))
    with pytest.raises(Conflict):
        agent("lesson.propose", text="pnpm", skill="deploy", replaces="yarn")
    id = agent("lesson.propose", text="Run pnpm", skill="deploy", replaces="Run npm")["approval_id"]
    assert "pnpm" not in str(user("skill.show", name="deploy"))
    user("approval.approve", id=id)
    assert "Run pnpm publish." in str(user("skill.show", name="deploy"))


@pytest.mark.parametrize("client", ["opencode", "cline", "hermes", "openclaw"])
def test_a_tool_that_never_asks_forgets_only_once_the_user_agrees(user, client):
    first, second, tool = user.remember("Deploy on Tuesdays"), user.remember("Use UTC"), user.as_agent(client)
    with pytest.raises(Refused, match="does not ask first"):
        tool("memory.forget", ids=[first[:6]])
    assert user.recall("deploy") == ["Deploy on Tuesdays"]
    (asked,) = user("approval.list")["approvals"]
    assert asked["subject"].endswith("\n“Deploy on Tuesdays”")
    user("approval.approve", id=asked["id"])
    assert tool("memory.forget", ids=[first[:6]])["forgotten"] == [first]
    user("trash.delete")
    assert not holds(user, "Tuesdays")

    user("policy.add", decision="allow", operation="delete", actor=client)
    assert tool("memory.forget", ids=[second])["forgotten"] == [second]


def test_a_denied_action_has_no_other_way_round(user, agent):
    task = user("task.add", title="Fix")["id"]
    asked = user("message.send", text="Well?", to="codex", kind="request")["id"]
    for action in ("claim-task", "send-message"):
        user("policy.add", decision="deny", operation=action)
    with pytest.raises(Refused, match="forbids every agent to take tasks"):
        agent("task.move", id=task, status="in_progress")
    with pytest.raises(Refused, match="forbids every agent to send messages"):
        agent("message.respond", id=asked, text="Yes")
    assert user("task.show", id=task)["status"] == "open" and len(user("policy.why")["refusals"]) == 2


def test_an_agent_that_may_not_read_memories_still_hands_work_on(user, agent):
    user.remember("The cart keeps cents")
    task = user("task.add", title="Fix the cart")["id"]
    assert user("handoff.add", task=task, to="codex")["memories"]
    user("policy.add", decision="deny", operation="read-memory")
    assert agent("task.claim", id=task)["handoff"]["memories"] == []
    assert agent("handoff.add", task=task, to="gemini")["memories"] == []
    with pytest.raises(Refused):
        agent("activity.list")  # It quotes them.


def test_a_failure_reported_under_a_stock_role_stays_out_of_the_core(user, agent):
    user("agent.add", name="codex", roles=["programmer"])
    failed = agent("task.fail", id=user("task.add", title="Fix")["id"], reason="Timed out", type="temporal")
    assert "notices" not in failed
    assert [memory["tier"] for memory in user("memory.list")["memories"]] == ["working"]


def test_a_rule_is_shown_by_the_start_of_its_id(user):
    added = user("policy.add", decision="deny", operation="task.claim", actor="codex", reason="It only reviews")
    assert user("policy.show", id=added["id"][:6]) == added


def test_a_refused_write_is_logged_as_refused_and_leaves_its_key_unused(user, agent):
    rule = user("policy.add", decision="deny", operation="task.add")["id"]
    with pytest.raises(Refused):
        agent("task.add", title="Ship", idempotency_key="k")
    assert [each["action"] for each in user("activity.list")["activity"] if each["actor"] == "codex"] == ["was refused"]
    user("policy.delete", id=rule)
    assert agent("task.add", title="Ship", idempotency_key="k")["title"] == "Ship"


def test_a_write_that_changes_nothing_is_no_activity(user, agent):
    id = user("task.add", title="Ship")["id"]
    agent("task.edit", id=id, title="Ship")
    agent("task.move", id=id, status="open")
    assert [each["action"] for each in user("activity.list")["activity"]] == ["added"]


def test_an_action_is_judged_as_its_operations_are(user):
    user("role.add", name="scribe", permissions=["memory.remember"], members=["codex"])
    assert [decision(user, action) for action in ("read-memory", "send-message", "delete")] == ["allow", "deny", "deny"]
    answer = user("policy.check", operation="write-memory", actor="codex")
    assert answer["decision"] == "allow" and answer["because"].startswith("only in part: the role scribe")
    user("policy.add", decision="deny", operation="memory.*", actor="gemini")
    assert decision(user, "write-memory", actor="gemini") == "deny"
