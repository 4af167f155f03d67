"""The app on a disk that is read-only or full."""

import json
import os
import sys
import urllib.error
import urllib.request

import pytest

from memhub.web.pages.navigation import SCREENS
from tests.desktop.conftest import MEMHUB_APP
from tests.store.test_unwritable_disks import mount  # noqa: F401
from tests.support.programs import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's namespaces")

STATES = ["mounted read-only", "full", "no permission"]


@pytest.fixture
def disk(user, mount, tmp_path, monkeypatch):  # noqa: F811
    (tmp_path / "runtime").mkdir(mode=0o700)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path / "runtime"))
    user.remember("Releases leave on Tuesdays")
    return mount()


def app_on(disk):
    return [*disk.command[:-1], MEMHUB_APP]


@pytest.mark.parametrize("has_spare", [True, False])
@pytest.mark.parametrize("state", STATES)
def test_pages_search_and_export_work_in_the_one_app(disk, launch, tmp_path, monkeypatch, state, has_spare):
    if not has_spare:
        monkeypatch.setenv("XDG_RUNTIME_DIR", str(disk.root))
    disk.set(state)
    app = launch(command=app_on(disk) if has_spare else [*disk.command, "serve"])
    address, _, token = app.url.partition("/?token=")

    def fetch(path, body=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        request = urllib.request.Request(address + path, body and json.dumps(body).encode(), headers)
        try:
            with urllib.request.urlopen(request, timeout=30) as response:
                return response.read().decode()
        except urllib.error.HTTPError as error:
            return f"Failed: {error.read().decode()}"

    assert [screen.path for screen in SCREENS if fetch(screen.path).startswith("Failed")] == []
    assert "Releases leave on" in fetch("/memories?q=tuesdays")
    fetch("/api/data.export", {"path": str(tmp_path / "out.jsonl")})
    assert "Releases leave on Tuesdays" in (tmp_path / "out.jsonl").read_text()
    if has_spare:
        second = launch(command=app_on(disk))
        assert (second.ends(), second.url) == (0, app.url)
    disk.set(state, False)
    if has_spare:
        assert "already running" in disk.memhub("serve", "--port", "0").stderr
    assert json.loads(fetch("/api/memory.remember", {"text": "Afterwards"}))["id"]
    app.process.terminate()
    assert app.ends() == 0


@pytest.mark.parametrize("state", STATES[:2])
def test_the_window_opens(screen, disk, launch, state):
    disk.set(state)
    environment = screen.environment() | {"XDG_RUNTIME_DIR": os.environ["XDG_RUNTIME_DIR"]}
    app = launch(command=app_on(disk), env=environment)
    wait_until(screen.windows)
    wait_until(lambda: "Activity" in screen.page_text())
    app.process.terminate()
    assert app.ends() == 0
