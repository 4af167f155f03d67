"""What can be known of the installers without building one. The built ones are tried in tests/installers/packages."""

import ast
import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from importlib import import_module
from pathlib import Path

import pytest

from memhub.clients.launcher import launcher
from memhub.core.errors import Unavailable
from memhub.desktop.packaged import adopt_shell_path
from memhub.search import model
from memhub.system import frozen, installation
from tests.support.machine import ROOT
from tests.support.search_model import add_model

# These start programs with windows of their own, or never run on Windows.
NEED_NO_HIDING = {"cli/commands/carry_on.py", "desktop/system.py", "upkeep/installers.py", "upkeep/login/macos.py"}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="It is Linux's own behaviour")


@pytest.fixture
def build(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "build")
    return import_module


@pytest.fixture
def installed_as(monkeypatch):
    def pretend(kind, program):
        monkeypatch.setattr(sys, "executable", program)
        for module in ("memhub.system.installation", "memhub.clients.launcher"):
            monkeypatch.setattr(f"{module}.installation", lambda: installation.Installation(kind))

    return pretend


def script(name, *arguments):
    return subprocess.run([sys.executable, ROOT / "build" / name, *arguments], capture_output=True, text=True)


def test_every_module_and_data_file_is_frozen_with_only_our_locales(build, tmp_path):
    contents, package = build("bundle.contents"), tmp_path / "memhub"
    build("bundle.staging").copy_package(package, "deb", "https://example.com/feed.json")

    modules = contents.modules_in(package)
    data = {Path(source).relative_to(package).as_posix() for source, _ in contents.data_in(package)}
    locales = [(f"babel/locale-data/{name}.dat", "", "DATA") for name in ("root", "zh", "zh_Hans", "zh_Hant", "fr")]

    assert {"memhub.automation.task_events", "memhub.cli.commands.mcp", "memhub.store.migrations"} <= set(modules)
    assert {"search/granite.onnx", "search/adapter.npz"} <= data
    assert {"_webui/vscode/extension.js", "_icons/memhub.svg", "_build.json"} <= data
    assert contents.wanted(locales, package) == locales[:3]
    assert installation.Installation(**json.loads((package / "_build.json").read_bytes())).feed.endswith("feed.json")


def test_a_frozen_file_of_unknown_origin_fails_the_build(build, tmp_path, monkeypatch):
    licences = build("bundle.licences")
    monkeypatch.setattr(licences, "distribution", lambda _: next(iter(licences.distributions(name="click"))))
    monkeypatch.setenv("PATH", os.defpath)
    known = [import_module(name).__file__ for name in ("jinja2", "tokenizers")]

    licences.write_licences(tmp_path / "good", known, "some/model")

    assert "Redistribution and use" in (tmp_path / "good/jinja2.txt").read_text()
    assert "TERMS AND CONDITIONS" in (tmp_path / "good/tokenizers.txt").read_text("utf-8")  # Its wheel has no text.
    with pytest.raises(build("bundle").BuildError, match=r"stray\.so"):
        licences.write_licences(tmp_path / "bad", [*known, str(tmp_path / "stray.so")], "some/model")


@on_linux
def test_a_build_names_what_the_system_lacks():
    assert "apt-get install --no-install-recommends wine wine64 nsis" in script("make.py", "windows").stderr
    assert "only be built on macOS" in script("make.py", "macos").stderr
    assert "https://" in script("make.py", "deb", "--feed", "ftp://example.com/feed").stderr


def test_windows_files_are_signed_by_the_maintainer_s_own_command(build, tmp_path, monkeypatch):
    signer = tmp_path / "my signer.py"
    signer.write_text("import sys\nfor path in sys.argv[2:]: open(path, 'w').write(sys.argv[1])")
    monkeypatch.setenv("WINDOWS_SIGN_COMMAND", f'"{sys.executable}" "{signer}" --profile=ours')
    files = [tmp_path / f"{number}.pyd" for number in range(60)]
    build("bundle.windows")._sign(*files)
    assert {file.read_text() for file in files} == {"--profile=ours"}


def test_the_feed_lists_each_installer_of_one_version(tmp_path):
    names = ["memhub_1.2.3_amd64.deb", "MemHub-1.2.3-windows-x86_64.exe", "MemHub-1.2.3-macos-arm64.dmg"]
    for name in (*names, "notes.txt"):
        (tmp_path / name).write_text(name)
    options = ["--dist", tmp_path, "--base-url", "https://example.com/v/", "--notes-url", "https://example.com/n"]

    assert script("feed.py", *options).returncode == 0

    downloads = [
        {"url": f"https://example.com/v/{name}", "sha256": hashlib.sha256(name.encode()).hexdigest(), "size": len(name)}
        for name in names
    ]
    assert json.loads((tmp_path / "feed.json").read_bytes()) == {
        "version": "1.2.3",
        "notes_url": "https://example.com/n",
        "downloads": dict(zip(["deb-x86_64", "windows-x86_64", "macos-arm64"], downloads, strict=True)),
    }
    (tmp_path / "memhub_1.2.2_amd64.deb").touch()
    assert "1.2.2, 1.2.3" in script("feed.py", *options).stderr


@on_linux
@pytest.mark.parametrize(
    ("kind", "running", "named"),
    [
        ("deb", "/opt/memhub/memhub-app", "/opt/memhub/memhub"),
        (
            "macos",
            "/Users/zoe/Apps/MemHub.app/Contents/MacOS/memhub-app",
            "/Users/zoe/Apps/MemHub.app/Contents/MacOS/memhub",
        ),
        (
            "macos",
            "/private/var/T/AppTranslocation/1F/d/MemHub.app/Contents/MacOS/memhub-app",
            "/Applications/MemHub.app/Contents/MacOS/memhub",
        ),
    ],
)
def test_tools_are_given_the_path_that_stays(installed_as, kind, running, named):
    installed_as(kind, running)
    assert launcher() == [named]


def test_the_bundled_model_serves_until_another_is_chosen(user, tmp_path, monkeypatch):
    monkeypatch.setattr(model, "BUNDLED_MODEL", add_model(tmp_path / "package"))
    user.remember("Zoë deploys on Tuesdays")

    assert user("memory.recall", query="which weekday is for shipping?")["mode"] == "hybrid"
    user("settings.set", name="search.model", value="some/other")
    assert user("memory.recall", query="Tuesdays")["mode"] == "keyword"


@on_linux
@pytest.mark.parametrize("own", [None, "/opt/mine"])
def test_children_do_not_inherit_the_bootloaders_variables(monkeypatch, own):
    given = {"LD_LIBRARY_PATH": "/opt/memhub/runtime", "_PYI_ARCHIVE_FILE": "/opt/memhub/memhub"}
    monkeypatch.setattr(os, "environ", given | ({"LD_LIBRARY_PATH_ORIG": own} if own else {}))

    frozen.forget_bootloader()

    assert os.environ == ({"LD_LIBRARY_PATH": own} if own else {})


@on_linux
def test_an_app_that_finder_started_gets_the_shells_path(monkeypatch, user_home):
    (user_home / ".bash_profile").write_text("echo Welcome; PATH=/opt/homebrew/bin:/usr/bin")
    monkeypatch.setenv("SHELL", shutil.which("bash"))
    before = os.environ["PATH"]

    adopt_shell_path()

    assert os.environ["PATH"] == f"/opt/homebrew/bin:/usr/bin:{before}"


def test_a_process_waits_for_its_files_to_return_and_refuses_another_builds(tmp_path):
    marker, aside = tmp_path / "marker", tmp_path / "aside"
    marker.touch()
    guard = frozen.SameBuild(marker, patience=60)

    marker.rename(aside)
    threading.Timer(0.05, aside.rename, [marker]).start()
    assert guard.find_spec("json") is None

    os.utime(marker, (1, 1))
    with pytest.raises(Unavailable, match="Restart"):
        guard.find_spec("json")


@pytest.mark.parametrize("before", ["", r"%USERPROFILE%\bin;", r"C:\a;;" + ";".join(["C:\\long"] * 400)])
def test_the_windows_path_gains_one_entry_and_is_restored(build, before):
    edit, folder = build("entry.windows_steps").edited_path, r"C:\My Programs\MemHub"

    after = edit(before, folder, is_wanted=True)

    assert after.startswith(before) and after.endswith(folder)
    assert edit(after, folder.upper(), is_wanted=True) == after
    assert edit(after, folder, is_wanted=False) == before


def test_no_program_is_started_with_a_console_window():
    package, flashing = ROOT / "app" / "memhub", []
    for path in package.rglob("*.py"):
        text, name = path.read_text("utf-8"), path.relative_to(package).as_posix()
        if "subprocess" in text and name not in NEED_NO_HIDING:
            flashing += [
                f"{name}:{call.lineno}"
                for call in ast.walk(ast.parse(text))
                if isinstance(call, ast.Call)
                and ast.unparse(call.func).startswith(("subprocess.run", "subprocess.Popen", "subprocess.c"))
                and "NO_CONSOLE_WINDOW" not in ast.unparse(call)
            ]
    assert flashing == []
