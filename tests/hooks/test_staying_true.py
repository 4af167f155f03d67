"""What hooks say when a memory changes, is doubted, or is in the tool's own instruction file."""

import json

import pytest

from memhub.hooks.answers import answer
from tests.support.programs import git

RULE = "Releases leave on Tuesdays"


@pytest.fixture
def shop(tmp_path):
    git(tmp_path, "init", "-q", "shop")
    return tmp_path / "shop"


@pytest.fixture
def rule(user, shop):
    return user.at(shop)("memory.remember", text=RULE, kind="constraint")["id"]


@pytest.fixture
def told(hub, shop):
    def run(hook, prompt="ok, continue", session="one", client="claude-code"):
        said = answer(hub, hook, client, {"session_id": session, "cwd": str(shop), "prompt": prompt}, None)
        return json.loads(said)["hookSpecificOutput"]["additionalContext"] if said else ""

    return run


@pytest.mark.parametrize(
    ("operation", "arguments", "words"),
    [
        ("edit", {"text": "Releases leave on Mondays"}, "Now reads: [{id}] Releases leave on Mondays"),
        ("supersede", {"text": "Releases leave on Mondays"}, "[{id}] is replaced by: "),
        ("revoke", {}, "[{id}] was withdrawn"),
        ("forget", {}, "[{id}] was withdrawn"),
    ],
)
def test_a_conversation_hears_once_that_what_it_was_told_has_changed(user, rule, told, operation, arguments, words):
    assert RULE in told("session-start")
    assert told("prompt") == ""
    user(f"memory.{operation}", **(arguments | {"id": rule} if arguments else {"ids": [rule]}))
    correction = told("prompt")
    assert words.format(id=rule) in correction and "Tuesdays" not in correction
    assert told("prompt") == told("prompt", session="another") == ""


def test_a_change_to_anything_but_its_words_is_no_correction(user, rule, told):
    told("session-start")
    user("memory.pin", ids=[rule])
    user("memory.edit", id=rule, tags=["release"])
    assert told("prompt") == ""


def test_a_misleading_memory_is_not_volunteered_until_it_is_confirmed(user, agent, shop, rule, told):
    agent("memory.feedback", id=rule, verdict="misleading")
    assert RULE not in told("session-start") + told("prompt", "When do releases leave, on Tuesdays?")
    assert [each["id"] for each in user.at(shop)("memory.stale")["memories"]] == [rule]
    user("memory.confirm", id=rule)
    assert RULE in told("session-start", session="later")


def test_a_tool_is_not_told_what_its_own_file_says(shop, rule, told):
    (shop / "CLAUDE.md").write_text(f"# Rules\n\n- **{RULE}.**\n")
    (shop / "AGENTS.md").write_text(f"- It is not true that {RULE}\n")
    assert RULE not in told("session-start") + told("prompt", "When do releases leave, on Tuesdays?")
    assert RULE in told("session-start", client="codex")


def test_a_tool_s_own_file_takes_nothing_out_of_the_snapshots_that_it_causes(user, agent, hub, user_home):
    (user_home / ".codex").mkdir()
    (user_home / ".codex/AGENTS.md").write_text(f"- {RULE}\n")
    user.remember(RULE, project="global", pinned=True)
    draft = user.remember("A draft", project="global")
    user("briefing.refresh")
    agent("memory.forget", ids=[draft])
    assert RULE in (hub.home.root / "MEMORY.md").read_text(encoding="utf-8")


def test_a_resumed_conversation_gets_only_what_is_new(hub, user, shop, rule):
    def start(source):
        return answer(hub, "session-start", "codex", {"session_id": "a", "cwd": str(shop), "source": source}, None)

    user("settings.set", name="profile", value="I like short answers")
    assert RULE in start("startup")
    assert start("resume") == ""
    user.at(shop).remember("Use pnpm", kind="decision")
    user("memory.edit", id=rule, text="Releases leave on Mondays")
    said = start("resume")
    assert "Use pnpm" in said and "Mondays" in said and "short answers" not in said
    assert start("resume") == ""


def test_what_a_conversation_recalled_is_corrected_and_its_own_changes_are_not(user, shop, told):
    agent = user.at(shop).as_agent("claude-code", "one")
    told("session-start")
    cached = user.at(shop).remember("Sessions are cached in Redis")
    assert agent.recall("sessions cached Redis")
    own = agent.remember("Invoices are numbered per year")
    agent("memory.edit", id=own, text="Invoices are numbered per month")
    assert told("prompt", "How are invoices numbered per month?") == ""
    user("memory.revoke", ids=[cached])
    assert f"[{cached}] was withdrawn" in told("prompt")


def test_a_subagent_gets_the_rules_and_leaves_the_news_to_its_parent(hub, user, shop, rule, told):
    told("session-start")
    user.at(shop).remember("Use pnpm", kind="decision")
    user.at(shop)("message.send", to="claude-code", text="Mind the cache")
    fields = {"session_id": "one", "agent_id": "a1", "cwd": str(shop), "prompt": "ok"}
    said = json.loads(answer(hub, "subagent-start", "claude-code", fields, None))["hookSpecificOutput"]
    assert said["hookEventName"] == "SubagentStart" and RULE in said["additionalContext"]
    assert "pnpm" not in said["additionalContext"] and "cache" not in said["additionalContext"]
    assert answer(hub, "prompt", "claude-code", fields, None) == ""
    assert "Mind the cache" in told("prompt")
