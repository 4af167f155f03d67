"""A task is done when its checks pass, and nobody's word replaces that."""

import json
from hashlib import sha256

import pytest

from memhub.core.errors import Conflict, InvalidInput, Refused
from memhub.policy.commands import parse
from tests.support.dispatching import PASSES_IF_RIGHT, RIGHT, WRONG, status
from tests.support.folders import write
from tests.support.programs import commit, git

pytestmark = pytest.mark.usefixtures("quick_workers")


def waiting(owner):
    return owner("approval.list")["approvals"]


def test_a_failure_is_fed_back_and_the_repair_earns_a_receipt(owner, tool, shop):
    claude = tool("claude", WRONG, RIGHT)
    id = owner("task.add", title="Fix it", to="claude-code", verify=PASSES_IF_RIGHT)["id"]
    owner("dispatch.run")
    assert "failed with status 1:\nwrong" in claude.calls[1]["stdin"]
    assert claude.calls[1]["arguments"][-2:] == ["--resume", "session-0"]
    gate = owner("gate.show", id=id)
    diff = owner("run.diff", id=gate["run_id"])["diff"]
    assert (
        gate["status"] == "done" and "+right" in diff and gate["receipt"]["digest"] == sha256(diff.encode()).hexdigest()
    )
    assert [run["outcome"] for run in owner("run.list")["runs"]] == ["verified_success", "failed"]
    assert git(shop, "status", "--porcelain") == "?? answer.txt" and git(shop, "rev-list", "--count", "HEAD") == "1"


def test_repairs_are_bounded(owner, tool):
    claude = tool("claude", *({"write": {"answer.txt": str(number)}} for number in range(5)))
    id = owner("task.add", title="Fix it", to="claude-code", verify=PASSES_IF_RIGHT)["id"]
    owner("gate.set", id=id, repairs=1)
    assert owner("dispatch.run")["jobs"][0]["cause"] == "checks_failed"
    assert (len(claude.calls), status(owner, id)) == (2, "blocked")


def test_a_command_from_mcp_waits_for_a_person(owner, tool, shop, mcp):
    tool("claude", RIGHT)
    codex = mcp("codex", cwd=shop)
    command = "sh -c 'echo > ran.txt'"
    assert "until the user approves" in codex.call("task", action="add", title="Fix", to="claude-code", verify=command)
    assert owner("dispatch.run")["jobs"][0]["state"] == "approval_required" and not (shop / "ran.txt").exists()
    (approval,) = waiting(owner)
    assert approval["subject"] == command
    with pytest.raises(Refused):
        owner.as_agent("codex")("approval.approve", id=approval["id"])
    owner("approval.approve", id=approval["id"])
    assert owner("dispatch.run")["jobs"][0]["state"] == "completed" and (shop / "ran.txt").exists()
    codex.call("task", action="add", title="Again", verify=command + " extra")
    assert len(waiting(owner)) == 1


def test_no_agent_finishes_cancels_or_loosens_a_gated_task(owner, shop):
    codex = owner.as_agent("codex")
    id = owner("task.add", title="Fix it", verify=PASSES_IF_RIGHT)["id"]
    codex("task.claim", id=id)
    attempts = [("task.done", {}), ("task.move", {"status": "done"}), ("task.done", {"force": True})]
    for name, more in [*attempts, ("task.cancel", {}), ("gate.set", {"verify": ""}), ("gate.waive", {})]:
        with pytest.raises(Refused):
            codex(name, id=id, **more)
    for text, expected in (("wrong", "open"), ("right", "done")):
        write(shop / "answer.txt", text)
        codex("task.move", id=id, status="needs_verification")
        owner("dispatch.run")
        assert status(owner, id) == expected


def test_an_agent_that_submits_no_change_is_not_done_by_passing_checks(owner):
    id = owner("task.add", title="Fix it", verify="sh -c true")["id"]
    owner.as_agent("codex")("task.move", id=id, status="needs_verification")
    owner("dispatch.run")
    assert status(owner, id) == "needs_verification" and "No change was found" in waiting(owner)[0]["reason"]


def test_the_user_checks_or_waives(owner, shop):
    first, second = (owner("task.add", title="Fix it", verify=PASSES_IF_RIGHT)["id"] for _ in range(2))
    with pytest.raises(Refused, match="has a gate"):
        owner("task.done", id=first)
    assert not owner("gate.check", id=first)["ok"]
    assert owner("task.done", id=second, force=True)["status"] == "done"
    assert owner("gate.show", id=second)["receipt"] is None
    commit(shop, {"answer.txt": "right"})
    assert owner("gate.check", id=first)["receipt"]["commit"] == git(shop, "rev-parse", "HEAD")


@pytest.mark.parametrize("gate", [{"verify": PASSES_IF_RIGHT, "review": True}, {}])
def test_work_that_asks_for_review_or_has_no_check_waits_for_the_user(owner, tool, gate):
    claude = tool("claude", RIGHT, {"write": {"more.txt": "x"}})
    id = owner("task.add", title="Fix it", to="claude-code", isolate=True, **gate)["id"]
    owner("dispatch.run")
    owner("approval.needs_changes", id=waiting(owner)[0]["id"], note="Add more")
    owner("dispatch.run")
    assert "Add more" in claude.calls[1]["stdin"] and status(owner, id) == "needs_verification"
    late = write(owner.hub.home.root / "worktrees" / id / "late.txt", "unchecked")
    with pytest.raises(Conflict, match="changed since"):
        owner("approval.approve", id=waiting(owner)[0]["id"])
    late.unlink()
    owner("approval.approve", id=waiting(owner)[0]["id"])
    assert status(owner, id) == "done"


def test_limits_are_measured_on_the_diff(owner, tool, shop, tmp_path):
    commit(shop, {"package.json": '{"dependencies": {"react": "1"}}', "old.txt": "x"})
    gate = {
        "maxRepairAttempts": 0,
        "forbiddenActions": ["delete"],
        "minimalImplementation": {"maxNewFiles": 1, "maxLinesPerFile": 3, "forbiddenPatterns": ["TODO"]},
        "dependencyBudget": {
            "maxNewDependencies": 1,
            "forbiddenPackages": ["left-*"],
            "allowedScopes": ["@types"],
            "requireJustification": True,
            "maxTotalSizeMB": 0.0001,
        },
    }
    steps = [{"id": "build", "role": "executor", "task": "Build"}]
    write(
        owner.hub.home.root / "recipes/small.json",
        {"name": "small", "title": "S", "roles": ["executor"], "steps": steps, "qualityGate": gate},
    )
    manifest = json.dumps({"dependencies": {"react": "1", "left-pad": "1", "@types/node": "1"}})
    files = {
        "package.json": manifest,
        "long.py": "# TODO\n" * 4,
        "node_modules/left-pad/i.js": "x" * 999,
        "old.txt": None,
    }
    tool("claude", {"write": files, "say": "I needed @types/node."})
    owner("workflow.start", goal="Pad", recipe="small", executor="claude-code")
    detail = owner("dispatch.run")["jobs"][0]["detail"]
    for fault in (
        "2 new files",
        "long.py gains 4",
        "forbidden pattern TODO",
        "2 new dependencies",
        "left-pad is a forbidden",
    ):
        assert fault in detail
    for fault in ("left-pad is outside", "left-pad is new", "The new dependencies take", "delete: old.txt"):
        assert fault in detail
    assert "@types/node is" not in detail and "react" not in detail


def test_a_task_spec_needs_approval_and_the_tool_cannot_redefine_it(owner, tool, shop):
    def specs(command):
        return json.dumps({"version": 1, "tasks": {"test": {"command": command, "logs": {"stdout": "logs/test.log"}}}})

    commit(shop, {".tasks.json": specs(PASSES_IF_RIGHT), "answer.txt": "old"})
    with pytest.raises(Refused, match="must first approve"):
        owner("spec.run", id="test")
    owner("approval.approve", id=waiting(owner)[0]["id"])
    assert owner("spec.run", id="test")["status"] == "failed" and (shop / "logs/test.log").read_text() == "old\n"
    tool("claude", {"write": {".tasks.json": specs("sh -c true")}})
    id = owner("task.add", title="Fix it", to="claude-code", verify="spec:test")["id"]
    owner("dispatch.run")
    assert status(owner, id) == "blocked" and not owner("spec.show", id="test")["approved"]


@pytest.mark.parametrize(
    ("entry", "field"),
    [({"cwd": "../x"}, "cwd"), ({"timeoutMs": "soon"}, "timeoutMs"), ({"logs": {"stdout": "src/a.py"}}, "logs.stdout")],
)
def test_a_bad_task_spec_names_its_field(owner, shop, entry, field):
    write(shop / ".tasks.json", {"tasks": [{"id": "a", "command": "make"} | entry]})
    with pytest.raises(InvalidInput, match=rf"tasks\[0\]\.{field}"):
        owner("spec.validate")


def test_commands_are_split_as_typed_and_never_reach_a_shell():
    commands = parse("CI=1 pytest -k 'a && b' && python -c \"f(1, 2); g()\"\nmake")
    assert [(c.env, c.command, c.args) for c in commands] == [
        ({"CI": "1"}, "pytest", ["-k", "a && b"]),
        ({}, "python", ["-c", "f(1, 2); g()"]),
        ({}, "make", []),
    ]
    for text in ("make | tee log", "make || true", "make; true", "echo $HOME", "make 'open"):
        with pytest.raises(InvalidInput):
            parse(text)


def test_purging_a_task_takes_its_runs_and_logs(owner, tool):
    tool("claude", RIGHT)
    id = owner("task.add", title="Fix it", to="claude-code", verify=PASSES_IF_RIGHT)["id"]
    owner("dispatch.run")
    owner("task.purge", id=id, confirm="Fix it")
    assert owner("run.list")["runs"] == [] and not list(owner.hub.home.root.glob("runs/*"))


@pytest.mark.parametrize(("verify", "runs"), [("no-such-program -q", 1), ("./check.sh", 3)])
def test_a_missing_program_is_sent_for_repair_only_if_it_belongs_to_the_project(owner, tool, verify, runs):
    claude = tool("claude", *({"write": {"answer.txt": text}} for text in "abc"))
    id = owner("task.add", title="Fix it", to="claude-code", verify=verify)["id"]
    owner("dispatch.run")
    assert (status(owner, id), len(claude.calls)) == ("blocked", runs)


def test_a_task_s_history_says_why_it_was_repaired(owner, tool):
    tool("claude", WRONG, RIGHT)
    id = owner("task.add", title="Fix it", to="claude-code", verify=PASSES_IF_RIGHT)["id"]
    owner("dispatch.run")
    assert [note["text"] for note in owner("task.show", id=id)["notes"] if note["author"] == "memhub"] == [
        f"Sent back for repair: {PASSES_IF_RIGHT} failed with status 1.",
        "The checks passed.",
    ]


def test_an_agent_is_told_the_checks_when_it_claims_and_again_when_they_fail(owner):
    id, codex = owner("task.add", title="Fix it", verify="sh -c false")["id"], owner.as_agent("codex")
    assert codex("task.claim", id=id)["notices"] == [
        "When you finish, move it to needs_verification. MemHub then runs: sh -c false"
    ]
    codex("task.move", id=id, status="needs_verification")
    assert [job["kind"] for job in owner("dispatch.run")["jobs"]] == ["check"]
    (told,) = codex("message.read")["messages"]
    assert told["text"] == "The checks failed: Fix it\nsh -c false failed with status 1."


@pytest.mark.parametrize(("answer", "now"), [("approve", "done"), ("needs_changes", "open"), ("reject", "blocked")])
def test_whoever_asked_for_a_review_hears_the_answer_to_its_approval(owner, answer, now):
    id, codex = owner("task.add", title="Fix it", verify="sh -c true")["id"], owner.as_agent("codex")
    codex("task.claim", id=id)
    codex("task.review", id=id, to="user")
    owner("dispatch.run")
    (asked,) = owner("approval.list")["approvals"]
    owner(f"approval.{answer}", id=asked["id"], note="As I said")
    assert [each["text"] for each in codex("message.read")["messages"]] == [
        f"Reviewed, and now {now}: Fix it\nAs I said"
    ]


def test_a_task_shows_its_gate_and_receipt(owner, tool, cli):
    tool("claude", RIGHT)
    assert owner("task.show", id=owner("task.add", title="Ungated")["id"])["gate"] is None
    id = owner("task.add", title="Fix it", to="claude-code", verify="sh -c true")["id"]
    assert owner("task.show", id=id)["gate"] == {
        "commands": ["sh -c true"],
        "review_required": False,
        "receipt_id": None,
    }
    owner("dispatch.run")
    text = cli("task", "show", id).stdout
    assert f"sh -c true; receipt {owner('gate.show', id=id)['receipt']['id']}" in text and f"gate show {id}" in text


def test_task_specs_are_validated_and_listed(owner, shop):
    write(shop / ".tasks.json", {"tasks": [{"id": "build", "command": "make"}]})
    assert [each["id"] for each in owner("spec.validate")["specs"]] == ["build"]
    assert [each["id"] for each in owner("spec.list")["specs"]] == ["build"]
