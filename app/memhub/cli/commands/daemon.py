"""`memhub daemon`."""

import signal
import sys
import threading
import time

import click

from memhub.cli.options import command_line_caller, common_options, open_hub, wants_json
from memhub.cli.output import print_json, print_lines, warn
from memhub.core.call import DISPATCHER
from memhub.core.errors import Conflict, HubError, Refused
from memhub.hub import Hub

_TURN_SECONDS = 5
_LOOK_SECONDS = 0.2


@click.command("daemon")
@click.option("--job", hidden=True, help="Be the worker of this job.")
@common_options
def command(job: str | None) -> None:
    """Keep dispatch going without the app. Jobs that are running when it stops go on to their end."""
    if not command_line_caller().is_person:
        raise Refused("A dispatched run cannot start a daemon. Ask the user to.")
    if job:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # Unwinding ends the tool's processes.
        open_hub().call("dispatch.work", {"id": job}, DISPATCHER)
        return

    from filelock import Timeout

    from memhub.automation.dispatch.operations import daemon_lock

    hub = open_hub()
    try:
        held = daemon_lock(hub.home).acquire(timeout=1)
    except Timeout:
        raise Conflict("A daemon is already running for {path}. Use that one.", path=hub.home.root) from None
    with held:
        _keep_going(hub)


def _keep_going(hub: Hub) -> None:
    from memhub.store.database import data_version

    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    is_on = hub.call("settings.get", {"name": "dispatch.enabled"}, DISPATCHER)["value"]
    hub.call("run.sweep", {}, DISPATCHER)
    warn("The daemon is running. Press Ctrl+C to stop it.")
    if not is_on:
        warn("Dispatch is off, so only checks run. Turn it on with: memhub settings set dispatch.enabled true")
    while not stopping.is_set():
        seen, due = data_version(), time.monotonic() + _TURN_SECONDS
        _take_turn(hub)
        while not stopping.wait(_LOOK_SECONDS) and data_version() == seen and time.monotonic() < due:
            pass


def _take_turn(hub: Hub) -> None:
    try:
        for job in hub.call("dispatch.advance", {}, DISPATCHER)["jobs"]:
            if wants_json():
                print_json(job)
            else:
                print_lines([f"{job['state']}: {job['title']} ({job['tool']})"])
    except HubError as error:
        warn(f"Error: {error}")
