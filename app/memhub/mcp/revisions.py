"""The protocol's revisions. Since 2026-07-28 there is no handshake: each request says what one used to."""

from typing import Any, NamedTuple

from memhub import __version__
from memhub.mcp.errors import INVALID_PARAMS, UNSUPPORTED_VERSION, Message, ProtocolError, as_object

WITH_HANDSHAKE = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
WITHOUT_HANDSHAKE = ("2026-07-28",)
SERVER_INFO = {"name": "memhub", "title": "MemHub", "version": __version__}
_PREFIX = "io.modelcontextprotocol/"
# How long each answer may be kept, in milliseconds. The user can add a prompt at any time.
_LIFETIMES = {
    **dict.fromkeys(("server/discover", "tools/list", "resources/list", "resources/templates/list"), 3_600_000),
    "prompts/list": 0,
}


class Envelope(NamedTuple):
    client_info: Message
    capabilities: Message


def version_named(message: Any) -> Any:
    """None for a request of a revision with a handshake."""
    params = message.get("params") if isinstance(message, dict) else None
    meta = params.get("_meta") if isinstance(params, dict) else None
    return meta.get(f"{_PREFIX}protocolVersion") if isinstance(meta, dict) else None


def envelope_of(params: Message) -> Envelope | None:
    if (version := version_named({"params": params})) is None:
        return None
    meta = params["_meta"]
    if not isinstance(version, str) or f"{_PREFIX}clientCapabilities" not in meta:
        raise ProtocolError(INVALID_PARAMS, "'_meta' needs the protocol's version, and the client's capabilities.")
    if version not in WITHOUT_HANDSHAKE:
        data = {"supported": [*WITHOUT_HANDSHAKE, *WITH_HANDSHAKE], "requested": version[:40]}
        raise ProtocolError(UNSUPPORTED_VERSION, "This server does not speak that version without a handshake.", data)
    return Envelope(*(as_object(meta.get(f"{_PREFIX}{name}"), name) for name in ("clientInfo", "clientCapabilities")))


def enveloped(method: str, result: Message) -> Message:
    kept = {"ttlMs": _LIFETIMES[method], "cacheScope": "private"} if method in _LIFETIMES else {}
    return {"resultType": "complete", "_meta": {f"{_PREFIX}serverInfo": SERVER_INFO}} | kept | result
