"""Signals: short-lived notices that one taker should act on. They are tasks that stay off the board."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from memhub.collab import addresses, fields, leases, presence
from memhub.collab.models import Lease, Task, find_task
from memhub.collab.tasks.operations import To, assign
from memhub.collab.tasks.status import move
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict
from memhub.core.operation import Effect, Limit, operation
from memhub.projects.models import project_names
from memhub.store import people
from memhub.store.labels import shorten
from memhub.store.records import in_scope, marks

CLAIM_SECONDS = 300
State = Literal["pending", "claimed", "acked", "expired"]
SignalId = Annotated[str, "The signal's id, or the start of it."]

_UNFINISHED = "status IN ('open', 'claimed') AND (expires_at IS NULL OR expires_at > ?)"


class SignalView(Struct):
    id: str
    text: str
    status: State
    to: str | None
    author: str
    claim: leases.Claim | None
    project: str
    created_at: str
    expires_at: str | None


class Signals(Struct):
    signals: list[SignalView]
    # Pass it as `after` to get only newer ones.
    cursor: int


class Taken(Struct):
    # None when none is pending.
    signal: SignalView | None


@operation("signal.send", Effect.WRITE, scoped=True)
def send(
    call: Call,
    text: Annotated[str, "What should be acted on."],
    *,
    to: To = None,
    expires: Annotated[str | None, "When it lapses: a span such as 10m, or a time. Default: never."] = None,
) -> SignalView:
    """Raise a signal. Identical ones are kept apart."""
    presence.check_in(call)
    text = fields.required("text", text)
    signal = Task(kind="signal", title=shorten(text, fields.MAX_TITLE_LENGTH), details=text, author=call.caller.name)
    signal.project_id, signal.expires_at = call.scope.project_id, clock.parse_expiry(expires)
    assign(call, signal, to or "")
    return _view(signal.commit(call, "signalled"))


@operation("signal.list", Effect.READ, scoped=True)
def list_signals(
    call: Call,
    *,
    after: Annotated[int, Meta(ge=0, le=2**53), "The cursor of an earlier list."] = 0,
    include_finished: Annotated[bool, "Include acknowledged and expired ones."] = False,
    limit: Limit = 20,
) -> Signals:
    """List signals, oldest first."""
    condition, values = in_scope(call)
    if not include_finished:
        condition, values = f"{condition} AND {_UNFINISHED}", [*values, clock.now()]
    found = Task.where(
        f"kind = 'signal' AND +seq > ? AND {condition} ORDER BY +seq LIMIT ?",
        after,
        *values,
        limit,
    )
    return Signals([_view(signal) for signal in found], found[-1].seq if found else after)


@operation("signal.claim", Effect.WRITE, scoped=True, lock="manual")
def claim(
    call: Call,
    id: Annotated[str | None, "The signal's id. Default: the oldest pending one for you."] = None,
    *,
    seconds: fields.Seconds = CLAIM_SECONDS,
) -> Taken:
    """Take a signal for a while. If the claim runs out, the signal is pending again."""
    with call.transaction():  # Entered here, so that finding nothing leaves no activity.
        me = presence.check_in(call)
        signal = _unfinished(id) if id else _oldest_pending(call, addresses.reaching(me.holder))
        if signal is None:
            return Taken(None)
        _cap(leases.take(call, me, "signal", signal.id, seconds), signal)
        signal.worker = me.name
        move(call, signal, "claimed")
        return Taken(_view(signal))


@operation("signal.extend", Effect.WRITE)
def extend(call: Call, id: SignalId, *, seconds: fields.Seconds = CLAIM_SECONDS) -> SignalView:
    """Keep your claim on a signal for longer, though never past the signal's own end."""
    signal = _unfinished(id)
    lease = _own_lease(call, signal)
    if lease is None:
        raise Conflict("Nobody has claimed {id}. Claim it first.", id=signal.id, reason="not_claimed")
    lease.expires_at = max(lease.expires_at, clock.now(seconds))
    _cap(lease, signal)
    call.touch("renewed", "task", signal.id, signal.project_id)
    return _view(signal)


@operation("signal.ack", Effect.WRITE)
def acknowledge(call: Call, id: SignalId) -> SignalView:
    """Say that a signal was dealt with. A claimed one can be acknowledged only by its holder or the user."""
    signal = _unfinished(id)
    if not call.caller.is_user:
        _own_lease(call, signal)
    move(call, signal, "done", action="acknowledged")
    return _view(signal)


def _own_lease(call: Call, signal: Task) -> Lease | None:
    holder, lease = presence.check_in(call).holder, leases.find("signal", signal.id)
    if lease is None:
        return None
    is_own = lease.holder.could_be(holder)
    if lease.is_live and not is_own:
        raise leases.held_by_another(lease, holder)
    if is_own and not lease.is_live:
        raise Conflict("Your claim on {id} has run out. Claim it again.", id=signal.id, reason="lease_expired")
    return lease if is_own else None


def _unfinished(id: str) -> Task:
    signal = find_task(id, "signal")
    if signal.status == "done":
        raise Conflict("{id} was already acknowledged. Take another.", id=signal.id, reason="already_acked")
    if _has_expired(signal):
        raise Conflict("{id} has expired. Take another.", id=signal.id, reason="expired")
    return signal


def _oldest_pending(call: Call, reaching: list[str]) -> Task | None:
    scope, values = in_scope(call)
    held = {lease.subject for lease in Lease.where("kind = 'signal'") if lease.is_live}
    for_me = f"(+assignee IS NULL OR +assignee COLLATE NOCASE IN ({marks(reaching)}))"
    condition = f"kind = 'signal' AND {_UNFINISHED} AND {scope} AND {for_me}"
    found = Task.where(f"{condition} ORDER BY +seq LIMIT ?", clock.now(), *values, *reaching, len(held) + 1)
    return next((signal for signal in found if signal.id not in held), None)


def _cap(lease: Lease, signal: Task) -> None:
    lease.expires_at = min(lease.expires_at, signal.expires_at or lease.expires_at)
    lease.save()


def _has_expired(signal: Task) -> bool:
    return signal.expires_at is not None and signal.expires_at <= clock.now()


def _view(signal: Task) -> SignalView:
    held = leases.claim_of(leases.find("signal", signal.id))
    unfinished: State = "expired" if _has_expired(signal) else "claimed" if held else "pending"
    return SignalView(
        signal.id,
        signal.details,
        "acked" if signal.status == "done" else unfinished,
        signal.assignee and addresses.shown(signal.assignee),
        people.shown(signal.author),
        held,
        project_names()[signal.project_id],
        signal.created_at,
        signal.expires_at,
    )
