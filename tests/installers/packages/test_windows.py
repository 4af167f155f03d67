"""The Windows installer, in a new Wine prefix."""

import json
import subprocess
import tomllib

import pytest

from tests.desktop.conftest import screen  # noqa: F401 - a fixture
from tests.support.client_packages import cannot_run
from tests.support.machine import ROOT, find_program
from tests.support.programs import wait_until

pytestmark = pytest.mark.slow

FOLDER = r"C:\My Programs\MemHub"
PROGRAM = rf"{FOLDER}\memhub.exe"
UNINSTALL_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\MemHub"
TEXT = "发布前先备份 — Zoë deploys on Tuesdays 🚀"
ICON = "#5551d8"
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Windows:
    def __init__(self, prefix, display):
        self.wine = find_program("wine") or cannot_run("The Windows installer is tested with wine")
        self.variables = display | {
            "HOME": str(prefix.parent),
            "PATH": "/usr/bin:/bin",
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d;winemenubuilder.exe=d",
        }
        self.started = []
        self.drive = prefix / "drive_c"
        self.folder = self.drive / "My Programs/MemHub"
        self.start("winecfg", "-v", "win10").wait()
        (self.user,) = (path for path in (self.drive / "users").iterdir() if path.name != "Public")

    def start(self, *command):
        self.started.append(
            subprocess.Popen([self.wine, *command], env=self.variables, stdin=subprocess.DEVNULL, **SILENT)
        )
        return self.started[-1]

    def run(self, *command, check=True):
        options = {"input": "", "capture_output": True, "encoding": "utf-8", "errors": "replace", "timeout": 900}
        finished = subprocess.run([self.wine, *command], env=self.variables, **options)
        assert not check or finished.returncode == 0, finished.stdout + finished.stderr
        return finished.stdout

    def install(self, installer):
        # NSIS takes the rest of the line as the folder, and no quotes.
        assert self.start(installer, "/S", *f"/D={FOLDER}".split()).wait(600) == 0

    def memhub(self, *arguments):
        return json.loads(self.run(PROGRAM, *arguments, "--json"))

    def runtimes(self):
        return {path.name for path in self.folder.glob("runtime-*")}

    def app(self):
        address = self.user / ".memhub/app.json"
        return json.loads(address.read_bytes()) if address.exists() else None


@pytest.fixture(scope="module")
def installers(builds):
    return builds("windows")


@pytest.fixture
def windows(installers, screen, tmp_path):  # noqa: F811
    system = Windows(tmp_path / "wine", screen.variables)
    try:
        # This also keeps Wine's services up, which would otherwise hold the pipes of the command that starts them.
        with subprocess.Popen([system.wine, "cmd"], env=system.variables, stdin=subprocess.PIPE, **SILENT):
            system.install(installers[0])
            yield system
    finally:
        subprocess.run([find_program("wineserver"), "--kill"], env=system.variables)  # This prefix's only.
        for process in system.started:
            process.wait()


def test_the_smoke_test_passes(windows):
    windows.run(ROOT / ".work/windows/python/python.exe", ROOT / "build/smoke.py", PROGRAM, "--keywords-only")


def test_without_webview2_the_window_gives_way_to_the_browser(windows):
    windows.variables["WINEDLLOVERRIDES"] += ";winebrowser.exe=d"  # It would open this machine's browser.
    windows.start(rf"{FOLDER}\memhub-app.exe")
    log = windows.user / ".memhub/logs/memhub.log"

    wait_until(lambda: log.exists() and "The window ended" in log.read_text("utf-8"), 120)

    assert windows.memhub("status")["app_url"]


def test_install_connect_upgrade_while_in_use_and_uninstall(windows, installers, screen, mcp):  # noqa: F811
    (link,) = windows.user.glob("AppData/Roaming/Microsoft/Windows/Start Menu/Programs/MemHub.lnk")
    assert FOLDER in windows.run("reg", "query", UNINSTALL_KEY)
    assert FOLDER in windows.run("reg", "query", r"HKCU\Environment")
    config = windows.user / ".codex/config.toml"
    config.parent.mkdir()
    config.write_bytes(b'model = "mine"\r\n')
    windows.memhub("connect", "codex")
    windows.memhub("autostart", "enable")
    entry = tomllib.loads(config.read_text("utf-8"))["mcp_servers"]["memhub"]
    assert entry["command"] == PROGRAM
    # It has yet to load the store.
    server = mcp(command=[windows.wine, PROGRAM, *entry["args"]], env=windows.variables, stderr=subprocess.DEVNULL)
    app = windows.start(rf"{FOLDER}\memhub-app.exe", "--background")
    first = wait_until(windows.app, 120)
    wait_until(lambda: screen.find(ICON), 60)

    windows.install(installers[1])

    assert len(windows.runtimes()) == 2
    server.call("remember", text=TEXT)
    answer = server.call("recall", query="备份")
    assert TEXT in answer and "Keyword recall still works" in answer
    assert windows.memhub("recall", "Tuesdays")["results"][0]["text"] == TEXT
    assert app.wait(120) == 0
    wait_until(lambda: (now := windows.app()) and now["key"] != first["key"] and screen.find(ICON), 120)

    windows.start(rf"{FOLDER}\uninstall.exe", "/S").wait(120)

    wait_until(lambda: not windows.folder.exists() and not link.exists(), 180)
    wait_until(lambda: FOLDER not in windows.run("reg", "query", "HKCU", "/s"), 60)
    assert server.process.wait(30) is not None and windows.app() is None
    assert config.read_bytes() == b'model = "mine"\r\n'
    assert (windows.user / ".memhub/memhub.db").exists()
