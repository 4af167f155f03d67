"""Carrying a conversation on in another tool, and what hooks say from History."""

import json
import os
import re
import subprocess
import sys

import pytest

from memhub.desktop import actions, menu
from memhub.hooks.answers import answer
from tests.support.programs import MEMHUB, make_repository, wait_until
from tests.support.search_model import add_model

REQUEST, CONSTRAINT = "Add coupons to the cart; $(touch hacked)", "Do not add any dependency"
ERROR = "Exit code 1\nModuleNotFoundError: No module named 'yaml'"


@pytest.fixture
def stopped(talk, shop):
    (shop / "cart.py").write_text("TOTAL = 1\n")
    conversation = talk(REQUEST).call("Bash", command="make lint").answer("Lint is clean").user("ok").user(CONSTRAINT)
    return conversation.edit("cart.py").call("Bash", ERROR, command="make test").limit()


@pytest.fixture
def told(hub, shop):
    def run(hook, client="opencode", session="new", **fields):
        return answer(hub, hook, client, {"session_id": session, "cwd": str(shop)} | fields, None)

    return run


def test_the_brief_has_all_that_the_next_tool_needs(cli, shop, stopped):
    assert re.sub(r"\d+ min", "2 h", cli("continue", "--print", cwd=shop).stdout).splitlines()[3:] == [
        f"The request: {REQUEST}",
        "The user's later instructions:",
        f"- {CONSTRAINT}",
        "Failed:",
        "- make test → ModuleNotFoundError: No module named 'yaml'",
        "Passed:",
        "- make lint",
        "Files changed: cart.py",
        "Its last answer: Lint is clean",
        "Branch now: main. Uncommitted: M cart.py",
        "It hit a usage limit (Claude Code, 2 h ago).",
    ]


def test_a_long_conversation_s_brief_stays_short_and_keeps_both_ends(user, talk):
    conversation = talk("First " + "word " * 900 + "and use tabs")
    for number in range(150):
        conversation.user(f"Step {number} " + "word " * 40).edit(f"src/module_{number}.py").call(
            "Bash", ERROR, command=f"make {number}"
        )
    text = conversation.answer("Long " * 900) and user("history.brief")["text"]
    assert len(text) < 3600 and all(
        each in text for each in ("First word", "use tabs", "Step 149", "module_149.py", "left out")
    )


def test_the_next_conversation_hears_a_few_lines_and_on_continue_the_rest(told, stopped):
    start = told("session-start")
    assert (
        all(each in start for each in (REQUEST, CONSTRAINT, "cart.py", "usage limit", "history tool"))
        and len(start) < 700
    )
    assert told("prompt", prompt="Continue to support Python 3.9 in the installer") == ""
    assert "make test" in told("prompt", prompt="continue where it left off")
    assert told("prompt", prompt="继续") == ""
    assert REQUEST not in told("session-start", "claude-code", stopped.session, source="resume")


def test_another_project_s_conversation_hears_none_of_it(told, stopped, user_home):
    for folder in (make_repository(user_home / "blog"), user_home):
        assert told("session-start", cwd=str(folder)) + told("prompt", prompt="continue", cwd=str(folder)) == ""


@pytest.mark.parametrize("how", ["typed", "given"])
def test_work_that_is_continued_twice_keeps_its_request_and_files(user, talk, stopped, how):
    talk("continue" if how == "typed" else user("history.brief")["text"], seconds_ago=60).edit("coupons.py")
    brief = user("history.brief")
    assert (
        brief["text"].count(REQUEST) == 1
        and CONSTRAINT in brief["text"]
        and brief["files"] == ["coupons.py", "cart.py"]
    )


def test_outside_a_terminal_it_waits_as_a_handoff(cli, shop, stopped, told):
    assert cli.json("continue", "--to", "opencode", cwd=shop)["files"] == ["cart.py"]
    start = told("session-start")
    assert "Handed over to you" in start and "make test" in start and start.count(CONSTRAINT) == 1
    assert told("prompt", prompt="continue") == ""


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal")
def test_in_a_terminal_the_tool_is_started_with_the_brief_as_one_argument(shop, stopped, tmp_path):
    (tmp_path / "gemini").write_text('#!/bin/sh\nprintf "%s\\0" "$@" > given')
    (tmp_path / "gemini").chmod(0o755)
    ours, theirs = os.openpty()
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    os.write(ours, b"\n")
    subprocess.run([MEMHUB, "continue"], cwd=shop, stdin=theirs, stdout=theirs, env=environment, check=True, timeout=60)
    os.close(ours), os.close(theirs)
    flag, brief, _ = (shop / "given").read_text().split("\0")
    assert flag == "-i" and REQUEST in brief and not (shop / "hacked").exists()


def test_a_handoff_fills_itself_from_the_giver_s_conversation(user, shop, stopped):
    handoff = user.at(shop).as_agent("claude-code", stopped.session)("handoff.add", to="codex")
    assert handoff["goal"] == REQUEST and CONSTRAINT in handoff["done"] and handoff["files"] == ["cart.py"]
    assert user.at(shop)("handoff.add", to="codex", goal="Paint the shed")["done"] == ""


def test_the_tray_says_once_that_a_limit_was_hit_and_offers_the_other_tools(user, hub, server, stopped):
    user("client.connect", client="codex"), user("client.connect", client="claude-code")
    wait_until(lambda: user("history.limited")["total"])  # Nothing but the app has read it.
    assert [title for title, _ in menu.popups(hub, str) + menu.popups(hub, str)] == ["Claude Code hit its usage limit"]
    view = menu.build_view(server.resident, str)
    (entry,) = (each for each in view.menu if "usage limit" in each.label)
    assert view.state == "needs_you" and [each.label for each in entry.children[2:]] == ["Codex", "Show the brief…"]
    actions.perform(hub, entry.children[2].action, str)
    assert [(each["to"], each["project"]) for each in user("handoff.list")["handoffs"]] == [("codex", "shop")]


@pytest.mark.parametrize("hook", ["session-start", "prompt"])
def test_after_compaction_the_user_s_instructions_are_told_again_once(user, shop, told, stopped, hook):
    user.at(shop).remember("Use pnpm")
    own = {"client": "claude-code", "session": stopped.session}
    told("session-start", **own)
    stopped.compact()
    said = told(hook, source="compact", prompt="ok", **own)
    assert all(each in said for each in (REQUEST, CONSTRAINT, "Use pnpm"))
    assert told("prompt", prompt="ok", **own) == ""


def test_an_error_that_was_got_past_before_is_told_once(told, talk):
    def fail(text, **options):
        return told("tool-failed", tool_input={"command": "make test"}, error=text, **options)

    earlier = talk("Run the checks").call("Bash", ERROR, command="make test")
    assert fail(ERROR) == ""
    earlier.call("Bash", command="uv sync").call("Bash", command="make test").answer("The lock had changed")
    assert fail(ERROR.replace("yaml", "toml")) == fail("2 failed") == ""
    said = fail(ERROR)
    assert "by: uv sync" in said and "The lock had changed" in said
    assert fail(ERROR) == ""


def test_a_lesson_is_told_for_its_error_alone(user, shop, told):
    lesson = user.at(shop).remember("ModuleNotFoundError: No module named yaml means that uv sync was skipped")
    user.at(shop).remember("The payment module raises an error for refunds")

    def run(command, printed):
        return told("tool-used", "codex", tool_input={"command": command}, tool_response=printed)

    assert (
        run("make", "TypeError: refund() takes 2 arguments")
        == run("cat log.txt", ERROR)
        == run("make", "3 passed")
        == ""
    )
    assert lesson in json.loads(run("make", ERROR))["hookSpecificOutput"]["additionalContext"]


def test_a_lasting_statement_gets_one_line_that_asks_for_it_to_be_saved(hub, told):
    add_model(hub.home.root)
    for prompt in ("no, we never use floats for money here. fix it", "以后提交信息都用英文写"):
        assert told("prompt", prompt=prompt).count("\n") == 1 and "`remember`" in told(
            "prompt", prompt=prompt, session="b"
        )
    for prompt in ("Don't run the tests yet", "add a search box to the orders page", "ok"):
        assert told("prompt", prompt=prompt) == ""
