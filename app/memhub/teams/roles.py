"""The `role` commands. A role is a group that also carries permissions."""

from typing import Annotated

from msgspec import Struct

from memhub.core.call import Call
from memhub.core.operation import Deleted, Effect, operation
from memhub.members.actions import EDITING, known_permission
from memhub.members.models import Role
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

Permissions = Annotated[
    list[str] | None, "What it permits, such as task.claim, memory.*, modify-files or *. With none, it only reads."
]


class RoleView(TeamView):
    permissions: list[str]
    edits_files: bool


class Roles(Struct):
    roles: list[RoleView]


@operation("role.add", Effect.WRITE, person_only=True)
def add_role(
    call: Call,
    name: Name,
    *,
    description: Description = None,
    permissions: Permissions = None,
    members: Members = None,
    restores: Restores = None,
) -> RoleView:
    """Add a role. Its members can read anything, and change only what it permits."""
    role = new_group(Role, restores)
    _grant(role, permissions or [])
    save_group(call, role, name, description, members)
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
    add_members: Added = None,
    remove_members: Removed = None,
) -> RoleView:
    """Change a role. What you leave out stays."""
    role = Role.require(name)
    if permissions is not None:
        _grant(role, permissions)
    save_group(call, role, new_name, description, members)
    change_members(call, role, add_members, remove_members)
    return _role_view(role)


@operation("role.delete", Effect.DESTROY, person_only=True)
def delete_role(call: Call, name: Name, *, force: Force = False) -> Deleted:
    """Delete a role. If it is in use, you are told by what."""
    return delete_group(call, Role.require(name), force)


@operation("role.show", Effect.READ)
def show_role(call: Call, name: Name) -> RoleView:
    """Show a role."""
    return _role_view(Role.require(name))


@operation("role.list", Effect.READ)
def list_roles(call: Call) -> Roles:
    """List the roles."""
    return Roles([_role_view(role) for role in Role.everyone()])


def _grant(role: Role, permissions: list[str]) -> None:
    """One that it has already is not checked, so that an old slip does not stand in the way of another change."""
    typed = (each.strip() for given in permissions for each in given.splitlines() if each.strip())
    role.granted = [each if each in role.granted else known_permission(each) for each in typed]


def _role_view(role: Role) -> RoleView:
    members = group_view(role).members
    return RoleView(role.id, role.name, role.description, members, role.granted, role.permits(EDITING))
