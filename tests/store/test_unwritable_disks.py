"""Recall, the briefing and export on a disk that is read-only or full."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.store.keep import FOLDER
from tests.support.devices import device, memories
from tests.support.folders import snapshot
from tests.support.machine import find_program
from tests.support.mcp_client import McpProcess
from tests.support.programs import MEMHUB
from tests.support.search_model import add_model

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's namespaces")


class Disk:
    """A file system of its own at the data folder, in a mount namespace that ends with the test."""

    def __init__(self, root, megabytes):
        self.root = root
        content = shutil.move(root, root.with_name("content"))
        root.mkdir()
        unshare = [find_program("unshare"), "--map-root-user", "--mount", "sh", "-c", "echo ready; cat"]
        self.keeper = subprocess.Popen(unshare, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.keeper.stdout.readline() == b"ready\n"
        self.enter = [find_program("nsenter"), f"--target={self.keeper.pid}", "-U", "-m", "--preserve-credentials"]
        self.inside = Path(f"/proc/{self.keeper.pid}/root{root}")
        self.run(find_program("mount"), "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", root)
        shutil.copytree(content, self.inside, dirs_exist_ok=True)
        # Without its capabilities, the namespace's root is bound by permissions like any user.
        self.command = [*self.enter, find_program("setpriv"), "--bounding-set=-all", "--inh-caps=-all", MEMHUB]

    def run(self, *command):
        subprocess.run([*self.enter, *map(str, command)], check=True)

    def memhub(self, *arguments, input=""):
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", input=input, timeout=120)

    def set(self, state, is_on=True):
        if state == "mounted read-only":
            self.run(find_program("mount"), "-o", f"remount,bind,{'ro' if is_on else 'rw'}", self.root)
        elif state in ("full", "nearly full"):
            free = shutil.disk_usage(self.inside).free - (100_000 if state == "nearly full" else 0)
            (self.inside / "filler").write_bytes(bytes(free if is_on else 0))
        else:
            everything = [self.inside, *self.inside.rglob("*")]
            for path in everything if state == "no permission" else [self.inside / "memhub.db"]:
                path.chmod((0o500 if path.is_dir() else 0o400) | (0 if is_on else 0o200))


@pytest.fixture
def mount(hub):
    if not all(map(find_program, ("unshare", "nsenter", "setpriv", "mount"))):
        pytest.skip("needs util-linux")
    if subprocess.run([find_program("unshare"), "--map-root-user", "--mount", "env"], capture_output=True).returncode:
        pytest.skip("needs user namespaces")
    disks = []

    def start(megabytes=12):
        hub.close()
        disks.append(Disk(hub.home.root, megabytes))
        return disks[-1]

    yield start
    for disk in disks:
        disk.keeper.communicate()


def assert_readable(disk, text, tmp_path):
    assert text in disk.memhub("recall", text, "--all-projects").stdout
    exported = disk.memhub("export", tmp_path / "out.jsonl")
    assert exported.returncode == 0, exported.stderr
    other = device(tmp_path / "other")
    other("data.import", path=str(tmp_path / "out.jsonl"))
    assert text in memories(other)


def assert_refuses(disk, state):
    failed = disk.memhub("remember", "Refused")
    assert failed.returncode == 1
    assert ("disk is full" if "full" in state else "is read-only") in failed.stderr


@pytest.mark.parametrize("left", ["nothing", "log", "log and index"])
@pytest.mark.parametrize("state", ["mounted read-only", "full", "no permission"])
def test_recall_and_export_work_and_saving_says_why_not(user, hub, mcp, mount, tmp_path, state, left):
    user.remember("Early")
    hub.close()
    server = mcp()
    server.call("remember", text="The latest")
    if left != "nothing":
        server.process.kill()
    server.close()
    if left == "log":
        Path(f"{hub.home.database}-shm").unlink()
    assert Path(f"{hub.home.database}-wal").exists() == (left != "nothing")
    disk = mount()
    disk.set(state)
    assert_readable(disk, "The latest", tmp_path)
    assert disk.memhub("remember", "Refused " + "word " * 9000).returncode == 1
    disk.set(state, False)
    assert disk.memhub("remember", "Afterwards").returncode == 0
    assert len(json.loads(disk.memhub("memory", "list", "--json").stdout)["memories"]) == 3


@pytest.mark.parametrize("state", ["mounted read-only", "full", "no permission", "store alone read-only"])
def test_tools_are_briefed_and_an_open_server_saves_again_once_it_can(user, mount, state):
    user.remember("Use UTC", pinned=True)
    disk = mount()
    disk.set(state)
    assert_refuses(disk, state)
    assert "Use UTC" in disk.memhub("hook", "session-start", "--client", "claude-code", input="{}").stdout
    checks = json.loads(disk.memhub("health", "check", "--json").stdout)["checks"]
    assert checks[0]["verdict"] == "ok"
    assert any(("Free some space" if state == "full" else "is read-only") in check["detail"] for check in checks)
    server = McpProcess("codex", command=[*disk.command, "mcp", "--client", "codex"])
    try:
        server.initialize()
        assert "Use UTC" in server.call("recall", query="utc")
        assert "nothing was saved" in server.failure("remember", text="Refused")
        disk.set(state, False)
        server.call("remember", text="Afterwards")
    finally:
        server.close()
    assert "Afterwards" in disk.memhub("recall", "afterwards").stdout


@pytest.mark.parametrize("state", ["mounted read-only", "full", "nearly full", "no permission"])
def test_a_store_of_0_1_0_is_read_where_it_cannot_be_upgraded(hub, mount, tmp_path, state):
    hub.home.create()
    hub.home.database.write_bytes(gzip.decompress((FOLDER / "0.1.0.db.gz").read_bytes()))
    disk = mount()
    disk.set(state)
    assert_readable(disk, "Port 8080", tmp_path)
    assert_refuses(disk, state)
    assert snapshot(disk.inside)["memhub.db"] == gzip.decompress((FOLDER / "0.1.0.db.gz").read_bytes())
    disk.set(state, False)
    assert disk.memhub("remember", "Afterwards").returncode == 0


@pytest.mark.parametrize("state", ["mounted read-only", "full"])
def test_recall_by_meaning_needs_no_writing(user, hub, mount, monkeypatch, state):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    user.remember("Deploys happen on Tuesdays")
    add_model(hub.home.root)
    disk = mount(120)
    disk.set(state)
    found = json.loads(disk.memhub("recall", "when do we release?", "--json").stdout)
    assert (found["mode"], len(found["results"])) == ("hybrid", 1)
