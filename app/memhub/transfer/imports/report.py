"""What an import did, or would do."""

from msgspec import Struct, field

from memhub.transfer.imports.belongings import Named


class Problem(Struct):
    file: str
    line: int
    message: str


class Told(Struct):
    """A memory that is new or changed."""

    id: str
    # As an agent is told it.
    words: str
    project: str
    # Only one that is "active" is told. Of those, "archive" is found by search alone.
    state: str
    tier: str
    # The person has chosen to leave it out.
    is_left_out: bool


class Imported(Struct, kw_only=True):
    # For `data undo-import`. None for a preview, or when nothing was new.
    id: str | None = None
    path: str
    format: str
    dry_run: bool
    # The choices that were given, so that a preview can be carried out as shown.
    options: dict[str, str] = field(default_factory=dict)
    # How many records of each type are new or changed.
    added: dict[str, int]
    # How many were here already, or were forgotten here.
    known: int = 0
    # The profile, settings, recipes and skills that differ from those here, which were kept.
    differing: list[Named] = field(default_factory=list)
    projects: list[str]
    samples: list[str]
    # For a preview: its first memories, and how many come after those.
    memories: list[Told] = field(default_factory=list)
    rest: int = 0
    # For a preview: the titles of its first tasks.
    tasks: list[str] = field(default_factory=list)
    # The words of the memories that the source no longer says, which are archived.
    retired: list[str] = field(default_factory=list)
    # The parts of the source that are no memories, with why: the first hundred, and how many in all.
    left_out: list[Problem] = field(default_factory=list)
    left_out_count: int = 0
    # It is imported again whenever it changes.
    followed: bool = False
    skipped: int = 0
    # The first hundred that were skipped.
    problems: list[Problem]
