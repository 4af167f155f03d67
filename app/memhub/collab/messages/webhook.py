"""Sending notifications on to an address that the user has set."""

import json
from typing import Annotated, Any
from urllib.parse import urlsplit

from msgspec import Struct

from memhub.collab.delivered import (
    WEBHOOK,
    mark_delivered,
)
from memhub.collab.messages.notifications import not_yet_given
from memhub.collab.models import Message, Severity
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import InvalidInput, Unavailable
from memhub.core.inputs import Verbatim
from memhub.core.operation import Effect, operation
from memhub.projects.models import project_names
from memhub.store import local, people

# Kept out of the settings, which agents can read: such an address is often its own password.
_WEBHOOK_VALUE = "webhook"
# Until when the receiver has asked to be left alone.
_PAUSE_VALUE = "webhook_paused_until"
_TIMEOUT_SECONDS, _USUAL_PAUSE_SECONDS = 10, 60
# Discord refuses more than 2,000.
_SUMMARY_LENGTH = 1900


class Webhook(Struct):
    # Only the host is ever shown. None when there is no webhook.
    host: str | None
    severity: str


class Delivered(Struct):
    delivered: list[str]


@operation("notification.webhook", Effect.WRITE, person_only=True)
def set_webhook(
    call: Call,
    url: Annotated[str | None, Verbatim, "Where to POST notifications, or 'off'. Default: the address stays."] = None,
    *,
    severity: Annotated[Severity | None, "The least severity to send. At first: error."] = None,
) -> Webhook:
    """Send notifications to an address of your choice, as JSON."""
    url = (url or "").strip()
    webhook = local.get(_WEBHOOK_VALUE)
    if url:
        local.remove(_PAUSE_VALUE)
    if url.lower() == "off":
        local.remove(_WEBHOOK_VALUE)
    elif url or webhook:
        webhook = {"severity": "error", "since": clock.now()} | (webhook or {})
        changes = {"url": url and _checked(url), "severity": severity}
        local.put(_WEBHOOK_VALUE, webhook | {name: value for name, value in changes.items() if value})
    else:
        raise InvalidInput("There is no webhook yet. Give its address.")
    call.touch("changed", "setting", "webhook")
    return status(call)


@operation("notification.status", Effect.READ)
def status(call: Call) -> Webhook:
    """Show where the webhook leads, and from which severity."""
    webhook = local.get(_WEBHOOK_VALUE)
    return Webhook(urlsplit(webhook["url"]).hostname, webhook["severity"]) if webhook else Webhook(None, "error")


@operation("notification.deliver", Effect.WRITE, lock="manual")
def deliver(call: Call) -> Delivered:
    """Send waiting notifications to the webhook. The app does this itself, and retries for a day."""
    webhook = local.get(_WEBHOOK_VALUE)
    # The device that a notification came from sends it, or every synced one would.
    own = "origin = ? AND created_at >= ?"
    waiting = not_yet_given(WEBHOOK, webhook["severity"], own, local.device_id(), webhook["since"]) if webhook else []
    for message in waiting:
        if (until := local.get(_PAUSE_VALUE, "")) > clock.now():
            raise _paused(webhook["url"], until)
        _post(call, webhook["url"], message)
        with call.transaction():
            mark_delivered(WEBHOOK, [message.id])
    return Delivered([message.id for message in waiting])


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_plain = url.isascii() and url.isprintable() and " " not in url and len(url) <= 2000
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username:
            return url
    except ValueError:
        pass
    raise InvalidInput("That is not a webhook's address. Give one that starts with https:// or http://.")


def _paused(url: str, until: str) -> Unavailable:
    return Unavailable(
        "The webhook at {host} has had too many requests (429). Notifications wait until {time}, and are then sent.",
        host=urlsplit(url).hostname,
        time=until,
    )


def _post(call: Call, url: str, message: Message) -> None:
    import http.client
    import urllib.error
    import urllib.request

    from memhub.system.rate_limits import pause_asked

    class Unredirected(urllib.request.HTTPRedirectHandler):
        def redirect_request(self, *_: Any, **__: Any) -> None:
            """Text goes only to the address that the user gave."""

    summary = f"[{message.severity}] {people.shown(message.author)}: {message.text}"[:_SUMMARY_LENGTH]
    body: dict[str, Any] = {
        "id": message.id,
        "severity": message.severity,
        "author": str(people.shown(message.author)),
        "project": project_names()[message.project_id],
        "task_id": message.task_id,
        "created_at": message.created_at,
        "message": message.text,
        # For Slack and for Discord. In neither may an agent's text summon a whole channel.
        "text": summary.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"),
        "content": summary,
        "allowed_mentions": {"parse": []},
    }
    headers = {"Content-Type": "application/json", "User-Agent": "MemHub"}
    try:
        request = urllib.request.Request(url, json.dumps(body).encode(), headers)
        urllib.request.build_opener(Unredirected).open(request, timeout=_TIMEOUT_SECONDS).close()
    except (OSError, ValueError, http.client.HTTPException) as error:
        if isinstance(error, urllib.error.HTTPError):
            error.close()
            if error.code == http.HTTPStatus.TOO_MANY_REQUESTS:
                until = clock.now(pause_asked(error, _USUAL_PAUSE_SECONDS))
                with call.transaction():
                    local.put(_PAUSE_VALUE, until)
                raise _paused(url, until) from None
        raise Unavailable(
            "The webhook at {host} did not take a notification ({cause}). It will be tried again; check the address.",
            host=urlsplit(url).hostname,
            cause=getattr(error, "code", None) or getattr(error, "reason", type(error).__name__),
        ) from None
