"""What a reader is given, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memhub.core.errors import HubError, InvalidInput
from memhub.core.ids import derived_id
from memhub.core.text import Text

DateOrder = Literal["dmy", "mdy"]


@dataclass
class Draft:
    """A record as another tool had it. Its id comes from the source, so that importing twice adds nothing."""

    type: str
    id: str
    # Only what the source says; the rest takes its default.
    fields: dict[str, Any]
    # A project's name or folder, or "global". With None, the import's own choice applies.
    project: str | None = None
    # Merely named by another record: it is added if missing, and changes nothing otherwise.
    is_stub: bool = False
    # The id that 0.1.0 gave the same line. If a person has forgotten or changed that record, this one is not added.
    former_id: str | None = None


class LeftOut(NamedTuple):
    """A part of the source that is no memory, and why."""

    cause: Text


class Ours(NamedTuple):
    """A line of our own export, as parsed."""

    value: Any
    is_from_newer: bool


class Found(NamedTuple):
    """One line's worth: its records, or why it cannot be read."""

    file: Path
    line: int
    outcome: list[Draft] | Ours | LeftOut | HubError


@dataclass
class Source:
    path: Path
    encoding: str | None = None
    dates: DateOrder | None = None
    notice: Callable[..., None] = lambda template, **values: None
    # How far the reading has come, in any unit.
    done: int = 0
    total: int = 0
    # The project of records that name none.
    project: str | None = None
    # Whether the person named it.
    has_chosen_project: bool = False
    # The files that say all that there is to say, so that what one no longer says is retired.
    whole_files: list[Path] = field(default_factory=list)
    # The encoding of each file that has been looked at.
    encodings: dict[Path, str] = field(default_factory=dict)


def attempt(file: Path, line: int, read: Callable[..., Iterable[Draft]], *arguments: Any) -> Found:
    """One bad line must not stop the rest."""
    try:
        return Found(file, line, list(read(*arguments)))
    except InvalidInput as error:
        return Found(file, line, error)


def link(source: tuple[str, str], relation: str, target: tuple[str, str], **more: Any) -> Draft:
    """Each end is a type and a draft's id."""
    ends = {"source_type": source[0], "source_id": source[1], "target_type": target[0], "target_id": target[1]}
    return Draft("link", derived_id("link", source[1], relation, target[1]), ends | {"relation": relation} | more)


def given(**fields: Any) -> dict[str, Any]:
    """Without what the source left unset."""
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


Reader = Callable[[Source], Iterator[Found]]
