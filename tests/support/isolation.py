"""Running a program beside the mock model, in namespaces that have only loopback and that end with the run."""

import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.mock_model import MockModel

# Each run has a network of its own, so one port serves all.
MOCK_PORT = 18080
MOCK_URL = f"http://127.0.0.1:{MOCK_PORT}"
_TIMEOUT_SECONDS = 240
# How long a tool lives on once the model has stopped. Some retry a 429 for minutes.
_GRACE_SECONDS = {"kill": 1, "limit": 6}
_SET_INTERFACE_FLAGS, _UP = 0x8914, 0x1


def namespace_command(unshare):
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    own_proc = ["--mount-proc", "--propagation", "unchanged"]  # The default propagation cannot be set in a chroot.
    return [unshare, *as_root, "--net", "--pid", "--fork", "--kill-child", *own_proc]


def run_isolated(unshare, command, *, environment, folder, stdin="", script=(), until=None):
    """Returns `status`, `output`, `errors` and the model's `requests`.

    With `until`, the input stays open and the run ends at the first line of output that holds that text.
    """
    job = {"command": list(map(str, command)), "environment": environment, "folder": str(folder)}
    job |= {"stdin": stdin, "script": list(script), "until": until}
    finished = subprocess.run(
        [*namespace_command(unshare), sys.executable, "-m", __name__],
        input=json.dumps(job),
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=_TIMEOUT_SECONDS + 20,
    )
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


def _run_inside(job):
    import fcntl

    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    model = MockModel(job["script"], MOCK_PORT)
    # Files, not pipes: a daemon that the program leaves behind would hold a pipe open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            job["command"],
            env=job["environment"],
            cwd=job["folder"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE if job["until"] else output,
            stderr=errors,
        )
        process.stdin.write(job["stdin"].encode())
        process.stdin.flush()
        if job["until"]:
            output.write(next((line for line in process.stdout if job["until"].encode() in line), b""))
        process.stdin.close()
        stop, patience = next((step["stop"] for step in job["script"] if "stop" in step), None), _TIMEOUT_SECONDS
        while stop and process.poll() is None and patience > _GRACE_SECONDS[stop]:
            patience = _GRACE_SECONDS[stop] if model.stopped.wait(0.1) else patience - 0.1
        try:
            status = process.wait(patience)
        except subprocess.TimeoutExpired:
            status = "timed out"  # It is killed as its namespace ends.
        status = 0 if model.stopped.is_set() else status
        return {"status": status, "output": _text(output), "errors": _text(errors), "requests": model.requests}


def _text(file):
    file.seek(0)
    return file.read().decode(errors="replace")


if __name__ == "__main__":
    json.dump(_run_inside(json.load(sys.stdin)), sys.stdout)
