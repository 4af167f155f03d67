"""Agents: the persona and roles that a tool is told it has."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from memhub.collab import presence
from memhub.collab.models import Lease
from memhub.core.call import PERSON, Call
from memhub.core.errors import nearest
from memhub.core.operation import Deleted, Effect, RevisionRead, operation
from memhub.core.tool_names import TOOL_IDS
from memhub.members.directory import group_names
from memhub.members.membership import change_groups, groups_of, may_edit_files, set_groups
from memhub.members.models import Agent, Role, Team
from memhub.store import people
from memhub.store.links import links_of

Name = Annotated[str, "The agent's name."]
Short = Annotated[str, Meta(max_length=2000)]
Persona = Annotated[Short | None, "How it should work. It is told this when it starts."]
Bio = Annotated[Short | None, "What it is good at, for those who give it work."]
Roles = Annotated[list[str] | None, "All of its roles."]
Teams = Annotated[list[str] | None, "All of its teams."]


class AgentView(Struct):
    id: str
    name: str
    persona: str
    bio: str
    roles: list[str]
    teams: list[str]
    # Busy while it holds a task on this device.
    status: Literal["idle", "busy"]
    revision: str
    # Whether it is one of the tools that MemHub knows. If not, it applies only to a caller of this very name.
    is_tool: bool
    # What its roles permit besides reading. With no role it is not limited, and this is ["*"].
    permissions: list[str]
    edits_files: bool


class Addresses(Struct):
    addresses: list[str]


class Agents(Struct):
    agents: list[AgentView]


@operation("agent.add", Effect.WRITE, person_only=True)
def add(
    call: Call,
    name: Annotated[str, "A tool such as Codex, or the name that it calls with: a token's, or a --by name."],
    *,
    persona: Persona = None,
    bio: Bio = None,
    roles: Roles = None,
    teams: Teams = None,
) -> AgentView:
    """Add an agent. A tool needs no entry to take part; one gives it a persona, roles and teams."""
    agent = Agent(persona=(persona or "").strip(), bio=(bio or "").strip())
    agent.take_name(name)
    agent.commit(call, "added")
    if agent.name not in TOOL_IDS and (tools := nearest(agent.name, TOOL_IDS)):
        call.notice(
            "'{name}' is not a tool's name, so this applies only to a token or script of that name. "
            "If you meant a tool, add it instead: {nearest}.",
            name=agent.name,
            nearest=tools,
        )
    set_groups(call, agent, Role, roles or ())
    set_groups(call, agent, Team, teams or ())
    return _view(agent, _busy())


@operation("agent.edit", Effect.WRITE, person_only=True)
def edit(
    call: Call,
    name: Name,
    *,
    persona: Persona = None,
    bio: Bio = None,
    roles: Roles = None,
    teams: Teams = None,
    add_roles: Annotated[list[str] | None, "Roles to give it, besides those it has."] = None,
    remove_roles: Annotated[list[str] | None, "Roles to take from it."] = None,
    add_teams: Annotated[list[str] | None, "Teams for it to join."] = None,
    remove_teams: Annotated[list[str] | None, "Teams for it to leave."] = None,
    revision: RevisionRead = None,
) -> AgentView:
    """Change an agent. What you leave out stays."""
    agent = Agent.require(name)
    agent.require_revision(revision)
    agent.persona = agent.persona if persona is None else persona.strip()
    agent.bio = agent.bio if bio is None else bio.strip()
    if roles is not None:
        set_groups(call, agent, Role, roles)
    if teams is not None:
        set_groups(call, agent, Team, teams)
    change_groups(call, agent, Role, add_roles or (), remove_roles or ())
    change_groups(call, agent, Team, add_teams or (), remove_teams or ())
    for entry in agent.entries():
        if entry.id != agent.id and (entry.persona or entry.bio):  # This entry has taken over their words.
            entry.persona = entry.bio = ""
            entry.commit(call, "edited", quiet=True)
    return _view(agent.commit(call, "edited"), _busy())


@operation("agent.delete", Effect.DESTROY, person_only=True)
def delete(call: Call, name: Name) -> Deleted:
    """Remove an agent from its roles and teams, and erase its persona. Its tasks and messages stay."""
    entries = Agent.require(name).entries()
    for entry in entries:
        for link in links_of(entry.id):
            link.erase(call, quiet=True)
        entry.erase(call)
    return Deleted([entry.id for entry in entries])


@operation("agent.show", Effect.READ)
def show(call: Call, name: Name) -> AgentView:
    """Show an agent."""
    return _view(Agent.require(name), _busy())


@operation("agent.list", Effect.READ)
def list_agents(call: Call) -> Agents:
    """List the agents."""
    busy = _busy()
    return Agents([_view(agent, busy) for agent in Agent.everyone()])


@operation("agent.recipients", Effect.READ)
def recipients(call: Call) -> Addresses:
    """List the names that tasks and messages can be addressed to, those in use first."""
    running = [each.name for each in call.run(presence.conversations).conversations]
    agents = [agent.name for agent in Agent.everyone()]
    teammates = [people.shown(people.name_of(each.id, PERSON)) for each in people.teammates()]
    return Addresses(list(dict.fromkeys([*agents, *running, *teammates, *TOOL_IDS, *group_names()])))


def _busy() -> set[str]:
    return {lease.name.casefold() for lease in Lease.where("kind = 'task'") if lease.is_live}


def _view(agent: Agent, busy: set[str]) -> AgentView:
    roles = groups_of(agent, Role)
    return AgentView(
        agent.id,
        agent.name,
        agent.persona,
        agent.bio,
        [role.name for role in roles],
        [team.name for team in groups_of(agent, Team)],
        "busy" if agent.name.casefold() in busy else "idle",
        agent.revision,
        agent.name in TOOL_IDS,
        list(dict.fromkeys(each for role in roles for each in role.granted)) if roles else ["*"],
        may_edit_files(agent.name),
    )
