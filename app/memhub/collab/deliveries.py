"""What an operation gives a hook: the text to print, and what printing it will have delivered.

The operation marks nothing as told. The hook hands the `Delivery` to `briefing.confirm` once it has printed.
"""

from collections.abc import Sequence

from msgspec import Struct

from memhub.collab import presence, unread
from memhub.collab.delivered import mark_delivered
from memhub.collab.models import Holder, Message
from memhub.core.call import Call


class Delivery(Struct):
    """It holds ids alone, and is complete in itself, so a later hook can confirm it."""

    client: str
    session: str | None
    project_id: str | None
    # As `collab.presence` names it, which outlasts a change of session id.
    conversation: str
    # Tasks and handoffs, with when each was assigned: work that is assigned again is news again.
    works: dict[str, str | None] = {}
    # Whatever else is told once to a conversation, such as a warning, as subjects of `collab.delivered`.
    marks: list[str] = []
    messages: list[str] = []
    # What was shown, with the store's latest revision when it was worded; and those that a prompt or a file brought.
    served: dict[str, int] = {}
    used: list[str] = []
    is_briefing: bool = False
    # The conversation has lost what it was told before this.
    afresh: bool = False

    @property
    def holder(self) -> Holder:
        return Holder(self.client, self.conversation)


class HookText(Struct):
    text: str = ""
    # The tool must not do what it was about to.
    stop: bool = False
    delivery: Delivery | None = None


def to_caller(call: Call) -> Delivery:
    """A delivery with nothing in it yet."""
    return Delivery(call.caller.name, call.caller.session, call.scope.project_id, presence.identify(call).session)


def mark_told(reader: Holder, messages: Sequence[Message]) -> None:
    """A conversation that began after a message was sent, such as a one-shot run, leaves it for the one at work."""
    left = [each for each in messages if each.recipient != reader.address and presence.has_elder(reader, each)]
    mark_delivered(reader.address, (message.id for message in left))
    unread.mark_read(reader.name, [message for message in messages if message not in left])
