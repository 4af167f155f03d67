"""Work that only reads, given to a tool that could edit all the same."""

import json

import pytest

from tests.support.dispatching import PASSES_IF_RIGHT, RIGHT
from tests.support.programs import git

pytestmark = pytest.mark.usefixtures("quick_workers")

EDIT = {"write": {"README.md": "Edited"}}
APPROVE = {"say": "VERDICT: approve"}


@pytest.fixture(params=[("antigravity", "agy"), ("mimo", "mimo"), ("mine", "my-tool")], ids=lambda pair: pair[0])
def reader(request, owner, tool):
    name, program = request.param

    def script(*steps):
        tool(program, *steps)
        if name == "mine":
            owner("runner.set", name=name, command=program)
        return name

    return script


def job_of(owner, name):
    owner("dispatch.run")
    return next(job for job in owner("dispatch.list")["jobs"] if job["tool"] == name)


def review(owner, reviewer):
    return owner("workflow.start", goal="Answer", executor="claude-code", reviewer=reviewer, verify=PASSES_IF_RIGHT)


@pytest.mark.parametrize("status", [0, 1])
def test_an_edit_made_while_answering_a_message_fails_the_job(owner, reader, status):
    name = reader(EDIT | {"exit": status})
    sent = owner("message.send", text="Which database?", to=name)
    job = job_of(owner, name)
    assert (job["state"], job["cause"]) == ("failed", "changed_files")
    assert "README.md" in owner("message.thread", id=sent["id"])["messages"][-1]["text"]


def test_an_answer_with_no_edit_is_taken(owner, reader):
    name = reader({"say": "Postgres."})
    owner("message.send", text="Which database?", to=name)
    assert job_of(owner, name)["state"] == "completed"


def test_a_reviewer_that_edits_fails_and_its_edit_is_taken_out(owner, reader, tool, hub):
    tool("claude", RIGHT)
    name = reader(EDIT | APPROVE)
    review(owner, name)
    assert job_of(owner, name)["cause"] == "changed_files"
    assert [path.read_text() for path in hub.home.root.glob("worktrees/*/README.md")] == ["A shop\n"]


def test_a_reviewers_commit_does_not_stay_on_the_branch(owner, tool, shop):
    tool("claude", RIGHT)
    committing = "echo x > README.md && git -c user.name=R -c user.email=r@example.com commit -am Mine"
    codex = tool("codex", APPROVE | {"run": ["sh", "-c", committing]})
    workflow = review(owner, "codex")
    owner("dispatch.run")
    assert codex.calls[0]["ran"][0] == 0
    branch = owner("workflow.show", id=workflow["id"])["branch"]
    assert git(shop, "diff", "--name-only", "main", branch) == "answer.txt"


def test_mimo_is_denied_edits(owner, tool):
    mimo = tool("mimo", {"run": ["sh", "-c", 'echo "$MIMOCODE_PERMISSION" >&2']})
    owner("message.send", text="Which database?", to="mimo")
    owner("dispatch.run")
    assert json.loads(mimo.calls[0]["ran"][1]) == {"edit": "deny", "bash": "deny"}
