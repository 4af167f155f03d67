"""The vocabulary of the catalogue: a tool, and the parts of it that Connect writes. See `machine` for places."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from memhub.clients import content, hook_code
from memhub.clients.content import HookName
from memhub.clients.dialect import Dialect
from memhub.clients.edits import Block, HookItem, ListItems, Program, Required, ServerEntry, WholeFile, is_marked
from memhub.clients.launcher import Shell, shell_line, short_form
from memhub.clients.locations import Locator
from memhub.configs.document import Format
from memhub.configs.draft import Edit
from memhub.configs.splice import KeyPath

Kind = Literal["server", "approvals", "instructions", "hooks", "skill"]


class Context(NamedTuple):
    """What a part needs in order to say what it writes."""

    client: str
    launcher: list[str]
    hub_home: Path
    locator: Locator
    skipped: tuple[str, ...] = ()

    def command(self, *words: str) -> list[str]:
        # The data folder is an argument because Codex and others pass on no environment.
        return [*self.launcher, *words, "--client", self.client, "--home", str(self.hub_home)]


@dataclass(frozen=True)
class Part:
    kind: ClassVar[Kind]
    places: tuple[str, ...]
    format: Format = field(default="json", kw_only=True)
    # An earlier version wrote it. It is taken out wherever it is found, unless another part wants it there.
    is_former: bool = field(default=False, kw_only=True)

    def edits(self, context: Context) -> list[Edit]:
        raise NotImplementedError

    def yields_to(self, path: Path) -> bool:
        """Whether this file is the user's own, so that the part goes unwritten."""
        return False

    def file_in_use(self, locator: Locator) -> Path | None:
        path = locator.choose(self.places)
        return None if path is None or self.is_former or self.yields_to(path) else path


@dataclass(frozen=True)
class Server(Part):
    """Where a tool lists its MCP servers, and the shape of one."""

    kind = "server"
    key: KeyPath = ("mcpServers",)
    # The entry's `type` for a local program, if it needs one.
    type: str | None = None
    # The arguments follow the program in one `command` list.
    joins_command: bool = False
    env_key: str = "env"
    dialect: Dialect = field(default_factory=Dialect)
    # Keys that every entry should have, keys for ours alone, and keys that pre-approve our tools.
    always: Mapping[str, Any] = field(default_factory=dict)
    ours: Mapping[str, Any] = field(default_factory=dict)
    approvals: Mapping[str, Any] = field(default_factory=dict)
    # Lists elsewhere in the file that name the only servers to start, and servers never to start.
    allow_list: KeyPath = ()
    deny_list: KeyPath = ()
    # Where its global file has settings by project folder, which may include servers.
    projects: KeyPath = ()

    def launch(self, words: list[str]) -> dict[str, Any]:
        """The keys that make the tool run this command line."""
        typed: dict[str, Any] = {"type": self.type} if self.type else {}
        return typed | ({"command": words} if self.joins_command else {"command": words[0], "args": words[1:]})

    def edits(self, context: Context) -> list[Edit]:
        defaults = {**self.always, **self.ours, **({} if "approvals" in context.skipped else self.approvals)}
        return [ServerEntry((*self.key, content.SERVER_NAME), self.launch(context.command("mcp")), defaults)]


@dataclass(frozen=True)
class Approvals(Part):
    """A list of allowed tools. `pattern` spells one of ours."""

    kind = "approvals"
    key: KeyPath
    pattern: str

    def edits(self, context: Context) -> list[Edit]:
        return [ListItems(self.key, tuple(self.pattern.format(tool) for tool in content.PRE_APPROVED_TOOLS))]


@dataclass(frozen=True)
class PolicyFile(Part):
    """Gemini CLI's form of the same: a file of rules, of which ours is one."""

    kind = "approvals"
    format: Format = field(default="text", kw_only=True)

    def edits(self, context: Context) -> list[Edit]:
        rule = '[[rule]]\nmcpName = "{}"\ntoolName = "{}"\ndecision = "allow"\npriority = 100\n'
        rules = (rule.format(content.SERVER_NAME, tool) for tool in content.PRE_APPROVED_TOOLS)
        return [WholeFile("\n".join((f"# {hook_code.MARK}", *rules)))]


@dataclass(frozen=True)
class Instructions(Part):
    kind = "instructions"
    format: Format = field(default="text", kw_only=True)
    front_matter: str = ""

    def edits(self, context: Context) -> list[Edit]:
        return [Block(content.INSTRUCTIONS, self.front_matter)]


@dataclass(frozen=True)
class InstructionsListed(Part):
    """A config key that names our own instruction file."""

    kind = "instructions"
    key: KeyPath
    file: Instructions

    def edits(self, context: Context) -> list[Edit]:
        folder, paths = context.locator.folder, context.locator.candidates(self.file.places)
        return [ListItems(self.key, tuple((p.relative_to(folder) if folder else p).as_posix() for p in paths))]


@dataclass(frozen=True)
class Skill(Part):
    kind = "skill"
    format: Format = field(default="text", kw_only=True)

    def edits(self, context: Context) -> list[Edit]:
        return [Block(content.SKILL, content.SKILL_FRONT_MATTER)]


class Event(NamedTuple):
    name: str
    matcher: str | None = None


@dataclass(frozen=True)
class Hooks(Part):
    kind = "hooks"
    events: Mapping[HookName, Event]
    key: KeyPath = ("hooks",)
    # "grouped" is Claude Code's layout. "bare" lists {command}, "typed" adds its type, "by_shell" is Copilot CLI's,
    # "by_system" is Windsurf's, with a second command for Windows, and "by_trigger" is Kiro's: one list for all events.
    layout: Literal["grouped", "bare", "typed", "by_shell", "by_system", "by_trigger"] = "grouped"
    # What runs a hook on Windows. With None the tool takes a program and its arguments, and needs no quoting.
    windows_shell: Shell | None = "powershell"
    # The tool would otherwise pick its shell on Windows by where it was started.
    names_shell: bool = False
    version: int | str | None = None
    # Runs if ours fails, for a tool that stops working when a hook cannot be started.
    fallback: str = ""
    # The tool takes a hook's exit status for its verdict, and an edit can be refused in no other way.
    judges_by_status: bool = False
    # The key with which the user switches off all of the tool's hooks.
    off_switch: KeyPath = ()
    # The tool that the file is named for, where two read it. A hook tells them apart by what they send.
    client: str | None = None
    # On Windows the tool passes quotes on as they are, so no word of the command may need any.
    garbles_quotes: bool = False

    def cannot_run(self, context: Context) -> bool:
        is_garbled = self.garbles_quotes and context.locator.machine.system == "windows"
        return is_garbled and '"' in shell_line(self._words(context, "session-start"), "cmd")

    def _words(self, context: Context, name: HookName) -> list[str]:
        words = context._replace(client=self.client or context.client).command("hook", name)
        return list(map(short_form, words)) if self.garbles_quotes else words

    def edits(self, context: Context) -> list[Edit]:
        if self.cannot_run(context):
            return []
        required: list[Edit] = [Required("version", self.version)] if self.version else []
        shell = self.windows_shell if context.locator.machine.system == "windows" else "posix"
        # We have no line for cmd that tells a refusal from a failure.
        names = [name for name in self.events if not (name == "pre-edit" and self.judges_by_status and shell == "cmd")]
        return [*required, *(self._item(name, self._words(context, name), shell) for name in names)]

    def _line(self, name: HookName, words: list[str], shell: Shell) -> str:
        if self.judges_by_status and name == "pre-edit":
            return hook_code.refusing_line(words, shell)
        if self.fallback:  # In cmd, `echo` leaves the failure's status as it was.
            return shell_line(words, shell) + (
                f" || ({self.fallback}& exit 0)" if shell == "cmd" else f" || {self.fallback}"
            )
        return shell_line(words, shell) + (" || true" if self.judges_by_status and shell == "posix" else "")

    def _item(self, name: HookName, words: list[str], shell: Shell | None) -> HookItem:
        event = self.events[name]
        run: dict[str, Any]
        if self.layout == "by_shell":
            run = {"bash": self._line(name, words, "posix"), "powershell": self._line(name, words, "powershell")}
        elif self.layout == "by_system" and shell == "powershell":
            run = {"command": self._line(name, words, "posix"), "powershell": self._line(name, words, shell)}
        elif shell:
            run = {"command": self._line(name, words, shell)}
        else:
            run = {"command": words[0], "args": words[1:]}
        if self.names_shell and shell != "posix":
            run["shell"] = shell
        hook = run if self.layout in ("bare", "by_system") else {"type": "command", **run}
        matcher = {"matcher": event.matcher} if event.matcher else {}
        if self.layout == "by_trigger":
            return HookItem(self.key, name, {"name": f"memhub-{name}", "trigger": event.name, "action": hook} | matcher)
        path = (*self.key, event.name)
        return HookItem(path, name, hook, matcher) if self.layout == "grouped" else HookItem(path, name, hook | matcher)


@dataclass(frozen=True)
class Plugin(Part):
    """Hooks, for a tool that takes them only as JavaScript."""

    kind = "hooks"
    body: str
    hooks: tuple[HookName, ...]
    edit_tools: tuple[str, ...]
    format: Format = field(default="text", kw_only=True)

    def edits(self, context: Context) -> list[Edit]:
        commands = {str(name): context.command("hook", name) for name in self.hooks}
        return [WholeFile(hook_code.plugin(self.body, commands, self.edit_tools))]


@dataclass(frozen=True)
class HookScript(Part):
    """A hook, for a tool that runs one file for each event. The user's own file comes first."""

    kind = "hooks"
    hook: HookName
    format: Format = field(default="text", kw_only=True)

    def edits(self, context: Context) -> list[Edit]:
        words = context.command("hook", self.hook)
        if context.locator.machine.system == "windows":
            return [Program(hook_code.script(words, "powershell"), "utf-8-sig")]
        return [Program(hook_code.script(words, "posix"))]

    def yields_to(self, path: Path) -> bool:
        try:
            return not (path.is_file() and is_marked(path.read_text(encoding="utf-8"))) and os.path.lexists(path)
        except (OSError, UnicodeDecodeError):
            return True


class ManualStep(NamedTuple):
    text: str
    # What the user copies for this step.
    snippet: Literal["json", "command", "instructions"] | None = None


class History(NamedTuple):
    """Where a tool keeps its conversations, and how one is taken up in a terminal."""

    # A module of `history.readers`.
    reader: str
    folders: tuple[str, ...]
    # What comes before a first prompt, and before the id of a conversation. None if it has no such way.
    prompt_flags: tuple[str, ...] | None = None
    resume_flags: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Client:
    id: str
    name: str
    # With no parts, the tool is connected by hand. The first is its MCP file.
    parts: tuple[Part, ...] = ()
    # It is installed if one of these programs is on PATH, or one of these places exists.
    programs: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()
    moves: tuple[tuple[str, str], ...] = ()
    # Folders that it reads skills from, its own first.
    skills: tuple[str, ...] = ()
    # The version that the test suite runs. Without one, the entry follows the tool's documentation.
    tested: str | None = None
    # It can take a prompt and work without a person.
    headless: bool = False
    # By default it calls any MCP tool without asking, so MemHub asks the user before it destroys anything.
    never_asks: bool = False
    # The arguments with which its program lists models.
    lists_models: tuple[str, ...] = ()
    # What the user must approve in the tool. We never do it for them.
    approval: str = ""
    manual: tuple[ManualStep, ...] = ()
    history: History | None = None

    @property
    def server(self) -> Server | None:
        return next((part for part in self.parts if isinstance(part, Server)), None)

    @property
    def per_project(self) -> bool:
        return self.server is not None and any(place.startswith("./") for place in self.server.places)


def skill_in(*folders: str) -> Skill:
    return Skill(tuple(f"{folder}/{content.SKILL_NAME}/SKILL.md" for folder in folders))


def paste_instructions(text: str) -> tuple[ManualStep, ...]:
    return (ManualStep(text, "instructions"),)
