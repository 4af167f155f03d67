import re

import click

from memhub.cli.main import root


def listed(text):
    return re.findall(r"(?m)^  ([a-z]+)  ", text)


def test_help_opens_with_a_dozen_commands_and_has_the_rest_one_step_away(cli):
    first = cli("--help").stdout
    assert len(listed(first)) == 12 and {"list", "history", "continue"} <= set(listed(first))
    assert "memhub help" in first
    assert sorted(listed(cli("help").stdout)) == sorted(root.list_commands(click.Context(root)))
    assert cli("help", "task", "add").stdout == cli("task", "add", "--help").stdout


def test_list_lists_memories(cli, user):
    user.remember("Use UTC")
    assert "Use UTC" in cli("list").stdout


def test_resume_says_so_when_nothing_was_paused(cli):
    assert "was not paused" in cli("resume").stdout
    assert "were not paused" in cli("briefing", "resume", "--project", "global").stdout
    cli("pause")
    assert "no longer paused" in cli("resume").stdout
