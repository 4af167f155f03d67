import os
from pathlib import Path

import pytest

from memhub.configs.apply import BACKUP_FOLDER


@pytest.fixture
def status(user):
    """One tool's row of `client.list`."""
    return lambda id: next(client for client in user("client.list")["clients"] if client["id"] == id)


@pytest.fixture
def backups(hub):
    return hub.home.root / BACKUP_FOLDER


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a shell script on PATH under a tool's name."""
    if os.name == "nt":
        pytest.skip("The stand-ins are shell scripts")
    folder = tmp_path / "programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(name, script):
        Path(folder, name).write_text(f"#!/bin/sh\n{script}\n")
        Path(folder, name).chmod(0o755)
        return folder / name

    return install
