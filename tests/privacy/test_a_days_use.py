"""In a day's use, MemHub reaches for nothing beyond this computer, and writes only where it should."""

import ipaddress
import json
import re
import sys
from pathlib import Path

from tests.desktop.conftest import screen  # noqa: F401 - a fixture
from tests.desktop.screen import program
from tests.support.isolation import run_isolated
from tests.support.machine import ORIGINAL_ENVIRONMENT, ROOT
from tests.support.programs import make_repository
from tests.support.real_clients import _working_unshare
from tests.support.search_model import add_model

CALLS = "connect,sendto,sendmsg,sendmmsg,/^(open|creat|mkdir|mknod|rename|link|symlink|truncate|unlink|rmdir)"
# pywebview asks libuuid for ids, which tries to keep a counter there. Only root may.
SYSTEM = ("/dev", "/proc", "/var/lib/libuuid")
# With these, fontconfig finds no cache of the system's, as for a user who has added a font.
FONTS = '<fontconfig><dir>/usr/share/fonts/truetype</dir><cachedir prefix="xdg">fontconfig</cachedir></fontconfig>'


def destinations(calls):
    """Each address that was connected or sent to, with its port."""
    found = re.findall(r'sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"', "\n".join(calls))
    return {(address, int(port)) for port, address in found}


def changed_paths(calls, working_folder):
    """What was, or would have been, created, written to, renamed or removed."""
    for call in calls:
        name, arguments = re.match(r"\d+ +(\w*)(.*)", call).groups()
        is_reading = name.startswith("open") and not re.search("O_WRONLY|O_RDWR|O_CREAT", arguments)
        if name and not (is_reading or name.startswith(("connect", "send"))):
            for folder, path in re.findall(r'(?:<([^>]*)>, )?"([^"]*)"', arguments):
                yield Path(folder or working_folder, path)


def test_nothing_leaves_the_computer_and_nothing_is_written_elsewhere(screen, user_home, tmp_path):  # noqa: F811
    home, shop = user_home / ".local/share/memhub", make_repository(tmp_path / "shop")
    add_model(home)
    traces, temporary, runtime = folders = [tmp_path / name for name in ("traces", "tmp", "run")]
    for folder in (*folders, user_home / ".codex", shop / "exports"):
        folder.mkdir(mode=0o700)
    (tmp_path / "fonts.conf").write_text(FONTS)
    environment = screen.environment(
        TMPDIR=str(temporary),
        XDG_RUNTIME_DIR=str(runtime),
        XDG_CACHE_HOME=str(user_home / ".cache"),  # Mesa would otherwise find the real home, whatever HOME says.
        FONTCONFIG_FILE=str(tmp_path / "fonts.conf"),
        PYTHONDONTWRITEBYTECODE="1",
    )
    for name in ("MEMHUB_HOME", "ORT_DISABLE_TELEMETRY"):
        environment.pop(name, None)
    job = {
        "strace": [
            program("strace"),
            "--follow-forks",
            "--seccomp-bpf",
            "-qq",
            "-y",
            "--signal=none",
            f"--trace={CALLS}",
        ],
        "traces": str(traces),
        "environment": environment,
        "project": str(shop),
        "screen": screen.variables,
        "home": str(home),
    }

    day = run_isolated(
        _working_unshare(),
        [sys.executable, "-m", "tests.privacy.day"],
        environment={"PATH": ORIGINAL_ENVIRONMENT["PATH"], "HOME": screen.variables["HOME"]},
        folder=ROOT,
        stdin=json.dumps(job),
    )

    assert day["status"] == 0, day["errors"]
    calls = [line for trace in traces.iterdir() for line in trace.read_text().splitlines()]
    reached, changed = destinations(calls), set(changed_paths(calls, shop))
    assert reached and home / "memhub.db" in changed and any("WebKit" in call for call in calls)
    allowed = (home, user_home / ".codex", user_home / ".agents", shop / "exports", *SYSTEM)
    strays = {
        "connections": {
            (host, port) for host, port in reached if port == 53 or not ipaddress.ip_address(host).is_loopback
        },
        "look-ups": [call for call in calls if "sun_path" in call and re.search("resolve|avahi", call)],
        "writes": {str(path) for path in changed if not any(map(path.is_relative_to, allowed))},
    }
    assert not any(strays.values()), json.dumps(strays, default=sorted, indent=1)
