"""Messages to the user that should interrupt."""

from typing import Annotated, Any

from memhub.collab import fields
from memhub.collab.delivered import (
    NOT_DELIVERED,
    TRAY,
    mark_delivered,
)
from memhub.collab.messages.send import post
from memhub.collab.messages.views import Messages, MessageView, Reader
from memhub.collab.models import SEVERITIES, Message, Severity, find_task
from memhub.core import clock
from memhub.core.call import PERSON, Call
from memhub.core.operation import AllProjects, Effect, Limit, operation
from memhub.store import local
from memhub.store.records import in_scope, marks

_FRESH_SECONDS = 86400
_BATCH = 20


@operation("notification.send", Effect.WRITE, scoped=True)
def send(
    call: Call,
    text: Annotated[str, "What the user should know."],
    *,
    severity: Annotated[Severity, "How much it matters."] = "info",
    task: Annotated[str | None, "The id of the task that it is about."] = None,
) -> MessageView:
    """Notify the user. It waits on Home, and if it is severe enough it also reaches the tray and the webhook."""
    message = Message(project_id=call.scope.project_id, kind="notification", severity=severity, recipient=PERSON)
    message.text, message.task_id = fields.required("text", text), find_task(task).id if task else None
    return Reader(call).view(post(call, message))


@operation("notification.list", Effect.READ, scoped=True)
def list_notifications(call: Call, *, all_projects: AllProjects = False, limit: Limit = 20) -> Messages:
    """List notifications, newest first."""
    scope, values = in_scope(call, all_projects)
    condition = f"severity IN ({marks(SEVERITIES)}) AND {scope} AND archived_at IS NULL"
    order = "ORDER BY +created_at DESC, seq DESC LIMIT ?"
    return Reader(call).views(Message.where(f"{condition} {order}", *SEVERITIES, *values, limit))


@operation("notification.pop", Effect.WRITE, lock="manual", internal=True)
def pop(call: Call) -> Messages:
    """The notifications that the tray has not yet shown and the user has not read."""
    least = local.setting("notifications.tray")
    waiting = [] if least == "off" else not_yet_given(TRAY, least, NOT_DELIVERED, PERSON)
    if not waiting:
        return Messages([])
    with call.transaction():
        mark_delivered(TRAY, (message.id for message in waiting))
        return Reader(call).views(waiting)


def not_yet_given(reader: str, least: Severity, condition: str, *values: Any) -> list[Message]:
    severities = SEVERITIES[SEVERITIES.index(least) :]
    return Message.where(
        f"severity IN ({marks(severities)}) AND created_at > ? AND {NOT_DELIVERED} AND {condition} "
        f"AND archived_at IS NULL ORDER BY +created_at, seq LIMIT {_BATCH}",
        *severities,
        clock.now(-_FRESH_SECONDS),
        reader,
        *values,
    )
