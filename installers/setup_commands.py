"""What `bootstrap.py run` and `bootstrap.py test` do."""

import os
import subprocess
import sys

import setup_environment as environment
import setup_system as system

# Arguments given later win, so `-n 0` and `-m slow` replace these.
PYTEST_DEFAULTS = ("-n", "2", "-m", "not slow")


def perform(command: str, arguments: list[str]) -> int:
    try:
        return run(arguments) if command == "run" else test(arguments)
    except (environment.SetupError, OSError) as error:
        system.say(f"Set-up stopped: {error}")
        return 1
    except KeyboardInterrupt:
        return 130


def run(arguments: list[str]) -> int:
    if not system.provide(system.WINDOW_PACKAGES, may_ask=not environment.VENV.exists()):
        system.say("Until then MemHub opens in your browser, and may have no tray icon.")
    environment.prepare(for_tests=False)
    return _become([str(environment.program("memhub")), "app", *arguments])


def test(arguments: list[str]) -> int:
    packages = system.WINDOW_PACKAGES + system.test_packages()
    if "slow" in arguments:
        packages += system.INSTALLER_TEST_PACKAGES
    if "--quick" in arguments:  # pytest reads further arguments from a file that is named after an @.
        arguments = ["@tests/quick.txt" if word == "--quick" else word for word in arguments]
    elif not system.provide(packages, may_ask=True):
        system.say("Until then the tests that need them are skipped.")
    environment.prepare(for_tests=True)
    os.chdir(environment.ROOT)
    return _become([str(environment.program("python")), "-m", "pytest", *PYTEST_DEFAULTS, *arguments])


def _become(command: list[str]) -> int:
    """Replace this process where the system can, so that a signal meant for the program reaches it."""
    if sys.platform != "win32":
        os.execv(command[0], command)
    return subprocess.call(command)
