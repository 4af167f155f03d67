"""Nothing counts as told until a hook has printed it, whatever befalls the hook, the app or the store."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing, contextmanager, suppress

import psutil
import pytest

from memhub.core.call import Caller
from memhub.hooks.answers import answer
from memhub.store.sqlite import connect
from memhub.system.app_client import running_app
from tests.support.programs import MEMHUB, make_repository, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It stops processes with signals")

MATCH = "Deploy the billing service with the blue-green script"
NEWS = ("Mind the cache", "Paint the shed", "Mend the fence")
WARNING = "stopped once"
# Each hook, and all that it has to tell.
TOLD = {"session-start": (*NEWS, MATCH), "prompt": (*NEWS, MATCH), "pre-edit": (WARNING,)}
# A tool to which the hook tells it only once.
CLIENTS = {"session-start": "kiro", "prompt": "opencode", "pre-edit": "kiro"}


@pytest.fixture
def owner(user, tmp_path):
    """The user, in a project where one of everything waits for any tool."""
    owner = user.at(make_repository(tmp_path / "shop", {"cart.py": "x"}))
    owner.remember(MATCH)
    owner("message.send", text=NEWS[0], to="all")
    owner("task.add", title=NEWS[1], to="all")
    owner("handoff.add", goal=NEWS[2], to="all")
    owner.as_agent("codex", "other")("file.claim", files=["cart.py"])
    return owner


@pytest.fixture
def payload(owner):
    prompt, edit = "How do we deploy the billing service?", {"path": "cart.py"}
    return {"session_id": "s", "cwd": owner.caller.folder, "prompt": prompt, "tool_input": edit}


@pytest.fixture
def hook(hub, payload):
    """Runs a hook in this process."""
    return lambda name, client="", **fields: answer(hub, name, client or CLIENTS[name], payload | fields, None)


@pytest.fixture
def start(payload, tmp_path):
    """Starts a hook as a process, perhaps within a line of shell."""
    started, path = [], tmp_path / "payload.json"
    path.write_text(json.dumps(payload))

    def run(name, client="", stdout=subprocess.PIPE, shell='exec "$@"'):
        command = ["sh", "-c", shell, "sh", MEMHUB, "hook", name, "--client", client or CLIENTS[name]]
        with path.open() as stdin:
            started.append(subprocess.Popen(command, stdin=stdin, stdout=stdout, text=True))
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def app(hub, owner):
    with subprocess.Popen([MEMHUB, "serve", "--port", "0"], stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: running_app(hub.home))
        yield process
        process.kill()


@pytest.fixture(params=["app closed", "app running"])
def either_way(request):
    if request.param == "app running":
        request.getfixturevalue("server")


@contextmanager
def frozen(process, hub):
    with locked(hub):  # So that it is not stopped in the middle of a write.
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)
    yield
    process.send_signal(signal.SIGCONT)


@contextmanager
def locked(hub):
    with closing(connect(hub.home.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def full_pipe():
    """Its two ends. A hook that prints to it gets no further."""
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb", buffering=0) as reader, os.fdopen(writing, "wb", buffering=0) as writer:
        os.set_blocking(writing, False)
        while writer.write(b" " * 4096):
            pass
        os.set_blocking(writing, True)
        yield reader, writer


def has_its_turn(pid):
    with suppress(psutil.Error):
        return any(file.path.endswith("deliveries.lock") for file in psutil.Process(pid).open_files())


def times_told(name, *outputs):
    return {"".join(outputs).count(each) for each in TOLD[name]}


@pytest.mark.parametrize("name", TOLD)
@pytest.mark.usefixtures("either_way")
def test_what_a_hook_could_not_print_is_told_by_the_next(name, owner, start, hook):
    unheard = start(name)
    unheard.stdout.close()
    assert (unheard.wait(), start(name, shell='exec "$@" >&-').wait()) == (0, 0)
    with full_pipe() as (_, writer):
        killed = start(name, stdout=writer)
        wait_until(lambda: has_its_turn(killed.pid))
        killed.kill()
        killed.wait()
    assert owner("briefing.served")["conversations"] == []

    assert times_told(name, hook(name)) == {1}
    assert hook(name) == ""


def test_a_hook_whose_shell_was_killed_is_not_heard(start, hook):
    with full_pipe() as (reader, writer):
        shell = start("prompt", stdout=writer, shell='"$@"; exit')
        wait_until(lambda: any(has_its_turn(child.pid) for child in psutil.Process(shell.pid).children()))
        shell.kill()
        shell.wait()
        writer.close()
        assert NEWS[0].encode() in reader.readall()
    assert times_told("prompt", hook("prompt")) == {1}


def test_a_briefing_that_was_never_printed_comes_with_the_next_prompt(start, hook):
    unheard = start("session-start", "codex")
    unheard.stdout.close()
    unheard.wait()
    assert "MemHub briefing" in hook("prompt", "codex")
    assert hook("prompt", "codex") == ""


@pytest.mark.parametrize("name", TOLD)
@pytest.mark.usefixtures("either_way")
def test_hooks_that_are_fired_at_once_tell_it_once(name, start):
    hooks = [start(name) for _ in range(3)]
    assert times_told(name, *(each.communicate()[0] for each in hooks)) == {1}


def test_a_hook_that_is_stuck_keeps_nothing_from_another(start, hook):
    with full_pipe() as (_, writer):
        stuck = start("prompt", stdout=writer)
        wait_until(lambda: has_its_turn(stuck.pid))
        assert times_told("prompt", hook("prompt")) == {1}


@pytest.mark.parametrize("name", TOLD)
def test_a_frozen_app_is_bypassed(name, hub, app, start, hook):
    with frozen(app, hub):
        assert times_told(name, start(name).communicate()[0]) == {1}
    assert hook(name) == ""


def test_an_app_that_thaws_does_not_run_what_was_given_up(hub, owner, app, start, hook):
    with frozen(app, hub):
        killed = start("prompt")
        wait_until(lambda: psutil.Process(killed.pid).net_connections() or killed.poll() is not None)
        killed.kill()
        output = killed.communicate()[0]
        assert owner.as_agent("codex").recall("billing") == [MATCH]

    assert times_told("prompt", output, start("prompt").communicate()[0]) == {1}
    with closing(connect(hub.home.database)) as store:
        assert store.execute("SELECT count(*) FROM recall").get == 1


@pytest.mark.usefixtures("either_way")
def test_what_was_printed_while_the_store_was_busy_is_not_told_again(hub, hook):
    with locked(hub):
        briefing = hook("session-start")
    assert times_told("session-start", briefing, hook("prompt", "kiro"), hook("session-start")) == {1}


@pytest.mark.parametrize("name", ["prompt", "pre-edit"])
def test_news_and_warnings_wait_for_a_busy_store(name, hub, hook):
    with locked(hub):
        early = hook(name)
    assert times_told(name, early, hook(name), hook(name)) == {1}


def test_a_compaction_is_not_missed_while_the_store_is_busy(hub, hook):
    assert MATCH in hook("prompt", "gemini")
    with locked(hub):
        assert hook("session-start", "gemini", hook_event_name="PreCompress") == ""
    assert MATCH in hook("prompt", "gemini")


@pytest.mark.parametrize("content", ["", "[1", "7", '["turn", [{"from": "another version"}]]'])
def test_a_damaged_note_of_the_last_turn_does_no_harm(hub, hook, content):
    (hub.home.root / "deliveries.json").write_text(content)
    assert times_told("prompt", hook("prompt"), hook("prompt")) == {1}


def test_what_arrives_between_answering_and_confirming_is_still_news(hub, owner, hook):
    caller = Caller("opencode", "hook", folder=owner.caller.folder, session="s")
    delivery = hub.call("briefing.prompt", {"text": "Go"}, caller)["delivery"]
    owner("message.send", text="One more thing", to="opencode")
    (task,) = (each for each in owner("task.list")["tasks"] if each["title"] == NEWS[1])
    for assignee in ("codex", "opencode"):
        owner("task.edit", id=task["id"], to=assignee)

    hub.call("briefing.confirm", {"deliveries": [delivery]}, caller)

    news = hook("prompt", prompt="Go")
    assert [each in news for each in ("One more thing", *NEWS)] == [True, False, True, False]
