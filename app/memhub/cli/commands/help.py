"""`memhub help`: every command, in groups."""

from typing import cast

import click

# What `memhub --help` shows.
FIRST = "app connect tools remember recall list forget history continue import status doctor"
GROUPS = {
    "Memories": "remember recall list search forget memory tidy trash stats inspect snapshot graph inbox model index",
    "Past conversations": "history continue",
    "Projects": "project explore resolve",
    "Your tools": "connect disconnect tools client briefing context server skill prompt vscode token",
    "Working together": "task handoff message notification signal file state agent role team person",
    "Work that runs by itself": (
        "workflow recipe dispatch runner run gate spec worktree approval policy lesson insights daemon"
    ),
    "Your data": "import export data backup sync health activity notice",
    "MemHub itself": (
        "app status doctor verify pause resume settings setup autostart update hub completion help uninstall"
    ),
    "For tools to run": "mcp hook serve",
}


@click.command("help")
@click.argument("words", nargs=-1, metavar="[COMMAND]...")
@click.pass_context
def command(context: click.Context, words: tuple[str, ...]) -> None:
    """List every command, or explain one."""
    root = context.find_root()
    if words:
        root.command.main([*words, "--help"], prog_name="memhub", standalone_mode=False)
        return
    formatter = context.make_formatter()
    for title, names in GROUPS.items():
        write_commands(root, formatter, title, names)
    click.echo(formatter.getvalue().strip("\n"))


def write_commands(root: click.Context, formatter: click.HelpFormatter, title: str, names: str) -> None:
    found = {name: cast(click.Group, root.command).get_command(root, name) for name in names.split()}
    with formatter.section(title):
        formatter.write_dl([(name, each.get_short_help_str(120)) for name, each in found.items() if each])
