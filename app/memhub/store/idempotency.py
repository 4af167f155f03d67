"""A write that is sent again with the same key lands once.

A record is saved in the write's own transaction. It holds two digests and the result's outline, which is its
ids, times, numbers and flags, and never its text: so forgetting is complete. A repeat gets that outline, filled in
from the records as they are now.
"""

import hmac
import json
import time
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import Conflict, HubError, InvalidInput
from memhub.core.ids import ID_LENGTH
from memhub.store.database import sql

KEPT_SECONDS = 7 * 86400
_WAIT_SECONDS = 3
_MAX_REFILLED = 20

# The present state of a record, given its type and id; empty if there is none to show.
Show = Callable[[str, str], dict[str, Any]]


class Repeated(Exception):
    """The write has already landed."""

    def __init__(self, record: "IdempotencyRecord") -> None:
        self.record = record


class IdempotencyRecord:
    def __init__(self, call: Call, key: str, operation: str, values: Mapping[str, Any]) -> None:
        secret = json.dumps([call.caller.name, key]).encode()
        request = msgspec.json.encode([operation, values], order="sorted")
        self._key = hmac.digest(secret, b"key", "sha256").hex()
        self._fingerprint = hmac.digest(secret, request, "sha256").hex()
        self._is_mine = False

    def check(self) -> None:
        row = (
            None if self._is_mine else sql("SELECT fingerprint FROM write_receipt WHERE key = ?", self._key).fetchone()
        )
        if row and row[0] != self._fingerprint:
            raise InvalidInput("That idempotency key was used for a different request. Give each request its own.")
        if row:
            raise Repeated(self)

    def begin(self, call: Call) -> None:
        """Under the lock, with the first changes of a write that has more to do before it answers."""
        if not self._is_mine:
            ids = json.dumps([touch.record_id for touch in call.touches if touch.record_id][:_MAX_REFILLED])
            sql("DELETE FROM write_receipt WHERE created_at < ?", clock.now(-KEPT_SECONDS))
            sql(
                "INSERT OR IGNORE INTO write_receipt VALUES (?, ?, ?, ?, NULL)",
                self._key,
                self._fingerprint,
                clock.now(),
                ids,
            )
            self._is_mine = True

    def finish(self, call: Call, result: Any) -> None:
        """Under the lock."""
        self.begin(call)
        sql("UPDATE write_receipt SET outline = ? WHERE key = ?", json.dumps(_outline(result)), self._key)

    def replay(self, show: Show) -> dict[str, Any]:
        deadline = time.monotonic() + _WAIT_SECONDS
        while True:
            ids, outline = sql("SELECT record_ids, outline FROM write_receipt WHERE key = ?", self._key).fetchone()
            if outline is not None:
                answer: dict[str, Any] = _refill(json.loads(outline), show)
                return answer
            if time.monotonic() > deadline:
                raise Conflict(
                    "A request with this key has already changed {ids}, and is still running or was cut short. "
                    "Look at those before you send it under a new key.",
                    ids=json.loads(ids),
                )
            time.sleep(0.02)


def _outline(value: Any) -> Any:
    if isinstance(value, msgspec.Struct):
        names = zip(value.__struct_encode_fields__, msgspec.structs.astuple(value), strict=True)
        return {name: _outline(item) for name, item in names}
    if isinstance(value, list | tuple):
        return [kept for item in value if (kept := _outline(item)) != ""]
    if isinstance(value, str):
        return value if clock.STAMP.fullmatch(value) or _record_type(value) else ""
    return value if value is None or isinstance(value, int | float) else {}  # A dict's keys may be users' text.


def _refill(outline: Any, show: Show) -> Any:
    if isinstance(outline, list):
        return [_refill(item, show) for item in outline[:_MAX_REFILLED]] + outline[_MAX_REFILLED:]
    if not isinstance(outline, dict):
        return outline
    try:
        record_type = _record_type(outline.get("id"))
        now = show(record_type, outline["id"]) if record_type else {}
    except HubError:  # It has been deleted since.
        now = {}
    return {name: now[name] if name in now else _refill(item, show) for name, item in outline.items()}


def _record_type(id: Any) -> str | None:
    if not isinstance(id, str) or len(id) != ID_LENGTH:
        return None
    row = sql("SELECT record_type FROM revision WHERE record_id = ? LIMIT 1", id).fetchone()
    return row[0] if row else None
