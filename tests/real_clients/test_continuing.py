"""History, with the real tools: one stops in mid-task, and another carries on."""

import pytest

from tests.support.programs import commit, make_repository
from tests.support.real_clients import SIX, creating, running

REQUEST, CONSTRAINT = "Add a discount table for members.", "Keep every price in whole cents."
STOPS = ("limit", "limit", "kill", "kill", "limit", "kill")


@pytest.mark.parametrize(("first", "stop", "second"), list(zip(SIX, STOPS, (*SIX[2:], *SIX[:2]), strict=True)))
def test_a_tool_told_only_to_continue_has_the_request_the_constraint_and_the_file(
    real, cli, user, shop, first, stop, second
):
    stopping, carrying_on = real(first), real(second)
    user("history.enable")
    cli("connect", second)
    carrying_on.trust_hooks()

    write = creating(first, shop / "discounts.py", "RATES = 1")
    stopping.ask(f"{REQUEST} {CONSTRAINT}", write, arguments=stopping.unattended, then={"stop": stop})
    told = carrying_on.ask("continue").requests[0]

    assert REQUEST in told and CONSTRAINT in told and "Files changed: discounts.py" in told
    assert ("hit a usage limit" if stop == "limit" else "stopped in mid-task") in told
    assert {tool["skipped"] for tool in user("history.status")["tools"]} == {0}


def test_a_project_s_history_never_reaches_another_project_s_agent(real, cli, user, shop, tmp_path):
    claude = real("claude-code")
    user("history.enable")
    cli("connect", "claude-code")
    claude.ask(f"{REQUEST} {CONSTRAINT}")
    (past,) = user("history.list")["conversations"]
    claude.folder = make_repository(tmp_path / "blog")

    asked = {"query": "discount table"}
    calls = [
        ("history", each)
        for each in (asked, asked | {"project": "all"}, asked | {"project": str(shop)}, {"id": past["id"]})
    ]
    requests = claude.ask("continue", *calls, ("recall", asked)).requests

    assert len(requests) == 6 and CONSTRAINT not in requests[-1]
    claude.folder = shop
    assert "The user: " + REQUEST in claude.ask("Look it up", ("history", asked)).requests[-1]


@pytest.mark.parametrize("id", SIX)
def test_a_tool_whose_command_fails_is_told_the_lesson(real, cli, user, shop, id):
    tool = real(id)
    commit(shop, {"serve.sh": "echo 'Error: listen EADDRINUSE: address already in use :::3000' >&2; exit 1"})
    cli("connect", id)
    tool.trust_hooks()
    user("settings.set", name="briefing.matches", value="off")
    for number in range(40):  # So that the briefing has no room for the lesson.
        user.at(shop).remember(f"Rule {number} " + "word " * 20, kind="constraint")
    user.at(shop).as_agent("zed").remember("On EADDRINUSE, stop the storybook first")
    for subject in ("alpha", "beta", "gamma", "delta", "omega"):
        user.at(shop).remember(subject * 20)

    before, after = tool.ask("Go on", running(id, "sh serve.sh"), arguments=tool.unattended).requests

    assert "stop the storybook" not in before and "stop the storybook" in after
