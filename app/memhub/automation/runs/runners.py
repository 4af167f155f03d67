"""The programs that jobs are run through: the known tools, and commands of the user's own."""

import re
import sys
from typing import Annotated, NamedTuple

from msgspec import Struct

from memhub.automation.models import AttemptFailed, Runner
from memhub.clients.catalog import CLIENTS
from memhub.clients.catalog.runners import MODEL, PROMPT, RUNNERS, SESSION, Headless
from memhub.clients.models import ClientRecord
from memhub.core.call import Call
from memhub.core.errors import InvalidInput, NotFound
from memhub.core.operation import Effect, operation
from memhub.core.text import N_, Text
from memhub.core.tool_names import agent_name
from memhub.members.membership import members_of
from memhub.members.models import Agent, Role, Team
from memhub.policy import rules
from memhub.policy.commands import parse
from memhub.system.programs import find_program
from memhub.teams import agents

# Neither may look like an option, or mean anything to the cmd.exe behind a Windows shim.
_PLAIN_WORD = re.compile(r"\w[\w./:@+\[\]-]{0,199}", re.ASCII)
_MAX_ARGUMENT_BYTES = 30_000 if sys.platform == "win32" else 120_000


class Launch(NamedTuple):
    words: list[str]
    stdin: str
    streams: bool


class RunnerView(Struct):
    name: str
    # Its program on PATH, if it is there.
    program: str | None
    command: list[str]
    custom: bool
    model: str
    unrestricted: bool
    resumes: bool


class Runners(Struct):
    runners: list[RunnerView]


@operation("runner.list", Effect.READ)
def list_runners(call: Call) -> Runners:
    """List the tools that dispatch can run, with the command of each."""
    return Runners([_view(name) for name in dict.fromkeys([*RUNNERS, *(each.name for each in Runner.where())])])


@operation("runner.set", Effect.WRITE, person_only=True)
def set_runner(
    call: Call,
    name: Annotated[str, "A tool's id, or a name for a command of your own."],
    *,
    command: Annotated[
        str | None, "Your own command. The prompt goes on standard input, or takes the place of {prompt}."
    ] = None,
    model: Annotated[str | None, "The model, unless a task names another. Empty for the tool's own choice."] = None,
    unrestricted: Annotated[bool | None, "Turn off this tool's own permission checks in dispatched runs."] = None,
) -> RunnerView:
    """Choose how a tool is run, or add a runner of your own."""
    agent = Agent.called(name)
    runner = _chosen(agent.name if agent else agent_name(" ".join(name.split())))
    if command is not None:
        runner.command = _own_command(command)
    if not runner.command and runner.name not in RUNNERS:
        raise InvalidInput("MemHub does not know how to run '{name}'. Give its command.", name=name)
    if model is not None:
        runner.model = checked_model(call, runner.name, model)
    if unrestricted is not None:
        runner.is_unrestricted = unrestricted
    if runner.name not in CLIENTS and agent is None:
        call.quietly().run(agents.add, runner.name)
    runner.store()
    call.touch("changed", "runner", runner.name)
    return _view(runner.name)


@operation("runner.reset", Effect.WRITE, person_only=True)
def reset(call: Call, name: Annotated[str, "The runner's name."]) -> Runners:
    """Forget your choices for a tool, or remove a runner of your own."""
    name = name if Runner.first("name = ?", name) else agent_name(name)
    if not Runner.delete().where(Runner.name == name).execute() and name not in RUNNERS:
        raise NotFound("There is no {what} '{name}'.", what=N_("runner"), name=name)
    call.touch("changed", "runner", name)
    return list_runners(call)


def checked_model(call: Call, tool: str, model: str) -> str:
    if (model := model.strip()) and not _PLAIN_WORD.fullmatch(model):
        raise InvalidInput("'{name}' is not a model's name. Give it as the tool spells it.", name=model[:80])
    record = ClientRecord.of(tool)
    if model and (known := [*record.models, *record.listed_models]) and model not in known:
        call.notice("{name} has not listed the model {model}. It will be tried anyway.", name=tool, model=model)
    return model


def runner_for(address: str, *, edits: bool = False, project_id: str | None = None) -> str | None:
    """Who would run what is addressed so. For a role or team, its first member that may, and whose program is here."""

    def obstacles(name: str) -> tuple[bool, bool]:
        return edits and not rules.may_edit(name, project_id), program_of(name) is None

    kind, _, rest = address.partition(":")
    if kind in ("role", "team"):
        group = Role.called(rest) or Team.called(rest)
        able = [agent.name for agent in (members_of(group) if group else ()) if runner_for(agent.name)]
        return min(able, key=obstacles, default=None)
    name = rest.partition(":")[0] if kind == "session" else address
    return name if name in RUNNERS or _chosen(name).command else None


def program_of(name: str) -> str | None:
    return find_program(_program_name(_chosen(name)))


def model_of(name: str) -> str:
    return str(_chosen(name).model)


def variables_for(name: str, *, edits: bool) -> dict[str, str]:
    return {} if edits or _chosen(name).command else dict(RUNNERS[name].read_variables)


def may_edit_unasked(name: str) -> bool:
    return bool(_chosen(name).command) or RUNNERS[name].may_edit_unasked


def can_resume(name: str, session: str | None) -> bool:
    return bool(not _chosen(name).command and RUNNERS[name].resume and _PLAIN_WORD.fullmatch(session or ""))


def prepare(name: str, prompt: str, *, edits: bool, model: str, session: str | None) -> Launch:
    runner = _chosen(name)
    if (program := program_of(name)) is None:
        raise AttemptFailed(
            "missing",
            Text("'{program}' is not on PATH. Install it, or give its full path.", program=_program_name(runner)),
        )
    words = _template(runner, edits=edits, model=model, session=session)[1:]
    filled = [prompt if w == PROMPT else w.replace(MODEL, model).replace(SESSION, session or "") for w in words]
    if PROMPT not in words:
        return Launch([program, *filled], prompt, not runner.command and RUNNERS[name].streams)
    if program.lower().endswith((".cmd", ".bat")):
        raise AttemptFailed(
            "launch",
            Text("{program} is a batch file, whose arguments pass through a shell. Use its .exe.", program=program),
        )
    if len(prompt.encode()) > _MAX_ARGUMENT_BYTES:
        raise AttemptFailed(
            "launch",
            Text("The task is too long to be an argument of {name}. Shorten it, or use another tool.", name=name),
        )
    return Launch([program, *filled], "", False)


def _template(runner: Runner, *, edits: bool, model: str, session: str | None) -> list[str]:
    if runner.command:
        return runner.command
    known: Headless = RUNNERS[runner.name]
    # A step that only reads gets no more than that, whatever the user allows the tool when it builds.
    access = known.read if not edits else known.unrestricted if runner.is_unrestricted else known.edit
    parts = (known.start, access, known.model if model else "", known.resume if session else "", known.end)
    return [_program_name(runner), *" ".join(parts).split()]


def _chosen(name: str) -> Runner:
    return Runner.first("name = ?", name) or Runner(name=name)


def _program_name(runner: Runner) -> str:
    return runner.command[0] if runner.command else CLIENTS[runner.name].programs[0]


def _own_command(text: str) -> list[str]:
    commands = parse(text)
    if len(commands) > 1 or any(command.env or command.source for command in commands):
        raise InvalidInput("A runner is one program with its arguments. Put anything more in a script.")
    words = [word for command in commands for word in (command.command, *command.args)]
    if any(PROMPT in word and word != PROMPT for word in words) or words[:1] == [PROMPT]:
        raise InvalidInput("{mark} must be a whole argument, so that no task's text is read as code.", mark=PROMPT)
    return words


def _view(name: str) -> RunnerView:
    runner = _chosen(name)
    words = _template(runner, edits=True, model=runner.model, session=None)
    return RunnerView(
        name=name,
        program=program_of(name),
        command=words if runner.command else [word.replace(MODEL, runner.model) for word in words],
        custom=bool(runner.command),
        model=runner.model,
        unrestricted=runner.is_unrestricted,
        resumes=can_resume(name, "any"),
    )
