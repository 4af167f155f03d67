"""What a role lets its members do."""

import pytest

from memhub.core.errors import InvalidInput, NotFound, Refused
from memhub.domains import public_operations
from tests.support.dispatching import PASSES_IF_RIGHT, RIGHT, status
from tests.support.programs import git

pytestmark = pytest.mark.usefixtures("quick_workers")


@pytest.fixture(params=["stock", "own"])
def reader(request, owner):
    """Codex, in a role with no permissions."""
    if request.param == "own":
        assert owner("role.add", name="watcher", members=["codex"])["permissions"] == []
    else:
        owner("agent.add", name="codex", roles=["read-only"])
    return owner.as_agent("codex")


def test_a_role_with_no_permissions_changes_nothing(owner, reader):
    writes = [name for name, declared in public_operations().items() if declared.effect != "read"]
    allowed = {name for name in writes if owner("policy.check", operation=name, actor="codex")["decision"] != "deny"}
    assert allowed == {"message.read", "client.models", "approval.request", "dispatch.progress", "workflow.review"}
    with pytest.raises(Refused, match="has no permission for"):
        reader.remember("Use npm")


def test_its_members_recall_read_messages_and_are_briefed(owner, reader, shop, mcp, cli):
    owner.remember("Money is in cents", kind="decision")
    owner("message.send", text="Freeze main", to="codex")
    codex = mcp("codex", cwd=shop)
    assert "Money is in cents" in codex.call("recall", query="money")
    assert "Freeze main" in codex.call("message", action="read")
    assert reader("message.read")["messages"] == []
    owner("message.send", text="Thaw main", to="codex")
    told = cli("hook", "session-start", "--client", "codex", input="{}", cwd=shop).stdout
    assert "Money is in cents" in told and "Thaw main" in told


def test_its_members_are_not_run_to_edit_files(owner, reader, tool, shop):
    codex = tool("codex", RIGHT)
    task = owner("task.add", title="Fix it", to="codex", verify=PASSES_IF_RIGHT)["id"]
    (job,) = owner("dispatch.run")["jobs"]
    assert (job["state"], job["cause"]) == ("failed", "policy") and "no permission to edit files" in job["detail"]
    assert not codex.calls and status(owner, task) == "blocked" and git(shop, "status", "--porcelain") == ""
    assert "codex may not edit files" in " ".join(owner("workflow.start", goal="Fix", executor="codex")["notices"])


def test_its_members_are_run_to_review(owner, reader, tool):
    tool("claude", RIGHT)
    codex = tool("codex", {"say": "VERDICT: approve"})
    cast = {"executor": "claude-code", "reviewer": "codex"}
    id = owner("workflow.start", goal="Fix it", verify=PASSES_IF_RIGHT, **cast)["id"]
    assert owner("dispatch.run")["ok"] and owner("workflow.show", id=id)["status"] == "done"
    assert "read-only" in codex.calls[0]["arguments"]


def test_a_team_s_task_goes_to_a_member_that_may_edit(owner, reader, tool):
    codex, gemini = tool("codex", RIGHT), tool("gemini", RIGHT)
    owner("team.add", name="crew", members=["codex", "gemini"])
    task = owner("task.add", title="Fix it", to="crew", verify=PASSES_IF_RIGHT)["id"]
    owner("dispatch.run")
    assert status(owner, task) == "done" and gemini.calls and not codex.calls


@pytest.mark.parametrize(
    ("permissions", "decision"),
    [(["*"], "allow"), (["modify-files"], "allow"), (["file.*"], "allow"), (["memory.*", "task.*"], "deny")],
)
def test_editing_files_takes_a_permission(user, permissions, decision):
    role = user("role.add", name="crew", permissions=permissions, members=["codex"])
    assert user("policy.check", operation="modify-files", actor="codex")["decision"] == decision
    assert role["edits_files"] == user("agent.show", name="codex")["edits_files"] == (decision == "allow")


def test_taking_away_the_last_permission_leaves_reading(user, agent, cli):
    user("role.add", name="crew", permissions=["*"], members=["codex"])
    agent.remember("Allowed")
    assert cli.json("role", "edit", "crew", "--permissions", "")["permissions"] == []
    with pytest.raises(Refused):
        agent.remember("No longer")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("task.cliam", "task.claim"),
        ("memroy.*", r"memory\.\*"),
        ("remember", "memory.remember"),
        ("write", "write-memory"),
        ("task claim", "task.claim"),
    ],
)
def test_a_misspelt_permission_is_refused_with_the_nearest(user, typed, meant):
    for operation, name in (("role.add", "crew"), ("role.edit", "qa")):
        with pytest.raises(NotFound, match=f"Did you mean: .*{meant}"):
            user(operation, name=name, permissions=["task.note", typed])
    assert "crew" not in [role["name"] for role in user("role.list")["roles"]]


def test_permissions_are_stored_as_they_will_be_matched(user):
    role = user("role.add", name="crew", permissions=[" Task.Claim ", "edit\nmemory.*", "task.claim"])
    assert role["permissions"] == ["task.claim", "modify-files", "memory.*"]
    with pytest.raises(InvalidInput, match="Only a person"):
        user("role.edit", name="crew", permissions=["settings.set"])


def test_deleting_an_agent_s_last_role_says_that_it_is_no_longer_limited(user):
    user("agent.add", name="codex", roles=["read-only"])
    user("agent.add", name="gemini", roles=["read-only", "qa"])
    assert user("role.delete", name="read-only", force=True)["notices"][0].endswith("may now change anything: codex.")


@pytest.mark.parametrize("limited_by", ["role", "rule"])
@pytest.mark.parametrize(
    ("right", "name", "arguments"),
    [
        ("memory.supersede", "memory.remember", lambda old, _: {"text": "Use yarn", "replaces": [old]}),
        ("memory.supersede", "memory.link", lambda old, new: {"source": new, "relation": "Supersedes", "target": old}),
        ("memory.pin", "memory.remember", lambda *_: {"text": "Use yarn", "pinned": True}),
        ("memory.promote", "memory.edit", lambda old, _: {"id": old, "tier": "archive"}),
        ("memory.promote", "memory.move", lambda old, _: {"ids": [old], "tier": "archive"}),
        ("memory.expire", "memory.edit", lambda old, _: {"id": old, "expires": "1d"}),
        ("memory.move", "memory.edit", lambda old, _: {"id": old, "move_to": "global"}),
    ],
)
def test_an_argument_is_no_way_round_a_missing_right(user, agent, limited_by, right, name, arguments):
    values = arguments(*(user.remember(text, project="shop") for text in ("Use npm", "Use pnpm")))
    if limited_by == "role":
        user("role.add", name="scribe", permissions=["memory.remember", name], members=["codex"])
    else:
        user("policy.add", decision="deny", operation=right)
    agent.remember("Tests are in tests/", project="shop")

    with pytest.raises(Refused, match=right):
        agent(name, **values)

    if limited_by == "role":
        user("role.edit", name="scribe", permissions=[name, right])
        result = agent(name, **values)
        assert (result["memories"][0] if name == "memory.move" else result)["id"]


@pytest.mark.parametrize(("right", "status"), [("task.done", "done"), ("task.cancel", "cancelled")])
def test_moving_a_task_is_no_way_round_the_right_to_end_it(user, agent, right, status):
    id = user("task.add", title="Fix the cart", project="shop")["id"]
    user("policy.add", decision="deny", operation=right)
    assert agent("task.move", id=id, status="in_progress")["status"] == "in_progress"

    with pytest.raises(Refused, match=right):
        agent("task.move", id=id, status=status)

    assert user("task.show", id=id)["status"] == "in_progress"
