"""From window to browser, and from tray to a plain server."""

import json
import os
import socket
import subprocess
import sys
import types
from contextlib import nullcontext
from http.cookiejar import CookieJar
from importlib import import_module
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from memhub.core.logs import log_path
from memhub.desktop import system, tray, window
from memhub.web.guard import owner_token
from tests.desktop.conftest import MEMHUB_APP
from tests.support.machine import ROOT
from tests.support.programs import MEMHUB, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="These take a Linux desktop's parts away")


def page(url):
    with build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar())).open(url) as response:
        return response.read().decode()


def with_module(folder, name, source):
    """Variables that put a module of ours in the place of a library."""
    (folder / "shadow").mkdir(exist_ok=True)
    (folder / "shadow" / f"{name}.py").write_text(source)
    return {"PYTHONPATH": str(folder / "shadow")}


@pytest.mark.parametrize("command", [(MEMHUB_APP,), (MEMHUB, "app")], ids=["memhub-app", "memhub app"])
def test_with_no_display_it_is_a_server_that_prints_its_address(launch, tmp_path, command):
    home = tmp_path / "another home"
    app = launch("--home", str(home), command=command)
    assert "Quit MemHub" in page(app.url)
    app.says("no display")
    assert json.loads((home / "app.json").read_bytes())["pid"] == app.process.pid
    second = launch("--home", str(home), command=command)
    assert (second.ends(), second.url) == (0, app.url)
    app.process.terminate()
    assert app.ends() == 0
    assert not (home / "app.json").exists()


def test_with_no_gtk_bindings_the_browser_opens(screen, launch, browser_visits, hub, tmp_path):
    app = launch(env=screen.environment(**with_module(tmp_path, "gi", "raise ImportError('No module named gi')")))
    (url,) = wait_until(browser_visits)
    assert owner_token(hub.home) not in url
    assert "Quit MemHub" in page(url)
    app.says("gir1.2-webkit2-4.1")
    assert launch(env=screen.environment()).ends() == 0
    wait_until(lambda: len(browser_visits()) == 2)
    app.says("gir1.2-ayatanaappindicator3-0.1")
    app.process.terminate()
    assert app.ends() == 0


def test_with_no_session_bus_the_window_still_works(screen, launch, tmp_path):
    app = launch(env=screen.environment(DBUS_SESSION_BUS_ADDRESS=f"unix:path={tmp_path / 'no-bus'}"))
    wait_until(screen.windows)
    app.says("no tray icon")
    app.process.terminate()
    assert app.ends() == 0


def test_with_no_way_to_show_an_icon_it_says_so_and_serves(launch, tmp_path):
    missing = {"WAYLAND_DISPLAY": str(tmp_path / "no-display"), "DBUS_SESSION_BUS_ADDRESS": f"unix:path={tmp_path}/no"}
    app = launch("--background", env=os.environ | missing)
    app.says("no tray icon")
    assert app.process.poll() is None
    app.process.terminate()
    assert app.ends() == 0


def test_without_webview2_it_explains_and_opens_the_browser(screen, launch, browser_visits, tmp_path):
    """pywebview is real here; only the engine that it finds claims to be Internet Explorer's."""
    source = (
        "import sys, types\nif '--window-process' in sys.argv:\n    import webview.platforms\n"
        "    sys.modules['webview.platforms.gtk'] = types.SimpleNamespace("
        "renderer='mshtml', setup_app=lambda: None, get_screens=list)"
    )
    app = launch(env=screen.environment(**with_module(tmp_path, "sitecustomize", source)))
    app.says("WebView2")
    assert wait_until(browser_visits)


def test_a_window_that_stays_blank_gives_way_to_the_browser(screen, launch, browser_visits, tmp_path):
    """If WebView2 fails to start, pywebview logs that and runs on."""
    source = (
        "import sys, time\nif '--window-process' in sys.argv:\n    import webview, "
        "memhub.desktop.window_process as ours\n"
        "    ours._LOAD_SECONDS, webview.start = 0.5, lambda **options: time.sleep(60)"
    )
    launch(env=screen.environment(**with_module(tmp_path, "sitecustomize", source)))
    assert wait_until(browser_visits)


@pytest.mark.parametrize("is_blank", [False, True])
def test_the_release_check_fails_on_a_window_whose_scripts_do_not_run(screen, tmp_path, monkeypatch, is_blank):
    monkeypatch.syspath_prepend(ROOT / "build")
    smoke = import_module("smoke")
    trial = smoke.Trial(Path(MEMHUB), tmp_path / "trial")
    broken = "import memhub.web.app\nmemhub.web.app._TYPES['.js'] = 'text/plain'" if is_blank else ""
    trial.variables = screen.environment(**with_module(tmp_path, "sitecustomize", broken))
    trial.variables["MEMHUB_HOME"] = str(trial.home)
    monkeypatch.setattr(smoke, "_PATIENCE_SECONDS", 12 if is_blank else 60)
    with pytest.raises(SystemExit, match="a page's script") if is_blank else nullcontext():
        smoke.opens_its_window(trial)


def test_launched_beside_memhub_serve_it_opens_that_in_the_browser(screen, launch, browser_visits, server):
    assert launch(env=screen.environment()).ends() == 0
    (url,) = browser_visits()
    assert url.startswith(server.address.url)
    assert "Activity" in page(url)


ASKED_AS_SOON_AS_IT_CAN_BE_FOUND = """
from memhub.system.app_client import post, running_app
from memhub.desktop.main import main
from memhub.desktop.window import Window
from memhub.resident.service import Resident

def start(resident, *arguments, start=Resident.start):
    start(resident, *arguments)
    print(post(running_app(resident.hub.home), "/relay/open", {}), flush=True)

Resident.start, Window.show = start, lambda *_: None
main()
"""


def test_a_second_launch_in_the_first_instant_gets_the_window_and_not_the_browser(screen, launch):
    app = launch(env=screen.environment(), command=(sys.executable, "-c", ASKED_AS_SOON_AS_IT_CAN_BE_FOUND))
    assert app.url == str({"opened": True})


def test_a_port_in_use_is_explained(launch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        app = launch("--port", str(taken.getsockname()[1]))
        assert app.ends() == 1
    app.says("is in use")


def test_a_crash_is_logged_and_told_in_one_line(launch, hub, tmp_path):
    app = launch(env=os.environ | with_module(tmp_path, "waitress", "raise RuntimeError('a broken library')"))
    assert app.ends() == 1
    app.says(str(log_path(hub.home)))
    assert "a broken library" in log_path(hub.home).read_text()


def test_it_runs_with_no_standard_streams(hub):
    source = "import sys; sys.stdin = sys.stdout = sys.stderr = None; from memhub.desktop.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", source, "--port", "0"]) as app:
        try:
            wait_until((hub.home.root / "app.json").exists)
            assert subprocess.run([MEMHUB_APP], capture_output=True).returncode == 0
        finally:
            app.terminate()
    assert app.returncode == 0


@pytest.mark.parametrize("arguments", [("mcp", "--client", "codex"), ("hook", "prompt")])
def test_started_as_a_server_or_hook_it_shows_nothing(launch, hub, arguments):
    app = launch(*arguments)
    assert app.ends() == 1
    app.says("use the program memhub")
    assert not hub.home.root.exists()


def test_a_frozen_console_program_starts_the_windowed_one(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", "/opt/memhub/memhub")
    assert window.app_command() == ["/opt/memhub/memhub-app"]


def test_on_macos_a_refresh_is_left_to_the_main_thread(monkeypatch):
    queued, applied = [], []
    helper = types.SimpleNamespace(AppHelper=types.SimpleNamespace(callAfter=queued.append))
    monkeypatch.setitem(sys.modules, "PyObjCTools", helper)
    monkeypatch.setattr(tray, "sys", types.SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(tray.Tray, "_apply", lambda _, view: applied.append(view))
    tray.Tray.__new__(tray.Tray).show("a view")
    assert not applied
    queued.pop()()
    assert applied == ["a view"]


def test_with_no_terminal_a_message_becomes_a_dialog(monkeypatch, tmp_path):
    zenity = tmp_path / "zenity"
    zenity.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > "{tmp_path}/shown"\n')
    zenity.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(system, "has_display", lambda: True)
    system.alert("<b>$(disk)</b> is full")
    assert {"--no-markup", "--text=<b>$(disk)</b> is full"} <= set((tmp_path / "shown").read_text().splitlines())
