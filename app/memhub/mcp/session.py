"""One client's conversation with the server, apart from how its messages travel."""

import os
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from memhub import __version__
from memhub.core.call import Caller
from memhub.core.errors import HubError, unexpected, unknown
from memhub.core.paths import typed_path
from memhub.hub import Hub
from memhub.mcp.prompts import get_prompt, list_prompts
from memhub.mcp.tool import Profile, text_result
from memhub.projects.addresses import local_path
from memhub.projects.place import holds, locate

Message = dict[str, Any]

PROTOCOL_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS, INTERNAL_ERROR = (
    -32700,
    -32600,
    -32601,
    -32602,
    -32603,
)
_ROOTS_WAIT_SECONDS = 1.0
_HEARTBEAT_SECONDS = 60
_CLIENT_IDS = {"codex-mcp-client": "codex", "gemini-cli-mcp-client": "gemini", "copilot-cli": "copilot"}


class ProtocolError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def error_reply(id: Any, code: int, message: str) -> Message:
    return {"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}


class Session:
    """An MCP caller is never a person, so what only a person may do is refused here."""

    def __init__(
        self, hub: Hub, profile: Profile, caller: Caller, send: Callable[[Message], None] | None = None
    ) -> None:
        """A caller with no name takes the client's own. `send` carries our requests, where the transport can."""
        self.caller = self._start = caller._replace(is_person=False, repository=_repository_of(caller.folder))
        self.client_info: dict[str, Any] | None = None
        self._hub, self._profile, self._send = hub, profile, send
        self._roots_asked = 0
        self._offers_roots = False
        self._last_heartbeat = time.monotonic()
        self._roots_known = threading.Event()
        self._roots_known.set()
        self._methods: dict[str, Callable[[Message], Message]] = {
            "initialize": self._initialize,
            "ping": lambda params: {},
            "tools/list": lambda params: {"tools": [tool.listing() for tool in profile.tools]},
            "tools/call": self._call_tool,
            "logging/setLevel": lambda params: {},
            "prompts/list": lambda params: list_prompts(self.run),
            "prompts/get": lambda params: get_prompt(self.run, params),
            # Some clients ask for these unadvertised, and take an error to mean that the server is broken.
            "resources/list": lambda params: {"resources": []},
            "resources/templates/list": lambda params: {"resourceTemplates": []},
        }

    def handle(self, message: Any) -> Message | list[Message] | None:
        """The reply to a message or a batch; None for notifications and responses."""
        if isinstance(message, list) and message:
            return [reply for item in message if (reply := self._handle_one(item))] or None
        return self._handle_one(message)

    def run(
        self, name: str, arguments: dict[str, Any], session: str | None = None, call_id: str | None = None
    ) -> dict[str, Any]:
        caller = self.caller._replace(
            name=self.caller.name or "mcp", session=session or self.caller.session, call_id=call_id
        )
        return self._hub.call(name, arguments, caller)

    def _handle_one(self, message: Any) -> Message | None:
        if not isinstance(message, dict):
            return error_reply(None, INVALID_REQUEST, "A message must be a JSON object with a method.")
        id, method = message.get("id"), message.get("method")
        if method is None and ("result" in message or "error" in message):
            if id == self._roots_request_id():
                self._take_roots(message.get("result"))
            return None
        has_valid_id = isinstance(id, str | int | float) and not isinstance(id, bool)
        if not isinstance(method, str) or ("id" in message and not has_valid_id):
            text = "A request needs a method, and an id that is a string or a number."
            return error_reply(id if has_valid_id else None, INVALID_REQUEST, text)
        if "id" not in message:
            if method in ("notifications/initialized", "notifications/roots/list_changed"):
                self._ask_for_roots()
            return None
        return self._reply(id, method, message.get("params"))

    def _reply(self, id: Any, method: str, params: Any) -> Message:
        try:
            if method not in self._methods:  # For `server/discover`, this makes clients initialize at once.
                raise ProtocolError(METHOD_NOT_FOUND, f"There is no method '{method[:80]}'.")
            return {"jsonrpc": "2.0", "id": id, "result": self._methods[method](_object(params, "params"))}
        except ProtocolError as error:
            return error_reply(id, error.code, str(error))
        except HubError as error:
            return error_reply(id, INTERNAL_ERROR if error.retryable else INVALID_PARAMS, str(error))
        except Exception as error:  # noqa: BLE001 - the server keeps answering, whatever went wrong
            from memhub.core.logs import log, log_path

            log(self._hub.home, f"MCP {method} failed", error)
            return error_reply(id, INTERNAL_ERROR, str(unexpected(error, log_path(self._hub.home))))

    def _initialize(self, params: Message) -> Message:
        self.client_info = _object(params.get("clientInfo"), "clientInfo")
        self._offers_roots = "roots" in _object(params.get("capabilities"), "capabilities")
        if not self.caller.name:
            name = str(self.client_info.get("name") or "mcp")
            self.caller = self.caller._replace(name=_CLIENT_IDS.get(name, name))
        asked = params.get("protocolVersion")
        return {
            "protocolVersion": asked if asked in PROTOCOL_VERSIONS else PROTOCOL_VERSIONS[0],
            "capabilities": {"tools": {}, "prompts": {}},
            "serverInfo": {"name": "memhub", "title": "MemHub", "version": __version__},
            "instructions": self._profile.instructions,
        }

    def _call_tool(self, params: Message) -> Message:
        tools = {tool.name: tool for tool in self._profile.tools}
        name = str(params.get("name"))
        if name not in tools:
            raise unknown("tool", name, tools)
        arguments = _object(params.get("arguments"), "arguments")
        meta = {name: value for name, value in _object(params.get("_meta"), "_meta").items() if isinstance(value, str)}
        if not self._roots_known.wait(_ROOTS_WAIT_SECONDS):
            self._roots_known.set()
        # How Codex names its conversation, and Claude Code its call.
        run = partial(self.run, session=meta.get("threadId"), call_id=meta.get("claudecode/toolUseId"))
        try:
            if self.caller.process and time.monotonic() - self._last_heartbeat >= _HEARTBEAT_SECONDS:
                self._last_heartbeat = time.monotonic()
                run("agent.heartbeat", {})
            return tools[name].call(run, arguments)
        except HubError as error:
            return text_result(f"{error} ({error.code}{', retryable' if error.retryable else ''})", is_error=True)

    def _ask_for_roots(self) -> None:
        if self._offers_roots and self._send:
            self._roots_known.clear()
            self._roots_asked += 1
            self._send({"jsonrpc": "2.0", "id": self._roots_request_id(), "method": "roots/list"})

    def _roots_request_id(self) -> str:
        """Only the answer to the latest request counts."""
        return f"memhub-roots-{self._roots_asked}"

    def _take_roots(self, result: Any) -> None:
        """An editor may start the server anywhere, so its workspace counts for more than our folder."""
        roots = result.get("roots") if isinstance(result, dict) else None
        folders = list(dict.fromkeys(filter(None, map(_local_folder, roots if isinstance(roots, list) else ()))))
        start = self._start.folder
        if not folders or (start and any(holds(Path(folder), Path(start)) for folder in folders)):
            folder, repository = start, self._start.repository
        else:
            folder = folders[0] if len(folders) == 1 else None
            repository = _repository_of(folder)
        several = tuple(folders) if len(folders) > 1 else ()
        self.caller = self.caller._replace(folder=folder, repository=repository, roots=several)
        self._roots_known.set()


def _object(value: Any, name: str) -> Message:
    if value is None or isinstance(value, dict):
        return value or {}
    raise ProtocolError(INVALID_PARAMS, f"'{name}' must be a JSON object.")


def _local_folder(root: Any) -> str | None:
    """The protocol asks for a `file:` address, and some clients send a bare path."""
    address = root.get("uri") if isinstance(root, dict) else root
    path = typed_path(local_path(address)) if isinstance(address, str) else Path()
    return os.path.realpath(path) if path.is_absolute() and os.path.isdir(path) else None  # noqa: PTH112 - never raises


def _repository_of(folder: str | None) -> str | None:
    place = locate(folder) if folder else None
    return str(place.main) if place and place.git_folder else None
