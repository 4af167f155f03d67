"""What roles and teams have in common: either has members, and can be given tasks and sent messages."""

from typing import Annotated, TypeVar

from msgspec import Meta, Struct

from memhub.collab.tasks.handoffs import edit as edit_handoff
from memhub.collab.tasks.handoffs import list_handoffs
from memhub.collab.tasks.operations import edit as edit_task
from memhub.collab.tasks.operations import list_tasks
from memhub.core.call import Call
from memhub.core.errors import Conflict, NotFound
from memhub.core.operation import Deleted
from memhub.core.text import N_
from memhub.core.tool_names import tool_id
from memhub.members import membership
from memhub.members.models import Agent, Group, Role
from memhub.projects.models import GLOBAL
from memhub.store.links import links_of
from memhub.store.trash import RECOVERED

Name = Annotated[str, "Its name."]
NewName = Annotated[str | None, "Its new name."]
Description = Annotated[Annotated[str, Meta(max_length=2000)] | None, "What it is for. Its members are told this."]
Members = Annotated[list[str] | None, "All of its members."]
Added = Annotated[list[str] | None, "Members to add to those it has."]
Removed = Annotated[list[str] | None, "Members to take out."]
Restores = Annotated[str | None, "The id of a deleted one that this brings back, with its policy rules and messages."]
Force = Annotated[bool, "Delete it though it is in use. Its members leave it, and its tasks are for anyone."]

G = TypeVar("G", bound=Group)

_DEPENDANTS_NAMED = 5


class TeamView(Struct):
    id: str
    name: str
    description: str
    members: list[str]


def new_group(kind: type[G], restores: str | None) -> G:
    """Rules, messages and workflows know a group by its id, so one that comes back must have the same."""
    if restores is None:
        return kind()
    group = kind.ever_with_id(restores)
    if not (group and group.deleted_at):
        raise NotFound("There is no deleted {what} to bring back. Add it afresh.", what=kind.record_type())
    return group


def save_group(call: Call, group: Group, name: str | None, description: str | None, members: list[str] | None) -> Group:
    if name is not None:
        group.take_name(name)
    if description is not None:
        group.description = description.strip()
    if group.deleted_at:
        group.deleted_at = None
        group.commit(call, RECOVERED, follows_all=True)
    else:
        group.commit(call, N_("added") if group.seq is None else N_("edited"))
    if members is not None:
        membership.set_members(call, group, [joining_agent(call, member) for member in members])
    return group


def change_members(call: Call, group: Group, added: list[str] | None, removed: list[str] | None) -> None:
    for name in removed or ():
        membership.leave(call, Agent.require(name), group)
    for name in added or ():
        membership.join(call, joining_agent(call, name), group)


def joining_agent(call: Call, name: str) -> Agent:
    """A known tool becomes an agent when it first joins something."""
    if not Agent.called(name) and (tool := tool_id(name)):
        return Agent(name=tool).commit(call, "added")
    return Agent.require(name)


def delete_group(call: Call, group: Group, force: bool) -> Deleted:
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


def group_view(group: Group) -> TeamView:
    return TeamView(group.id, group.name, group.description, [agent.name for agent in membership.members_of(group)])
