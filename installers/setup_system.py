"""The system's own packages, on Debian and Ubuntu. Windows and macOS come with all that the app needs."""

import os
import shutil
import subprocess
import sys

WINDOW_PACKAGES = ["python3-gi", "gir1.2-webkit2-4.1", "gir1.2-ayatanaappindicator3-0.1"]
# The slow tests build the installers and try them.
INSTALLER_TEST_PACKAGES = ["python3-venv", "libpython3-dev", "dpkg-dev", "debootstrap", "wine", "wine64", "nsis"]
# Each package that the tests need, and the programs of which any one makes it unnecessary.
_TEST_PACKAGES = {
    "chromium-headless-shell": ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"),
    "xvfb": ("Xvfb",),
    "xauth": ("xauth",),
    "xdotool": ("xdotool",),
    "openbox": ("openbox",),
    "trayer": ("trayer",),
    "dbus": ("dbus-run-session",),
    "imagemagick": ("import",),
    "fonts-noto-cjk": (),
    "iproute2": ("ip",),
    "strace": ("strace",),
    "nodejs": ("node",),
    "npm": ("npm",),
}
_APT = ("apt-get", "-q", "-o", "DPkg::Lock::Timeout=120")


def say(text: str) -> None:
    """Standard output is left to the program that set-up starts."""
    print(text, file=sys.stderr, flush=True)


def test_packages() -> list[str]:
    path = os.environ.get("PATH", "") + os.pathsep + "/usr/sbin"
    return [name for name, programs in _TEST_PACKAGES.items() if not any(shutil.which(p, path=path) for p in programs)]


def provide(packages: list[str], *, may_ask: bool) -> bool:
    """Install what is missing if we may. If not, say how, and return False."""
    if sys.platform != "linux" or not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return True
    if not (missing := _missing(packages)):
        return True
    line = f"sudo apt-get install --no-install-recommends {' '.join(missing)}"
    if os.geteuid() == 0:
        say(f"Installing system packages: {' '.join(missing)}")
        _install(missing, [])
    else:
        say(f"Some system packages are missing. To install them:\n\n  {line}\n")
        if not (may_ask and sys.stdin.isatty() and shutil.which("sudo") and _agrees("Run that now? [y/N] ")):
            return False
        _install(missing, ["sudo"])
    if missing := _missing(packages):
        say(f"These could not be installed: {' '.join(missing)}. Fix what apt reported above, and run this again.")
    return not missing


def _missing(packages: list[str]) -> list[str]:
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *packages]
    states = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    return [name for name in packages if f"{name} installed" not in states]


def _install(packages: list[str], prefix: list[str]) -> None:
    def apt(*arguments: str) -> bool:
        command = [*prefix, "env", "DEBIAN_FRONTEND=noninteractive", *_APT, *arguments]
        return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr) == 0

    install = ("install", "-y", "--no-install-recommends")
    apt("update")
    if not apt(*install, *packages) and len(packages) > 1:
        for name in packages:  # One that this release lacks must not cost the others.
            apt(*install, name)


def _agrees(question: str) -> bool:
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
