"""The set-up script, on a stand-in project with no dependencies. Python, venv and pip are real."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.machine import ORIGINAL_ENVIRONMENT, ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The stand-ins are shell scripts")

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import os, zipfile

def build_editable(folder, *_, **__):
    info = "memhub-1.dist-info/"
    with zipfile.ZipFile(f"{folder}/memhub-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("memhub.pth", os.getcwd())
        wheel.writestr(info + "METADATA", "Metadata-Version: 2.1\\nName: memhub\\nVersion: 1\\nProvides-Extra: dev\\n")
        wheel.writestr(info + "WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr(info + "entry_points.txt", "[console_scripts]\\nmemhub = memhub:main\\n")
        wheel.writestr(info + "RECORD", "")
    return "memhub-1-py3-none-any.whl"
"""
ECHO = "import json, sys\ndef main():\n    print(json.dumps(sys.argv[1:]))\n"


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "my checkout"
    shutil.copytree(ROOT / "installers", folder / "installers")
    (folder / "locks").mkdir()
    files = {
        "pyproject.toml": PYPROJECT,
        "backend.py": BACKEND,
        "memhub.py": ECHO,
        "locks/app.txt": "",
        "locks/dev.txt": "",
    }
    for name, text in (files | {"pytest.py": "import memhub; memhub.main(); raise SystemExit(5)"}).items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def system(monkeypatch, tmp_path):
    """The module that installs system packages, on a pretend Debian that has none and cannot get chromium."""
    folder = tmp_path / "debian"
    folder.mkdir()
    installed = folder / "installed"
    installed.touch()
    scripts = {
        "dpkg-query": f'cat "{installed}"',
        "apt-get": f'case "$*" in *chromium*) exit 100;; esac; for p; do echo "$p installed" >> "{installed}"; done',
    }
    for name, text in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.syspath_prepend(ROOT / "installers")
    import setup_system

    return setup_system


def bootstrap(checkout, *arguments):
    command = [sys.executable, checkout / "installers" / "bootstrap.py", *arguments]
    # Where Python came without pip, set-up downloads it.
    network = {k: v for k, v in ORIGINAL_ENVIRONMENT.items() if k.upper().endswith(("_PROXY", "_CERT", "_CERT_FILE"))}
    finished = subprocess.run(command, capture_output=True, text=True, input="", env=os.environ | network)
    assert "Traceback" not in finished.stderr, finished.stderr
    return finished


def test_it_sets_up_once_and_again_only_when_the_checkout_moves(checkout):
    (checkout / ".venv" / "bin").mkdir(parents=True)  # Left by a set-up that was cut short.
    first = bootstrap(checkout, "test", "-k", "a b")
    assert (first.returncode, json.loads(first.stdout)) == (5, ["-n", "2", "-m", "not slow", "-k", "a b"])
    assert "Replacing" in first.stderr

    second = bootstrap(checkout, "run", "--home", "data")
    assert json.loads(second.stdout) == ["app", "--home", "data"]
    assert "Installing" not in second.stderr

    moved = bootstrap(checkout.rename(checkout.with_name("moved")), "run")
    assert (json.loads(moved.stdout), "Replacing" in moved.stderr) == (["app"], True)


def test_where_onnxruntime_has_no_wheel_it_sets_up_for_keywords_and_says_so(checkout, monkeypatch):
    (checkout / "locks/app.txt").write_text(f"onnxruntime==1.32.0 \\\n    --hash=sha256:{'0' * 64}\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    finished = bootstrap(checkout, "run")
    assert json.loads(finished.stdout) == ["app"] and "by keywords alone" in finished.stderr


@pytest.mark.parametrize("loading", [("/own/python", "/usr/bin/python3"), ("/own/python",), ()])
def test_the_systems_python_is_chosen_if_it_can_show_the_window(monkeypatch, loading):
    monkeypatch.syspath_prepend(ROOT / "installers")
    import setup_environment

    monkeypatch.setattr(sys, "_base_executable", "/own/python")
    monkeypatch.setattr(setup_environment, "_loads_gtk", lambda python: python in loading)
    assert setup_environment._python_for_gtk() == (loading[-1] if loading else None)


def test_too_old_a_python_is_explained(checkout):
    pretend = "import runpy, sys; sys.version_info = (3, 8, 0); runpy.run_path(sys.argv[1], run_name='__main__')"
    finished = subprocess.run(
        [sys.executable, "-c", pretend, checkout / "installers" / "bootstrap.py"], capture_output=True, text=True
    )
    assert finished.returncode == 1
    assert finished.stderr.startswith("MemHub needs Python 3.11 or newer")


def test_an_unknown_command_shows_the_usage_and_changes_nothing(checkout):
    finished = bootstrap(checkout, "install")
    assert (finished.returncode, "bootstrap.py run" in finished.stdout) == (2, True)
    assert not Path(checkout, ".venv").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has system packages to install")
def test_a_user_is_offered_the_sudo_line_and_root_installs_what_it_can(system, monkeypatch, capfd):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    assert not system.provide(["xvfb", "chromium"], may_ask=True)
    assert "sudo apt-get install --no-install-recommends xvfb chromium" in capfd.readouterr().err

    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert not system.provide(["xvfb", "chromium"], may_ask=True)
    assert "could not be installed: chromium." in capfd.readouterr().err
    assert system.provide(["xvfb"], may_ask=True)
    assert capfd.readouterr().err == ""
