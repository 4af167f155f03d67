"""Every test runs in a scratch home, with a PATH that holds git and the system's basics and no AI tool."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from memhub.core.paths import Home
from memhub.hub import Hub
from memhub.store import database
from tests.support import machine  # noqa: F401 - it must see the environment first
from tests.support.mcp_client import McpProcess
from tests.support.programs import Cli
from tests.support.users import User

pytest_plugins = ["tests.support.dispatched"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

KEPT_VARIABLES = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "TMPDIR", "PYTEST_CURRENT_TEST")
ALLOWED_PROGRAMS = ("git", "sh", "bash", "env", "cat", "sleep", "uname")


@pytest.fixture(scope="session")
def scratch_path(tmp_path_factory):
    if sys.platform == "win32":
        return str(Path(shutil.which("git")).parent)
    folder = tmp_path_factory.mktemp("path")
    for name in ALLOWED_PROGRAMS:
        if found := shutil.which(name):
            (folder / name).symlink_to(found)
    return str(folder)


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch, scratch_path):
    """The scratch HOME, which is also the working folder."""
    folder = tmp_path / "user"
    folder.mkdir()
    for name in set(os.environ) - set(KEPT_VARIABLES):
        monkeypatch.delenv(name)
    for name, value in {
        "HOME": folder,
        "USERPROFILE": folder,
        "WIN_PD_OVERRIDE_PERSONAL": folder / "Documents",  # Windows itself would name the real one.
        "MEMHUB_HOME": tmp_path / "hub",
        "PATH": scratch_path,
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "HF_ENDPOINT": (tmp_path / "no mirror").as_uri(),  # An app that is started must not fetch the model.
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """Only in this process. Those that the tests of durability start and kill still sync."""
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    monkeypatch.setattr(database, "_PRAGMAS", (*database._PRAGMAS, "synchronous = OFF"))


@pytest.fixture
def hub(user_home):
    opened = Hub(Home())
    yield opened
    opened.close()


@pytest.fixture
def user(hub):
    """A person, outside any project: `user("memory.remember", text="…")`."""
    return User(hub)


@pytest.fixture
def agent(user):
    return user.as_agent("codex")


@pytest.fixture
def cli(user_home):
    return Cli()


@pytest.fixture
def mcp(user_home):
    """Starts real MCP server processes: `mcp("codex", cwd=folder)`."""
    started = []

    def start(client="codex", *arguments, initialize=True, **options):
        started.append(McpProcess(client, *arguments, **options))
        if initialize:
            started[-1].initialize()
        return started[-1]

    yield start
    for process in started:
        process.close()


@pytest.fixture
def server(hub):
    """The app, without its tray, on a free port of this process."""
    from memhub.web.server import Server

    running = Server(Hub(hub.home), port=0).start()
    yield running
    running.stop()
