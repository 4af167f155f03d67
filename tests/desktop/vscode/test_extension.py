"""The generated extension against a real server, under Node with a stand-in for the `vscode` module."""

import json
import queue
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from tests.support import npm_packages
from tests.support.programs import make_repository


class Editor:
    def __init__(self, process):
        self.process, self.shown = process, queue.Queue()
        self.reader = threading.Thread(target=lambda: [self.shown.put(json.loads(line)) for line in process.stdout])
        self.reader.start()

    def run(self, command, *answers, selection=None):
        print(json.dumps({"command": command, "answers": answers, "selection": selection}), file=self.process.stdin)
        self.process.stdin.flush()

    def shows(self, kind, text=""):
        deadline = time.monotonic() + 30  # The status bar repeats itself, so a failing test would never fall silent.
        while (shown := self.shown.get(timeout=30))["kind"] != kind or text not in shown["value"]:
            assert shown["kind"] != "error", shown
            assert time.monotonic() < deadline, shown
        return shown["value"]


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop", {"cart.py": "LIMIT = 50\n"})


@pytest.fixture
def open_editor(cli, shop, tmp_path):
    with ZipFile(cli.json("vscode")["path"]) as packed:
        packed.extractall(tmp_path / "installed")

    @contextmanager
    def start():
        stand_in = Path(__file__).with_name("vscode_stand_in.js")
        command = [npm_packages.node(), stand_in, tmp_path / "installed" / "extension", shop]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
            editor = Editor(process)
            try:
                yield editor
            finally:
                process.kill()
                editor.reader.join()

    return start


def test_it_remembers_the_selection_counts_it_and_finds_it(open_editor, server, user):
    with open_editor() as editor:
        editor.shows("status", "MemHub 0")
        editor.run("remember", "大 carts time out", selection="LIMIT = 50")
        editor.shows("status", "MemHub 1")
        editor.run("search", "why do carts time out?")
        assert editor.shows("document").startswith("LIMIT = 50\n\nWhy: 大 carts time out")
    (memory,) = user("memory.list")["memories"]
    assert (memory["author"], memory["project"], memory["files"]) == ("vscode-extension", "shop", ["cart.py"])


def test_it_adds_and_shows_tasks(open_editor, server, user):
    with open_editor() as editor:
        editor.run("tasks", "Add a task", "Raise the limit")
        editor.shows("information", "Added")
        editor.run("tasks", "Raise the limit")
        editor.shows("document", "Raise the limit")
    assert [task["title"] for task in user("task.list", project="shop")["tasks"]] == ["Raise the limit"]


def test_it_sends_messages_and_announces_others_as_plain_text(open_editor, server, user, agent, shop):
    with open_editor() as editor:
        editor.shows("status", "MemHub 0")
        editor.run("sendMessage", "Please review the cart", "codex")
        editor.shows("information", "Sent")
        agent.at(shop)("message.send", text="Done: [see](command:workbench.action.quit)")
        notice = editor.shows("information")
        assert notice.startswith("codex: Done")
        assert "](" not in notice
        editor.run("messages", "Please review")
        editor.shows("document", "From vscode-extension")


def test_it_says_when_the_app_is_closed_or_its_token_revoked(open_editor, request, user, cli):
    with open_editor() as editor:
        editor.run("search", "anything")
        editor.shows("error", "not running")
        request.getfixturevalue("server")
        user("token.revoke", name="vscode-extension")
        editor.run("search", "anything")
        editor.shows("error", "memhub vscode")
        cli("vscode")
        editor.shows("status", "MemHub 0")


def test_the_package_holds_no_secret_and_making_it_again_keeps_the_token(cli, hub, tmp_path):
    cli("vscode", tmp_path)
    token = (hub.home.root / "vscode-token").read_bytes()
    with ZipFile(cli.json("vscode", tmp_path / "again.vsix")["path"]) as packed:
        assert not [name for name in packed.namelist() if token in packed.read(name)]
        assert (
            ElementTree.fromstring(packed.read("extension.vsixmanifest")).find(".//{*}Identity").get("Id") == "memhub"
        )
    assert (hub.home.root / "vscode-token").read_bytes() == token


@pytest.mark.parametrize("path", ["notes.txt", "nowhere/memhub.vsix"])
def test_a_wrong_path_is_refused(cli, path):
    assert "Cannot write" in cli("vscode", path, check=False).stderr
