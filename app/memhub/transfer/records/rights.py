"""Roles and memberships travel, and they decide what an agent may do, so a change from outside is never silent."""

from collections.abc import Iterator
from contextlib import contextmanager

from memhub.core.call import Call
from memhub.members.membership import groups_of
from memhub.members.models import Agent, Role, Team


@contextmanager
def reporting_rights(call: Call) -> Iterator[None]:
    before = _rights()
    yield
    after = _rights()
    if changed := sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name)):
        call.notice(
            "This changed the roles, teams or permissions of: {names}. Check what they may now do under Team, "
            "or with 'memhub role list'.",
            names=changed[:20],
        )


def _rights() -> dict[str, dict[str, set[str]]]:
    """For each agent that is in a group, what each group permits. Policy rules can name a team too."""
    found = {}
    for agent in Agent.everyone():
        groups = {role.id: set(role.permissions) for role in groups_of(agent, Role)}
        if groups := groups | {team.id: set() for team in groups_of(agent, Team)}:
            found[agent.name] = groups
    return found
