"""Leases: one holder at a time, for a while. Nothing has to run for one to lapse, since that is judged on reading."""

import json
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from memhub.collab.models import Holder, Lease, Presence, Task
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict
from memhub.store.database import sql

# The kind of a task's lease that a move has ended.
SET_ASIDE = "ended"


class Claim(Struct):
    holder: str
    # The holder's conversation, as the address of a message.
    address: str
    created_at: str
    expires_at: str


def claim_of(lease: Lease | None) -> Claim | None:
    if lease is None or not lease.is_live:
        return None
    return Claim(lease.name, lease.holder.address, lease.created_at, lease.expires_at)


def find(kind: str, subject: str) -> Lease | None:
    """The lease on a task or a signal, even a lapsed one."""
    return next(iter(Lease.where("kind = ? AND subject = ?", kind, subject)), None)


def on_tasks(tasks: Sequence[Task]) -> dict[str, Lease]:
    """By the task's id, even lapsed ones."""
    ids = json.dumps([task.id for task in tasks])
    found = Lease.where("kind IN ('task', 'signal') AND subject IN (SELECT value FROM json_each(?))", ids)
    return {lease.subject: lease for lease in found}


def take(call: Call, presence: Presence, kind: str, subject: str, seconds: int) -> Lease:
    """Win the lease on a task or a signal, or renew one's own."""
    before = find(kind, subject)
    if (
        before
        and before.is_live
        and before.holder != presence.holder
        and not before.holder.has_started(presence.holder)
    ):
        raise held_by_another(before, presence.holder)
    lease = draft(call, presence, kind, subject, seconds)
    if before and before.holder == presence.holder:
        lease.created_at = before.created_at
    end(kind, subject)
    lease.seq = lease.insert_row()
    return lease


def draft(call: Call, presence: Presence, kind: str, subject: str, seconds: int) -> Lease:
    return Lease(
        kind=kind,
        subject=subject,
        name=presence.name,
        session=presence.conversation,
        process=presence.process,
        root=call.scope.root or presence.root,
        seconds=seconds,
        expires_at=clock.now(seconds),
    )


def end(kind: str, subject: str) -> None:
    sql("DELETE FROM lease WHERE kind = ? AND subject = ?", kind, subject)


def set_aside(kind: str, subject: str) -> None:
    """End a lease. A task's last one is kept, so that undoing the move can give it back."""
    if kind == "task":
        sql("UPDATE OR REPLACE lease SET kind = ? WHERE kind = 'task' AND subject = ?", SET_ASIDE, subject)
    else:
        end(kind, subject)


def give_back(task_id: str, name: str | None) -> None:
    """Restore the lease that was set aside, if it is this holder's. It runs out when it would have."""
    sql(
        "UPDATE OR IGNORE lease SET kind = 'task' WHERE kind = ? AND subject = ? AND name = ?", SET_ASIDE, task_id, name
    )


def renew(presence: Presence) -> None:
    """Give a holder its full time again on each task that nobody has taken over."""
    holder = "name = ? AND session = ?"
    for seq, seconds in sql(
        f"SELECT seq, seconds FROM lease WHERE {holder} AND +kind = 'task'", *presence.holder
    ).fetchall():
        sql("UPDATE lease SET expires_at = ? WHERE seq = ?", clock.now(seconds), seq)
    process = "coalesce(?, CASE WHEN is_automatic THEN ? END)"
    sql(f"UPDATE lease SET process = {process} WHERE {holder}", presence.process, presence.host, *presence.holder)


def held_by_another(lease: Lease, asker: Holder) -> Conflict:
    details = {
        "id": lease.subject,
        "holder": lease.name,
        "address": lease.holder.address,
        "until": local_time(lease.expires_at),
        # A model has no clock.
        "minutes": max(round(-clock.seconds_since(lease.expires_at) / 60), 1),
        "expires_at": lease.expires_at,
        "reason": "claimed_by_other",
    }
    if lease.name == asker.name:
        return Conflict(
            "{id} is held by another conversation of {holder} until {until} ({minutes} min from now). "
            "Take other work, or message {address}.",
            **details,
        )
    return Conflict(
        "{id} is held by {holder} until {until} ({minutes} min from now). Take other work, or message {address}.",
        **details,
    )


def local_time(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone().isoformat(" ", "seconds")
