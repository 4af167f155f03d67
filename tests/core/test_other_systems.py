"""What Windows and macOS do otherwise than Linux, brought about on whichever system runs this."""

import mimetypes
import os
import shutil
import subprocess
import sys

import pytest

from memhub.resident.service import Resident
from memhub.system.programs import find_program
from memhub.web.app import create_app
from tests.support.folders import write
from tests.support.programs import make_repository


def test_a_repository_s_own_git_is_never_run(cli, user, tmp_path, monkeypatch):
    """Windows looks in the current folder first. Elsewhere, an empty or relative entry in PATH does the same."""
    shop = make_repository(tmp_path / "shop", {"a.py": ""}, remote="https://example.com/acme/shop")
    real = find_program("git")
    write(shop / "git", "#!/bin/sh\n: > ran\n").chmod(0o755)
    write(shop / "git.bat", "echo > ran")
    shutil.copy(sys.executable, shop / "git.exe")
    monkeypatch.setenv("PATH", os.pathsep.join(("", ".", os.environ["PATH"])))
    monkeypatch.chdir(shop)
    assert find_program("git") == real
    cli("remember", "Totals are in cents", "--files", "a.py", cwd=shop)
    assert not (shop / "ran").exists() and user("memory.list")["memories"][0]["project"] == "shop"


def test_scripts_are_served_as_scripts_whatever_the_registry_says(hub, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".svg"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    create_app(Resident(hub))
    kinds = [mimetypes.guess_type(name)[0] for name in ("main.js", "app.css", "icon.svg")]
    assert kinds == ["text/javascript", "text/css", "image/svg+xml"]


@pytest.mark.parametrize(("system", "trusted"), [("darwin", "truststore._api"), ("linux", "ssl")])
def test_https_trusts_what_the_system_does_in_an_install_from_source(system, trusted):
    script = (
        "import sys, types; from memhub.system import certificates\n"
        f"certificates.sys = types.SimpleNamespace(platform={system!r}, meta_path=sys.meta_path)\n"
        "certificates.trust_the_system(); assert 'ssl' not in sys.modules\n"
        "import urllib.request, ssl; print(ssl.SSLContext.__module__)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == trusted
