"""Which person this store is, and which of the names in it are that person's."""

import getpass
import json
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from memhub.core.call import PERSON, Call
from memhub.core.errors import InvalidInput, unknown
from memhub.core.ids import derived_id, new_id
from memhub.core.operation import Effect, operation
from memhub.store import local, people
from memhub.store.database import sql
from memhub.store.people import Person
from memhub.store.records import to_json
from memhub.system.git import git_output
from memhub.transfer.models import Remote
from memhub.transfer.record_types import RECORD_TYPES
from memhub.transfer.records import names, wire
from memhub.transfer.records.forks import MERGER
from memhub.transfer.records.receive import Receiver

_RECONCILED = "people:reconciled"


class PersonView(Struct):
    id: str
    name: str
    is_me: bool
    # To within the hour; None if they have never synced with a team of this device's.
    synced_at: str | None
    # The remotes that they have synced with.
    remotes: list[str]


class People(Struct):
    people: list[PersonView]


@operation("person.list", Effect.READ)
def list_people(call: Call) -> People:
    """List you and your teammates, with when each last synced."""
    everyone = people.everyone()
    found = [_view(each, everyone) for each in everyone]
    if not any(each.is_me for each in found):
        found.append(PersonView("", _first_name(), True, None, []))
    return People(sorted(found, key=lambda each: (not each.is_me, each.name.casefold())))


@operation("person.rename", Effect.WRITE, person_only=True)
def rename(call: Call, name: Annotated[str, "What teammates see you as."]) -> PersonView:
    """Change your own name. At first it is git's user.name."""
    me = introduce(call)
    me.name = people.tidy_name(name)
    return _view(me.commit(call, "renamed"), people.everyone())


@operation("person.claim", Effect.WRITE, person_only=True)
def claim(call: Call, name: Annotated[str, "The teammate who is really you."]) -> PersonView:
    """Say that a teammate is you, as on a computer that you no longer have. This cannot be undone."""
    person_id, own = people.split(people.meant(name) or "")
    if own != PERSON:
        raise unknown("teammate", name, (each.name for each in people.teammates()))
    other = next((each for each in people.teammates() if person_id in each.ids), None)
    me = _answer_to(call, introduce(call), other.ids if other else [person_id])
    reconcile(call)
    call.touch("edited", me.record_type(), me.id)
    return _view(me, people.everyone())


def introduce(call: Call, id: str | None = None) -> Person:
    """Under the write lock: this store's person, who from now on is `id` if their own remote says so."""
    earlier, id = Person.ever_with_id(people.my_id() or ""), id or people.my_id() or new_id()
    before = set(earlier.ids if earlier else ())
    if id != people.my_id():
        local.put("person", id)
    if me := Person.ever_with_id(id):
        return _answer_to(call, me, before)
    return Person(id=id, name=_first_name(), other_ids=sorted(before - {id})).commit(call, "added", quiet=True)


def own_this_device(call: Call) -> None:
    """Format 1 named only devices, so the person's other devices and teammates must hear whose this one is."""
    _answer_to(call, introduce(call), [local.device_id()])


def tell_apart(call: Call) -> None:
    """Format 1 took teammates' records in as one's own. A device is one's own if it has written what no team sent."""
    teams = Remote.where("project_ids IS NOT NULL")
    of_teams = "SELECT revision_seq FROM remote_revision WHERE remote_id IN (SELECT value FROM json_each(?1))"
    values = to_json([each.id for each in teams]), to_json(sorted(people.shared_projects()))
    own = sql(
        f"SELECT DISTINCT device FROM revision WHERE NOT {people.BY_TEAMMATE} AND seq NOT IN ({of_teams} "
        "AND NOT is_ours) "
        f"AND (seq IN ({of_teams}) OR json_type(content, '$.project_id') IS NOT NULL "
        "AND coalesce(content ->> 'project_id', '') NOT IN (SELECT value FROM json_each(?2)))",
        *values,
    )
    _answer_to(call, introduce(call), {device for (device,) in own} - {MERGER, wire.STOCK, "elsewhere", "upgrade"})
    sent = sql(f"SELECT DISTINCT device FROM revision WHERE seq IN ({of_teams} AND NOT is_ours)", values[0])
    _rewrite(call, {device for (device,) in sent} - people.my_ids() - {MERGER, "elsewhere"})


def reconcile(call: Call) -> None:
    """Under the write lock: a person's record may say that a device is a teammate's, or that a teammate is oneself."""
    mine = people.my_ids()
    theirs = {id for person in people.teammates() for id in person.ids} - mine - {MERGER, wire.STOCK}
    state = derived_id(json.dumps([sorted(mine), sorted(theirs)]))
    if state != local.get(_RECONCILED):
        _rewrite(call, theirs)
        local.put(_RECONCILED, state)


def _rewrite(call: Call, teammates_devices: Collection[str]) -> None:
    """In place, since every device of this person comes to the same by itself."""
    mine, receiver = people.my_ids(), Receiver(call)
    as_mine = names.as_mine(mine)
    found = sql(
        f"SELECT DISTINCT record_type, record_id FROM revision WHERE (device IN (SELECT value FROM json_each(?)) "
        f"AND NOT {people.BY_TEAMMATE}) OR (instr(author || coalesce(content, ''), 'person:') AND EXISTS "
        "(SELECT 1 FROM json_each(?) WHERE instr(author || coalesce(content, ''), 'person:' || value || ':')))",
        to_json(list(teammates_devices)),
        to_json(list(mine)),
    ).fetchall()
    for record_type, id in (each for each in found if each[0] in RECORD_TYPES):
        steps = wire.steps_of(id)
        names.attribute(steps.values(), {}, teammates_devices.__contains__)
        for seq, step in steps.items():
            step.author, step.content = as_mine(step.author), step.content and names.renamed(step.content, as_mine)
            content = step.content and to_json(step.content)
            sql("UPDATE revision SET author = ?, content = ? WHERE seq = ?", step.author, content, seq)
        if any(step.content for step in steps.values()):
            receiver.show(record_type, id, list(steps.values()))


def _answer_to(call: Call, me: Person, ids: Collection[str]) -> Person:
    if new := sorted(set(ids) - set(me.ids)):
        me.other_ids = me.other_ids + new
        me.commit(call, "edited", quiet=True)
    return me


def _first_name() -> str:
    try:
        return people.tidy_name(git_output(Path.home(), "config", "user.name") or "")
    except InvalidInput:
        return _account_name()[: people.MAX_NAME_LENGTH]


def _account_name() -> str:
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):  # Windows without USERNAME, or a container's nameless user.
        return Path.home().name or "Me"


def _view(person: Person, everyone: list[Person]) -> PersonView:
    is_me = person.id == people.my_id()
    moments = {}
    for remote in Remote.where("project_ids IS NOT NULL"):
        if moment := remote.synced_at if is_me else max(remote.seen.get(id, "") for id in person.ids):
            moments[remote.name] = moment
    name = person.name if is_me else people.called(person, everyone)
    return PersonView(person.id, name, is_me, max(moments.values(), default="") or None, list(moments))
