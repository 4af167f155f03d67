"""Roles and teams. Either can be given tasks and sent messages; a role also carries permissions."""

from typing import Annotated

from msgspec import Meta, Struct

from memhub.collab.handoffs import edit as edit_handoff
from memhub.collab.handoffs import list_handoffs
from memhub.collab.tasks import edit as edit_task
from memhub.collab.tasks import list_tasks
from memhub.core.call import Call
from memhub.core.errors import Conflict
from memhub.core.operation import Effect, operation
from memhub.core.shapes import Deleted
from memhub.core.text import N_
from memhub.core.tool_names import tool_id
from memhub.projects.models import GLOBAL
from memhub.store.links import links_of
from memhub.teams import membership
from memhub.teams.actions import EDITING, known_permission
from memhub.teams.models import Agent, Group, Role, Team

Name = Annotated[str, "Its name."]
NewName = Annotated[str | None, "Its new name."]
Description = Annotated[Annotated[str, Meta(max_length=2000)] | None, "What it is for. Its members are told this."]
Members = Annotated[list[str] | None, "All of its members."]
Agents = Annotated[list[str], "The agents' names."]
Permissions = Annotated[
    list[str] | None, "What it permits, such as task.claim, memory.*, modify-files or *. With none, it only reads."
]
Force = Annotated[bool, "Delete it though it is in use. Its members leave it, and its tasks are for anyone."]

_DEPENDANTS_NAMED = 5


class TeamView(Struct):
    id: str
    name: str
    description: str
    members: list[str]


class RoleView(TeamView):
    permissions: list[str]
    edits_files: bool


class Roles(Struct):
    roles: list[RoleView]


class Teams(Struct):
    teams: list[TeamView]


@operation("role.add", Effect.WRITE, person_only=True)
def add_role(
    call: Call, name: Name, *, description: Description = None, permissions: Permissions = None, members: Members = None
) -> RoleView:
    """Add a role. Its members can read anything, and change only what it permits."""
    role = Role()
    _grant(role, permissions or [])
    _save(call, role, name, description, members)
    return _role_view(role)


@operation("role.edit", Effect.WRITE, person_only=True)
def edit_role(
    call: Call,
    name: Name,
    *,
    new_name: NewName = None,
    description: Description = None,
    permissions: Permissions = None,
    members: Members = None,
) -> RoleView:
    """Change a role. What you leave out stays."""
    role = Role.require(name)
    if permissions is not None:
        _grant(role, permissions)
    _save(call, role, new_name, description, members)
    return _role_view(role)


@operation("role.delete", Effect.DESTROY, person_only=True)
def delete_role(call: Call, name: Name, *, force: Force = False) -> Deleted:
    """Delete a role. If it is in use, you are told by what."""
    return _delete(call, Role.require(name), force)


@operation("role.show", Effect.READ)
def show_role(call: Call, name: Name) -> RoleView:
    """Show a role."""
    return _role_view(Role.require(name))


@operation("role.list", Effect.READ)
def list_roles(call: Call) -> Roles:
    """List the roles."""
    return Roles([_role_view(role) for role in Role.everyone()])


@operation("team.add", Effect.WRITE, person_only=True)
def add_team(call: Call, name: Name, *, description: Description = None, members: Members = None) -> TeamView:
    """Add a team."""
    return _team_view(_save(call, Team(), name, description, members))


@operation("team.edit", Effect.WRITE, person_only=True)
def edit_team(
    call: Call, name: Name, *, new_name: NewName = None, description: Description = None, members: Members = None
) -> TeamView:
    """Change a team. What you leave out stays."""
    return _team_view(_save(call, Team.require(name), new_name, description, members))


@operation("team.join", Effect.WRITE, person_only=True)
def join(call: Call, name: Name, agents: Agents) -> TeamView:
    """Put agents in a team."""
    team = Team.require(name)
    for agent in agents:
        membership.join(call, _agent(call, agent), team)
    call.touch("edited", "team", team.id)
    return _team_view(team)


@operation("team.leave", Effect.WRITE, person_only=True)
def leave(call: Call, name: Name, agents: Agents) -> TeamView:
    """Take agents out of a team."""
    team = Team.require(name)
    for agent in agents:
        membership.leave(call, Agent.require(agent), team)
    call.touch("edited", "team", team.id)
    return _team_view(team)


@operation("team.delete", Effect.DESTROY, person_only=True)
def delete_team(call: Call, name: Name, *, force: Force = False) -> Deleted:
    """Delete a team. If it is in use, you are told by what."""
    return _delete(call, Team.require(name), force)


@operation("team.show", Effect.READ)
def show_team(call: Call, name: Name) -> TeamView:
    """Show a team."""
    return _team_view(Team.require(name))


@operation("team.list", Effect.READ)
def list_teams(call: Call) -> Teams:
    """List the teams."""
    return Teams([_team_view(team) for team in Team.everyone()])


def _grant(role: Role, permissions: list[str]) -> None:
    """One that it has already is not checked, so that an old slip does not stand in the way of another change."""
    typed = (each.strip() for given in permissions for each in given.splitlines() if each.strip())
    role.granted = [each if each in role.granted else known_permission(each) for each in typed]


def _save(call: Call, group: Group, name: str | None, description: str | None, members: list[str] | None) -> Group:
    if name is not None:
        group.take_name(name)
    if description is not None:
        group.description = description.strip()
    group.commit(call, N_("added") if group.seq is None else N_("edited"))
    if members is not None:
        membership.set_members(call, group, [_agent(call, member) for member in members])
    return group


def _agent(call: Call, name: str) -> Agent:
    """A known tool becomes an agent when it first joins something."""
    if not Agent.called(name) and (tool := tool_id(name)):
        return Agent(name=tool).commit(call, "added")
    return Agent.require(name)


def _delete(call: Call, group: Group, force: bool) -> Deleted:
    everywhere, address = call.within(GLOBAL), f"{group.record_type()}:{group.name}"
    waiting = everywhere.run(list_handoffs, status="waiting", all_projects=True, limit=1000).handoffs
    tasks = everywhere.run(list_tasks, to=address, all_projects=True, limit=1000).tasks
    handoffs = [handoff for handoff in waiting if handoff.to == address]
    members = [agent.name for agent in membership.members_of(group)]
    dependants = [
        *members,
        *(f"“{each.title}” [{each.id}]" for each in tasks),
        *(f"“{each.goal}” [{each.id}]" for each in handoffs),
    ]
    if dependants and not force:
        raise Conflict(
            "'{name}' is in use by {dependants} ({count} in all). Move those elsewhere first, or force the deletion.",
            name=group.name,
            dependants=dependants[:_DEPENDANTS_NAMED],
            count=len(dependants),
        )
    for handoff in handoffs:
        call.run(edit_handoff, handoff.id, to="all")
    while tasks:
        for task in tasks:
            call.run(edit_task, task.id, to="")
        tasks = everywhere.run(list_tasks, to=address, all_projects=True, limit=1000).tasks
    for link in links_of(group.id):
        link.erase(call, quiet=True)
    group.erase(call)
    if isinstance(group, Role) and (freed := [name for name in members if not membership.roles_of(name)]):
        call.notice("With no role left, these may now change anything: {names}.", names=freed)
    return Deleted([group.id])


def _team_view(group: Group) -> TeamView:
    return TeamView(group.id, group.name, group.description, [agent.name for agent in membership.members_of(group)])


def _role_view(role: Role) -> RoleView:
    members = _team_view(role).members
    return RoleView(role.id, role.name, role.description, members, role.granted, role.permits(EDITING))
