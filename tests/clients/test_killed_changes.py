"""A Connect that is killed has no chance to tidy up."""

import os
import subprocess
import sys

import pytest

from tests.support.folders import snapshot, write

# It dies at the given step of writing the file of the given name.
KILLED = """
import os, runpy, sys
from memhub.configs import apply
from memhub.system import files
name, step = sys.argv[1:]
write = apply.write_atomically
def dying(path, *arguments, **options):
    if path.name == name:
        setattr(*((os, "fsync") if step == "flush" else (files.Path, "replace")), lambda *_: os._exit(9))
    write(path, *arguments, **options)
apply.write_atomically = dying
sys.argv[1:] = ["connect", "claude-code"]
runpy.run_module("memhub", run_name="__main__")
"""
SECRET = b'{"env": {"KEY": "only-here"}}'


def kill_connect(name, step):
    assert subprocess.run([sys.executable, "-c", KILLED, name, step], check=False).returncode == 9


def holders(*folders):
    return [path.name for f in folders for path in f.rglob("*") if path.is_file() and b"only-here" in path.read_bytes()]


def test_no_copy_is_ever_seen_where_files_can_be_written_unnamed(user_home):
    try:
        os.close(os.open(user_home, os.O_TMPFILE | os.O_WRONLY))
    except (AttributeError, OSError):
        pytest.skip("Needs O_TMPFILE")
    write(user_home / ".claude.json", SECRET)
    kill_connect(".claude.json", "flush")
    assert holders(user_home) == [".claude.json"]


@pytest.mark.parametrize("name", [".claude.json", "1-.claude.json"])
@pytest.mark.parametrize("afterwards", [("connect", "cursor"), ("uninstall",)])
def test_the_next_change_deletes_what_was_left(cli, user_home, backups, name, afterwards):
    write(user_home / ".claude.json", SECRET)
    kill_connect(name, "replace")
    cli(*afterwards)
    assert holders(user_home, backups) == [".claude.json"]


def test_the_half_that_was_written_can_be_undone(cli, user_home):
    write(user_home / ".claude.json", SECRET)
    write(user_home / ".claude/settings.json", SECRET)
    before = snapshot(user_home)
    kill_connect("settings.json", "replace")
    assert b"memhub" in (user_home / ".claude.json").read_bytes()
    cli("client", "undo")
    assert snapshot(user_home) == before
