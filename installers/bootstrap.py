#!/usr/bin/env python3
"""Set MemHub up from this checkout, then start it or test it.

  python3 installers/bootstrap.py run [options of memhub-app]
  python3 installers/bootstrap.py test [--quick] [arguments of pytest]

Each does all that is needed on a machine with only Python and git, and is quick the second time.
"""

# This file keeps to syntax that old Pythons can read, so that they reach the message below.
import shutil
import subprocess
import sys

OLDEST = (3, 11)
NEWER_NAMES = ("python3.13", "python3.12", "python3.11", "python3.14")


def main() -> int:
    if sys.version_info[:2] < OLDEST:
        return hand_over_to_newer_python()
    if sys.argv[1:2] not in (["run"], ["test"]):
        print(__doc__)
        return 0 if sys.argv[1:2] in (["-h"], ["--help"]) else 2

    from setup_commands import perform

    return perform(sys.argv[1], sys.argv[2:])


def hand_over_to_newer_python() -> int:
    for found in filter(None, map(shutil.which, NEWER_NAMES)):
        # A version manager's stand-in can be on the PATH and still not run.
        if subprocess.call([found, "-c", ""], stderr=subprocess.DEVNULL) == 0:
            return subprocess.call([found, *sys.argv])
    sys.stderr.write(
        "MemHub needs Python 3.11 or newer, and this is " + sys.version.split()[0] + ". "
        "Install a newer one from https://www.python.org/downloads/ and run this command with it.\n"
    )
    return 1


if __name__ == "__main__":
    sys.exit(main())
