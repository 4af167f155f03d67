"""`/mcp`: MCP over Streamable HTTP.

The server keeps no sessions, so none can pile up and a restart drops no client. All that it must remember of a
client is its name, and the session id carries that.
"""

import json
import re
from base64 import b64decode
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote

from flask import Blueprint, Response, g, request

from memhub.core.call import Caller
from memhub.core.errors import HubError
from memhub.core.ids import new_id
from memhub.core.limits import parse_json
from memhub.mcp import revisions
from memhub.mcp.cancelling import UnderWay
from memhub.mcp.errors import (
    HEADER_MISMATCH,
    INVALID_PARAMS,
    INVALID_REQUEST,
    METHOD_NOT_FOUND,
    PARSE_ERROR,
    UNSUPPORTED_VERSION,
    Message,
    error_reply,
)
from memhub.mcp.profiles import load_profile
from memhub.mcp.session import Session
from memhub.web.context import resident

routes = Blueprint("mcp", __name__)

_SESSION_HEADER = "Mcp-Session-Id"
_STATUSES: dict[Any, int] = {INVALID_REQUEST: 400, INVALID_PARAMS: 400, UNSUPPORTED_VERSION: 400, METHOD_NOT_FOUND: 404}
_UNDER_WAY = UnderWay()


@routes.route("/mcp", methods=["GET", "DELETE"])
def refuse_streams() -> Response:
    """405 is how the protocol says that there is no stream to open and no session to end."""
    response = _json(error_reply(None, INVALID_REQUEST, "Send MCP messages to this address with POST."), 405)
    response.headers["Allow"] = "POST"
    return response


@routes.post("/mcp")
def exchange() -> Response:
    try:
        message = parse_json(request.get_data())
    except HubError as error:
        return _json(error_reply(None, PARSE_ERROR, str(error)), 400)
    is_opening = isinstance(message, dict) and message.get("method") == "initialize"
    named = None if is_opening else revisions.version_named(message)
    if not is_opening and (refusal := _check_headers(message, named)):
        return _json(refusal, 400)

    session = Session(resident().hub, load_profile(request.args.get("profile", "default")), _caller())
    # With a handshake, a client cancels by a notification. Without one, it closes the connection.
    client = f"{g.caller.name} {request.headers.get(_SESSION_HEADER) or new_id()}"
    has_gone = request.environ.get("waitress.client_disconnected", bool) if named else bool
    _UNDER_WAY.notice(message, client)
    with _UNDER_WAY.during(message, client) as cancelled:
        reply = session.handle(message, lambda: cancelled.is_set() or has_gone())
    if reply is None:
        return Response(status=202)
    code = reply.get("error", {}).get("code") if isinstance(reply, dict) else None
    response = _json(reply, _STATUSES.get(code, 200) if named or code == INVALID_REQUEST else 200)
    if is_opening and "result" in reply:
        response.headers[_SESSION_HEADER] = f"{new_id()}.{quote(session.caller.tidied().name, safe='')}"
    return response


def _check_headers(message: Any, named: Any) -> Message | None:
    """The refusal, if they name a version that we do not speak, or say other than the body does."""
    headers, id = request.headers, message.get("id") if isinstance(message, dict) else None
    version = headers.get("Mcp-Protocol-Version", revisions.WITH_HANDSHAKE[0])
    if named is None:
        if version in revisions.WITH_HANDSHAKE or (version in revisions.WITHOUT_HANDSHAKE and id is None):
            return None
        spoken = ", ".join((*revisions.WITHOUT_HANDSHAKE, *revisions.WITH_HANDSHAKE))
        text = f"This server speaks the protocol versions {spoken}. Name one in '_meta', or initialize to agree on one."
        return error_reply(id, INVALID_PARAMS if version in revisions.WITHOUT_HANDSHAKE else INVALID_REQUEST, text)
    name = headers.get("Mcp-Name", "")
    if encoded := re.fullmatch(r"=\?base64\?(.*)\?=", name):
        with suppress(ValueError):
            name = b64decode(encoded[1]).decode()
    is_named_alike = message.get("method") not in ("tools/call", "prompts/get") or name == message["params"].get("name")
    if (version, headers.get("Mcp-Method")) == (named, message.get("method")) and is_named_alike:
        return None
    return error_reply(id, HEADER_MISMATCH, "The headers name another version, method or tool than the body does.")


def _caller() -> Caller:
    """An agent's token names its holder. With the owner's, the client goes by the name that it gave."""
    conversation, _, given_name = request.headers.get(_SESSION_HEADER, "").partition(".")
    name = unquote(given_name) if g.caller.is_person else g.caller.name
    return Caller(name, "mcp", folder=request.args.get("folder") or None, session=conversation or None)


def _json(reply: Any, status: int) -> Response:
    return Response(json.dumps(reply, ensure_ascii=False).encode(errors="replace"), status, mimetype="application/json")
