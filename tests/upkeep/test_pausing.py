"""The one switch for hooks, dispatch and automatic sync."""

import pytest

from memhub.core.errors import Refused
from memhub.hooks.answers import answer
from memhub.resident.scheduler import BACKGROUND
from tests.support.devices import bare_repository
from tests.support.dispatching import PASSES_IF_RIGHT, RIGHT


def test_hooks_are_silent_and_tools_can_still_ask(user, agent, hub, user_home):
    def told():
        return answer(hub, "session-start", "opencode", {"session_id": "s", "cwd": str(user_home)}, None)

    user.remember("Money is in cents", pinned=True)
    user("hub.pause")
    assert told() == "" and agent.recall("money")
    with pytest.raises(Refused):
        agent("hub.resume")
    assert "MemHub itself is paused" in user("briefing.resume", project="global")["notices"][0]
    user("hub.resume")
    assert "Money is in cents" in told()


@pytest.mark.usefixtures("quick_workers")
def test_no_job_starts_until_it_is_resumed(owner, tool, hub):
    claude = tool("claude", RIGHT)
    owner("task.add", title="Fix it", to="claude-code", verify=PASSES_IF_RIGHT)
    owner("hub.pause")
    assert hub.call("dispatch.advance", {}, BACKGROUND)["jobs"] == []
    with pytest.raises(Refused, match="memhub resume"):
        owner("dispatch.run")
    assert not claude.calls
    owner("hub.resume")
    assert [job["state"] for job in owner("dispatch.run")["jobs"]] == ["completed"]


def test_sync_runs_only_when_asked_for(user, hub, tmp_path):
    user("sync.add", remote=bare_repository(tmp_path / "remote.git"))
    user.remember("One")
    user("hub.pause")
    assert hub.call("sync.now", {}, BACKGROUND)["remotes"] == []
    assert user("sync.now")["remotes"][0]["sent"] == 1


def test_status_names_each_pause(cli, user):
    user.remember("One", project="shop")
    assert "Paused" not in cli("status").stdout
    user("briefing.pause", project="shop")
    cli("pause")
    assert "memhub resume" in (printed := cli("status").stdout) and "hooks in shop" in printed
    user("hub.resume")
    assert [user("hub.status")[name] for name in ("paused", "hooks_paused_in")] == [False, ["shop"]]


def test_resetting_the_setting_ends_a_pause(user):
    user("hub.pause")
    user("settings.reset", name="paused")
    assert not user("hub.status")["paused"]
