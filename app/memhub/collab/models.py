"""The collaboration tables. Records travel between devices; leases and presence stay on this one."""

from collections.abc import Container, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, get_args

import peewee

from memhub.core import clock, languages
from memhub.core.errors import NotFound
from memhub.store.people import is_teammates
from memhub.store.records import Record, Table, json_field, worded_field
from memhub.system.process_ids import has_ended

Status = Literal["open", "claimed", "in_progress", "blocked", "needs_verification", "done", "cancelled"]
STATUSES: tuple[Status, ...] = get_args(Status)
WORKING = ("claimed", "in_progress")
FINISHED = ("done", "cancelled")
ACTIVE = tuple(status for status in STATUSES if status not in FINISHED)

Priority = Literal["urgent", "high", "normal", "low"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)

Severity = Literal["info", "warning", "error", "need_input", "critical"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

EVERYONE = "all"


class Holder(NamedTuple):
    """One conversation of one tool. A script or a person has a name and no conversation."""

    name: str
    session: str = ""

    @property
    def address(self) -> str:
        return f"session:{self.name}:{self.session}" if self.session else self.name

    def could_be(self, other: "Holder") -> bool:
        """A tool that runs `memhub --by NAME` in its shell cannot say which conversation it is."""
        is_unknown = not (self.session and other.session)
        return self.name == other.name and (self.session == other.session or is_unknown or self.has_started(other))

    def has_started(self, other: "Holder") -> bool:
        """`other` is a subagent of this conversation, and may take over what it holds."""
        return self.name == other.name and other.session.startswith(f"{self.session}/")


class Task(Record):
    """A task, or a signal. Its status changes only through `collab.status.move`."""

    LOCAL_FIELDS = ("folded",)
    ERASED: ClassVar[dict[str, Any]] = {"title": "", "details": ""}
    CHOICES: ClassVar[dict[str, Container[Any]]] = {"status": STATUSES, "priority": range(len(PRIORITIES))}

    project_id = peewee.TextField(null=True)
    kind = peewee.TextField(default="task")
    title = peewee.TextField()
    details = peewee.TextField(default="")
    status = peewee.TextField(default="open")
    # An index into `PRIORITIES`, so that the most urgent sorts first.
    priority = peewee.IntegerField(default=PRIORITIES.index("normal"))
    author = peewee.TextField()
    # Whom it is for, as an address; and who last claimed it.
    assignee = peewee.TextField(null=True)
    assigned_at = peewee.TextField(null=True)
    worker = peewee.TextField(null=True)
    failure = peewee.TextField(null=True)
    budget: dict[str, int] = json_field(default=dict)
    spent: dict[str, int] = json_field(default=dict)
    started_at = peewee.TextField(null=True)
    finished_at = peewee.TextField(null=True)
    expires_at = peewee.TextField(null=True)
    archived_at = peewee.TextField(null=True)
    private = peewee.BooleanField(default=False)
    # For `search.substring`.
    folded = peewee.TextField(default="")

    def place(self) -> None:
        self.folded = languages.folded(f"{self.id} {self.title} {self.details}")
        super().place()


class TaskNote(Record):
    """A remark or a move. It is a record of its own, so that two devices can add notes without a conflict."""

    ERASED: ClassVar[dict[str, Any]] = {"text": "", "text_wording": None}

    task_id = peewee.TextField()
    author = peewee.TextField()
    status = peewee.TextField(null=True)
    text: str = worded_field(default="")
    text_wording: dict[str, Any] | None = json_field(null=True)


class Handoff(Record):
    """What the next tool needs in order to carry on. The title is the goal."""

    ERASED: ClassVar[dict[str, Any]] = {"title": "", "done": "", "next": "", "files": [], "branch": ""}

    project_id = peewee.TextField(null=True)
    task_id = peewee.TextField(null=True)
    title = peewee.TextField()
    done = peewee.TextField(default="")
    next = peewee.TextField(default="")
    files: list[str] = json_field(default=list)
    branch = peewee.TextField(default="")
    # Ids and never text, so that forgetting a memory is complete.
    memory_ids: list[str] = json_field(default=list)
    status = peewee.TextField(default="waiting")
    author = peewee.TextField()
    # Whose work it was.
    source = peewee.TextField()
    recipient = peewee.TextField()
    assigned_at = peewee.TextField(default=clock.now)
    participants: list[str] = json_field(default=list)

    @classmethod
    def is_private(cls, content: Mapping[str, Any]) -> bool:
        return not any(map(is_teammates, (content["recipient"], *content["participants"])))


class Message(Record):
    LOCAL_FIELDS = ("folded",)
    ERASED: ClassVar[dict[str, Any]] = {"text": "", "text_wording": None}

    project_id = peewee.TextField(null=True)
    # The id of the thread's first message.
    thread_id = peewee.TextField()
    reply_to = peewee.TextField(null=True)
    task_id = peewee.TextField(null=True)
    kind = peewee.TextField(default="note")
    severity = peewee.TextField(null=True)
    text: str = worded_field()
    text_wording: dict[str, Any] | None = json_field(null=True)
    author = peewee.TextField()
    author_session = peewee.TextField(default="")
    recipient = peewee.TextField()
    # When a request stops waiting for its response.
    expires_at = peewee.TextField(null=True)
    archived_at = peewee.TextField(null=True)
    # For `search.substring`.
    folded = peewee.TextField(default="")

    def place(self) -> None:
        self.folded = languages.folded(self.text)
        super().place()

    @classmethod
    def never_masked(cls, content: dict[str, Any]) -> tuple[str, ...]:
        return "author_session", "recipient"

    @classmethod
    def is_private(cls, content: Mapping[str, Any]) -> bool:
        return not is_teammates(content["recipient"])


class ReadReceipt(Record):
    """Messages that one reader has been given, so that the person's other devices do not give them again."""

    reader = peewee.TextField()
    messages: list[str] = json_field(default=list)


class SharedState(Record):
    ERASED: ClassVar[dict[str, Any]] = {"name": "", "value": ""}
    UNIQUE_BY = "project_id, name"

    project_id = peewee.TextField(null=True)
    name = peewee.TextField()
    value = peewee.TextField()
    version = peewee.IntegerField(default=0)
    author = peewee.TextField()
    private = peewee.BooleanField(default=False)

    @classmethod
    def never_masked(cls, content: dict[str, Any]) -> tuple[str, ...]:
        """Masked, two keys would become one."""
        return ("name",)


class Lease(Table):
    """A claim on a task, a signal or a file. A lapsed one stays until it is replaced, to show who had it."""

    seq = peewee.AutoField()
    kind = peewee.TextField()
    # A task's id, or a file's path in the form that paths are compared in.
    subject = peewee.TextField()
    project_id = peewee.TextField(null=True)
    name = peewee.TextField()
    session = peewee.TextField()
    # The holder's MCP server or, for an automatic claim, its tool. Without one, only time ends the lease.
    process = peewee.TextField(null=True)
    # The checkout that the holder works in.
    root = peewee.TextField(null=True)
    path = peewee.TextField(default="")
    note = peewee.TextField(default="")
    is_automatic = peewee.BooleanField(default=False)
    seconds = peewee.IntegerField()
    created_at = peewee.TextField(default=clock.now)
    expires_at = peewee.TextField()

    @property
    def holder(self) -> Holder:
        return Holder(self.name, self.session)

    @property
    def is_live(self) -> bool:
        return bool(self.expires_at > clock.now()) and not has_ended(self.process)


class Presence(Table):
    """One session id that a tool has used here, and the conversation that it belongs to."""

    seq = peewee.AutoField()
    name = peewee.TextField()
    session = peewee.TextField()
    conversation = peewee.TextField()
    # The tool's own process, and its MCP server.
    host = peewee.TextField(null=True)
    process = peewee.TextField(null=True)
    has_hooks = peewee.BooleanField(default=False)
    project_id = peewee.TextField(null=True)
    root = peewee.TextField(null=True)
    seen_at = peewee.TextField(default=clock.now)
    started_at = peewee.TextField(default=clock.now)
    # Its conversation is its parent's, a slash and its own id.
    is_subagent = peewee.BooleanField(default=False)

    @property
    def holder(self) -> Holder:
        return Holder(self.name, self.conversation)


def find_task(id: str, kind: str = "task") -> Task:
    task = Task.find(id)
    if task.kind != kind:
        raise NotFound(
            "{id} is a {found}, not a {what}. Use the {found} commands.", id=task.id, found=task.kind, what=kind
        )
    return task
