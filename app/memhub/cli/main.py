"""The command tree. A command's code is loaded only when it is asked for."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from memhub import __version__
from memhub.cli.options import common_options
from memhub.cli.output import report_failure, use_utf8
from memhub.core.errors import HubError, InvalidInput, as_hub_error, nearest
from memhub.domains import DOMAINS, public_operations
from memhub.system.certificates import trust_the_system

# Everyday operations, as commands of one word.
SHORTCUTS = {
    "remember": "memory.remember",
    "recall": "memory.recall",
    "list": "memory.list",
    "search": "hub.search",
    "forget": "memory.forget",
    "connect": "client.connect",
    "disconnect": "client.disconnect",
    "tools": "client.list",
    "status": "hub.status",
    "pause": "hub.pause",
    "resume": "hub.resume",
    "doctor": "hub.doctor",
    "verify": "hub.verify",
    "uninstall": "client.uninstall",
    "stats": "memory.stats",
    "snapshot": "briefing.snapshot",
    "explore": "project.explore",
    "resolve": "project.resolve",
    "inspect": "memory.inspect",
    "index": "model.index",
    "import": "data.import",
    "export": "data.export",
}
# Commands that are not operations: each is `command` in a module of `memhub.cli.commands`.
PROGRAMS = (
    "continue",
    "app",
    "serve",
    "mcp",
    "hook",
    "daemon",
    "vscode",
    "completion",
    "help",
)
_MODULES = {"continue": "carry_on"}  # No module can have a keyword for its name.


class _Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*SHORTCUTS, *DOMAINS, *PROGRAMS]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name in (*PROGRAMS, "dispatch"):
            program: click.Command = import_module(f"memhub.cli.commands.{_MODULES.get(name, name)}").command
            return program
        from memhub.cli.generated import DomainGroup, command_for

        if name in SHORTCUTS:
            return command_for(SHORTCUTS[name], name)
        if name in DOMAINS:
            return DomainGroup(name, help=DOMAINS[name][0])
        if ctx.resilient_parsing or name.startswith("-"):
            return None
        with_subject = [full.replace(".", " ") for full in public_operations() if full.endswith(f".{name}")]
        meant = with_subject[:5] or nearest(name, self.list_commands(ctx))
        advice = f" Did you mean: {', '.join(meant)}?" if meant else ""
        raise click.UsageError(f"There is no command '{name}'.{advice}", ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from memhub.cli.commands.help import FIRST, write_commands

        write_commands(ctx, formatter, "Commands", FIRST)
        formatter.write_paragraph()
        formatter.write_text("For every command, run 'memhub help'. For one, add --help to it.")


@click.group("memhub", cls=_Root, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, "--version", message="MemHub %(version)s")
@common_options
def root(**_: Any) -> None:
    """One shared memory for all the AI tools on this computer.

    \b
      memhub connect claude-code
      memhub remember "We merge only on green CI" --reason "A broken main cost us two releases"
      memhub recall "what must hold before merging?"
    """


def main() -> None:
    use_utf8()
    trust_the_system()
    as_json = "--json" in sys.argv[1:]
    try:
        # Text is never a pattern of file names, which click would make it on Windows.
        status = root.main(prog_name="memhub", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        # Cursor runs Claude Code's hooks without their arguments, and blocks an edit on output that is not JSON.
        click.echo(error.format_message(), err=len(sys.argv) == 1 and not (sys.stdin and sys.stdin.isatty()))
        status = 0
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "memhub"
        report_failure(
            InvalidInput("{cause} See '{command} --help'.", cause=error.format_message(), command=command),
            as_json,
        )
        status = 2
    except (click.Abort, KeyboardInterrupt):
        status = 130
    except BrokenPipeError:  # As in `memhub memory list | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        status = 1
    except (HubError, OSError) as error:
        report_failure(as_hub_error(error), as_json)
        status = 1
    sys.exit(status if isinstance(status, int) else 0)
