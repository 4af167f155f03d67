"""Messages as one reader sees them."""

from collections.abc import Sequence

from msgspec import Struct

from memhub.collab import addresses, presence, unread
from memhub.collab.models import Message
from memhub.core.call import Call
from memhub.projects.models import project_names
from memhub.store import people
from memhub.store.records import marks


class MessageView(Struct):
    id: str
    text: str
    author: str
    to: str
    kind: str
    severity: str | None
    # The id of its thread's first message.
    thread_id: str
    reply_to: str | None
    task_id: str | None
    # It is for the caller, who has not read it.
    unread: bool
    archived: bool
    project: str
    created_at: str
    expires_at: str | None


class Messages(Struct):
    messages: list[MessageView]


class Reader:
    """The caller, with every address that reaches it."""

    def __init__(self, call: Call) -> None:
        self.holder = presence.identify(call)
        self.reaching = addresses.reaching(self.holder)
        self._names = project_names()

    def unread(self, projects: Sequence[str | None]) -> list[int]:
        return unread.newest(self.holder, self.reaching, projects)

    def has_not_read(self, message: Message) -> bool:
        return unread.is_unread(message, self.holder, self.reaching)

    def view(self, message: Message) -> MessageView:
        return MessageView(
            message.id,
            message.text,
            people.shown(message.author),
            addresses.shown(message.recipient),
            message.kind,
            message.severity,
            message.thread_id,
            message.reply_to,
            message.task_id,
            self.has_not_read(message),
            message.archived_at is not None,
            self._names[message.project_id],
            message.created_at,
            message.expires_at,
        )

    def views(self, messages: Sequence[Message]) -> Messages:
        return Messages([self.view(message) for message in messages])


def numbered(seqs: Sequence[int]) -> list[Message]:
    """These messages, newest first."""
    return Message.where(f"seq IN ({marks(seqs)}) ORDER BY created_at DESC, seq DESC", *seqs)
