"""Dispatch through the real tools, against the mock model."""

import json
import os

import pytest

from tests.support.dispatching import PASSES_IF_RIGHT
from tests.support.programs import MEMHUB, git
from tests.support.real_clients import require_edits

# How each tool's model writes a file, and the model to ask for.
WRITES = {
    "claude-code": lambda path, text: ("Write", {"file_path": str(path), "content": text}),
    "codex": lambda path, text: (
        "exec_command",
        {"cmd": f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {path.name}\n+{text}\n*** End Patch\nEOF"},
    ),
    "gemini": lambda path, text: ("write_file", {"file_path": str(path), "content": text}),
    "opencode": lambda path, text: ("write", {"filePath": str(path), "content": text}),
    "qwen": lambda path, text: ("write_file", {"file_path": str(path), "content": text}),
    "copilot": lambda path, text: ("create", {"path": str(path), "file_text": text}),
}
MODELS = {"gemini": "gemini-2.5-flash", "opencode": "mock/mock", "qwen": "mock", "copilot": "mock"}


def write(id, path, text):
    name, arguments = WRITES[id](path, text)
    return {"tool": name, "args": arguments}


@pytest.fixture
def dispatch(user, real, cli):
    """One pass, in a namespace whose PATH holds these tools. Returns the jobs, and what the model was sent."""
    user("settings.set", name="dispatch.enabled", value=True)

    def run(ids, script, connected=(), status=0):
        first, *_ = clients = [real(id) for id in ids]
        path = os.pathsep.join([*(str(client.program.parent) for client in clients), first.environment["PATH"]])
        for client in clients:
            first.environment |= client.environment
            user("runner.set", name=client.id, model=MODELS.get(client.id, ""))
        for id in connected:
            cli("connect", id)
        first.environment |= {"PATH": path, "OPENAI_MODEL": "mock"}
        command = [MEMHUB, "dispatch", "--run", "--json", "--home", user.hub.home.root]
        result = first.run(command=command, script=script, status=status)
        return json.loads(result["output"])["jobs"], [json.dumps(body) for body in result["requests"]]

    return run


def test_plan_build_repair_and_review_end_on_a_verified_branch(user, shop, dispatch):
    cast = {"planner": "gemini", "executor": "claude-code", "reviewer": "codex"}
    user.at(shop).remember("Answers are in lower case", kind="constraint")
    id = user.at(shop)("workflow.start", goal="Answer rightly", verify=PASSES_IF_RIGHT, **cast)["id"]
    answer = user.hub.home.root / "worktrees" / id / "answer.txt"
    script = [
        {"say": "PLAN-MARKER"},
        *(write("claude-code", answer, "WRONG-MARKER"), {"say": "Built."}),
        *(write("claude-code", answer, "right"), {"say": "Repaired."}),
        {"tool": "review", "args": {"id": id, "verdict": "approve", "note": "It is right."}},
    ]
    jobs, requests = dispatch(cast.values(), script, connected=["claude-code", "codex"])
    assert [(job["state"], job["repairs"], job["detail"]) for job in jobs] == [("completed", n, "") for n in (0, 1, 0)]
    assert "PLAN-MARKER" in requests[1] and "Answers are in lower case" in requests[1]
    assert "failed with status 1:\\nWRONG-MARKER" in requests[3] and "+right" in requests[5]
    workflow = user("workflow.show", id=id)
    assert (workflow["status"], workflow["steps"][-1]["verdict"]) == ("done", "approve")
    assert workflow["receipt"]["commit"] == git(shop, "rev-parse", workflow["branch"])
    assert git(shop, "show", f"{workflow['branch']}:answer.txt") == "right" and not (shop / "answer.txt").exists()


@pytest.mark.parametrize(
    "id", ["codex", *(pytest.param(id, marks=pytest.mark.slow) for id in ("gemini", "opencode", "qwen", "copilot"))]
)
def test_each_tool_edits_and_resumes_its_conversation_to_repair(user, shop, dispatch, id):
    require_edits(id)
    user.at(shop)("task.add", title="Answer", to=id, verify=PASSES_IF_RIGHT)
    script = [write(id, shop / "draft.txt", "x"), {"say": "FIRST-MARKER"}, write(id, shop / "answer.txt", "right")]
    (job,), requests = dispatch([id], script)
    assert (job["state"], job["repairs"], job["detail"]) == ("completed", 1, "")
    first, second = (user("run.show", id=run["id"]) for run in user("run.list")["runs"][::-1])
    assert first["answer"] == "FIRST-MARKER" and first["session"] == second["session"] is not None
    assert "draft.txt" in requests[-1]


@pytest.mark.slow
@pytest.mark.parametrize("id", ["opencode", "gemini", "copilot"])
def test_a_tool_that_is_run_only_to_read_cannot_write_a_file(user, shop, dispatch, id):
    user.at(shop)("message.send", text="Which database?", to=id)
    command = {"command": "echo x > draft.txt", "description": "Draft"}
    shell = {"tool": "run_shell_command" if id == "gemini" else "bash", "args": command}
    (job,), _ = dispatch([id], [write(id, shop / "draft.txt", "x"), shell, {"say": "Postgres."}])
    assert job["state"] == "completed" and not (shop / "draft.txt").exists()


def test_a_denied_call_is_no_success(user, shop, dispatch):
    user.at(shop)("task.add", title="Answer", to="claude-code", verify="sh -c true")
    script = [{"tool": "Bash", "args": {"command": "git tag denied"}}, {"say": "Done!"}]
    (job,), _ = dispatch(["claude-code"], script, status=1)
    assert (job["state"], job["cause"]) == ("failed", "denied") and git(shop, "tag") == ""
