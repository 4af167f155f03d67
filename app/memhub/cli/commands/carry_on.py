"""`memhub continue`."""

import os
import subprocess
import sys
from typing import Any

import click

from memhub.cli.options import command_line_caller, common_options, open_hub, wants_json
from memhub.cli.output import print_json, print_lines
from memhub.core.errors import InvalidInput


@click.command("continue")
@click.option("--to", metavar="TOOL", help="The tool that continues. In a terminal, you are asked otherwise.")
@click.option("--from", "source", metavar="ID", help="The conversation. Default: the latest in this project.")
@click.option("--print", "only_prints", is_flag=True, help="Print the brief, and start nothing.")
@click.option("--project", metavar="TEXT", help="A project's name or folder. Default: the current folder's.")
@common_options
def command(to: str | None, source: str | None, only_prints: bool, project: str | None) -> None:
    """Continue the latest conversation in another tool.

    In a terminal this starts that tool with a brief. Otherwise the brief waits for it as a handoff.
    """
    hub, caller = open_hub(), command_line_caller()
    brief = hub.call("history.brief", {"id": source, "project": project}, caller)
    if only_prints:
        print_json(brief) if wants_json() else print_lines([brief["text"]])
        return
    folder = brief["folder"] if os.path.isdir(brief["folder"]) else caller.folder  # noqa: PTH112 - never raises
    is_terminal = not wants_json() and sys.stdin.isatty() and sys.stdout.isatty()
    to = to or (_ask(brief, hub.call("client.list", {}, caller)["clients"]) if is_terminal else "all")
    words = _start_line(to) if is_terminal else None
    # A batch file is run by cmd, which would read the brief as commands.
    if words and not words[0].lower().endswith((".cmd", ".bat")):
        _start([*words, brief["text"]], folder)
    handoff = hub.call("handoff.add", {"to": to, "conversation": brief["id"], "project": brief["destination"]}, caller)
    if words:
        _start([*words, f"Continue the work of MemHub handoff {handoff['id']}."], folder)
    waits = (
        f"It waits as handoff [{handoff['id']}], and {'the next tool' if to == 'all' else handoff['to']} is "
        "given it when it next starts in this project."
    )
    print_json(handoff) if wants_json() else print_lines([brief["text"], "", waits])


def _start_line(name: str) -> list[str] | None:
    """Up to the prompt. None for a tool that does not run in a terminal, or is not installed."""
    from memhub.clients.catalog import find_client
    from memhub.clients.status import program_of

    client = find_client(name)
    program, flags = program_of(client), client.history.prompt_flags if client.history else None
    return [program, *flags] if program and flags is not None else None


def _ask(brief: dict[str, Any], tools: list[dict[str, Any]]) -> str:
    others = [
        tool["id"] for tool in tools if tool["id"] != brief["client"] and (tool["connected"] or _start_line(tool["id"]))
    ]
    if not others:
        raise InvalidInput("No other tool was found. Name one with --to, or copy what --print gives.")
    print_lines([f"{brief['client']}: {brief['title']}"])
    return str(click.prompt("Continue in", type=click.Choice(others), default=others[0]))


def _start(words: list[str], folder: str | None) -> None:
    os.chdir(folder or ".")
    if sys.platform == "win32":  # There, exec gives the prompt back while the tool still runs.
        raise click.exceptions.Exit(subprocess.call(words))
    os.execv(words[0], words)
