"""Handing a verified download to the system, and the command that updates a source install."""

import json
import shlex
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from memhub.system.processes import has_display

SUFFIXES = {"deb": ".deb", "windows": ".exe", "macos": ".dmg"}
# Not xdg-open: many desktops open a .deb in their archive manager.
_PACKAGE_INSTALLERS = (
    ("captain",),
    ("gdebi-gtk",),
    ("qapt-deb-installer",),
    ("gnome-software", "--local-filename"),
    ("plasma-discover", "--local-filename"),
)


def start(kind: str, installer: Path) -> bool:
    """False if this desktop has nothing to open it with."""
    if kind == "deb":
        program = next((each for each in _PACKAGE_INSTALLERS if has_display() and shutil.which(each[0])), None)
        if program is None:
            return False
        command = [*program, str(installer)]
    else:
        command = ["open", str(installer)] if kind == "macos" else [str(installer)]
    silent = subprocess.DEVNULL
    # It outlives the app, which it is about to replace, and must not hold the app's folder open.
    process = subprocess.Popen(
        command, cwd=installer.parent, stdin=silent, stdout=silent, stderr=silent, start_new_session=True
    )
    threading.Thread(target=process.wait, daemon=True).start()
    return True


def apt_command(package: Path) -> str:
    return shlex.join(["sudo", "apt", "install", str(package)])


def source_command() -> str:
    checkout, prefix = Path(__file__).parents[3], Path(sys.prefix)
    if (bootstrap := checkout / "installers" / "bootstrap.py").is_file():
        python = "python" if sys.platform == "win32" else "python3"
        return f"{_line('git', '-C', str(checkout), 'pull')}\n{_line(python, str(bootstrap), 'run')}"
    if (prefix / "pipx_metadata.json").is_file():
        return "pipx reinstall memhub"
    if (prefix / "uv-receipt.toml").is_file():
        return "uv tool upgrade --reinstall memhub"
    return _line(sys.executable, "-m", "pip", "install", "--upgrade", _origin())


def _origin() -> str:
    """What pip installed from. The bare name could be someone else's package, unless that is where this came from."""
    from importlib import metadata

    with suppress(metadata.PackageNotFoundError, ValueError, KeyError):
        if (noted := metadata.distribution("memhub").read_text("direct_url.json")) is None:
            return "memhub"
        origin = json.loads(noted)
        if "vcs_info" in origin:
            return f"{origin['vcs_info']['vcs']}+{origin['url']}"
        if not urlsplit(origin["url"]).path.endswith((".whl", ".tar.gz")):
            return str(origin["url"])
    return "NEW-MEMHUB.whl"


def _line(*words: str) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
