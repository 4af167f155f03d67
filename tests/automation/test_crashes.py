"""Killing the daemon, or a job's worker, in each state of a job. These use real processes."""

import os
import signal
import subprocess

import pytest

from memhub.automation.dispatch import scheduler
from memhub.automation.dispatch.worker import job_lock
from memhub.core.call import DISPATCHER
from memhub.store.database import sql
from memhub.system.process_ids import process_named
from tests.support.dispatching import PASSES_IF_RIGHT, RIGHT, is_alive
from tests.support.programs import MEMHUB, wait_until


@pytest.fixture
def daemon():
    started = []

    def start():
        started.append(subprocess.Popen([MEMHUB, "daemon"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        kill(process)


def kill(process):
    process.kill()
    process.wait()


def state_is(task, state):
    return wait_until(lambda: sql("SELECT 1 FROM job WHERE subject_id = ? AND state = ?", task, state).fetchone(), 90)


def worker_of(task):
    return int(sql("SELECT process FROM job WHERE subject_id = ?", task).fetchone()[0].partition(":")[2])


def test_the_daemon_dies_with_a_job_in_every_state_and_each_runs_once(owner, tool, daemon):
    running = tool("claude", RIGHT | {"hold": True, "strays": True})
    checked, check = tool("codex", RIGHT), tool("check", {"hold": True})
    retried = tool("gemini", {"exit": 1, "hold": True}, RIGHT)
    asked, starting, queued = tool("qwen", RIGHT), tool("copilot", RIGHT), tool("opencode", RIGHT)
    owner("settings.set", name="dispatch.concurrency", value=3)
    owner("policy.add", decision="ask", operation="dispatch", actor="qwen")

    def add(to, verify=PASSES_IF_RIGHT):
        return owner("task.add", title=to, to=to, verify=verify, isolate=True)["id"]

    tasks = {"retrying": add("gemini"), "approval_required": add("qwen"), "running": add("claude-code")}
    tasks |= {"checking": add("codex", "check"), "starting": add("copilot"), "queued": add("opencode")}
    first = daemon()
    # Holding its lock keeps a job's worker from getting any further.
    wait_until(lambda: sql("SELECT 1 FROM job").fetchone(), 90)
    (held,) = sql("SELECT id FROM job WHERE subject_id = ?", tasks["starting"]).fetchone()
    with job_lock(owner.hub.home, held):
        retried.release()
        for state, task in tasks.items():
            state_is(task, state)
        running.started(), check.started()
        kill(first)
    workers = [worker_of(tasks[state]) for state in ("running", "checking", "starting")]
    sql("UPDATE job SET not_before = NULL")
    daemon()
    owner("approval.approve", id=owner("approval.list")["approvals"][0]["id"])
    running.release(), check.release()
    for task in tasks.values():
        state_is(task, "completed")
    assert [len(each.calls) for each in (running, checked, check, asked, starting, queued, retried)] == [1] * 6 + [2]
    assert {owner("task.show", id=task)["status"] for task in tasks.values()} == {"done"}
    wait_until(lambda: not any(map(is_alive, [*running.calls[0]["pids"], *workers])))


def test_a_worker_that_dies_while_its_tool_runs_leaves_no_process_and_no_second_run(owner, tool):
    claude = tool("claude", {"hold": True, "strays": True})
    task = owner("task.add", title="Fix it", to="claude-code")["id"]
    owner.hub.call("dispatch.advance", {}, DISPATCHER)
    pids = claude.started()["pids"]
    os.kill(worker_of(task), signal.SIGKILL)
    (job,) = owner("dispatch.run")["jobs"]
    assert (job["cause"], len(claude.calls)) == ("interrupted", 1) and not any(map(is_alive, pids))
    assert owner("task.show", id=task)["status"] == "blocked"


def test_a_worker_that_dies_in_the_checks_repeats_only_those(owner, tool):
    claude, check = tool("claude", RIGHT), tool("check", {"hold": True}, {})
    task = owner("task.add", title="Fix it", to="claude-code", verify="check")["id"]
    owner.hub.call("dispatch.advance", {}, DISPATCHER)
    (pid,) = check.started()["pids"]
    os.kill(worker_of(task), signal.SIGKILL)
    assert owner("dispatch.run")["jobs"][0]["state"] == "completed"
    assert (len(claude.calls), len(check.calls), is_alive(pid)) == (1, 2, False)


def test_a_job_whose_worker_never_came_is_started_again(owner, tool, monkeypatch):
    claude = tool("claude", RIGHT)
    owner("task.add", title="Fix it", to="claude-code", verify=PASSES_IF_RIGHT)
    with subprocess.Popen(["sleep", "0"]) as gone:
        pass
    with monkeypatch.context() as patch:
        patch.setattr(scheduler, "start_worker", lambda home, id: process_named(gone.pid))
        owner.hub.call("dispatch.advance", {}, DISPATCHER)
    assert owner("dispatch.run")["jobs"][0]["state"] == "completed" and len(claude.calls) == 1
