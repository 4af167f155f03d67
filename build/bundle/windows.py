"""The installer for Windows, built there or through Wine."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from PIL import Image

from bundle import INSTALLERS, BuildError, run, say
from bundle.staging import Build
from bundle.wine import Wine
from memhub import __version__
from memhub.desktop.icon import render

# Smart App Control checks libraries too. A command line holds only so many paths.
_SIGNED, _SIGNED_AT_ONCE = (".exe", ".dll", ".pyd"), 25


def make(build: Build, dist: Path) -> Path:
    makensis = _program("makensis", "NSIS/makensis.exe", "NSIS 3")
    if sys.platform == "win32":
        # PyInstaller takes the first C++ runtime on PATH, and onnxruntime fails with an old one.
        os.environ["PATH"] = os.pathsep.join((str(Path(os.environ["SYSTEMROOT"], "System32")), os.environ["PATH"]))
    frozen = (build.freeze() if sys.platform == "win32" else build.freeze(Wine(build.work).python)) / "memhub"
    (frozen / build.runtime / "licences").rename(frozen / "licences")
    _sign(*sorted(path for path in frozen.rglob("*") if path.suffix.lower() in _SIGNED))
    say("Making the installer")
    installer = dist / f"MemHub-{__version__}-windows-x86_64.exe"
    values = {
        "VERSION": __version__,
        "RUNTIME": build.runtime,
        "FROZEN": frozen,
        "ICON": build.stage / "memhub.ico",
        "PANEL": _panel(build.stage / "panel.bmp"),
        "OUTPUT": installer,
        "SIZE_KB": sum(path.stat().st_size for path in frozen.rglob("*")) // 1024,
    }
    if sys.platform != "win32":
        values["WINE"] = 1
    defines = (f"-D{name}={value}" for name, value in values.items())
    run(makensis, "-V2", "-WX", "-INPUTCHARSET", "UTF8", *defines, INSTALLERS / "windows" / "memhub.nsi")
    _sign(installer)
    return installer


def _panel(path: Path) -> Path:
    """The picture beside the installer's first and last pages, at twice its size for sharp screens."""
    panel, icon = Image.new("RGB", (328, 628), "#eeedfb"), render(168)
    panel.paste(icon, (80, 96), icon)
    panel.save(path)
    return path


def _program(name: str, usual_place: str, package: str) -> str:
    installed = sorted(Path(os.environ.get("PROGRAMFILES(X86)", "/nowhere")).glob(usual_place))
    if found := shutil.which(name) or (installed and installed[-1]):
        return str(found)
    raise BuildError(f"The build needs {name}. Install {package}.")


def _sign(*files: Path) -> None:
    """Keys are sold only in hardware or as a service, so the maintainer gives the command that reaches theirs."""
    command = [word.strip('"') for word in shlex.split(os.environ.get("WINDOWS_SIGN_COMMAND", ""), posix=False)]
    for start in range(0, len(files), _SIGNED_AT_ONCE) if command else ():
        run(*command, *files[start : start + _SIGNED_AT_ONCE])
