"""Running a program within limits of time and output, and leaving nothing of it behind."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal, NamedTuple

import psutil

from memhub.core.call import AGENT_VARIABLE, RUN_VARIABLE
from memhub.core.paths import Home
from memhub.core.redaction import mask_secrets
from memhub.system.git import git_environment
from memhub.system.processes import NO_CONSOLE_WINDOW

MAX_OUTPUT_BYTES = 8 * 1024 * 1024
_POLL_SECONDS = 0.25
_GRACE_SECONDS = 2
# Output is masked and logged by whole lines, or when a line has grown this long.
_LONGEST_LINE = 256 * 1024

Stop = Literal["timeout", "silent", "too_much_output", "cancelled"]


class Finished(NamedTuple):
    # None if it had to be stopped.
    status: int | None
    stopped: Stop | None
    output: str
    errors: str


class Watch(NamedTuple):
    seconds: float
    silent_seconds: float | None = None
    # Both are asked a few times a second. A new value of `heartbeat` counts as a sign of life.
    is_cancelled: Callable[[], bool] = lambda: False
    heartbeat: Callable[[], object] = lambda: None


def log_path(home: Home, run_id: str) -> Path:
    return home.root / "runs" / run_id / "output.log"


def diff_path(home: Home, run_id: str) -> Path:
    return log_path(home, run_id).with_name("changes.diff")


def run_environment(home: Home, run_id: str, agent: str, folder: Path) -> dict[str, str]:
    """Marks every process of a run, so that it has no person's rights and can be found after a crash."""
    marks = {RUN_VARIABLE: run_id, AGENT_VARIABLE: agent, "MEMHUB_HOME": str(home.root)}
    return git_environment() | marks | {"PWD": str(folder)}  # Some tools trust PWD over the real folder.


def supervise(
    words: list[str], folder: Path, environment: Mapping[str, str], log: Path, watch: Watch, stdin: str = ""
) -> Finished:
    """Raises OSError if the program cannot be started."""
    with log.open("ab", buffering=0) as file:
        process = subprocess.Popen(
            words,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            creationflags=NO_CONSOLE_WINDOW,
        )
        assert process.stdin and process.stdout and process.stderr
        output, errors = _Pump(process.stdout, file), _Pump(process.stderr, file)
        family: set[psutil.Process] = set()
        try:
            threading.Thread(target=_feed, args=(process.stdin, stdin), daemon=True).start()
            stopped = _wait(process, (output, errors), watch, family)
        finally:
            _end_group(process, family, environment[RUN_VARIABLE])
            for pump in (output, errors):
                pump.join(10)
    if output.size + errors.size > MAX_OUTPUT_BYTES:
        stopped = stopped or "too_much_output"
    return Finished(None if stopped else process.returncode, stopped, output.text(), errors.text())


def end_run(run_id: str, known: Iterable[psutil.Process] = ()) -> None:
    """End every process of a run, including those that have left its process group."""
    for _ in range(3):  # One may have started another meanwhile.
        found = {process for process in (*known, *_marked(run_id)) if _is_alive(process)}
        found |= {child for process in found for child in _descendants(process)}
        if not found:
            return
        _signal(found, psutil.Process.terminate)
        deadline = time.monotonic() + _GRACE_SECONDS
        while any(map(_is_alive, found)) and time.monotonic() < deadline:
            time.sleep(0.02)
        _signal(found, psutil.Process.kill)


class _Pump(threading.Thread):
    def __init__(self, source: IO[bytes], log: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self.size = 0
        self._source, self._log = source, log
        self._kept: list[str] = []
        self.start()

    def text(self) -> str:
        return "".join(self._kept)

    def run(self) -> None:
        pending = b""
        with self._source:
            while self.size <= MAX_OUTPUT_BYTES and (chunk := self._source.read(65536)):
                self.size += len(chunk)
                pending += chunk
                end = len(pending) if len(pending) > _LONGEST_LINE else _end_of_whole_lines(pending)
                self._keep(pending[:end])
                pending = pending[end:]
        self._keep(pending + b"\n" if pending else b"")

    def _keep(self, data: bytes) -> None:
        if data:
            self._kept.append(text := data.decode(errors="replace").replace("\0", ""))
            with suppress(OSError, ValueError):  # A full disk must not leave the program blocked on its pipe.
                self._log.write(mask_secrets(text)[0].encode())


def _end_of_whole_lines(data: bytes) -> int:
    """A private key spans lines, and is masked only when seen whole."""
    key = data.rfind(b"-----BEGIN")
    return data.rfind(b"\n", 0, key if key >= 0 and b"-----END" not in data[key:] else None) + 1


def _feed(pipe: IO[bytes], text: str) -> None:
    data = memoryview(text.encode())
    with suppress(OSError), pipe:
        while data:
            data = data[pipe.write(data) :]


def _wait(
    process: "subprocess.Popen[bytes]", pumps: tuple[_Pump, ...], watch: Watch, family: set[psutil.Process]
) -> Stop | None:
    started = heard = time.monotonic()
    signs: object = None
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
            return None
        with suppress(psutil.Error):
            family.update(_descendants(psutil.Process(process.pid)))
        now, size = time.monotonic(), sum(pump.size for pump in pumps)
        if (latest := (size, watch.heartbeat())) != signs:
            signs, heard = latest, now
        if watch.is_cancelled():
            return "cancelled"
        if size > MAX_OUTPUT_BYTES:
            return "too_much_output"
        if now - started > watch.seconds:
            return "timeout"
        if watch.silent_seconds and now - heard > watch.silent_seconds:
            return "silent"


def _end_group(process: "subprocess.Popen[bytes]", family: set[psutil.Process], run_id: str) -> None:
    if process.poll() is None:
        with suppress(psutil.Error):
            family.add(psutil.Process(process.pid))
    end_run(run_id, family)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _marked(run_id: str) -> list[psutil.Process]:
    found = []
    for pid in set(psutil.pids()) - {os.getpid()}:
        with suppress(psutil.Error, OSError):
            if (process := psutil.Process(pid)).environ().get(RUN_VARIABLE) == run_id:
                found.append(process)
    return found


def _descendants(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return process.children(recursive=True)
    return []


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _signal(processes: Iterable[psutil.Process], send: Callable[[psutil.Process], None]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            send(process)
