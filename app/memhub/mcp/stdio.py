"""MCP over standard input and output: one JSON message a line, always UTF-8."""

import json
import os
import queue
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, BinaryIO

from memhub.core.call import Caller
from memhub.core.errors import HubError
from memhub.core.limits import MAX_REQUEST_BYTES, parse_json
from memhub.hub import Hub
from memhub.mcp.actions import action_of
from memhub.mcp.cancelling import UnderWay
from memhub.mcp.errors import PARSE_ERROR, error_reply
from memhub.mcp.session import Session
from memhub.mcp.tool import Profile
from memhub.system.process_ids import host_process, own_process

_PARENT_CHECK_SECONDS = 1.0
_STOP = object()
_STD_INPUT_HANDLE = -10


class StdioServer:
    """The reading thread answers what is instant. Tool calls run in order on a worker, and may wait for the lock.

    One that waits for another agent's answer gets a thread of its own when its turn comes.
    """

    def __init__(self, hub: Hub, profile: Profile, caller: Caller, output: BinaryIO) -> None:
        self._hub, self._output = hub, output
        self._session = Session(hub, profile, caller, self._send)
        self._output_lock = threading.Lock()
        self._calls: queue.Queue[Any] = queue.Queue(maxsize=256)
        self._under_way = UnderWay()
        self._handshake = threading.Thread(target=self._record_handshake, daemon=True)

    def serve(self, source: BinaryIO) -> None:
        worker = threading.Thread(target=self._work, daemon=True)
        worker.start()
        for line in _lines(source):
            self._receive(line)
        self._calls.put(_STOP)
        worker.join()
        if self._handshake.ident:
            self._handshake.join(3)

    def _receive(self, line: bytes) -> None:
        try:
            message = parse_json(line)
        except HubError as error:
            self._send(error_reply(_salvage_id(line), PARSE_ERROR, str(error)))
            return
        method = message.get("method") if isinstance(message, dict) else None
        if method == "tools/call" or isinstance(message, list):
            self._calls.put((message, self._under_way.begin(message)))
        else:
            self._under_way.notice(message)
            self._answer(message)
        # Only now, so that opening the store never delays the list of tools.
        if (
            method in ("tools/list", "tools/call")
            and self._session.client_info is not None
            and not self._handshake.ident
        ):
            self._handshake.start()

    def _work(self) -> None:
        waiting: list[threading.Thread] = []
        while (call := self._calls.get()) is not _STOP:
            if _waits(call[0]):
                waiting = [*filter(threading.Thread.is_alive, waiting), threading.Thread(target=self._wait, args=call)]
                waiting[-1].start()
            else:
                self._call(*call)
        for thread in waiting:
            thread.join()

    def _wait(self, message: Any, cancelled: threading.Event) -> None:
        with closing(self._hub):
            self._call(message, cancelled)

    def _call(self, message: Any, cancelled: threading.Event) -> None:
        reply = self._session.handle(message, cancelled.is_set)
        self._under_way.end(message)  # First, since the client may use the id again once it is answered.
        if reply is not None:
            self._send(reply)

    def _answer(self, message: Any) -> None:
        if (reply := self._session.handle(message)) is not None:
            self._send(reply)

    def _send(self, message: Any) -> None:
        text = json.dumps(message, ensure_ascii=False, separators=(",", ":"))
        with self._output_lock, suppress(OSError, ValueError):  # A client that has gone needs no answer.
            self._output.write(text.encode(errors="replace") + b"\n")
            self._output.flush()

    def _record_handshake(self) -> None:
        version = str((self._session.client_info or {}).get("version", ""))[:40]
        with suppress(HubError):  # A failing store is reported by the first tool call.
            self._session.run("client.seen", {"version": version})
        self._hub.close()


def serve(hub: Hub, profile: Profile, caller: Caller) -> None:
    # The protocol gets its own copy of the pipe, so that nothing a library prints can corrupt it.
    output = os.fdopen(os.dup(1), "wb")
    with suppress(OSError):
        os.dup2(2, 1)
    threading.Thread(target=_exit_with_client, args=(os.getppid(),), daemon=True).start()
    caller = caller._replace(process=own_process(), host=host_process())
    with suppress(KeyboardInterrupt, BrokenPipeError), output:
        StdioServer(hub, profile, caller, output).serve(_own_input())


def _own_input() -> BinaryIO:
    """On Windows, loading NumPy touches standard input, and would wait for our pending read. So ours is a copy."""
    source = os.fdopen(os.dup(0), "rb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        ctypes.windll.kernel32.SetStdHandle(_STD_INPUT_HANDLE, ctypes.c_void_p(msvcrt.get_osfhandle(0)))
    return source


def _waits(message: Any) -> bool:
    params = message.get("params") if isinstance(message, dict) else None
    arguments = params.get("arguments") if isinstance(params, dict) else None
    return isinstance(arguments, dict) and action_of(arguments) == "ask"


def _lines(source: BinaryIO) -> Iterator[bytes]:
    """Each line that is not blank. Of one past the limit, only the start and the end are ever in memory."""
    while line := source.readline(MAX_REQUEST_BYTES + 1):
        rest, tail = line, b""
        while rest and not rest.endswith(b"\n"):
            rest = source.readline(65536)
            tail = (tail + rest)[-200:]
        if line.strip():
            yield line + tail


def _salvage_id(line: bytes) -> Any:
    """The id of an unreadable request, where it stands first or last, so that its sender does not wait for ever."""
    value = rb'"id"\s*:\s*(-?\d{1,18}|"[\w.:-]{1,80}")'
    found = re.match(rb"\s*\{[^{]*?" + value, line[:300]) or re.search(
        rb"\}\s*,[^{}]*?" + value + rb"[^{}]*\}\s*$", line[-200:]
    )
    with suppress(ValueError):
        return json.loads(found[1]) if found else None
    return None


def _exit_with_client(parent: int) -> None:
    """A client can die while a child of its own keeps our input open."""
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error, OSError):
            # Launchers stand between us and the client, and they wait for us.
            ours = {os.path.normcase(path) for path in (sys.executable, sys.argv[0], f"{sys.argv[0]}.exe")}
            client = next((p for p in psutil.Process().parents() if os.path.normcase(p.exe()) not in ours), None)
            if client:
                client.wait()
                os._exit(0)
    else:
        while os.getppid() == parent:
            time.sleep(_PARENT_CHECK_SECONDS)
        os._exit(0)
