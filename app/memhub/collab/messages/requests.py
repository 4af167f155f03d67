"""Asking, and waiting a while for the answer."""

import time
from typing import Annotated, Literal

from msgspec import Meta, Struct

from memhub.collab import addresses, fields, unread
from memhub.collab.messages.send import To, post, reply
from memhub.collab.messages.views import Messages, MessageView, Reader
from memhub.collab.models import Message
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, InvalidInput
from memhub.core.operation import Effect, operation
from memhub.store import people
from memhub.store.database import reading
from memhub.store.records import in_scope, marks

_POLL_SECONDS = 0.05
# A request that is to be kept must not lapse first, or readers' cursors would pass it.
_GRACE_SECONDS = 60
_ANSWERS = "thread_id = ? AND reply_to = ? AND kind IN ('response', 'error') AND deleted_at IS NULL"


class Outcome(Struct):
    # The request's.
    id: str
    ok: bool
    status: Literal["answered", "failed", "timed_out"]
    response: MessageView | None


@operation("message.request", Effect.WRITE, scoped=True, lock="manual")
def request(
    call: Call,
    text: Annotated[str, "What to ask."],
    *,
    to: To,
    timeout: Annotated[float, Meta(ge=0.1, le=3600), "How many seconds to wait."] = 30,
    keep: Annotated[bool, "If nobody answers in time, leave it to be read and answered later."] = False,
) -> Outcome:
    """Ask, and wait for the response. An error, or none in time, is a failure."""
    with call.transaction():
        asked = Message(project_id=call.scope.project_id, kind="request", text=fields.required("text", text))
        asked.recipient, asked.expires_at = addresses.recipient(call, to), clock.now(timeout + _GRACE_SECONDS * keep)
        post(call, asked)
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline and not call.is_cancelled():
        with reading():
            if _answer_to(asked):
                break
        time.sleep(_POLL_SECONDS)
    with call.transaction():  # Under the lock, so that a response is either seen here or refused as late.
        is_cancelled = call.is_cancelled()  # An answer then stays unread, and a request with none is withdrawn.
        if (answer := _answer_to(asked)) is None or is_cancelled:
            if (keep or is_cancelled) and (kept := Message.where("id = ?", asked.id)):
                kept[0].expires_at = clock.now() if is_cancelled else None
                kept[0].commit(call, "edited", quiet=True)
            return Outcome(asked.id, False, "timed_out", None)
        unread.mark_read(asked.author, [answer])
        is_good = answer.kind == "response"
        return Outcome(asked.id, is_good, "answered" if is_good else "failed", Reader(call).view(answer))


@operation("message.pending", Effect.READ, scoped=True)
def pending(call: Call, *, to: Annotated[str | None, "Whose. Default: yours."] = None) -> Messages:
    """List the requests that someone is waiting on right now, oldest first."""
    reader = Reader(call)
    holder = reader.holder._replace(name=addresses.resolve(call, to), session="") if to else reader.holder
    reaching = addresses.reaching(holder)
    scope, values = in_scope(call)
    for_me = f"+recipient COLLATE NOCASE IN ({marks(reaching)})"
    condition = f"expires_at > ? AND {scope} AND {for_me} ORDER BY +seq"
    waiting = Message.where(condition, clock.now(), *values, *reaching)
    return reader.views([each for each in waiting if not _answer_to(each)])


@operation("message.respond", Effect.WRITE)
def respond(
    call: Call,
    id: Annotated[str, "The request's id, or the start of it."],
    text: Annotated[str, "The answer."],
    *,
    error: Annotated[bool, "The request could not be met, and the text says why."] = False,
) -> MessageView:
    """Answer a request or a review request. The first response is the one that counts."""
    asked = Message.find(id)
    if asked.kind not in ("request", "review"):
        raise InvalidInput("{id} is not a request. Send a reply to it instead.", id=asked.id)
    if earlier := _answer_to(asked):
        raise Conflict(
            "{name} has already answered {id}. Send a reply instead.", name=people.shown(earlier.author), id=asked.id
        )
    if asked.expires_at and asked.expires_at <= clock.now():
        raise Conflict(
            "{name} has stopped waiting for {id}. Send a reply instead.", name=people.shown(asked.author), id=asked.id
        )
    answer = reply(call, asked)
    answer.kind, answer.text = "error" if error else "response", fields.required("text", text)
    return Reader(call).view(post(call, answer))


def _answer_to(asked: Message) -> Message | None:
    return Message.first(f"{_ANSWERS} ORDER BY created_at", asked.thread_id, asked.id)
