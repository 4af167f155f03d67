"""What an operation is given besides its own arguments: who calls, where, and the means to report."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Concatenate, Literal, NamedTuple, ParamSpec, TypeVar

from memhub.core.paths import Home, typed_path
from memhub.core.text import Text, Translate
from memhub.core.tool_names import agent_name

PERSON = "user"
Progress = Callable[[int, int], None]
Via = Literal["cli", "mcp", "hook", "http", "window", "tray", "inbox", "run", "dispatch", "background"]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Caller(NamedTuple):
    """Who is asking. The name is a label, not a proof."""

    name: str = PERSON
    via: Via = "cli"
    is_person: bool = False
    folder: str | None = None
    session: str | None = None
    # As `system.process_ids` names them: the MCP server, whose end frees its claims, and the tool's own process.
    process: str | None = None
    host: str | None = None
    # It was started by dispatch, for one job.
    is_in_run: bool = False
    # The repository that `folder` was in when the server was given it. A worktree can go while its server runs.
    repository: str | None = None
    # Every folder of a workspace that has several.
    roots: Sequence[str] = ()
    # The tool's id for a subagent of the conversation.
    subagent: str | None = None
    # The tool's id for this MCP call, by which a hook may have said that a subagent makes it.
    call_id: str | None = None

    @property
    def is_user(self) -> bool:
        """The person as themselves, rather than a script or an agent that runs `memhub --by NAME`."""
        return self.is_person and self.name == PERSON

    @property
    def is_agent(self) -> bool:
        """Neither the person as themselves, nor MemHub."""
        return not (self.is_user or self.is_memhub)

    @property
    def is_memhub(self) -> bool:
        return self.via in ("dispatch", "background")

    def tidied(self) -> "Caller":
        """Its name and session as short, single-line labels, whatever a client sent. A tool goes by its id."""
        name = agent_name(_label(self.name, 64)).replace("person:", "person-") or "unknown"  # That marks a teammate's.
        ids = {field: _label(getattr(self, field) or "", 256) or None for field in ("session", "subagent", "call_id")}
        return self._replace(name=name, **ids)  # type: ignore[arg-type]


# MemHub itself, running jobs and enforcing gates.
DISPATCHER = Caller("memhub", "dispatch")
TRAY = Caller(PERSON, "tray", is_person=True)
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
    # The hub's side of `run`.
    dispatch: Callable[["Call", Callable[..., Any], tuple[Any, ...], dict[str, Any]], Any]
    translate: Translate = str
    progress: Progress = lambda done, total: None
    scope: Scope = field(default_factory=Scope)
    # For an MCP call: the tool's own id of the conversation, where its hooks have named one.
    session: str | None = None
    # Takes the write lock. The dispatcher enters it, except for operations that ask to do so themselves.
    transaction: Callable[..., AbstractContextManager[None]] = nullcontext
    touches: list[Touch] = field(default_factory=list)
    # How many rows it changed only to note that the caller is active. They are no activity.
    rows_checked_in: int = 0
    notices: list[Text] = field(default_factory=list)
    # Nobody reads the result, so the notices are kept for Home.
    is_unattended: bool = False
    # Whether the caller has stopped waiting. An operation that waits for something asks.
    is_cancelled: Callable[[], bool] = bool
    after_commit: list[Callable[[], object]] = field(default_factory=list)
    # The types of the records that this call, or one within it, has erased.
    erased: set[str] = field(default_factory=set)
    # What `run` gives as `project`.
    inner_project: str | None = None

    def run(
        self,
        operation: Callable[Concatenate["Call", Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Run another operation as if the caller had: checked, held to policy and logged. Its notices join ours."""
        result: Result = self.dispatch(self, operation, args, kwargs)
        return result

    def within(self, project: str | None) -> "Call":
        """For running an operation in this project: an id, a name, a folder or 'global'."""
        return replace(self, inner_project=project)

    def on_behalf_of(self, caller: Caller) -> "Call":
        return replace(self, caller=caller)

    def quietly(self) -> "Call":
        """For running an operation whose notices are not the caller's concern."""
        return replace(self, notices=[])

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
