"""From the name that someone typed to the agent, role or team that it means."""

from typing import Annotated

from msgspec import Struct

from memhub.core.call import PERSON, Call
from memhub.core.errors import NotFound, nearest
from memhub.core.operation import Effect, operation
from memhub.core.tool_names import TOOL_IDS, tool_id
from memhub.store.database import sql
from memhub.teams.membership import groups_of, members_of
from memhub.teams.models import Agent, Group, Role, Team

_KINDS: dict[str, type[Group]] = {"role": Role, "team": Team}


class Address(Struct):
    address: str


class Addresses(Struct):
    addresses: list[str]


@operation("agent.resolve", Effect.READ, internal=True)
def resolve(call: Call, name: Annotated[str, "As typed."], seen: Annotated[list[str], "Who has been here."]) -> Address:
    """The stored address of a tool, agent, role or team. A bare name is an agent's before it is a group's."""
    prefix, colon, rest = name.partition(":")
    if colon and prefix.casefold() in _KINDS:
        return Address(_KINDS[prefix.casefold()].require(rest).address)
    tool = tool_id(name)
    others = (each for each in (*seen, *(agent.name for agent in Agent.everyone())) if not tool_id(each))
    names = {each.casefold(): each for each in (*TOOL_IDS, *others)}
    if name.casefold() in names:
        return Address(names[name.casefold()])
    if group := Role.called(name) or Team.called(name):
        return Address(group.address)
    if tool:
        return Address(tool)
    if sql("SELECT 1 FROM activity WHERE actor = ?", name).fetchone():
        return Address(name)
    known = [*names.values(), *_group_names(), PERSON, "all"]
    starting = [each for each in known if each.casefold().startswith(name.casefold())]
    raise NotFound(
        "There is no recipient '{name}'. Did you mean: {nearest}? If it is a new agent, add it to the team first.",
        name=name[:80],
        nearest=starting[:3] or nearest(name, known) or known[:8],
    )


@operation("agent.groups", Effect.READ, internal=True)
def groups(call: Call, name: Annotated[str, "The agent's name."]) -> Addresses:
    """The addresses of an agent's roles and teams."""
    agent = Agent.called(name)
    return Addresses([group.address for kind in (Role, Team) for group in groups_of(agent, kind)] if agent else [])


@operation("agent.members", Effect.READ, internal=True)
def members(call: Call, kind: Annotated[str, "role or team."], id: Annotated[str, "Its id."]) -> Addresses:
    """The agents that a role or a team reaches."""
    return Addresses([agent.name for agent in members_of(_KINDS[kind].find(id))])


@operation("agent.recipients", Effect.READ)
def recipients(call: Call) -> Addresses:
    """List the names that tasks and messages can be addressed to, those in use first."""
    running = [each["name"] for each in call.run("agent.conversations", {})["conversations"]]
    agents = [agent.name for agent in Agent.everyone()]
    return Addresses(list(dict.fromkeys([*agents, *running, *TOOL_IDS, *_group_names()])))


def _group_names() -> list[str]:
    return [f"{kind.record_type()}:{group.name}" for kind in (Team, Role) for group in kind.everyone()]
