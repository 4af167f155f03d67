import pytest

from memhub.clients.catalog import CLIENTS
from memhub.core.errors import Conflict, InvalidInput, NotFound, Refused
from memhub.domains import public_operations


def test_the_stock_roles_name_real_operations(user):
    roles = user("role.list")["roles"]
    stock = ["product", "programmer", "ui-design", "qa", "operations", "data", "read-only"]
    assert [role["name"] for role in roles] == stock
    names = public_operations()
    for permission in {each for role in roles for each in role["permissions"]}:
        assert any(name.startswith(permission.removesuffix("*")) for name in names), permission


def test_work_can_be_left_for_every_tool_in_the_catalogue(user):
    assert set(user("agent.recipients")["addresses"]) >= set(CLIENTS) - {"other"}


def test_a_briefing_names_the_rest_of_the_team(owner, hook):
    owner("team.add", name="checkout", members=["opencode", "codex", "gemini"])
    assert "Team checkout, with codex, gemini." in hook("session-start")


def test_an_agent_is_edited_and_busy_while_it_holds_a_task(owner, codex):
    owner("agent.add", name="codex", persona="Careful", roles=["qa", "data"])
    agent = owner("agent.edit", name="Codex", bio="Fast", roles=["qa"])
    assert (agent["persona"], agent["bio"], agent["roles"], agent["status"]) == ("Careful", "Fast", ["qa"], "idle")
    codex("task.claim", id=owner("task.add", title="Fix")["id"])
    assert owner("agent.show", name="codex")["status"] == "busy"
    owner("agent.delete", name="codex")
    assert owner("role.show", name="qa")["members"] == []


def test_an_agent_cannot_give_itself_a_role(owner, codex):
    agent, role = owner("agent.add", name="codex"), owner("role.show", name="operations")
    with pytest.raises(Refused):
        codex("agent.edit", name="codex", roles=["operations"])
    codex("memory.link", source=agent["id"], relation="plays-role", target=role["id"])
    assert owner("agent.show", name="codex")["roles"] == []


def test_bad_names_are_refused(user):
    for name in (" ", "all", "User", "a:b", "a,b", "x" * 65):
        with pytest.raises(InvalidInput):
            user("team.add", name=name)
    with pytest.raises(Conflict, match="taken"):
        user("role.add", name="QA")
    with pytest.raises(NotFound, match="Did you mean: programmer"):
        user("agent.add", name="helper", roles=["programer"])
    assert user("agent.list")["agents"] == []


@pytest.mark.parametrize("kind", ["role", "team"])
def test_deleting_a_group_in_use_says_what_depends_on_it(owner, kind):
    owner(f"{kind}.add", name="release", members=["codex"])
    task = owner("task.add", title="Tag it", to=f"{kind}:release")
    handoff = owner("handoff.add", goal="Ship it", to="release")
    with pytest.raises(Conflict, match=r"in use by codex, “Tag it” .*, “Ship it”"):
        owner(f"{kind}.delete", name="release")
    owner(f"{kind}.delete", name="release", force=True)
    assert owner("task.show", id=task["id"])["assignee"] is None
    assert owner("handoff.show", id=handoff["id"])["to"] == "all"
    assert owner("agent.show", name="codex")[f"{kind}s"] == []


def test_members_join_and_leave(user):
    user("team.add", name="checkout")
    assert user("team.join", name="checkout", agents=["gemini", "codex", "codex"])["members"] == ["codex", "gemini"]
    assert user("team.leave", name="checkout", agents=["codex"])["members"] == ["gemini"]
