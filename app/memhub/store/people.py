"""People, and the names that say whose tool did something.

Names in a store are relative to its person: `codex` is their own Codex, and `user` is they. A teammate's are
`person:ID:codex` and `person:ID:user`, so nothing that compares names can take a teammate's for one's own.
"""

import re
from typing import Any, ClassVar

import peewee

from memhub.core.call import PERSON
from memhub.core.errors import InvalidInput
from memhub.core.text import Text, verbatim
from memhub.core.tool_names import TOOL_NAMES, agent_name, tool_id
from memhub.store import local
from memhub.store.database import sql
from memhub.store.labels import label
from memhub.store.records import Record, Ref, json_field

MAX_NAME_LENGTH = 64
# SQL for a row that a teammate or a teammate's tool wrote.
BY_TEAMMATE = "author GLOB 'person:*'"
_PREFIX = "person:"
# Whoever has one of these names is shown with their id, or they could pass for the user or for MemHub.
_RESERVED = (PERSON, "you", "me", "all", "everyone", "anyone", "memhub", "import", "你", "我")
_POSSESSIVE = re.compile(r"(?:['’]s\s+|\s*的\s*|\s*/\s*)(.+)")


class Person(Record):
    ERASED: ClassVar[dict[str, Any]] = {"name": ""}

    name = peewee.TextField()
    # The devices that they used under format 1, and any id that they went by before their devices were joined.
    other_ids: list[str] = json_field(default=list)

    @property
    def ids(self) -> list[str]:
        return [self.id, *self.other_ids]

    @classmethod
    def validate(cls, content: dict[str, Any]) -> None:
        content["name"] = tidy_name(content["name"])


def tidy_name(given: str) -> str:
    name = " ".join(given.split())
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise InvalidInput("A person's name is one line of 1 to {limit} characters.", limit=MAX_NAME_LENGTH)
    return name


def my_id() -> str | None:
    """None until this store is first synced."""
    id: str | None = local.get("person")
    return id


def my_ids() -> set[str]:
    me = Person.ever_with_id(my_id() or "")
    return {local.device_id(), *filter(None, [my_id()]), *(me.ids if me else ())}


def everyone() -> list[Person]:
    """Each person once, though they may have had several records."""
    found, mine = Person.where("1 ORDER BY created_at, id"), my_ids()
    absorbed = {id for person in found for id in person.other_ids if id != person.id}
    return [each for each in found if each.id == my_id() or each.id not in absorbed | mine]


def teammates() -> list[Person]:
    return [person for person in everyone() if person.id != my_id()]


def is_teammates(name: str | None) -> bool:
    return name is not None and name.startswith(_PREFIX)


def name_of(person_id: str, name: str) -> str:
    """One of that person's own names, as everyone else stores it."""
    return f"{_PREFIX}{person_id}:{name}"


def split(name: str) -> tuple[str, str]:
    """Whose name it is ('' for this store's own person), and what they call it."""
    if not is_teammates(name):
        return "", name
    person_id, _, own = name.removeprefix(_PREFIX).partition(":")
    return person_id, own


def shown(name: str) -> str:
    """A stored name as people and agents read it, such as "Grace's Codex". One's own stay as they are."""
    person_id, own = split(name)
    if not person_id:
        return name
    people = everyone()
    found = next((each for each in people if person_id in each.ids and each.id != my_id()), None)
    person = called(found, people) if found else Text("Teammate ({id})", id=person_id)
    kind, _, rest = own.partition(":")
    if kind == "session":
        own = rest.partition(":")[0]
    elif kind in ("role", "team"):
        own = f"{kind}:{label(Ref(kind, rest)) or rest}"
    if own == PERSON:
        return person
    if own == "all":
        return Text("{person}'s tools", person=person)
    return Text("{person}'s {tool}", person=person, tool=TOOL_NAMES.get(own, own))


def called(person: Person, people: list[Person]) -> str:
    """Their name, with enough of their id to tell them from whoever else it could mean."""
    name = person.name.casefold()
    is_taken = any(each.id != person.id and each.name.casefold() == name for each in people)
    is_plain = not (is_taken or name in _RESERVED or tool_id(name) or ":" in name)
    return person.name if is_plain else verbatim(f"{person.name} ({person.id[:4]})")


def meant(given: str) -> str | None:
    """The stored name for "Grace", "Grace's Codex" or "grace/codex"; None if it names no teammate."""
    given, people = " ".join(given.split()), everyone()
    others = [each for each in people if each.id != my_id()]
    if is_teammates(given):
        return given if all(split(given)) else None
    if stranger := re.match(r"\w+ ?[(（]([a-z0-9]{10})[)）]", given):  # One whose name has not come yet.
        own = _own_name(given, stranger[0])
        return own and name_of(stranger[1], own)
    for spell in (lambda each: called(each, people), lambda each: each.name, lambda each: each.name.split()[0]):
        found = [(each, own) for each in others if (own := _own_name(given, spell(each)))]
        if len(found) > 1:
            raise InvalidInput(
                "'{name}' fits more than one person: {nearest}. Choose one.",
                name=given[:80],
                nearest=[called(each, people) for each, _ in found],
            )
        if found:
            return name_of(found[0][0].id, found[0][1])
    return None


def by_author(given: str) -> tuple[str, list[str]]:
    """SQL for what someone wrote. A teammate's name alone takes in their tools too."""
    stored = None if given == PERSON or tool_id(given) else meant(given)
    if stored is None:
        return "author = ? COLLATE NOCASE", [given]
    person_id, own = split(stored)
    ids = next((each.ids for each in teammates() if person_id in each.ids), [person_id])
    starts = [name_of(id, "" if own == PERSON else own) for id in ids]
    test = "instr(author, ?) = 1" if own == PERSON else "author = ?"
    return f"({' OR '.join([test] * len(starts))})", starts


def shared_projects() -> set[str]:
    """The projects that this device shares with a team."""
    rows = sql(
        "WITH RECURSIVE shared (id) AS (SELECT value FROM remote, json_each(project_ids) "
        "UNION SELECT merged_into FROM project JOIN shared USING (id) WHERE merged_into IS NOT NULL) "
        "SELECT id FROM shared"
    )
    return {id for (id,) in rows}


def _own_name(given: str, person: str) -> str | None:
    if given[: len(person)].casefold() != person.casefold():
        return None
    rest = given[len(person) :]
    whose = _POSSESSIVE.fullmatch(rest)
    if not whose:
        return None if rest else PERSON
    return "all" if whose[1].casefold() in ("tools", "工具") else agent_name(whose[1])
