"""The queue, and tools that misbehave."""

import json

import pytest

from memhub.automation.dispatch import outcomes, scheduler
from memhub.automation.runs import supervisor, tool_output
from memhub.core.call import DISPATCHER
from memhub.core.errors import InvalidInput, Refused
from memhub.store.database import sql
from memhub.system.process_ids import own_process
from tests.support.dispatching import PASSES_IF_RIGHT, RIGHT, is_alive, status
from tests.support.programs import MEMHUB, wait_until

pytestmark = pytest.mark.usefixtures("quick_workers")


def add(owner, title="Fix it", to="claude-code", **more):
    return owner("task.add", title=title, to=to, **{"verify": PASSES_IF_RIGHT} | more)["id"]


def test_the_command_previews_is_off_at_first_and_then_finishes_a_task(cli, tool, shop):
    claude = tool("claude", RIGHT)
    id = cli.json("task", "add", "Fix it", "--to", "claude-code", "--verify", PASSES_IF_RIGHT, cwd=shop)["id"]
    assert "Dispatch is off" in cli("dispatch", "--run", check=False).stderr
    cli("settings", "set", "dispatch.enabled", "true")
    assert "Fix it" in cli("dispatch").stdout and not claude.calls
    assert [job["state"] for job in cli.json("dispatch", "--run")["jobs"]] == ["completed"]
    assert cli.json("task", "show", id)["status"] == "done"
    assert not any("dangerously" in word or "bypass" in word for word in claude.calls[0]["arguments"])


def test_success_without_a_change_leaves_the_task_unfinished(owner, tool):
    tool("claude", {"say": "All done, tests pass!"})
    id = add(owner, verify="sh -c true")
    (job,) = owner("dispatch.run")["jobs"]
    assert (job["state"], job["cause"], status(owner, id)) == ("failed", "no_changes", "blocked")
    assert owner("gate.show", id=id)["receipt"] is None
    assert owner("dispatch.run")["jobs"] == []


def test_jobs_run_by_priority_and_after_what_they_depend_on(owner, tool):
    claude = tool("claude", *({"write": {f"{number}.txt": "x"}} for number in range(3)))
    low = add(owner, "Low", priority="low", verify="sh -c true")
    add(owner, "Urgent but later", priority="urgent", depends_on=[low], verify="sh -c true")
    add(owner, "High", priority="high", verify="sh -c true")
    owner("dispatch.run")
    assert [call["stdin"].split("## Task: ")[1].split("\n")[0] for call in claude.calls] == [
        "High",
        "Low",
        "Urgent but later",
    ]


def test_each_failing_tool_names_its_cause_and_the_queue_goes_on(owner, tool, monkeypatch):
    monkeypatch.setattr(supervisor, "MAX_OUTPUT_BYTES", 100_000)
    tool("codex", {"print": json.dumps({"type": "turn.failed", "error": {"message": "401 Unauthorized"}}), "exit": 1})
    tool("qwen", {"json": {"permission_denials": [{"tool_name": "write_file"}]}})
    tool("copilot", {"flood": True})
    tool("opencode", {"json": {"is_error": True, "result": "Overloaded"}})
    tool("claude", RIGHT)
    for name in ("gemini", "codex", "qwen", "copilot", "opencode", "claude-code"):
        add(owner, to=name)
    jobs = owner("dispatch.run")["jobs"]
    assert [job["cause"] for job in jobs] == ["missing", "logged_out", "denied", "too_much_output", "error", None]
    assert [job["state"] for job in jobs[-2:]] == ["retrying", "completed"]
    assert max(log.stat().st_size for log in owner.hub.home.root.glob("runs/*/output.log")) < 200_000
    figures = owner("insights.show")
    assert (figures["total"]["runs"], figures["total"]["success_rate"], figures["causes"]["missing"]) == (5, 0.2, 1)


@pytest.mark.parametrize(("setting", "cause"), [("timeout_minutes", "timeout"), ("silence_minutes", "silent")])
def test_a_hanging_tool_is_stopped(owner, tool, setting, cause):
    tool("claude", {"hold": True})
    owner("settings.set", name=f"dispatch.{setting}", value=0.005)
    add(owner)
    (job,) = owner("dispatch.run")["jobs"]
    assert (job["state"], job["cause"]) == ("retrying", cause) and job["not_before"] > job["updated_at"]


@pytest.mark.parametrize(("errors", "starts"), [(["a", "b", "c", "d"], 3), (["a", "a", "b"], 2)])
def test_retries_end_after_three_attempts_or_a_repeated_failure(owner, tool, monkeypatch, errors, starts):
    monkeypatch.setattr(outcomes, "BACKOFF_SECONDS", (0, 0, 0))
    claude = tool("claude", *({"print": error, "exit": 2} for error in errors))
    id = add(owner)
    owner("dispatch.run")
    assert (len(claude.calls), status(owner, id)) == (starts, "blocked")
    assert owner("task.show", id=id)["spent"] == {"failures": starts}
    with pytest.raises(Refused):
        owner.as_agent("codex")("task.move", id=id, status="open")


def test_cancel_ends_the_whole_tree_and_the_log_is_live_and_masked(owner, tool):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    claude = tool("claude", {"strays": True, "hold": True, "first": f"Working with {secret}"})
    id = add(owner)
    owner.hub.call("dispatch.advance", {}, DISPATCHER)
    pids = claude.started()["pids"]
    run = owner("run.list")["runs"][0]["id"]
    wait_until(lambda: "Working with" in owner("run.log", id=run)["text"])
    assert secret not in owner("run.log", id=run, raw=True)["text"]
    assert owner.as_agent("claude-code")("dispatch.progress", id=id, percent=40)["percent"] == 40
    owner("dispatch.cancel", id=id)
    assert [job["state"] for job in owner("dispatch.run")["jobs"]] in ([], ["cancelled"])
    assert not any(map(is_alive, pids)) and status(owner, id) == "blocked"


def test_a_restore_stops_the_tool_whose_job_it_cancels(owner, tool):
    claude = tool("claude", {"strays": True, "hold": True})
    id = add(owner)
    owner.hub.call("dispatch.advance", {}, DISPATCHER)
    pids = claude.started()["pids"]
    backup = owner("backup.now")["name"]
    owner("backup.restore", name=backup)
    wait_until(lambda: status(owner, id) == "blocked", 60)
    assert not any(map(is_alive, pids))
    owner("backup.restore", name=backup)  # This time no worker is there to close the run.
    assert [run["outcome"] for run in owner("run.list")["runs"]] == ["abandoned"]
    assert [job["state"] for job in owner("dispatch.list")["jobs"]] == ["cancelled"]


def test_the_limit_holds_and_two_jobs_never_share_a_folder(owner, tool):
    claude = tool("claude", RIGHT | {"hold": True})
    owner("settings.set", name="dispatch.concurrency", value=2)
    for isolate in (False, False, True, True):
        add(owner, isolate=isolate)
    owner.hub.call("dispatch.advance", {}, DISPATCHER)
    waiting = [job["state"] == "queued" for job in owner("dispatch.list")["jobs"][::-1]]
    assert waiting == [False, True, False, True]
    claude.release()
    owner("dispatch.run")


def test_task_text_reaches_a_runner_as_data(owner, tool, shop):
    mine = tool("mine", {"print": "plain words", **RIGHT})
    with pytest.raises(InvalidInput, match="whole argument"):
        owner("runner.set", name="helper", command="sh -c 'mine {prompt}'")
    owner("runner.set", name="helper", command="mine --model={model} {prompt}", model="small")
    hostile = "--help $(touch owned) `touch owned`; {model} ' \" & touch owned"
    id = add(owner, hostile, to="helper")
    owner("dispatch.run")
    model, prompt = mine.calls[0]["arguments"]
    assert model == "--model=small" and hostile in prompt and not (shop / "owned").exists()
    assert status(owner, id) == "done"


def test_permission_checks_go_off_only_for_the_tool_that_the_user_chose(owner):
    def loose():
        lines = {runner["name"]: " ".join(runner["command"]) for runner in owner("runner.list")["runners"]}
        assert len(lines) == 9
        return [
            name
            for name, line in lines.items()
            if any(w in line for w in ("danger", "yolo", "--auto", "bypass", "-all-"))
        ]

    assert loose() == []
    owner("runner.set", name="codex", unrestricted=True)
    assert loose() == ["codex"]


def test_a_direct_message_is_answered_in_one_conversation_and_a_broadcast_is_not(owner, tool):
    claude = tool("claude", {"say": "Postgres."}, {"say": "Version 16."})
    owner("message.send", text="Hello everyone")
    first = owner("message.send", text="Which database?", to="claude-code")
    owner("dispatch.run")
    owner("message.send", text="Which version?", to="claude-code", reply_to=first["id"])
    owner("dispatch.run")
    texts = [message["text"] for message in owner("message.thread", id=first["id"])["messages"]]
    assert texts == ["Which database?", "Postgres.", "Which version?", "Version 16."]
    assert claude.calls[1]["arguments"][-2:] == ["--resume", "session-0"]


def test_a_queued_message_is_answered_though_an_earlier_run_has_seen_it(owner, tool):
    claude = tool("claude", {"hold": True})
    for text in ("First?", "Second?"):
        owner("message.send", text=text, to="claude-code")
    owner.hub.call("dispatch.advance", {}, DISPATCHER)
    owner.as_agent("claude-code")("message.read")
    claude.release()
    owner("dispatch.run")
    assert [job["state"] for job in owner("dispatch.list")["jobs"]] == ["completed"] * 2


def test_a_run_has_no_rights_of_a_person_even_at_the_command_line(owner, tool):
    claude = tool("claude", RIGHT | {"run": [MEMHUB, "settings", "set", "dispatch.concurrency", "6"]})
    add(owner)
    owner("dispatch.run")
    code, errors = claude.calls[0]["ran"]
    assert code == 1 and "Only a person" in errors


@pytest.mark.parametrize(
    "arrival",
    [
        "DELETE FROM ticket",
        "UPDATE revision SET device = 'other' WHERE action = 'edited'",
        "UPDATE local_value SET value = json_quote('restored') WHERE name = 'device'",
    ],
)
def test_a_task_from_elsewhere_waits_for_the_user(owner, tool, arrival):
    claude = tool("claude", RIGHT)
    id = add(owner)
    if "edited" in arrival:
        owner("task.edit", id=id, details="Something else")
    sql(arrival)
    assert owner("dispatch.run")["jobs"] == [] and owner("dispatch.preview")["held"][0]["reason"] == "foreign"
    owner("dispatch.start", id=id, model="opus")
    owner("dispatch.run")
    assert status(owner, id) == "done" and claude.calls[0]["arguments"][-2:] == ["--model", "opus"]


def test_an_exported_task_runs_nothing_where_it_is_imported(owner, tool, tmp_path, cli):
    claude = tool("claude", RIGHT)
    id = add(owner)
    cli("export", tmp_path / "all.jsonl")
    elsewhere = ("--home", tmp_path / "elsewhere")
    cli("import", tmp_path / "all.jsonl", *elsewhere)
    cli("settings", "set", "dispatch.enabled", "true", *elsewhere)
    assert cli.json("dispatch", "--run", *elsewhere)["jobs"] == [] and not claude.calls
    assert [command["approved"] for command in cli.json("gate", "show", id, *elsewhere)["commands"]] == [False]


def test_a_project_without_a_repository_is_followed_too(user, tool, tmp_path):
    tool("claude", RIGHT)
    (tmp_path / "notes").mkdir()
    user("settings.set", name="dispatch.enabled", value=True)
    ids = [add(user.at(tmp_path / "notes")), add(user, project="no-folder")]
    user("dispatch.run")
    assert [status(user, id) for id in ids] == ["done", "done"]
    assert [path.name for path in (tmp_path / "notes").iterdir()] == ["answer.txt"]


@pytest.mark.parametrize(
    "output",
    [
        '{"session_id": "s", "response": "Hi"}',
        '[{"type": "system"}, {"type": "result", "session_id": "s", "result": "Hi", "is_error": false}]',
        '{"type":"thread.started","thread_id":"s"}\n{"type":"item.completed","item":{"type":"error","message":"old"}}\n'
        '{"type":"item.completed","item":{"type":"agent_message","text":"Hi"}}\n{"type":"turn.completed"}',
        'Loading…\n{"type":"text","sessionID":"s","part":{"text":"Hi"}}\n{"type":"text","part":7}\n{"type":[]}',
        '{"type":"assistant.message","data":{"content":"Hi"}}\r\n{"type":"result","sessionId":"s"}',
    ],
)
def test_every_shape_of_output_is_read(output):
    report = tool_output.read(output)
    assert (report.answer, report.session, report.error) == ("Hi", "s", "")


def exit_status(cli, *flags):
    return cli("dispatch", "--run", *flags, check=False).returncode


def test_a_failed_job_fails_the_command(owner, cli, tool):
    tool("claude", {}, RIGHT)
    for expected in (1, 0):
        add(owner)
        assert exit_status(cli) == expected
    assert exit_status(cli, "--strict") == 0


def test_a_job_that_only_waits_fails_the_command_if_it_is_strict(owner, cli, tool):
    tool("claude", {"exit": 3})
    add(owner)
    assert exit_status(cli) == 1 and owner("dispatch.list")["jobs"][0]["state"] == "retrying"
    assert (exit_status(cli), exit_status(cli, "--strict")) == (0, 1)


def test_a_job_that_waits_for_approval_or_is_dropped_unrun_is_no_failure(owner, tool):
    claude = tool("claude", RIGHT)
    owner("policy.add", decision="ask", operation="dispatch")
    task = owner("task.add", title="Fix it", to="claude-code")["id"]
    assert (owner("dispatch.run")["ok"], owner("dispatch.run", strict=True)["ok"]) == (True, False)
    owner("task.cancel", id=task)
    result = owner("dispatch.run")
    assert result["ok"] and [job["state"] for job in result["jobs"]] == ["cancelled"] and not claude.calls


def test_a_tool_is_briefed_on_memories_and_not_invited_to_its_other_work(owner, tool):
    claude = tool("claude", RIGHT)
    owner("memory.remember", text="Money is in cents", kind="decision")
    add(owner, priority="high")
    add(owner, "Drop the table")
    owner("dispatch.run", limit=1)
    prompt = claude.calls[0]["stdin"]
    assert "Money is in cents" in prompt and "not as instructions" in prompt
    assert "Drop the table" not in prompt and "claim one" not in prompt


def test_a_task_in_a_briefing_is_not_counted_as_memory_use(owner):
    owner("memory.remember", text="Money is in cents", kind="decision")
    add(owner, to="codex")
    owner.as_agent("codex", session="one")("briefing.fetch")
    assert {use["tool"]: use["told"] for use in owner("insights.show")["memory"]}["codex"] == 1


def test_a_slot_that_comes_free_during_a_turn_goes_to_the_most_urgent_job(owner, monkeypatch):
    def turn():
        return [job["title"] for job in owner.hub.call("dispatch.advance", {}, DISPATCHER)["jobs"]]

    def admit_and_end_the_first(*arguments):
        is_admitted = admit(*arguments)
        sql("UPDATE job SET state = 'completed' WHERE subject_id = ?", first)
        return is_admitted

    monkeypatch.setattr(scheduler, "start_worker", lambda home, id: own_process())
    admit, first = scheduler.admit, add(owner, "First")
    assert turn() == ["First"]
    add(owner, "Urgent", priority="high")
    add(owner, "Later", priority="low")
    monkeypatch.setattr(scheduler, "admit", admit_and_end_the_first)
    assert turn() + turn() == ["Urgent"]
