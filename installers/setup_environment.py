"""Making `.venv`, and keeping it in step with the checkout."""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from setup_system import say

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
_LOCKS = (ROOT / "locks" / "app.txt", ROOT / "locks" / "dev.txt")
# Its entries in a lock file.
_OPTIONAL = re.compile(r"(?m)^onnxruntime==.*\n(?: .*\n)*")
_RECEIPT = VENV / "memhub-setup.json"
_UNFINISHED = VENV / "memhub-unfinished"
_SYSTEM_PYTHON = "/usr/bin/python3"
# Succeeds in a Python that is new enough and can load the system's GTK bindings, as the app does.
_LOADS_GTK = (
    "import subprocess, sys; assert sys.version_info >= (3, 11); "
    f"sys.path += subprocess.check_output([{_SYSTEM_PYTHON!r}, '-Ic', 'import sys; print(*sys.path, sep=chr(10))'], "
    "text=True).splitlines(); import gi"
)
_PIP_WHEEL = (
    "https://files.pythonhosted.org/packages/44/3c/d717024885424591d5376220b5e836c2d5293ce2011523c9de23ff7bf068/"
    "pip-25.3-py3-none-any.whl"
)
_PIP_SHA256 = "9655943313a94722b7774661c21049070f6bbb0a1516bf02f7c8d5d9201514cd"


class SetupError(Exception):
    """A step failed. The message names the way out."""


def program(name: str) -> Path:
    return VENV / "Scripts" / f"{name}.exe" if sys.platform == "win32" else VENV / "bin" / name


def prepare(*, for_tests: bool) -> None:
    """Leave `.venv` with MemHub and what it depends on, doing nothing if it already has them."""
    wanted = {
        "folder": str(ROOT),
        "libraries": hashlib.sha256(
            b"".join(path.read_bytes() for path in (ROOT / "pyproject.toml", *_LOCKS))
        ).hexdigest(),
        "has_gtk": sys.platform == "linux" and _succeeds(_SYSTEM_PYTHON, "-Ic", "import gi"),
    }
    receipt = _read_receipt()
    is_current = wanted.items() <= receipt.items() and (receipt.get("for_tests") or not for_tests)
    if is_current and program("memhub").exists() and _succeeds(program("python"), "-Ic", "import memhub"):
        return

    python = _python_for_gtk() or _base_python()
    if not _is_usable() or (_loads_gtk(python) and not _loads_gtk(program("python"))):
        _create(python)
    say("Installing MemHub and its libraries into .venv. The first time takes a minute or two.")
    install = [str(program("python")), "-m", "pip", "install", "--disable-pip-version-check", "--quiet"]
    variables = os.environ | {"PIP_USE_PEP517": "1"}  # An older pip would warn about one of pywebview's libraries.
    locks = "".join(path.read_text(encoding="utf-8") for path in _LOCKS[: 2 if for_tests else 1])

    def pip(*arguments: str) -> bool:
        return subprocess.call([*install, "--no-deps", *arguments], cwd=ROOT, env=variables, stdout=sys.stderr) == 0

    def pip_locked(requirements: str) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "locked.txt").write_text(requirements, encoding="utf-8")
            return pip("--require-hashes", f"--requirement={Path(folder, 'locked.txt')}")

    if not (pip_locked(_OPTIONAL.sub("", locks)) and pip("--editable", ".")):
        raise SetupError("pip could not install the libraries. Check the network and its message above, and try again.")
    if not pip_locked("".join(_OPTIONAL.findall(locks))):
        say(
            "ONNX Runtime could not be installed: it has no build for the newest Pythons, nor for older Macs. "
            "MemHub will recall by keywords alone. For recall by meaning, delete .venv and set up with "
            "Python 3.11 to 3.13."
        )
    _UNFINISHED.unlink(missing_ok=True)
    _RECEIPT.write_text(json.dumps(wanted | {"for_tests": for_tests}), encoding="utf-8")


def _read_receipt() -> dict[str, object]:
    try:
        return dict(json.loads(_RECEIPT.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _is_usable() -> bool:
    """Not half-made, not moved here from elsewhere, and with a Python that still runs."""
    try:
        # The programs in a venv name its folder in full, so they stop working when it moves.
        is_in_place = os.fsencode(VENV) in program("pip").read_bytes()
    except OSError:
        return False
    check = "import pip, sys; assert sys.version_info >= (3, 11)"
    return is_in_place and not _UNFINISHED.exists() and _succeeds(program("python"), "-Ic", check)


def _base_python() -> str:
    """This Python, outside any venv: the one that it runs in may be the one to replace."""
    return str(getattr(sys, "_base_executable", sys.executable))


def _python_for_gtk() -> str | None:
    """The system's first: the GTK bindings are compiled for it, and a self-built one can be half as fast."""
    return next(filter(_loads_gtk, (_SYSTEM_PYTHON, _base_python())), None)


def _loads_gtk(python: str | Path) -> bool:
    return sys.platform == "linux" and _succeeds(python, "-Ic", _LOADS_GTK)


def _create(python: str) -> None:
    say(f"{'Replacing' if VENV.exists() else 'Creating'} {VENV}")
    if subprocess.call([python, "-m", "venv", "--clear", "--without-pip", VENV], stdout=sys.stderr) != 0:
        raise SetupError(f"Could not create {VENV}. Quit MemHub if it is running, delete that folder, and try again.")
    _UNFINISHED.touch()
    if not _succeeds(program("python"), "-Im", "ensurepip", "--default-pip"):
        _fetch_pip()


def _fetch_pip() -> None:
    """Debian's Python has no pip to give a venv unless python3-venv is installed, and that takes root."""
    from ssl import create_default_context
    from urllib.request import urlopen

    way_out = "Check the network, or run 'sudo apt-get install python3-venv', and try again."
    try:
        trust = create_default_context(cafile=os.environ.get("PIP_CERT"))
        with urlopen(_PIP_WHEEL, timeout=60, context=trust) as response:
            data = response.read()
    except OSError as error:
        raise SetupError(f"Could not download pip ({error}). {way_out}") from None
    if hashlib.sha256(data).hexdigest() != _PIP_SHA256:
        raise SetupError(f"The download of pip was damaged. {way_out}")
    with tempfile.TemporaryDirectory() as folder:
        wheel = Path(folder, _PIP_WHEEL.rpartition("/")[2])
        wheel.write_bytes(data)
        if not _succeeds(program("python"), wheel / "pip", "install", "--no-index", wheel):
            raise SetupError(f"Could not install pip into {VENV}. {way_out}")


def _succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode == 0
    except OSError:
        return False
