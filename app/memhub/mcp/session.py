"""One client's conversation with the server, apart from how its messages travel."""

import os
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from memhub.core.call import Caller
from memhub.core.errors import HubError, unexpected, unknown
from memhub.core.paths import typed_path
from memhub.hub import Hub
from memhub.mcp import revisions
from memhub.mcp.errors import (
    INTERNAL_ERROR,
    INVALID_PARAMS,
    INVALID_REQUEST,
    METHOD_NOT_FOUND,
    Message,
    ProtocolError,
    as_object,
    error_reply,
)
from memhub.mcp.prompts import get_prompt, list_prompts
from memhub.mcp.tool import Profile, text_result
from memhub.projects.addresses import local_path
from memhub.projects.place import holds, locate

_ROOTS_WAIT_SECONDS = 1.0
_HEARTBEAT_SECONDS = 60
# With no handshake a client cannot say that its roots have changed, so it is asked again after this long.
_ROOTS_KEPT_SECONDS = 60
_CLIENT_IDS = {"codex-mcp-client": "codex", "gemini-cli-mcp-client": "gemini", "copilot-cli": "copilot"}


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
        self._roots_expire_at = 0.0
        self._methods: dict[str, Callable[[Message], Message]] = {
            "initialize": self._initialize,
            "ping": lambda params: {},
            "tools/list": lambda params: {"tools": [tool.listing() for tool in profile.tools]},
            "logging/setLevel": lambda params: {},
            "prompts/list": lambda params: list_prompts(self.run),
            "prompts/get": lambda params: get_prompt(self.run, params),
            # Some clients ask for these unadvertised, and take an error to mean that the server is broken.
            "resources/list": lambda params: {"resources": []},
            "resources/templates/list": lambda params: {"resourceTemplates": []},
        }

    def handle(self, message: Any, is_cancelled: Callable[[], bool] = bool) -> Message | list[Message] | None:
        """The reply to a message or a batch; None for notifications, responses and what has been cancelled."""
        if isinstance(message, list) and message:
            return [reply for item in message if (reply := self._handle_one(item, is_cancelled))] or None
        reply = None if is_cancelled() else self._handle_one(message, is_cancelled)
        return None if is_cancelled() else reply

    def run(
        self,
        name: str,
        arguments: dict[str, Any],
        session: str | None = None,
        call_id: str | None = None,
        is_cancelled: Callable[[], bool] = bool,
    ) -> dict[str, Any]:
        caller = self.caller._replace(
            name=self.caller.name or "mcp", session=session or self.caller.session, call_id=call_id
        )
        return self._hub.call(name, arguments, caller, is_cancelled=is_cancelled)

    def _handle_one(self, message: Any, is_cancelled: Callable[[], bool]) -> Message | None:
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
        return self._reply(id, method, message.get("params"), is_cancelled)

    def _reply(self, id: Any, method: str, params: Any, is_cancelled: Callable[[], bool]) -> Message:
        try:
            result = self._result(method, as_object(params, "params"), is_cancelled)
            return {"jsonrpc": "2.0", "id": id, "result": result}
        except ProtocolError as error:
            return error_reply(id, error.code, str(error), error.data)
        except HubError as error:
            return error_reply(id, INTERNAL_ERROR if error.retryable else INVALID_PARAMS, str(error))
        except Exception as error:  # noqa: BLE001 - the server keeps answering, whatever went wrong
            from memhub.core.logs import log, log_path

            log(self._hub.home, f"MCP {method} failed", error)
            return error_reply(id, INTERNAL_ERROR, str(unexpected(error, log_path(self._hub.home))))

    def _result(self, method: str, params: Message, is_cancelled: Callable[[], bool]) -> Message:
        methods = self._methods | {"tools/call": partial(self._call_tool, is_cancelled=is_cancelled)}
        envelope = None if method == "initialize" else revisions.envelope_of(params)
        if envelope:
            self._meet(envelope.client_info)
            methods["server/discover"] = lambda params: {
                "supportedVersions": revisions.WITHOUT_HANDSHAKE,
                **self._offer(),
            }
        if method not in methods:
            raise ProtocolError(METHOD_NOT_FOUND, f"There is no method '{method[:80]}'.")
        if envelope is None:
            return methods[method](params)
        needs_roots = method == "tools/call" and "roots" in envelope.capabilities and not self._has_roots(params)
        asking = {"resultType": "input_required", "inputRequests": {"roots": {"method": "roots/list"}}}
        return revisions.enveloped(method, asking if needs_roots else methods[method](params))

    def _initialize(self, params: Message) -> Message:
        self._meet(as_object(params.get("clientInfo"), "clientInfo"))
        self._offers_roots = "roots" in as_object(params.get("capabilities"), "capabilities")
        asked = params.get("protocolVersion")
        agreed = asked if asked in revisions.WITH_HANDSHAKE else revisions.WITH_HANDSHAKE[0]
        return {"protocolVersion": agreed, "serverInfo": revisions.SERVER_INFO, **self._offer()}

    def _offer(self) -> Message:
        return {"capabilities": {"tools": {}, "prompts": {}}, "instructions": self._profile.instructions}

    def _meet(self, client_info: Message) -> None:
        self.client_info = client_info
        if not self.caller.name:
            name = str(client_info.get("name") or "mcp")
            self.caller = self.caller._replace(name=_CLIENT_IDS.get(name, name))

    def _has_roots(self, params: Message) -> bool:
        """With no handshake, the call is sent back for them, and comes again with the answer."""
        if "inputResponses" in params:
            self._take_roots(as_object(params["inputResponses"], "inputResponses").get("roots"))
            self._roots_expire_at = time.monotonic() + _ROOTS_KEPT_SECONDS
        return time.monotonic() < self._roots_expire_at

    def _call_tool(self, params: Message, is_cancelled: Callable[[], bool]) -> Message:
        tools = {tool.name: tool for tool in self._profile.tools}
        name = str(params.get("name"))
        if name not in tools:
            raise unknown("tool", name, tools)
        arguments = as_object(params.get("arguments"), "arguments")
        meta = {
            name: value for name, value in as_object(params.get("_meta"), "_meta").items() if isinstance(value, str)
        }
        if not self._roots_known.wait(_ROOTS_WAIT_SECONDS):
            self._roots_known.set()
        # How Codex names its conversation, and Claude Code its call.
        run = partial(
            self.run, session=meta.get("threadId"), call_id=meta.get("claudecode/toolUseId"), is_cancelled=is_cancelled
        )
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


def _local_folder(root: Any) -> str | None:
    """The protocol asks for a `file:` address, and some clients send a bare path."""
    address = root.get("uri") if isinstance(root, dict) else root
    path = typed_path(local_path(address)) if isinstance(address, str) else Path()
    return os.path.realpath(path) if path.is_absolute() and os.path.isdir(path) else None  # noqa: PTH112 - never raises


def _repository_of(folder: str | None) -> str | None:
    place = locate(folder) if folder else None
    return str(place.main) if place and place.git_folder else None
