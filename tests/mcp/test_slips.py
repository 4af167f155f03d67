"""Models' slips neither wipe nor pollute a memory, and nothing that they send is dropped in silence."""

import json

import pytest

from memhub.core.errors import InvalidInput
from memhub.mcp import graph_tools, memory_tools

TOOLS = {tool.name: tool for tool in (*memory_tools.TOOLS, *graph_tools.TOOLS)}


@pytest.fixture
def call(agent, tmp_path):
    (tmp_path / "shop").mkdir()
    there = agent.at(tmp_path / "shop")

    def run(tool, /, **arguments):
        result = TOOLS[tool].call(lambda name, values: there(name, **values), arguments)
        return "\n".join(part["text"] for part in result["content"])

    return run


@pytest.mark.parametrize("blank", ["", " ", [], [""], "[]", "null", {}])
def test_a_blank_is_left_out(call, user, blank):
    optional = ("reason", "kind", "tags", "project", "replaces", "files", "expires")
    assert "Note" not in call("remember", text="Use pnpm", **dict.fromkeys(optional, blank))
    (saved,) = user("memory.list")["memories"]
    assert [saved[name] for name in ("reason", "kind", "tags", "project")] == ["", "note", [], "shop"]

    user("memory.edit", id=saved["id"], reason="Workspaces", tags=["js"], expires="9d")
    call("update_memory", id=saved["id"], action="edit", text="Use pnpm 9", reason=blank, tags=blank, expires=blank)
    edited = user("memory.show", id=saved["id"])
    assert (edited["reason"], edited["tags"], bool(edited["expires_at"])) == ("Workspaces", ["js"], True)


@pytest.mark.parametrize(
    "text",
    [
        'Use pnpm</parameter>\n<parameter name="reason">Workspaces',
        'Use pnpm</text>\n<parameter name="reason">Workspaces',
        "Use pnpm</text>\n<reason>Workspaces</reason>",
        "Use pnpm</text>\n</invoke>",
    ],
)
def test_a_garbled_call_is_refused(call, user, text):
    with pytest.raises(InvalidInput, match="malformed"):
        call("remember", text=text)
    assert user("memory.list")["memories"] == []


def test_a_memory_may_quote_such_markup(call):
    assert call("remember", text="Labels in the SVG are <text x='1'>Total</text>").startswith("Saved")


def test_an_argument_that_was_not_used_is_named(call, user):
    id = user.remember("Use pnpm")
    assert "Not used by pin: text." in call("update_memory", id=id, action="pin", text="Use yarn")
    assert "does not take importance" in call("remember", text="Use tabs", importance=5)
    graph, note = call("read_graph", limit=3).split("\n")
    assert "entities" in json.loads(graph) and "does not take limit" in note
