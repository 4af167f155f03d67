"""Agents, roles and teams. Membership is a link from the agent."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

import peewee

from memhub.core.errors import Conflict, InvalidInput, unknown
from memhub.core.ids import clean_id
from memhub.core.tool_names import TOOL_IDS, agent_name
from memhub.members.actions import matches
from memhub.store.records import Record, json_field

MAX_NAME_LENGTH = 64
_RESERVED = ("all", "everyone", "anyone", "user", "*")
# What is stored for a role with no permissions. An empty list is left to format 1, where it allowed everything.
_ONLY_READS = "read"


class Named(Record):
    """A record that people know by its name."""

    UNIQUE_BY = "lower(name)"

    name = peewee.TextField()

    @classmethod
    def everyone(cls) -> list[Self]:
        return cls.where("1 ORDER BY seq")

    @classmethod
    def called(cls, name: str) -> Self | None:
        wanted = " ".join(name.split()).casefold().removeprefix(f"{cls.record_type()}:").strip()
        return next(
            (each for each in cls.everyone() if each.name.casefold() == wanted or each.id == clean_id(wanted)), None
        )

    @classmethod
    def require(cls, name: str) -> Self:
        if found := cls.called(name):
            return found
        raise unknown(cls.record_type(), name, (each.name for each in cls.everyone()))

    def take_name(self, name: str) -> None:
        name = " ".join(name.split())
        is_plain = name.isprintable() and not set(name) & set(":,，、") and not name.startswith(("@", "["))
        if not (0 < len(name) <= MAX_NAME_LENGTH and is_plain) or name.casefold() in _RESERVED:
            raise InvalidInput(
                "A name has 1 to {limit} characters, no comma or colon, and is not 'all' or 'user'. Choose another.",
                limit=MAX_NAME_LENGTH,
            )
        if (other := self.called(name)) and other.id != self.id:
            raise Conflict("The name '{name}' is taken. Choose another, or edit that one.", name=other.name)
        self.name = name


class Agent(Named):
    """Its name is the one that it calls with: a tool's id, a token's name, or what follows `--by`.

    A tool may have several entries: made on two devices, or in format 1 under two spellings. They count as one agent,
    since renaming either would leave its roles binding nothing.
    """

    UNIQUE_BY = f"CASE WHEN name IN {TOOL_IDS} THEN id ELSE lower(name) END"
    ERASED: ClassVar[dict[str, Any]] = {"name": "", "persona": "", "bio": ""}

    persona = peewee.TextField(default="")
    bio = peewee.TextField(default="")

    @classmethod
    def everyone(cls) -> list[Self]:
        """Each agent's oldest entry, with the persona and bio of all its entries."""
        by_name: dict[str, Self] = {}
        for entry in cls.where("1 ORDER BY created_at, id"):
            agent = by_name.setdefault(entry.name, entry)
            agent.persona, agent.bio = _joined(agent.persona, entry.persona), _joined(agent.bio, entry.bio)
        return sorted(by_name.values(), key=lambda agent: agent.seq)

    @classmethod
    def called(cls, name: str) -> Self | None:
        return super().called(agent_name(name))

    @classmethod
    def validate(cls, content: dict[str, Any]) -> None:
        content["name"] = agent_name(content["name"])

    def take_name(self, name: str) -> None:
        super().take_name(agent_name(name))

    def entries(self) -> list[Self]:
        return self.where("name = ?", self.name)


class Group(Named):
    # How an agent is linked to it. `memory.link` cannot spell a hyphen, so no agent can give itself a role.
    RELATION: ClassVar[str]

    description = peewee.TextField(default="")

    @property
    def address(self) -> str:
        return f"{self.record_type()}:{self.id}"


class Role(Group):
    RELATION = "plays-role"
    ERASED: ClassVar[dict[str, Any]] = {"name": "", "description": "", "permissions": []}

    # Actions and operations, in which * stands for any text. Read and set them as `granted`.
    permissions: list[str] = json_field(default=lambda: [_ONLY_READS])

    @property
    def granted(self) -> list[str]:
        """What its members may do besides reading."""
        return [each for each in self.permissions if each != _ONLY_READS]

    @granted.setter
    def granted(self, permissions: Iterable[str]) -> None:
        self.permissions = list(dict.fromkeys(permissions)) or [_ONLY_READS]

    @classmethod
    def validate(cls, content: dict[str, Any]) -> None:
        """Only format 1 writes an empty list, so a role keeps its meaning whichever version passed it on."""
        content["permissions"] = content["permissions"] or ["*"]

    def permits(self, names: Iterable[str]) -> bool:
        """Whether it permits what goes by any of these names."""
        return any(matches(name, self.granted) for name in names)


class Team(Group):
    RELATION = "member-of"
    ERASED: ClassVar[dict[str, Any]] = {"name": "", "description": ""}


def _joined(first: str, second: str) -> str:
    return first if second in ("", first) else f"{first}\n\n{second}".strip()
