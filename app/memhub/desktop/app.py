"""The running app: the server, the tray and the window together."""

import json
import sys
import threading
import time
from contextlib import closing, suppress
from importlib.util import find_spec
from typing import Any

from memhub.core.call import TRAY
from memhub.core.errors import HubError
from memhub.core.logs import log
from memhub.core.paths import Home
from memhub.core.text import N_
from memhub.desktop import actions, system
from memhub.desktop.menu import Action, Entry, build_view, popups, tools_page
from memhub.desktop.options import Options
from memhub.desktop.signals import QuitSignals
from memhub.desktop.tray import NoTray, Tray, load_toolkit
from memhub.desktop.window import HOME_PAGE, Window
from memhub.desktop.wording import setting, translator
from memhub.hub import Hub
from memhub.resident.service import AlreadyRunning, find_app
from memhub.search.model_files import DEFAULT_MODEL
from memhub.system.app_client import ROUTE, AppAddress, post
from memhub.system.processes import give_back_memory, has_display, share_one_heap
from memhub.web import tickets
from memhub.web.guard import owner_token
from memhub.web.server import DEFAULT_PORT, Server, sign_in_url

# How long a second launch waits for a first that is still starting, or is quitting.
_HANDOVER_SECONDS = 10
# A tool's config can change with no write to the store.
_IDLE_REFRESH_SECONDS = 30
_REFRESH_PAUSE_SECONDS = 1
_QUIET_SECONDS, _TIDY_SECONDS = 5, 60
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 15, 1800
_UPDATES_PAGE = "/settings/about"


def run_or_raise(home: Home, options: Options, *, as_json: bool) -> None:
    """Be this home's app until it quits, or if it has one, raise that one's window."""
    share_one_heap()
    port = DEFAULT_PORT if options.port is None else options.port
    deadline = time.monotonic() + _HANDOVER_SECONDS
    while True:
        try:
            server = Server(Hub(home), port=port, or_any_port=options.port is None)
            break
        except AlreadyRunning:
            if (first := find_app(home)) and _hand_over(home, first, options):
                _announce(home, first, as_json)
                system.tell("MemHub is already running.")
                return
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)
    try:
        App(server, options).run(as_json=as_json)
    finally:
        server.stop()


def _hand_over(home: Home, first: AppAddress, options: Options) -> bool:
    if options.background:
        return True
    system.let_others_come_forward()
    answer = post(first, f"{ROUTE}/open", {"path": HOME_PAGE})
    if answer and not answer["opened"] and has_display():  # It is `memhub serve`, which has no window.
        system.open_in_browser(sign_in_url(first, tickets.issue(first.key)))
    return answer is not None


def _announce(home: Home, app: AppAddress, as_json: bool) -> None:
    """With a desktop, the token is left out: a launcher's output goes to the system's log."""
    url = app.url if has_display() and not sys.stdout.isatty() else sign_in_url(app, owner_token(home, app.key))
    with suppress(OSError):
        print(json.dumps({"url": url}) if as_json else url, flush=True)


def _lacks_default(status: dict[str, Any]) -> bool:
    """Set-up leaves ONNX Runtime out where it has no build, and a model is then of no use."""
    return (status["model"], status["state"]) == (DEFAULT_MODEL, "not_installed") and bool(find_spec("onnxruntime"))


class App:
    def __init__(self, server: Server, options: Options) -> None:
        self._server, self._address, self._options = server, server.address, options
        self._resident, self._hub = server.resident, server.resident.hub
        self._stopping = threading.Event()
        self._signals = QuitSignals(self._stopping.set)
        self._window = Window(self._hub.home, self._sign_in, self._translate, self._theme, use_browser=options.browser)

    def run(self, *, as_json: bool) -> None:
        self._resident.controls["quit"] = self._stopping.set
        threading.Thread(target=self._stay_small, name="memhub-footprint", daemon=True).start()
        if has_display():
            self._resident.controls["open"] = self._window.show
            load_toolkit(self._hub.home)
        self._signals.catch()
        try:
            self._server.start()
            threading.Thread(target=self._fetch_model, name="memhub-model", daemon=True).start()
            _announce(self._hub.home, self._address, as_json)
            if has_display():
                if not self._options.background:
                    self._window.show()
                self._run_tray()
            else:
                system.tell("There is no display, so MemHub runs as a server. Press Ctrl+C to stop it.")
            while not self._stopping.wait(1):
                pass
        finally:
            self._stopping.set()
            self._window.close()
            self._signals.close()

    def _fetch_model(self) -> None:
        """On a first run from source, and ever less often while that fails. The window shows how far it is."""
        pause = _FIRST_RETRY_SECONDS
        with suppress(HubError), closing(self._hub):
            while _lacks_default(self._hub.call("model.status", {}, TRAY)):
                self._resident.scheduler.run("model.install", {"if_missing": True}, TRAY)
                if self._stopping.wait(pause):
                    return
                pause = min(2 * pause, _LAST_RETRY_SECONDS)

    def _stay_small(self) -> None:
        """Give memory back once things have gone quiet, and now and then while they stay so."""
        seen, due = -1, 0.0
        while not self._stopping.wait(_QUIET_SECONDS):
            before, seen = seen, self._resident.changes.position.commits
            if self._window.is_open or seen != before:
                due = 0.0
            elif time.monotonic() >= due:
                give_back_memory()
                due = time.monotonic() + _TIDY_SECONDS

    def _run_tray(self) -> None:
        def stop_on_quit() -> None:
            self._stopping.wait()
            tray.stop()

        def on_ready() -> None:
            if threading.current_thread() is threading.main_thread():
                self._signals.catch()  # On macOS and Linux, pystray has just set a handler of its own.
            threading.Thread(target=stop_on_quit, daemon=True).start()
            threading.Thread(target=self._keep_current, args=(tray,), name="memhub-tray", daemon=True).start()

        try:
            tray = Tray(build_view(self._resident, translator(self._hub)), self._choose, self._window.show)
            self._hub.close()  # This thread now only waits.
            self._notify = tray.notify
            tray.run(on_ready)
            self._stopping.set()
        except NoTray as error:
            self._signals.catch()
            log(self._hub.home, "There is no tray icon", error)
            system.tell(f"MemHub has no tray icon here ({error}). Launch it again to open it; quit from its window.")

    def _keep_current(self, tray: Tray) -> None:
        changes = self._resident.changes
        while not self._stopping.is_set():
            commits = changes.position.commits
            tray.show(build_view(self._resident, translator(self._hub)))
            for title, text in popups(self._hub, self._translate):
                tray.notify(title, text)
            self._stopping.wait(_REFRESH_PAUSE_SECONDS)
            changes.wait(commits, _IDLE_REFRESH_SECONDS, is_watched=False)

    def _choose(self, entry: Entry) -> None:
        """Off the tray's own thread, so that the menu never freezes."""
        if entry.action:
            threading.Thread(target=self._perform, args=(entry.action,), daemon=True).start()

    def _perform(self, action: Action) -> None:
        try:
            match action.verb:
                case "open":
                    self._window.show(action.target or HOME_PAGE)
                case "connect":
                    self._connect(action.target)
                case "check_updates":
                    self._resident.scheduler.run("update.check", {}, TRAY)
                    self._window.show(_UPDATES_PAGE)
                case "logs":
                    system.open_folder(self._hub.home.folder(self._hub.home.logs.name))
                case "quit":
                    self._stopping.set()
                case _:
                    if outcome := actions.perform(self._hub, action, self._translate):
                        self._notify("MemHub", outcome)
        except OSError as error:
            text = self._translate(N_("Could not open {path}: {cause}."))
            system.alert(text.format(path=self._hub.home.logs, cause=error.strerror))
        finally:
            self._hub.close()

    def _connect(self, client: str | None) -> None:
        """Connect one tool, or all. The Tools screen then says what is left to do, such as a restart."""
        name, arguments = ("client.connect", {"client": client}) if client else ("client.connect_all", {})
        try:
            result = self._hub.call(name, arguments, TRAY, translate=self._translate)
            failures = [f"{failure['name']}: {failure['message']}" for failure in result.get("failures", ())]
        except HubError as error:
            failures = [error.message(self._translate)]
        self._window.show(tools_page(client))
        if failures:
            system.alert("\n\n".join(failures))

    def _sign_in(self, path: str) -> str:
        return sign_in_url(self._address, tickets.issue(self._address.key), path)

    def _theme(self) -> str:
        return setting(self._hub, "ui.theme")

    def _translate(self, text: str) -> str:
        return translator(self._hub)(text)
