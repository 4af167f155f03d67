"""Installed outside the checkout, MemHub does its main job with nothing but what the package carries."""

import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener
from zipfile import ZipFile

import pytest

from tests.support.machine import ROOT
from tests.support.programs import git, make_repository

SHIPPED = ("app", "webui", "icons", "pyproject.toml", "README.md", "LICENSE", ".gitignore")


def run(*command, **options):
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def install(route, folder):
    """A new environment's programs. It borrows this one's libraries, which saves a minute of downloads."""
    source = folder / "source"
    source.mkdir()
    for name in SHIPPED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    if route == "wheel":  # By way of the source archive, as a release is built.
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder / "dist", source)
        (wanted,) = (folder / "dist").glob("*.whl")
    else:
        git(make_repository(source), "tag", "release")
        wanted = f"git+{source.as_uri()}@release"

    environment = folder / "new place"
    venv.create(environment, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    scripts = Path(paths["scripts"])
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--ignore-installed")
    run(scripts / "python", "-m", "pip", "install", *offline, wanted)
    source.rename(folder / "gone")
    assert run(scripts / "python", "-c", "import memhub; print(memhub.__file__)").startswith(str(environment))
    return scripts


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_decision_told_to_one_tool_reaches_the_next_and_the_window(route, tmp_path, user_home, mcp):
    scripts = install(route, tmp_path)
    (user_home / ".codex").mkdir()
    run(scripts / "memhub", "connect", "codex")
    entry = tomllib.loads((user_home / ".codex" / "config.toml").read_text())["mcp_servers"]["memhub"]
    assert str(ROOT) not in entry["command"]

    first = mcp(command=[scripts / "memhub", "mcp", "--client", "claude-code"])
    first.call("remember", text="Releases leave on Tuesdays", reason="Friday ones cost us weekends")
    assert "cost us weekends" in mcp(command=[entry["command"], *entry["args"]]).call("recall", query="releases")

    command = [scripts / "memhub-app", "--port", "0", "--background"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
        try:
            browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

            def fetch(url):
                with browser.open(url) as response:
                    return response.read().decode()

            url = app.stdout.readline().strip()
            home, site = fetch(url), url.partition("/?")[0]
            assert "Releases leave on Tuesdays" in home
            linked = set(re.findall(r'(?:href|src)="(/[^"#?]*)', home))
            assert {"/ui/icon.svg", "/memories", "/tools", "/static/js/main.js"} <= linked
            assert all(fetch(site + path) for path in linked)
        finally:
            app.terminate()

    run(scripts / "memhub", "vscode")
    with ZipFile(user_home / "memhub.vsix") as extension:
        assert "extension/extension.js" in extension.namelist()
