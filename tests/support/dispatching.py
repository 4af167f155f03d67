"""Fixtures for dispatch: a repository, scripted tools on PATH, and workers that are quick to start."""

import json
import os
import shlex
import sys
import threading

import psutil
import pytest

from memhub.automation.dispatch import scheduler
from memhub.core.call import DISPATCHER
from memhub.hub import Hub
from memhub.system.process_ids import own_process
from tests.support.machine import ROOT
from tests.support.programs import make_repository, wait_until

PASSES_IF_RIGHT = "sh -c 'cat answer.txt; test \"$(cat answer.txt)\" = right'"
RIGHT, WRONG = {"write": {"answer.txt": "right"}}, {"write": {"answer.txt": "wrong"}}


class FakeTool:
    def __init__(self, bin_folder, program, script):
        self.folder = bin_folder / f"{program}-state"
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "script.json").write_text(json.dumps(script or [{}]))
        words = [sys.executable, "-SE", ROOT / "tests/automation/fake_tool.py", self.folder]
        (bin_folder / program).write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        (bin_folder / program).chmod(0o755)

    @property
    def calls(self):
        path = self.folder / "calls"
        return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []

    def started(self):
        return wait_until(lambda: self.calls, 60)[-1]

    def release(self):
        (self.folder / "go").touch()


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def tool(tmp_path, monkeypatch):
    """Puts a scripted program on PATH: `tool("claude", {"write": {...}}, {"say": "…"})`."""
    if sys.platform == "win32":
        pytest.skip("The scripted tools are shell scripts")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    made = []
    yield lambda program, *script: made.append(FakeTool(tmp_path / "bin", program, script)) or made[-1]
    for each in made:
        each.release()


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop", {"README.md": "A shop\n"})


def status(owner, id):
    return owner("task.show", id=id)["status"]


@pytest.fixture
def owner(user, shop):
    """The user, in the repository, with dispatch on."""
    user("settings.set", name="dispatch.enabled", value=True)
    return user.at(shop)


@pytest.fixture
def quick_workers(monkeypatch):
    """Workers as threads. Those that test crashes use real processes."""
    threads = []

    def work(home, job_id):
        hub = Hub(home)
        try:
            hub.call("dispatch.work", {"id": job_id}, DISPATCHER)
        finally:
            hub.close()

    def start(home, job_id):
        threads.append(threading.Thread(target=work, args=(home, job_id), daemon=True))
        threads[-1].start()
        return own_process()

    monkeypatch.setattr(scheduler, "start_worker", start)
    yield
    for thread in threads:
        thread.join(30)
