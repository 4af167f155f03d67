"""Insights."""

import pytest
from playwright.sync_api import expect

from tests.support.dispatching import PASSES_IF_RIGHT, RIGHT, WRONG


def test_it_says_what_will_appear(window):
    window.open("/insights").sees("Nothing to show yet")


@pytest.mark.usefixtures("quick_workers")
def test_runs_and_memory_use_are_charted_by_tool(request, owner, tool):
    tool("claude", WRONG, RIGHT)
    owner("task.add", title="Fix it", to="claude-code", verify=PASSES_IF_RIGHT)
    owner("dispatch.run")
    owner.as_agent("codex").remember("Money is in cents")
    window = request.getfixturevalue("window").open("/insights")
    window.sees("50%", "#figures")
    window.sees("1/2", "#success")
    window.sees("Claude Code", "#duration")
    window.sees("Checks failed", "#causes")
    window.sees("Codex", "#memory-use")


def test_its_figures_agree_with_runs(request, owner):
    for check in ("git --version", "git no-such-command"):
        owner("gate.check", id=owner("task.add", title="Check it", verify=check)["id"])
    codex = owner.as_agent("codex")
    rejected = codex("task.add", title="Not this", verify="git status")["id"]
    owner("approval.reject", id=owner("approval.list", limit=1)["approvals"][0]["id"])
    owner("gate.check", id=rejected)
    codex("run.begin", goal="Still at it")
    window = request.getfixturevalue("window").open("/workflows/runs")
    expect(window.locator("#rows .row")).to_have_count(3)
    window.open("/insights")
    expect(window.locator("#figures dd")).to_contain_text(["3", "50%", "1"])
    window.sees("Checks failed", "#causes")
    window.lacks("Not allowed", "#causes")
    window.sees("Not allowed", "#never-started")


def test_a_run_that_has_not_ended_is_counted_without_a_rate(window, agent):
    agent("run.begin", goal="Still at it")
    expect(window.open("/insights").locator("#figures dd")).to_have_text(["1", "—", "0", "—"])
