#!/usr/bin/env python3
"""Build an installer in dist/. It needs Python 3.11 or newer, and installs its own libraries into .work/."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from bundle import ROOT, WORK, BuildError, locked_libraries, run, say

_DEBIAN_PYTHON = "/usr/bin/python3"
# For each package built on Linux: a program or file that it needs, and the Debian package that has it.
_NEEDED_ON_LINUX = {
    "deb": {"dpkg-deb": "dpkg", "dpkg-shlibdeps": "dpkg-dev", "objdump": "binutils", _DEBIAN_PYTHON: "python3"},
    "windows": {"wine": "wine wine64", "makensis": "nsis", "xvfb-run": "xvfb", "xauth": "xauth"},
}
_PYTHON_PARTS = {
    "python3-venv": "import ensurepip",
    "python3-gi": "import gi",
    "libpython3-dev": "import ctypes, sysconfig; ctypes.CDLL(sysconfig.get_config_var('INSTSONAME'))",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("deb", "windows", "macos"))
    parser.add_argument("--feed", metavar="URL", type=_feed, help="The release feed that 'Check for updates' reads.")
    parser.add_argument("--dist", metavar="FOLDER", type=Path, default=ROOT / "dist", help="Default: dist/.")
    given = parser.parse_args()
    try:
        check_system(given.kind)
        python = _environment(given.kind)
        arguments = [given.kind, str(given.dist.absolute()), given.feed or ""]
        paths = os.pathsep.join(str(ROOT / name) for name in ("build", "app"))
        return subprocess.call([python, "-m", "bundle", *arguments], env=os.environ | {"PYTHONPATH": paths})
    except BuildError as error:
        say(str(error))
        return 1


def _feed(url: str) -> str:
    if not url.startswith(("https://", "http://127.0.0.1:", "http://localhost:")):
        raise argparse.ArgumentTypeError("give an https:// address")
    return url


def check_system(kind: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - an older Python can get this far
        raise BuildError("Building needs Python 3.11 or newer.")
    systems = {"deb": ("linux",), "windows": ("win32", "linux"), "macos": ("darwin",)}[kind]
    if sys.platform not in systems:
        where = {"deb": "Debian or Ubuntu", "windows": "Windows, or on Linux with Wine", "macos": "macOS"}[kind]
        raise BuildError(f"The {kind} package can only be built on {where}.")
    if sys.platform == "linux":
        _check_linux(kind)


def _check_linux(kind: str) -> None:
    missing = [package for program, package in _NEEDED_ON_LINUX[kind].items() if not shutil.which(program)]
    if kind == "deb" and "python3" not in missing:
        if not _succeeds(_DEBIAN_PYTHON, "import sys; assert sys.version_info >= (3, 11)"):
            raise BuildError(f"The .deb is built with {_DEBIAN_PYTHON}, which is older than 3.11. Use Debian 12.")
        missing += [package for package, check in _PYTHON_PARTS.items() if not _succeeds(_DEBIAN_PYTHON, check)]
    elif not _succeeds(sys.executable, _PYTHON_PARTS["python3-venv"]):
        missing.append("python3-venv")
    advice = [f"sudo apt-get install --no-install-recommends {' '.join(missing)}"] if missing else []
    if kind == "windows" and not shutil.which("micromamba"):
        advice.append("put micromamba, from conda-forge, on the PATH: it fetches Python for Windows")
    if advice:
        raise BuildError("\n  ".join(["Some programs are missing. To get them:", *advice]))


def _succeeds(python: str, code: str) -> bool:
    return subprocess.run([python, "-Ic", code], capture_output=True, check=False).returncode == 0


def _environment(kind: str) -> Path:
    """A virtual environment with MemHub's libraries and the build's, and nothing else. Returns its Python."""
    folder = WORK / kind / "env"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    # The system's glibc, OpenSSL and GTK bindings go with the system's Python.
    base = _DEBIAN_PYTHON if kind == "deb" else sys.executable
    requirements, digest = locked_libraries()
    receipt = folder / hashlib.sha256(repr((base, str(folder), digest)).encode()).hexdigest()
    if not (receipt.exists() and python.exists()):
        say(f"Installing the build's libraries into {folder}")
        run(base, "-m", "venv", "--clear", folder)
        run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--use-pep517", *requirements)
        receipt.touch()
    return python


if __name__ == "__main__":
    sys.exit(main())
