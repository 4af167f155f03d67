"""What the real tray app costs while nothing happens, on a private desktop, with every process of its own counted."""

import json
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

from memhub.core.logs import log_path
from memhub.core.paths import Home
from memhub.hub import Hub
from memhub.system.app_client import ROUTE, post, running_app
from memhub.web.pages.navigation import SCREENS
from tests.benchmark.corpora import Filler
from tests.benchmark.stores import filled_store
from tests.desktop.panel import Panel
from tests.desktop.screen import ICON, Screen
from tests.support.programs import MEMHUB, wait_until
from tests.support.users import User

MEMORIES, TASKS = 10_000, 200
TOOLS = {"claude-code": ".claude", "codex": ".codex", "gemini": ".gemini"}
SETTLE_SECONDS, WATCH_SECONDS = 15, 60


def run(bench):
    home = filled_store(bench, MEMORIES)
    _live_in(home, bench.scratch)
    (bench.scratch / "screen").mkdir()
    with Screen() as screen:
        screen.start(bench.scratch / "screen")
        with Panel() as panel, _tray_app(screen, home, panel.start(screen).icon) as app:
            _measure(bench, app, "just started", megabytes=110)
            _use_the_window(screen, home, app)
            _measure(bench, app, "after using the window", megabytes=110)
            for name in ("first", "second"):
                bench.report(f"The {name} prompt hook after that, s", _time_hook(home, bench.scratch, name))
            assert any("onnxruntime" in part.path for part in app.memory_maps()), "The app has not loaded the model"
            _measure(bench, app, "with the model loaded", megabytes=280)
        with _tray_app(screen, home, lambda: screen.find(ICON)) as app:
            _use_the_window(screen, home, app)
            _measure(bench, app, "XEmbed tray, after using the window", megabytes=110)


def _live_in(home, user_home):
    """Connected tools, a task board and an inbox that has been used."""
    with closing(Hub(Home(home))) as hub:
        user = User(hub)
        for tool, folder in TOOLS.items():
            (user_home / folder).mkdir(exist_ok=True)
            user("client.connect", client=tool)
        for number in range(TASKS):
            user("task.add", title=f"Review part {number} of the migration")
        (hub.home.folder("inbox") / "codex.jsonl").write_text('{"text": "Releases leave on Tuesdays"}\n')
        user("inbox.ingest")
    subprocess.run([MEMHUB, "index", "--home", home], check=True, capture_output=True)


@contextmanager
def _tray_app(screen, home, has_icon):
    command = _app_command(home, "--background", "--port", "0")
    with subprocess.Popen(command, env=screen.environment(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as app:
        try:
            assert app.stdout.readline(), "The app did not start. Run memhub-app to see why."
            wait_until(has_icon, timeout=120)
            yield psutil.Process(app.pid)
        finally:
            app.terminate()


def _app_command(home, *options):
    return [Path(MEMHUB).with_stem("memhub-app"), "--home", home, *options]


def _use_the_window(screen, home, app):
    subprocess.run(_app_command(home), env=screen.environment(), check=True, capture_output=True)
    _wait_for_page(screen, home, "Home", lambda text: "Activity" in text)
    for path in (each.path for each in SCREENS[1:] if each.path == each.section):
        before = screen.page_text()
        post(running_app(Home(home)), f"{ROUTE}/open", {"path": path})
        # While a page loads there is nothing to copy, and that is not yet the next page.
        _wait_for_page(screen, home, path, lambda text, before=before: text.strip() and text != before)
    screen.do("key", "alt+F4")
    wait_until(lambda: not app.children())


def _wait_for_page(screen, home, name, is_shown):
    def look():
        windows = screen.windows()
        if windows:
            screen.do("windowactivate", windows[0])  # The page is read with the keyboard.
        return windows and is_shown(screen.page_text())

    try:
        wait_until(look, timeout=120)
    except AssertionError:
        log = log_path(Home(home))
        raise AssertionError(
            f"{name} never showed. Windows: {screen.windows()}. Text: {screen.page_text()[:300]!r}. "
            f"Log: {log.read_text()[-2000:] if log.exists() else 'none'}"
        ) from None


def _time_hook(home, folder, session):
    payload = {"session_id": session, "cwd": str(folder), "prompt": Filler().question(1)}
    command = [MEMHUB, "hook", "prompt", "--client", "claude-code", "--home", home]
    started = time.perf_counter()
    subprocess.run(command, input=json.dumps(payload).encode(), capture_output=True, check=True)
    return time.perf_counter() - started


def _measure(bench, app, when, megabytes):
    time.sleep(SETTLE_SECONDS)
    before, started = _cpu_seconds(app), time.monotonic()
    time.sleep(WATCH_SECONDS)
    share = (_cpu_seconds(app) - before) / (time.monotonic() - started)
    memory = [process.memory_full_info() for process in _family(app)]
    rss, pss, uss = (sum(getattr(each, kind) for each in memory) / 1e6 for kind in ("rss", "pss", "uss"))
    bench.report(f"Idle, {when}: % of a core", 100 * share, at_most=1, detail=f"{len(memory)} process(es)")
    bench.report(f"Idle, {when}: resident MB", rss, at_most=megabytes, detail=f"PSS {pss:.0f}, private {uss:.0f}")


def _cpu_seconds(app):
    """Children that have ended are in their parent's times."""
    return sum(sum(process.cpu_times()[:4]) for process in _family(app))


def _family(app):
    return [app, *app.children(recursive=True)]
