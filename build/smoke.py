#!/usr/bin/env python3
"""Try an installed `memhub` program, in a scratch home. It needs only Python's own library."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import tomllib
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from subprocess import PIPE
from typing import Any

TEXT = "发布前先备份 — Zoë deploys only on Tuesdays 🚀"
_KEPT = ("SYSTEMROOT", "TEMP", "TMP", "PATHEXT", "COMSPEC", "DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS")
_PATIENCE_SECONDS = 120
_KEPT_PREFIXES = ("WINE", "SSL_CERT_", "HF_")


def expect(is_so: object, seen: object) -> None:
    if not is_so:
        raise SystemExit(f"Not as expected: {seen!a}")


class Trial:
    def __init__(self, program: Path, scratch: Path) -> None:
        self.program, self.user, self.home = program, scratch / "user", scratch / "Zoë's 数据"
        (self.user / ".codex").mkdir(parents=True)
        self.variables = {k: v for k, v in os.environ.items() if k in _KEPT or k.startswith(_KEPT_PREFIXES)}
        self.variables |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(self.user))
        self.variables |= {"MEMHUB_HOME": str(self.home), "PATH": str(self.user)}

    def run(self, *command: str | Path, stdin: str = "") -> str:
        options: dict[str, Any] = {"env": self.variables, "cwd": self.user, "capture_output": True, "timeout": 300}
        finished = subprocess.run(command, input=stdin.encode(), **options)
        expect(finished.returncode == 0 and b"Traceback" not in finished.stderr, finished)
        return str(finished.stdout.decode())

    def ask(self, *words: str | Path) -> Any:
        return json.loads(self.run(self.program, *words, "--json"))

    @contextmanager
    def app(self, *options: str) -> Iterator[Callable[..., str]]:
        """The running app, as a function that fetches a page."""
        command = [str(self.program.with_stem("memhub-app")), "--port", "0", *options]
        with subprocess.Popen(command, env=self.variables, cwd=self.user, stdout=subprocess.DEVNULL) as process:
            try:
                address, token = self.home / "app.json", self.home / "token"
                _wait(lambda: address.exists() and token.exists(), "the app to start")
                url = f"http://127.0.0.1:{json.loads(address.read_bytes())['port']}"
                headers = {"Authorization": f"Bearer {token.read_text().strip()}", "Origin": url}

                def fetch(path: str, data: bytes | None = None, language: str = "en") -> str:
                    request = urllib.request.Request(url + path, data, headers | {"Accept-Language": language})
                    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as page:
                        return str(page.read().decode())

                yield fetch
                fetch("/ui/quit", b"")
                expect(process.wait(60) == 0, "the app's exit status")
            finally:
                process.kill()


def _wait(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        expect(time.monotonic() < deadline, f"waited in vain for {what}")
        time.sleep(0.2)


def connects_and_serves_mcp(trial: Trial) -> None:
    trial.ask("connect", "codex")
    server = tomllib.loads((trial.user / ".codex/config.toml").read_text("utf-8"))["mcp_servers"]["memhub"]
    expect(trial.program.samefile(server["command"]), server)
    calls = [
        ("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "smoke"}}),
        ("tools/call", {"name": "remember", "arguments": {"text": TEXT}}),
        ("tools/call", {"name": "recall", "arguments": {"query": "备份"}}),
    ]
    lines = ({"jsonrpc": "2.0", "id": id, "method": name, "params": given} for id, (name, given) in enumerate(calls))
    options: dict[str, Any] = {"env": trial.variables, "cwd": trial.user, "stdin": PIPE, "stdout": PIPE}
    # Its input stays open, as a tool's does: on Windows, loading a library can wait for a pending read.
    with subprocess.Popen([server["command"], *server["args"]], **options) as process:
        assert process.stdin and process.stdout
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        process.stdin.write("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode())
        process.stdin.flush()
        replies = {reply["id"]: reply for reply in map(json.loads, islice(process.stdout, len(calls)))}
        watchdog.cancel()
    expect(len(replies) == len(calls), replies)
    expect(TEXT in replies[2]["result"]["content"][0]["text"], replies)
    trial.ask("disconnect", "codex")


def recalls_by_meaning(trial: Trial) -> None:
    found = trial.ask("recall", "which weekday is for shipping releases?")
    expect(found["mode"] == "hybrid" and found["results"][0]["text"] == TEXT, found)


def recalls_by_keywords_and_says_so(trial: Trial) -> None:
    found = trial.ask("recall", "Tuesdays")
    expect(found["mode"] == "keyword" and found["results"][0]["text"] == TEXT, found)
    expect("Keyword recall still works" in json.dumps(found), found)


def answers_hooks(trial: Trial) -> None:
    expect((result := trial.ask("verify"))["ok"], result)


def has_every_command_and_data_file(trial: Trial) -> None:
    expect("workflow" in trial.run(trial.program, "help"), "the help")
    expect("implement-and-review" in trial.run(trial.program, "recipe", "list"), "the built-in recipes")
    trial.run(trial.program, "vscode", trial.user / "memhub.vsix")


def backs_up_exports_and_imports(trial: Trial) -> None:
    trial.ask("backup", "now")
    file, other = trial.user / "导出 1.json", trial.user / "other"
    trial.ask("export", file)
    trial.ask("import", file, "--home", other)
    expect(TEXT in trial.run(trial.program, "memory", "list", "--json", "--home", other), "the imported memory")


def shows_every_screen(trial: Trial) -> None:
    with trial.app("--background") as fetch:
        seen, waiting = set(), {"/"}
        while waiting:
            seen.add(path := waiting.pop())
            links = re.findall(r'(?:href|src)="(/(?:static/[^"]+|[a-z/]+))"', fetch(path))
            waiting |= set(links) - seen
        expect({"/memories/graph", "/settings/about"} <= seen, seen)
        expect("记忆" in fetch("/memories", language="zh-CN"), "the Chinese page")


def lists_what_it_bundles(trial: Trial) -> None:
    with trial.app("--background") as fetch:
        expect("onnxruntime" in fetch("/settings/about"), "the licences")


def opens_its_window(trial: Trial) -> None:
    with trial.app() as fetch:
        _wait(lambda: json.loads(fetch("/ui/seen"))["seen"], "a page's script to run in the window")
    log = trial.home / "logs" / "memhub.log"
    text = log.read_text("utf-8") if log.exists() else ""
    expect(not re.search("window|tray", text, re.I), text)


def downloads_over_https(trial: Trial) -> None:
    trial.ask("model", "install")


def checks_of_any_install(keywords_only: bool) -> list[Callable[[Trial], None]]:
    return [
        connects_and_serves_mcp,
        recalls_by_keywords_and_says_so if keywords_only else recalls_by_meaning,
        answers_hooks,
        has_every_command_and_data_file,
        backs_up_exports_and_imports,
        shows_every_screen,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--keywords-only", action="store_true", help="Expect that the model cannot load, as in Wine.")
    parser.add_argument("--window", action="store_true", help="Also open the window.")
    parser.add_argument("--online", action="store_true", help="Also download the model, which tries HTTPS.")
    given = parser.parse_args()
    checks = [
        *checks_of_any_install(given.keywords_only),
        lists_what_it_bundles,
        *([opens_its_window] if given.window else []),
        *([downloads_over_https] if given.online else []),
    ]
    scratch = Path(tempfile.mkdtemp(prefix="memhub smoke "))
    trial = Trial(given.program.absolute(), scratch)
    for check in checks:
        print(check.__name__.replace("_", " "), file=sys.stderr, flush=True)
        check(trial)
    shutil.rmtree(scratch, ignore_errors=True)  # After a failure it stays, with the log.
    print("All passed.", file=sys.stderr)


if __name__ == "__main__":
    main()
