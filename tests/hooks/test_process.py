"""Hooks as real processes: they never fail, never hang and start light."""

import json
import os
import subprocess
from contextlib import closing

import pytest

from memhub.store.sqlite import connect
from tests.support.programs import MEMHUB, make_repository

START = ("hook", "session-start", "--client", "codex")


@pytest.mark.parametrize(
    "arguments", [(), ("nonsense",), ("prompt", "--client"), ("prompt", "--what"), ("prompt", "extra")]
)
def test_bad_arguments_exit_zero_and_are_explained(cli, arguments):
    finished = cli("hook", *arguments)
    assert (finished.stdout, finished.stderr[:7]) == ("", "MemHub:")


@pytest.mark.parametrize("payload", [b"", b"[1]", b"\xff\x00{", b'{"cwd": 3, "session_id": "\\ud800"}'])
def test_a_bad_payload_still_gets_the_global_briefing_in_utf8_with_lf(user, payload):
    user.remember("Đ 你好 🎉")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    output = subprocess.run([MEMHUB, *START], input=payload, capture_output=True, check=True, env=environment).stdout
    assert "Đ 你好 🎉" in json.loads(output)["hookSpecificOutput"]["additionalContext"]
    assert output.endswith(b"}\n")


@pytest.mark.parametrize("sent", [b"", b'{"session_id": "s"}'])
def test_input_that_never_closes_holds_nothing_up(user, sent):
    user.remember("Use pnpm")
    with subprocess.Popen([MEMHUB, *START], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(sent)
        assert process.wait(60) == 0
        assert b"Use pnpm" in process.stdout.read()


def test_a_corrupt_store_is_logged_and_left_alone(cli, hub):
    hub.home.create()
    hub.home.database.write_bytes(b"not a database" * 100)
    assert cli(*START, input="{}").stdout == ""
    assert "damaged" in (hub.home.logs / "memhub.log").read_text(encoding="utf-8")


def test_a_newer_store_says_nothing(cli, user, hub):
    user.remember("Use pnpm")
    with closing(connect(hub.home.database)) as other:
        other.execute("PRAGMA user_version = 9999")
    assert cli(*START, input="{}").stdout == ""


def test_a_store_that_cannot_even_be_read_meets_the_deadline(cli, user, hub):
    user.remember("Use pnpm")
    hub.close()
    with closing(connect(hub.home.database)) as other:
        other.execute("PRAGMA locking_mode = EXCLUSIVE")
        other.execute("BEGIN EXCLUSIVE")
        finished = cli(*START, input="{}")
    assert finished.stdout == ""
    assert "gave up" in finished.stderr


@pytest.mark.parametrize(
    ("hook", "told"), [("session-start", "blue-green"), ("prompt", "blue-green"), ("pre-edit", "has claimed")]
)
def test_with_the_app_running_a_hook_loads_no_store(cli, user, server, tmp_path, hook, told):
    shop = make_repository(tmp_path / "shop")
    user.remember("Deploy the billing service with the blue-green script")
    user.at(shop).as_agent("gemini", "other")("file.claim", files=["a.py"])
    prompt = "How do we deploy the billing service?"
    payload = json.dumps({"session_id": "s", "cwd": str(shop), "prompt": prompt, "tool_input": {"path": "a.py"}})

    finished = cli("hook", hook, "--client", "codex", input=payload, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})

    assert told in finished.stdout
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "memhub.system.app_client" in imported
    assert not imported & {"peewee", "msgspec", "apsw", "numpy", "flask", "filelock"}
