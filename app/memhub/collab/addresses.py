"""Whom work and messages are for: `user`, `all`, a name, `role:ID`, `team:ID` or `session:NAME:ID`.

Each can also be a teammate's: see `store.people`.
"""

from memhub.collab.models import EVERYONE, Holder, Presence, Task
from memhub.core.call import PERSON, Call
from memhub.core.errors import InvalidInput, unknown
from memhub.core.tool_names import agent_name
from memhub.members.directory import GROUP_KINDS, address_of, group_addresses
from memhub.members.membership import members_of
from memhub.store import people
from memhub.store.database import sql
from memhub.store.labels import label
from memhub.store.records import Ref

HELP = "a tool, an agent, a teammate, role:NAME, team:NAME, 'user', 'all', or one conversation as session:TOOL:ID"


def resolve(call: Call, given: str) -> str:
    """The address as it is stored. Roles and teams go by id, so that they can be renamed."""
    given = given.strip().removeprefix("@")
    if not given:
        raise InvalidInput("The recipient is empty. Name a tool, an agent, a role, a team, 'user' or 'all'.")
    if given.casefold() in (EVERYONE, "everyone", "anyone", "*"):
        return EVERYONE
    if given.casefold() == PERSON:
        return PERSON
    if given.casefold().startswith("session:"):
        return _conversation(given)
    seen = [row[0] for row in sql("SELECT DISTINCT name FROM presence")]
    return address_of(given, [call.caller.name, *seen])


def note_unshared(call: Call, address: str | None, project_id: str | None) -> None:
    if address and people.is_teammates(address) and project_id not in people.shared_projects():
        call.notice("{name} will not get it: it is in no project that this computer shares.", name=shown(address))


def recipient(call: Call, given: str) -> str:
    """`resolve`, for something that is being sent: the sender is told if it reaches nobody."""
    address = resolve(call, given)
    kind, _, id = address.partition(":")
    if kind in GROUP_KINDS and not members_of(GROUP_KINDS[kind].find(id)):
        call.notice("{name} has no members, so nobody is told until an agent joins it.", name=shown(address))
    return address


def require_shared(task: Task) -> None:
    if task.private and people.is_teammates(task.assignee):
        raise InvalidInput("{id} is private, so no teammate can have it. Share it first.", id=task.id)


def reaching(holder: Holder) -> list[str]:
    """Every address that reaches this holder."""
    return list(dict.fromkeys([holder.address, holder.name, *group_addresses(holder.name), EVERYONE]))


def shown(address: str) -> str:
    kind, _, id = address.partition(":")
    return f"{kind}:{label(Ref(kind, id)) or '(deleted)'}" if kind in GROUP_KINDS else people.shown(address)


def _conversation(given: str) -> str:
    name, _, session = given[len("session:") :].partition(":")
    name = agent_name(name)
    if Presence.first("name = ? AND conversation = ? AND is_subagent", name, session):
        session = session.rpartition("/")[0]  # No hook gives a subagent messages, so its parent gets them.
    rows = sql("SELECT name, session, conversation FROM presence WHERE session != '' ORDER BY seq DESC").fetchall()
    found = {Holder(row[0], row[2]) for row in rows if row[:2] == (name, session)} or {
        Holder(row[0], row[2]) for row in rows if session and row[0] == name and row[1].startswith(session)
    }
    if len(found) != 1:
        raise unknown("conversation", given, {Holder(row[0], row[2]).address for row in rows[:200]})
    return found.pop().address
