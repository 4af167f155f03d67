"""What each tool can do: by its entry, by what was declared for it, and by its own list of models."""

import json
import re
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from memhub.clients.catalog import CLIENTS, find_client
from memhub.clients.connect import ClientId
from memhub.clients.models import ClientRecord
from memhub.clients.parts import Client, Kind
from memhub.clients.status import State, describe, program_of
from memhub.configs.plan import Plan
from memhub.core import clock
from memhub.core.call import Call
from memhub.core.errors import NotFound, Refused, Unavailable
from memhub.core.operation import Effect, operation
from memhub.system.processes import NO_CONSOLE_WINDOW

_LISTING_SECONDS = 30
_LIST_IS_FRESH_SECONDS = 24 * 3600
Labels = Annotated[list[Annotated[str, Meta(max_length=200)]], Meta(max_length=100)]


class Capabilities(Struct):
    id: str
    name: str
    installed: bool
    state: State
    # "headless" can be run without a person, "interactive" only shares memory, "manual" is set up by hand.
    mode: Literal["headless", "interactive", "manual"]
    # Its program on PATH. A headless tool needs one to be run.
    program: str | None
    parts: list[Kind]
    per_project: bool
    tested: bool
    models: list[str]
    strengths: list[str]


class Registry(Struct):
    clients: list[Capabilities]


class Models(Struct):
    client: str
    declared: list[str]
    listed: list[str]
    listed_at: str | None
    can_list: bool


@operation("client.capabilities", Effect.READ)
def capabilities(call: Call, client: Annotated[str, "The tool's id. Default: every tool."] = "") -> Registry:
    """Show what each AI tool supports, and the models and strengths declared for it."""
    plan = Plan()
    return Registry([_capabilities(call, plan, one) for one in ([find_client(client)] if client else CLIENTS.values())])


@operation("client.declare", Effect.WRITE)
def declare(
    call: Call,
    client: ClientId,
    *,
    models: Annotated[Labels | None, "The models that it may use. '' clears them."] = None,
    strengths: Annotated[Labels | None, "What it is good at, such as review or frontend. '' clears them."] = None,
) -> Capabilities:
    """Record a tool's models and strengths, for whoever hands out work."""
    found = find_client(client)
    record = ClientRecord.of(found.id)
    record.models = record.models if models is None else _tidied(models)
    record.strengths = record.strengths if strengths is None else _tidied(strengths)
    record.store()
    call.touch("described", "client", found.id)
    return _capabilities(call, Plan(), found)


@operation("client.models", Effect.WRITE, lock="manual")
def list_models(
    call: Call,
    client: ClientId,
    *,
    refresh: Annotated[bool, "Run the tool's own program to list them. Its answer is kept."] = False,
) -> Models:
    """List a tool's models: those declared, and those that it last listed itself."""
    found = find_client(client)
    if refresh:
        listed = _ask_for_models(call, found)
        with call.transaction():
            record = ClientRecord.of(found.id)
            record.listed_models, record.listed_at = listed, clock.now()
            record.store()
    record = ClientRecord.of(found.id)
    if record.listed_at and clock.seconds_since(record.listed_at) > _LIST_IS_FRESH_SECONDS:
        call.notice("This list is over a day old. Refresh it to ask {name} again.", name=found.name)
    return Models(found.id, record.models, record.listed_models, record.listed_at, bool(found.lists_models))


def _ask_for_models(call: Call, client: Client) -> list[str]:
    if not call.caller.is_person:
        raise Refused("Only a person may have MemHub run {name}. Leave out 'refresh'.", name=client.name)
    if not client.lists_models:
        raise NotFound("{name} cannot list its models. Record them with 'memhub client declare'.", name=client.name)
    if not (program := program_of(client)):
        raise NotFound(
            "'{program}' is not on PATH. Install {name} first.", program=client.programs[0], name=client.name
        )
    return model_ids(ask_program([program, *client.lists_models], _LISTING_SECONDS))


def _capabilities(call: Call, plan: Plan, client: Client) -> Capabilities:
    record = ClientRecord.of(client.id)
    status = describe(call, plan, client, record)
    return Capabilities(
        id=client.id,
        name=client.name,
        installed=status.installed,
        state=status.state,
        mode="manual" if status.manual else "headless" if client.headless else "interactive",
        program=program_of(client),
        parts=status.parts,
        per_project=client.per_project,
        tested=status.tested,
        models=record.models,
        strengths=record.strengths,
    )


def _tidied(labels: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (" ".join(label.split()) for label in labels))))


_MAX_OUTPUT_BYTES = 8 * 1024 * 1024
_MODEL_ID = re.compile(r"[\w@][\w./:@+-]{1,127}", re.ASCII)


def ask_program(words: list[str], timeout: float) -> str:
    """What it prints. It runs in the home folder, so that no repository's settings apply."""
    command = " ".join([Path(words[0]).name, *words[1:]])
    # A file, not a pipe: a helper that the program leaves behind would keep a pipe open past the timeout.
    with tempfile.TemporaryFile() as output:
        try:
            status = subprocess.call(
                words,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                cwd=Path.home(),
                timeout=timeout,
                creationflags=NO_CONSOLE_WINDOW,
            )
        except (OSError, subprocess.TimeoutExpired):
            status = None
        if status != 0:
            raise Unavailable("'{command}' failed or gave no answer. Run it yourself to see why.", command=command)
        output.seek(0)
        return output.read(_MAX_OUTPUT_BYTES).decode(errors="replace")


def model_ids(output: str) -> list[str]:
    """From one id a line, or from Codex's JSON catalogue."""
    names = output.splitlines()
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        names = [str(model["slug"]) for model in json.loads(output)["models"] if model.get("visibility") != "hide"]
    return list(dict.fromkeys(name.strip() for name in names if _MODEL_ID.fullmatch(name.strip())))
