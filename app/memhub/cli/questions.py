"""What a command first asks a person at a terminal. Each question returns the arguments that the answer sets."""

from typing import Any

import click

from memhub.cli.output import print_lines
from memhub.core.call import Caller
from memhub.hub import Hub


def _offer_to_put_back(hub: Hub, caller: Caller, given: dict[str, Any]) -> dict[str, Any]:
    if "put_back" in given or given.get("dry_run"):
        return {}
    servers = hub.call("client.uninstall", {"dry_run": True}, caller)["switched_off"]
    if not servers:
        return {}
    lines = [f"  {each['server']} in {each['name']}" for each in servers]
    print_lines(["You switched off these MCP servers, and only MemHub can put them back:", *lines])
    return {"put_back": click.confirm("Switch them on again?", default=False)}


QUESTIONS = {"client.uninstall": _offer_to_put_back}
