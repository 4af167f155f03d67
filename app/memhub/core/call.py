"""What an operation is given besides its own arguments: who calls, where, and the means to report."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from memhub.core.paths import Home, typed_path
from memhub.core.text import Text, Translate
from memhub.core.tool_names import agent_name

PERSON = "user"
Progress = Callable[[int, int], None]


class Caller(NamedTuple):
    """Who is asking. The name is a label, not a proof."""

    name: str = PERSON
    via: str = "cli"
    is_person: bool = False
    folder: str | None = None
    session: str | None = None
    # As `core.lineage` names them: the MCP server, whose end frees its claims, and the tool's own process.
    process: str | None = None
    host: str | None = None
    # It was started by dispatch, for one job.
    is_in_run: bool = False
    # The repository that `folder` was in when the server was given it. A worktree can go while its server runs.
    repository: str | None = None
    # Every folder of a workspace that has several.
    roots: Sequence[str] = ()

    @property
    def is_user(self) -> bool:
        """The person as themselves, rather than a script or an agent that runs `memhub --by NAME`."""
        return self.is_person and self.name == PERSON

    @property
    def is_agent(self) -> bool:
        """Neither the person as themselves, nor MemHub."""
        return not self.is_user and self.via not in (DISPATCHER.via, "background")

    def tidied(self) -> "Caller":
        """Its name and session as short, single-line labels, whatever a client sent. A tool goes by its id."""
        name = agent_name(_label(self.name, 64)) or "unknown"
        return self._replace(name=name, session=_label(self.session or "", 256) or None)


# MemHub itself, running jobs and enforcing gates.
DISPATCHER = Caller("memhub", "dispatch")
# In the environment of every process of a dispatched run: the run's id, and the tool's.
RUN_VARIABLE, AGENT_VARIABLE = "MEMHUB_RUN", "MEMHUB_AGENT"


class Scope(NamedTuple):
    """The project that a call is about."""

    project_id: str | None = None
    name: str | None = None
    # The checkout that the caller is in, if it belongs to this project.
    root: str | None = None
    # No project was named and the caller is in none: a read covers every project.
    is_open: bool = True
    # The projects that lie in the caller's folder, or beside it in its workspace. A read covers these too.
    member_ids: tuple[str, ...] = ()

    @property
    def project_ids(self) -> list[str | None]:
        """What a read covers unless it is open, with None for global."""
        return list(dict.fromkeys((None, self.project_id, *self.member_ids)))


class Touch(NamedTuple):
    """One record that a call changed. It becomes an activity row."""

    action: str
    record_type: str
    record_id: str | None
    project_id: str | None


@dataclass
class Call:
    home: Home
    caller: Caller
    # Runs another operation as the same caller, or `as_caller`: how a layer reaches one that it may not import.
    run: Callable[..., dict[str, Any]]
    translate: Translate = str
    progress: Progress = lambda done, total: None
    scope: Scope = field(default_factory=Scope)
    # Takes the write lock. The dispatcher enters it, except for operations that ask to do so themselves.
    transaction: Callable[..., AbstractContextManager[None]] = nullcontext
    touches: list[Touch] = field(default_factory=list)
    notices: list[Text] = field(default_factory=list)
    # Nobody reads the result, so the notices are kept for Home.
    is_unattended: bool = False
    after_commit: list[Callable[[], object]] = field(default_factory=list)
    # Passed in by `hub.py`: the public operations by name, and the gates' hold on the task board.
    operations: Callable[[], dict[str, Any]] = dict
    task_added: Callable[..., None] = lambda *_: None
    task_moved: Callable[..., None] = lambda *_: None

    def touch(self, action: str, record_type: str, record_id: str | None, project_id: str | None = None) -> None:
        self.touches.append(Touch(action, record_type, record_id, project_id))

    def path(self, given: str) -> Path:
        """A path that the caller gave, from the caller's own folder."""
        return typed_path(given, self.caller.folder)

    def notice(self, template: str, /, **values: Any) -> None:
        """Tell the caller something beside the result."""
        self.notices.append(Text(template, **values))


def _label(text: str, length: int) -> str:
    return "".join(filter(str.isprintable, text[:length])).strip()
