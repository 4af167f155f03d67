"""Python for Windows, running on Linux."""

import hashlib
import os
import shutil
import sys
from pathlib import Path

from bundle import locked_libraries, run, say

_VERSION = "3.11"  # 3.12 calls a function that Wine 8 lacks.


class Wine:
    def __init__(self, work: Path) -> None:
        self._folder = work / "python"
        ours = windows_path(self._folder)
        self._variables = os.environ | {
            "WINEPREFIX": str(work / "wine"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d;winemenubuilder.exe=d;ucrtbase=n,b",
            "WINEPATH": f"{ours};{ours}\\Library\\bin",
        }
        self._install()
        if not (work / "wine" / "system.reg").exists():
            self._run("winecfg", "-v", "win10")
        # PyInstaller imports NumPy, which needs more of the C runtime than Wine's own has.
        shutil.copyfile(self._folder / "ucrtbase.dll", work / "wine/drive_c/windows/system32/ucrtbase.dll")

    def python(self, *arguments: str | Path) -> str:
        words = (windows_path(word) if isinstance(word, Path) else word for word in arguments)
        return self._run(str(self._folder / "python.exe"), *words)

    def _run(self, *command: str) -> str:
        return run("xvfb-run", "--auto-servernum", "wine", *command, env=self._variables)

    def _install(self) -> None:
        requirements, digest = locked_libraries()
        receipt = self._folder / hashlib.sha256(repr((_VERSION, digest)).encode()).hexdigest()
        if receipt.exists():
            return
        say("Installing Python for Windows, and MemHub's libraries")
        shutil.rmtree(self._folder, ignore_errors=True)
        conda = ("--root-prefix", self._folder.with_name("mamba"), "--override-channels", "--channel", "conda-forge")
        run("micromamba", "create", "-y", "-p", self._folder, "--platform", "win-64", *conda, f"python={_VERSION}")
        target = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", _VERSION, "--link-mode", "copy")
        libraries = self._folder / "Lib" / "site-packages"
        run(sys.executable, "-m", "uv", "pip", "install", "--target", libraries, *target, *requirements)
        receipt.touch()


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")
