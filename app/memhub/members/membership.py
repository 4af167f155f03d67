"""Which agents are in which roles and teams."""

from collections.abc import Sequence
from typing import TypeVar

from memhub.core.call import Call
from memhub.members.actions import EDITING
from memhub.members.models import Agent, Group, Role
from memhub.store import links
from memhub.store.database import sql

G = TypeVar("G", bound=Group)

# Agents go by name here, so that all the entries of one count.
_MEMBERSHIP = (
    "FROM agent CROSS JOIN link ON source_id = agent.id "
    "WHERE +relation = ? AND link.deleted_at IS NULL AND agent.deleted_at IS NULL"
)


def groups_of(agent: Agent, kind: type[G]) -> list[G]:
    linked = f"id IN (SELECT target_id {_MEMBERSHIP} AND agent.name = ?) ORDER BY seq"
    return kind.where(linked, kind.RELATION, agent.name)


def members_of(group: Group) -> list[Agent]:
    names = {name for (name,) in sql(f"SELECT name {_MEMBERSHIP} AND target_id = ?", group.RELATION, group.id)}
    return sorted((agent for agent in Agent.everyone() if agent.name in names), key=lambda agent: agent.name)


def roles_of(name: str) -> list[Role]:
    """An agent's roles. A role's own address stands for an agent that has just that one."""
    if name.startswith("role:"):
        return Role.where("id = ?", name.removeprefix("role:"))
    agent = Agent.called(name)
    return groups_of(agent, Role) if agent else []


def may_edit_files(name: str) -> bool:
    """As far as its roles go. An agent with none is not limited."""
    roles = roles_of(name)
    return not roles or any(role.permits(EDITING) for role in roles)


def set_groups(call: Call, agent: Agent, kind: type[Group], names: Sequence[str]) -> None:
    wanted = [kind.require(name) for name in names]
    for group in groups_of(agent, kind):
        if group not in wanted:
            leave(call, agent, group)
    for group in wanted:
        join(call, agent, group)


def change_groups(call: Call, agent: Agent, kind: type[Group], added: Sequence[str], removed: Sequence[str]) -> None:
    for name in removed:
        leave(call, agent, kind.require(name))
    for name in added:
        join(call, agent, kind.require(name))


def set_members(call: Call, group: Group, wanted: Sequence[Agent]) -> None:
    for agent in members_of(group):
        if agent not in wanted:
            leave(call, agent, group)
    for agent in wanted:
        join(call, agent, group)


def join(call: Call, agent: Agent, group: Group) -> None:
    links.connect(call, agent.ref, group.RELATION, group.ref)


def leave(call: Call, agent: Agent, group: Group) -> None:
    for entry in agent.entries():
        while link := links.find_link(entry.id, group.RELATION, group.id):  # Two devices may each have made one.
            link.erase(call, quiet=True)
