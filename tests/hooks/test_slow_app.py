"""Which apps are waited for, and which are bypassed."""

import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from memhub.core.call import Caller
from memhub.system import app_client

# The real server, whose every answer is held up first.
APP = """
import sys, threading, time
from memhub.hub import Hub
from memhub.web.server import Server

def load():  # As a library that loads a model does, this lets no other thread run.
    sys.setswitchinterval(60)
    end = time.monotonic() + 1.5
    while time.monotonic() < end:
        pass

def spin():
    while True:
        pass

class Slow(Hub):
    def call(self, name, *arguments, **options):
        if name == "memory.recall":
            print("asked", flush=True)
            {delay}
        return super().call(name, *arguments, **options)

Server(Slow(), port=0).start()
print("ready", flush=True)
sys.stdin.read()
"""


@pytest.fixture
def slow_app(user):
    user.remember("Use pnpm")

    def start(delay):
        command = [sys.executable, "-c", APP.format(delay=delay)]
        process = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        stack.callback(process.kill)
        assert process.stdout.readline().strip() == b"ready"
        return process

    with ExitStack() as stack:
        yield start


def recall_in(app):
    return app_client.relay(app, "memory.recall", {"query": "pnpm"}, Caller())


@pytest.mark.parametrize("delay", ["load()", "time.sleep(0.4)"])
def test_an_app_that_loads_its_model_or_waits_a_moment_is_waited_for(hub, slow_app, monkeypatch, delay):
    monkeypatch.setattr(app_client, "_PATIENCE_SECONDS", 60)
    slow_app(delay)
    assert recall_in(app_client.running_app(hub.home))["results"][0]["text"] == "Use pnpm"


@pytest.mark.parametrize(("delay", "patience"), [("threading.Event().wait()", 3600), ("spin()", 0.5)])
def test_an_app_that_never_answers_is_waited_for_only_once(user, slow_app, monkeypatch, delay, patience):
    monkeypatch.setattr(app_client, "_PATIENCE_SECONDS", patience)
    app = slow_app(delay)
    assert [user.recall("pnpm") for _ in range(3)] == [["Use pnpm"]] * 3
    app.kill()
    assert app.stdout.read().split() == [b"asked"]


def test_an_app_that_accepts_nothing_is_never_sent_the_request(monkeypatch):
    monkeypatch.setattr(app_client, "_PATIENCE_SECONDS", 3600)
    idle = [sys.executable, "-c", "input()"]
    with socket.create_server(("127.0.0.1", 0)) as listener, subprocess.Popen(idle, stdin=subprocess.PIPE) as process:
        assert (
            recall_in(app_client.AppAddress(process.pid, *listener.getsockname(), "idle", app_client.__version__))
            is None
        )
        process.kill()
        with listener.accept()[0] as connection, connection.makefile("rb") as stream:
            assert stream.read().endswith(b"\r\n\r\n")
