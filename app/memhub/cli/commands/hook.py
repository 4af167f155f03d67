"""`memhub hook`."""

import click

from memhub.cli.options import common_options, open_hub, working_folder
from memhub.cli.output import warn


class _NeverFailing(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:  # Its status, 2, is how a hook blocks the user's prompt.
            warn(f"MemHub: {error.format_message()} See 'memhub hook --help'.")
            ctx.exit(0)


@click.command("hook", cls=_NeverFailing)
@click.argument("hook", metavar="session-start|prompt|pre-edit|tool-used|tool-failed|subagent-start")
@click.option("--client", metavar="ID", default="", help="The tool that runs it, which decides the output's shape.")
@common_options
def command(hook: str, client: str) -> None:
    """Answer an AI tool's hook, with its payload on standard input. It always exits with 0."""
    from memhub.hooks.process import run

    run(open_hub(), hook, client, working_folder())
