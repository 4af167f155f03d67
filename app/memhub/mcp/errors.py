"""JSON-RPC's errors."""

from typing import Any

Message = dict[str, Any]

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND = -32700, -32600, -32601
INVALID_PARAMS, INTERNAL_ERROR, HEADER_MISMATCH, UNSUPPORTED_VERSION = -32602, -32603, -32020, -32022


class ProtocolError(Exception):
    def __init__(self, code: int, message: str, data: Message | None = None) -> None:
        super().__init__(message)
        self.code, self.data = code, data


def error_reply(id: Any, code: int, message: str, data: Message | None = None) -> Message:
    return {"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message} | ({"data": data} if data else {})}


def as_object(value: Any, name: str) -> Message:
    if value is None or isinstance(value, dict):
        return value or {}
    raise ProtocolError(INVALID_PARAMS, f"'{name}' must be a JSON object.")
