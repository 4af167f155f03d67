"""The `team` commands."""

from typing import Annotated

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.operation import Deleted, Effect, operation
from memhub.members.models import Team
from memhub.teams.groups import (
    Added,
    Description,
    Force,
    Members,
    Name,
    NewName,
    Removed,
    Restores,
    TeamView,
    change_members,
    delete_group,
    group_view,
    new_group,
    save_group,
)

Agents = Annotated[list[str], "The agents' names."]


class Teams(Struct):
    teams: list[TeamView]


@operation("team.add", Effect.WRITE, person_only=True)
def add_team(
    call: Call, name: Name, *, description: Description = None, members: Members = None, restores: Restores = None
) -> TeamView:
    """Add a team."""
    return group_view(save_group(call, new_group(Team, restores), name, description, members))


@operation("team.edit", Effect.WRITE, person_only=True)
def edit_team(
    call: Call,
    name: Name,
    *,
    new_name: NewName = None,
    description: Description = None,
    members: Members = None,
    add_members: Added = None,
    remove_members: Removed = None,
) -> TeamView:
    """Change a team. What you leave out stays."""
    team = save_group(call, Team.require(name), new_name, description, members)
    change_members(call, team, add_members, remove_members)
    return group_view(team)


@operation("team.join", Effect.WRITE, person_only=True)
def join(call: Call, name: Name, agents: Agents) -> TeamView:
    """Put agents in a team."""
    team = Team.require(name)
    change_members(call, team, agents, None)
    call.touch("edited", "team", team.id)
    return group_view(team)


@operation("team.leave", Effect.WRITE, person_only=True)
def leave(call: Call, name: Name, agents: Agents) -> TeamView:
    """Take agents out of a team."""
    team = Team.require(name)
    change_members(call, team, None, agents)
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
