import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.client_packages import cannot_run
from tests.support.machine import CACHE, ORIGINAL_ENVIRONMENT, ROOT, find_program

PATTERNS = {"deb": "*.deb", "windows": "*.exe"}


@pytest.fixture(scope="session")
def builds():
    """Two builds of a kind, so that one can upgrade the other. MEMHUB_BUILDS names two folders that have them."""

    def of(kind):
        given = ORIGINAL_ENVIRONMENT.get("MEMHUB_BUILDS")
        folders = [ROOT / f for f in given.split(os.pathsep)] if given else [CACHE / "builds" / n for n in "ab"]
        if kind == "windows" and not (given or find_program("micromamba")):
            cannot_run("Building for Windows on Linux needs micromamba")
        for folder in () if given else folders:
            command = [sys.executable, ROOT / "build/make.py", kind, "--dist", folder]
            subprocess.run(command, env=ORIGINAL_ENVIRONMENT, check=True)
        return [max(folder.glob(PATTERNS[kind]), key=os.path.getmtime) for folder in map(Path, folders)]

    return of
