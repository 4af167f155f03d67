"""Policy's tables. They stay on this device, so that no import or sync can bring a right."""

from typing import Any, Literal

import peewee

from memhub.core import clock
from memhub.store.records import LocalRow, json_field, worded_field

Decision = Literal["allow", "ask", "deny"]


class PolicyRule(LocalRow):
    actor = peewee.TextField()
    scope = peewee.TextField(default="all")
    operation = peewee.TextField()
    decision = peewee.TextField()
    priority = peewee.IntegerField()
    pack = peewee.TextField(null=True)
    reason = peewee.TextField(default="")


class Refusal(LocalRow):
    """A request that policy stopped. It keeps none of the request's text."""

    actor = peewee.TextField()
    operation = peewee.TextField()
    decision = peewee.TextField()
    rule_id = peewee.TextField(null=True)
    because: str = worded_field()
    because_wording: dict[str, Any] | None = json_field(null=True)


class Approval(LocalRow):
    kind = peewee.TextField()
    status = peewee.TextField(default="requested")
    # A digest of exactly what is asked for. An approval covers nothing else.
    fingerprint = peewee.TextField()
    subject = peewee.TextField()
    reason: str = worded_field(default="")
    reason_wording: dict[str, Any] | None = json_field(null=True)
    payload: dict[str, Any] = json_field(default=dict)
    requester = peewee.TextField()
    task_id = peewee.TextField(null=True)
    expires_at = peewee.TextField(null=True)
    decided_by = peewee.TextField(null=True)
    decided_at = peewee.TextField(null=True)
    note = peewee.TextField(default="")
    used_at = peewee.TextField(null=True)

    @property
    def current_status(self) -> str:
        """Its status, with expiry judged now."""
        return "expired" if self.expires_at and self.expires_at <= clock.now() else str(self.status)

    @property
    def is_granted(self) -> bool:
        return self.current_status in ("approved", "waived") and not self.used_at
