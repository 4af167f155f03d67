"""Insights."""

import pytest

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
