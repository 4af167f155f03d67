"""The first memory of the set-up guide, and the record of recalls behind it."""

import json
import threading
from contextlib import closing

from memhub.store import database
from memhub.store.sqlite import connect


def recalled_by(user):
    return user("setup.show")["trial"]["recalled_by"]


def test_only_a_tool_that_is_given_the_memory_counts(user, agent, cli, mcp):
    user.remember("Deploy on Tuesdays")
    user("setup.remember", text="My rubber duck is called Heron")
    user.recall("rubber duck")
    user("hub.search", query="rubber duck")
    user("briefing.show")
    cli("recall", "rubber duck")
    agent.recall("deploy")
    assert recalled_by(user) is None
    mcp("gemini").call("recall", query="rubber duck")
    assert recalled_by(user) == "gemini"
    assert {use["tool"]: use["recalls"] for use in user("insights.show")["memory"]} == {
        "user": 0,
        "codex": 1,
        "gemini": 1,
    }


def test_a_hook_that_serves_it_counts(user, cli, user_home):
    user("setup.remember", text="My rubber duck is called Heron")
    payload = json.dumps({"session_id": "one", "cwd": str(user_home), "source": "startup"})
    assert "Heron" in cli("hook", "session-start", "--client", "claude-code", input=payload).stdout
    assert recalled_by(user) == "claude-code"


def test_a_recall_is_answered_while_another_program_holds_the_lock(user, agent, hub):
    user("setup.remember", text="My rubber duck is called Heron")
    with closing(connect(hub.home.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert agent.recall("duck")
    assert recalled_by(user) is None


def test_a_recall_that_meets_a_passing_write_still_counts(user, agent, hub, monkeypatch):
    monkeypatch.setattr(
        database, "_BEST_EFFORT_SECONDS", 100 * database._BEST_EFFORT_SECONDS
    )  # However slow the machine.
    user("setup.remember", text="My rubber duck is called Heron")
    with closing(connect(hub.home.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        release = threading.Timer(0.2, other.execute, ["ROLLBACK"])
        release.start()
        agent.recall("duck")
        release.join()
    assert recalled_by(user) == "codex"


def test_a_forgotten_first_memory_is_asked_for_again(user):
    user("memory.forget", ids=[user("setup.remember", text="Heron")["trial"]["id"]])
    assert user("setup.show") == {"open": True, "trial": None}
