"""The .deb, installed with apt in a Debian 12 root that has no Python."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from memhub.core.paths import Home
from memhub.system.app_client import running_app
from tests.desktop.conftest import launch, screen  # noqa: F401 - fixtures
from tests.desktop.screen import ICON, OPEN
from tests.support.client_packages import cannot_run, node_folder
from tests.support.machine import CACHE, ORIGINAL_ENVIRONMENT, ROOT, find_program
from tests.support.programs import make_repository, wait_until
from tests.support.real_clients import RealClient

pytestmark = pytest.mark.slow

ENTER = str(Path(__file__).with_name("enter.sh"))
DECISION, REASON = "We merge only on green CI", "a broken main cost us two releases"


class Debian:
    def __init__(self, root):
        self.root, self.enter = root, [ENTER, str(root)]

    def run(self, *command, **options):
        finished = subprocess.run([*self.enter, *map(str, command)], capture_output=True, text=True, **options)
        assert finished.returncode == 0, finished.stdout + finished.stderr
        return finished.stdout

    def apt(self, *arguments):
        variables = {"PATH": "/usr/sbin:/usr/bin", "DEBIAN_FRONTEND": "noninteractive"}
        return self.run("apt-get", "-y", "--no-install-recommends", *arguments, env=variables, cwd="/")

    def install(self, package):
        shutil.copyfile(package, self.root / "var/tmp/memhub.deb")
        self.apt("install", "--reinstall", "/var/tmp/memhub.deb")

    def memhub(self, *arguments, **options):
        return json.loads(self.run("memhub", *arguments, "--json", **options))

    def runtimes(self):
        return {path.name for path in (self.root / "opt/memhub").glob("runtime-*")}


@pytest.fixture(scope="module")
def packages(builds):
    return builds("deb")


@pytest.fixture(scope="module")
def clean_root():
    debootstrap = find_program("debootstrap")
    if not debootstrap or os.geteuid():
        cannot_run("A clean Debian root needs debootstrap, and root")
    system = Debian(Path(ORIGINAL_ENVIRONMENT.get("MEMHUB_DEBIAN_ROOT", CACHE / "debian")))
    if not (system.root / "usr/bin/git").exists():
        subprocess.run(
            [debootstrap, "--variant=minbase", "bookworm", system.root], env=ORIGINAL_ENVIRONMENT, check=True
        )
        system.apt("update")
        system.apt("install", "git")
    return system


@pytest.fixture
def debian(clean_root, packages):
    clean_root.install(packages[0])
    assert not list(clean_root.root.glob("usr/bin/python*"))
    return clean_root


class ClientInRoot(RealClient):
    def __init__(self, debian, *arguments):
        self._enter = debian.enter
        super().__init__(*arguments)
        self.environment["PATH"] = f"{node_folder()}:/usr/bin"

    def run(self, *arguments, **options):
        return super().run(command=[*self._enter, self.program, *arguments], **options)


def test_the_smoke_test_passes(packages, tmp_path):
    subprocess.run([find_program("dpkg-deb"), "-x", packages[0], tmp_path], env=ORIGINAL_ENVIRONMENT, check=True)
    subprocess.run([sys.executable, ROOT / "build/smoke.py", tmp_path / "opt/memhub/memhub"], check=True)


def test_offline_a_decision_told_to_claude_code_is_found_by_its_meaning_in_codex(debian, user_home, tmp_path):
    shop = make_repository(tmp_path / "shop")
    claude, codex = (ClientInRoot(debian, id, user_home, shop) for id in ("claude-code", "codex"))
    for tool in (claude, codex):
        debian.memhub("connect", tool.id)
    assert "/opt/memhub/memhub" in (user_home / ".codex/config.toml").read_text()

    claude.ask("Note this", ("remember", {"text": DECISION, "reason": REASON, "kind": "decision"}))
    asked = codex.ask("A question", ("recall", {"query": "must builds pass before integrating a pull request?"}))

    assert REASON not in asked.requests[0] and REASON in asked.requests[1]
    assert DECISION in claude.ask("Hello").requests[0]  # From its hook.


def test_the_tray_and_window_show_and_move_to_the_new_version(debian, packages, screen, launch, tmp_path):  # noqa: F811
    debian.memhub("remember", "Releases leave on Tuesdays")
    app = launch(command=[*debian.enter, "memhub-app"], env=screen.environment())
    wait_until(lambda: screen.find(ICON) and screen.windows() and "Tuesdays" in screen.page_text(), 90)
    wait_until(lambda: screen.find("#7df3d0", (0, 75, 400, 200)), 90)  # The page's logo is painted.
    screen.picture().save(tmp_path / "installed.png")
    screen.do("windowminimize", "--sync", *screen.windows())
    screen.choose(ICON, *OPEN)
    wait_until(screen.windows)
    first, old = running_app(Home()), debian.runtimes()

    debian.install(packages[1])

    wait_until(lambda: (now := running_app(Home())) and now.key != first.key, 90)
    (new,) = debian.runtimes() - old
    assert any(new in part.path for part in psutil.Process(app.process.pid).memory_maps())
    wait_until(lambda: screen.find(ICON) and screen.windows() and "Tuesdays" in screen.page_text(), 90)
    debian.apt("remove", "memhub")
    assert app.ends() == 0
    assert not (debian.root / "opt/memhub").exists() and Home().database.exists()


def test_a_server_outlives_an_upgrade_and_its_files_go_with_the_next(debian, packages, mcp):
    server = mcp(command=[*debian.enter, "memhub", "mcp"])  # It has yet to load the store, NumPy and the model.

    debian.install(packages[1])

    assert len(debian.runtimes()) == 2
    server.call("remember", text="Zoë deploys on Tuesdays")
    assert "Zoë" in server.call("recall", query="which weekday is for shipping?")
    assert debian.memhub("recall", "which weekday is for shipping?")["mode"] == "hybrid"
    server.close()
    debian.install(packages[1])
    assert len(debian.runtimes()) == 1


@pytest.mark.parametrize("own", [{}, {"LD_LIBRARY_PATH": "/opt/mine"}])
def test_children_get_the_users_environment(debian, tmp_path, own):
    shop, spy = make_repository(tmp_path / "shop"), tmp_path / "spy" / "git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\nenv > "{tmp_path}/seen"\nexec /usr/bin/git "$@"\n')
    spy.chmod(0o755)

    debian.memhub("remember", DECISION, cwd=shop, env=os.environ | own | {"PATH": f"{spy.parent}:/usr/bin"})

    seen = dict(line.split("=", 1) for line in (tmp_path / "seen").read_text().splitlines())
    assert {name: value for name, value in seen.items() if name.startswith(("LD_", "_PYI", "GI_", "GTK_"))} == own


def test_a_frozen_worker_runs_a_tool_and_its_check(debian, tmp_path):
    shop, tool = make_repository(tmp_path / "shop", {"README.md": "A shop\n"}), tmp_path / "bin" / "claude"
    tool.parent.mkdir()
    tool.write_text('#!/bin/sh\necho right > answer.txt\necho \'{"type": "result", "result": "Done"}\'\n')
    tool.chmod(0o755)
    there = {"cwd": shop, "env": os.environ | {"PATH": f"{tool.parent}:/usr/bin"}}
    debian.memhub("settings", "set", "dispatch.enabled", "true")
    task = debian.memhub("task", "add", "Answer", "--to", "claude-code", "--verify", "grep right answer.txt", **there)

    debian.memhub("dispatch", "--run", **there)

    assert debian.memhub("task", "show", task["id"], **there)["status"] == "done"
