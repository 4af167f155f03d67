"""`GET /api/events`: each change as a server-sent event, resumable from the last one seen."""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

from flask import Response, current_app, g, request
from msgspec import Meta

from memhub.core.call import Caller
from memhub.core.errors import HubError, Unavailable
from memhub.core.inputs import Parameter
from memhub.resident.service import Resident
from memhub.web.context import call, resident
from memhub.web.guard import token_holder

# Each stream keeps one of the server's threads, so most of them must stay free for requests.
MAX_STREAMS = 8
# Writing is the only way to learn that a reader has gone, and so to free its place.
_HEARTBEAT_SECONDS = 2
_FAR_FUTURE = 2**53
AFTER = Parameter("after", Annotated[int, Meta(ge=0, le=_FAR_FUTURE)], "Start after the change with this number.", None)


def open_stream() -> Response:
    given = request.headers.get("Last-Event-ID") or request.args.get("after")
    after = AFTER.convert(given) if given else None
    latest = call("activity.since", after=_FAR_FUTURE)["latest"]
    places = current_app.extensions.setdefault("memhub.streams", threading.BoundedSemaphore(MAX_STREAMS))
    if not places.acquire(blocking=False):
        raise Unavailable("There are already {limit} event streams open. Close one and try again.", limit=MAX_STREAMS)
    # A number from the future belongs to a store that has since been restored.
    ready = {"seq": latest if after is None else min(after, latest), "resumed": after is not None and after <= latest}
    response = Response(_follow(resident(), g.caller, g.get("agent_token"), ready), mimetype="text/event-stream")
    response.call_on_close(places.release)
    return response


def _follow(app: Resident, caller: Caller, agent_token: str | None, ready: dict[str, Any]) -> Iterator[str]:
    yield _event("ready", ready)
    seen = ready["seq"]
    with suppress(HubError):  # The reader reconnects, and is then told what is wrong.
        while not app.changes.is_stopped:
            commits = app.changes.position.commits
            changes = app.hub.call("activity.since", {"after": seen}, caller)["changes"]
            # Checked after the read, so that nothing written since a revocation can be in what is sent.
            if agent_token is not None and not token_holder(app.hub, agent_token):
                return
            if changes:
                seen = changes[-1]["seq"]
                yield "".join(_event("change", change) for change in changes)
            else:
                yield ":\n\n"
                app.changes.wait(commits, _HEARTBEAT_SECONDS)


def _event(name: str, data: dict[str, Any]) -> str:
    return f"event: {name}\nid: {data['seq']}\ndata: {json.dumps(data)}\n\n"
