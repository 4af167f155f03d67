"""The `team` commands."""

from typing import Annotated

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.operation import Deleted, Effect, operation
from memhub.members import membership
from memhub.members.models import Agent, Team
from memhub.teams.groups import (
    Description,
    Force,
    Members,
    Name,
    NewName,
    TeamView,
    delete_group,
    group_view,
    joining_agent,
    save_group,
)

Agents = Annotated[list[str], "The agents' names."]


class Teams(Struct):
    teams: list[TeamView]


@operation("team.add", Effect.WRITE, person_only=True)
def add_team(call: Call, name: Name, *, description: Description = None, members: Members = None) -> TeamView:
    """Add a team."""
    return group_view(save_group(call, Team(), name, description, members))


@operation("team.edit", Effect.WRITE, person_only=True)
def edit_team(
    call: Call, name: Name, *, new_name: NewName = None, description: Description = None, members: Members = None
) -> TeamView:
    """Change a team. What you leave out stays."""
    return group_view(save_group(call, Team.require(name), new_name, description, members))


@operation("team.join", Effect.WRITE, person_only=True)
def join(call: Call, name: Name, agents: Agents) -> TeamView:
    """Put agents in a team."""
    team = Team.require(name)
    for agent in agents:
        membership.join(call, joining_agent(call, agent), team)
    call.touch("edited", "team", team.id)
    return group_view(team)


@operation("team.leave", Effect.WRITE, person_only=True)
def leave(call: Call, name: Name, agents: Agents) -> TeamView:
    """Take agents out of a team."""
    team = Team.require(name)
    for agent in agents:
        membership.leave(call, Agent.require(agent), team)
    call.touch("edited", "team", team.id)
    return group_view(team)


@operation("team.delete", Effect.DESTROY, person_only=True)
def delete_team(call: Call, name: Name, *, force: Force = False) -> Deleted:
    """Delete a team. If it is in use, you are told by what."""
    return delete_group(call, Team.require(name), force)


@operation("team.show", Effect.READ)
def show_team(call: Call, name: Name) -> TeamView:
    """Show a team."""
    return group_view(Team.require(name))


@operation("team.list", Effect.READ)
def list_teams(call: Call) -> Teams:
    """List the teams."""
    return Teams([group_view(team) for team in Team.everyone()])
