"""From the name that someone typed to the agent, role or team that it means."""

from memhub.core.call import PERSON
from memhub.core.errors import NotFound, nearest
from memhub.core.tool_names import TOOL_IDS, tool_id
from memhub.members.membership import groups_of
from memhub.members.models import Agent, Group, Role, Team
from memhub.store import people
from memhub.store.database import sql

GROUP_KINDS: dict[str, type[Group]] = {"role": Role, "team": Team}


def address_of(name: str, seen: list[str]) -> str:
    """A bare name is a tool's or an agent's before it is a group's. `seen` are those who have been here."""
    prefix, colon, rest = name.partition(":")
    if colon and prefix.casefold() in GROUP_KINDS:
        return GROUP_KINDS[prefix.casefold()].require(rest).address
    tool = tool_id(name)
    others = (each for each in (*seen, *(agent.name for agent in Agent.everyone())) if not tool_id(each))
    names = {each.casefold(): each for each in (*TOOL_IDS, *others)}
    if name.casefold() in names:
        return names[name.casefold()]
    if group := Role.called(name) or Team.called(name):
        return group.address
    if tool:
        return tool
    if teammates := people.meant(name):
        return teammates
    if sql("SELECT 1 FROM activity WHERE actor = ?", name).fetchone():
        return name
    known = [*names.values(), *group_names(), *(each.name for each in people.teammates()), PERSON, "all"]
    starting = [each for each in known if each.casefold().startswith(name.casefold())]
    raise NotFound(
        "There is no recipient '{name}'. Did you mean: {nearest}? If it is a new agent, add it to the team first.",
        name=name[:80],
        nearest=starting[:3] or nearest(name, known) or known[:8],
    )


def group_addresses(name: str) -> list[str]:
    """The addresses of an agent's roles and teams."""
    agent = Agent.called(name)
    return [group.address for kind in (Role, Team) for group in groups_of(agent, kind)] if agent else []


def group_names() -> list[str]:
    return [f"{kind.record_type()}:{group.name}" for kind in (Team, Role) for group in kind.everyone()]
