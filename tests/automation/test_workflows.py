"""Recipes, and workflows from their start to a verified branch."""

import json
from pathlib import Path

import pytest

from memhub.core.errors import Conflict, InvalidInput, Refused
from tests.support.dispatching import PASSES_IF_RIGHT, RIGHT, WRONG
from tests.support.folders import write
from tests.support.programs import commit, git

pytestmark = pytest.mark.usefixtures("quick_workers")

APPROVE = {"say": "No failures and nothing to reject.\n**VERDICT: approve**"}
CHANGES = {"say": "It lacks a test.\nVERDICT: changes"}
STEP = {"id": "build", "role": "executor", "task": "Build {{goal}}"}
RECIPE = {"name": "mine", "title": "Mine", "roles": ["executor"], "steps": [STEP]}


def start(owner, **more):
    given = {"goal": "Answer rightly", "executor": "claude-code", "reviewer": "codex", "verify": PASSES_IF_RIGHT}
    return owner("workflow.start", **given | more)


def states(owner, workflow):
    shown = owner("workflow.show", id=workflow["id"])
    return shown["status"], [step["state"] for step in shown["steps"]]


def test_a_workflow_ends_on_a_verified_branch_and_leaves_the_checkout_alone(owner, tool, shop):
    tool("gemini", {"say": "Write the word right.", "write": {"scratch.md": "x"}})
    claude = tool("claude", WRONG, RIGHT, {"write": {"test.txt": "x"}})
    codex = tool("codex", CHANGES, APPROVE)
    hook = write(shop / ".git/hooks/post-checkout", f"#!/bin/sh\necho > {shop}/hook-ran\n")
    hook.chmod(0o755)
    workflow = start(owner, planner="gemini", observer="qwen", verify=f"{PASSES_IF_RIGHT} && sh -c 'echo > litter'")
    owner("dispatch.run")
    assert states(owner, workflow) == ("done", ["completed"] * 3)
    assert "Write the word right." in claude.calls[0]["stdin"] and "It lacks a test." in claude.calls[2]["stdin"]
    assert "+right" in codex.calls[0]["stdin"] and "read-only" in codex.calls[0]["arguments"]
    shown = owner("workflow.show", id=workflow["id"])
    assert shown["receipt"]["commit"] == git(shop, "rev-parse", shown["branch"])
    assert git(shop, "diff", "--name-only", "main", shown["branch"]).split() == ["answer.txt", "test.txt"]
    assert git(shop, "status", "--porcelain") == "" and git(shop, "rev-list", "--count", "main") == "1"
    assert "Done: Answer rightly" in owner.as_agent("qwen")("message.read")["messages"][0]["text"]

    commit(shop, {"answer.txt": "clash"})
    with pytest.raises(Conflict, match="Nothing was merged"):
        owner("worktree.merge", id=workflow["id"])
    git(shop, "reset", "--hard", "HEAD~")
    merged = owner("worktree.merge", id=workflow["id"])
    assert merged["merged"] and merged["verified"] and (shop / "answer.txt").read_text() == "right"
    assert owner("worktree.remove", id=workflow["id"])["commit"] == shown["receipt"]["commit"]
    assert "+right" in owner("worktree.diff", id=workflow["id"])["diff"]


@pytest.mark.parametrize(
    ("review", "expected"),
    [
        ({"say": "Looks great, approved!"}, ("review", ["completed", "queued"])),
        ({"say": "VERDICT: reject"}, ("blocked", ["completed", "rejected"])),
        (CHANGES, ("blocked", ["completed", "rejected"])),
    ],
)
def test_only_an_explicit_approval_ends_a_review(owner, tool, review, expected):
    tool("claude", *({"write": {"answer.txt": "right", "n.txt": str(number)}} for number in range(5)))
    tool("codex", review)
    workflow = start(owner)
    owner("dispatch.run")
    assert states(owner, workflow) == expected


def test_a_verdict_comes_from_the_reviewer_in_turn_and_never_from_the_builder(owner, shop):
    claude, codex = owner.as_agent("claude-code"), owner.as_agent("codex")
    workflow = start(owner, reviewer=["codex", "claude-code"], isolate=False)
    build, first, second = (step["id"] for step in workflow["steps"])
    with pytest.raises(Conflict, match="not done"):
        codex("workflow.review", id=first, verdict="approve")
    write(shop / "answer.txt", "right")
    owner("gate.check", id=build)
    claude("task.edit", id=first, to="claude-code")
    for id in (first, second):
        with pytest.raises(Refused):
            claude("workflow.review", id=id, verdict="approve")
        with pytest.raises(Refused):
            claude("task.done", id=id)
    assert codex("workflow.review", id=workflow["id"], verdict="approve")["status"] == "review"
    assert owner("workflow.review", id=second, verdict="approve")["status"] == "done"
    owner("task.move", id=build, status="open")
    assert states(owner, workflow) == ("open", ["queued"] * 3)
    assert owner("workflow.cancel", id=workflow["id"])["status"] == "cancelled"


def test_with_no_reviewer_named_the_user_reviews(owner, tool):
    tool("claude", RIGHT)
    workflow = start(owner, reviewer=None)
    owner("dispatch.run")
    assert states(owner, workflow) == ("waiting", ["completed", "waiting"])
    owner("approval.approve", id=owner("approval.list")["approvals"][0]["id"])
    assert states(owner, workflow)[0] == "done"


def test_all_eight_recipes_start(owner):
    listed = owner("recipe.list")
    assert len(listed["recipes"]) == 8 and not listed["broken"]
    for recipe in listed["recipes"]:
        workflow = start(owner, recipe=recipe["name"], planner="gemini")
        assert len(workflow["steps"]) == len(recipe["steps"])
        assert "{{" not in "".join(owner("task.show", id=step["id"])["details"] for step in workflow["steps"])


def test_a_recipe_of_the_user_overrides_and_its_variables_add_no_argument(owner, tmp_path, cli, shop):
    gate = {"verifyCommands": ["pytest {{area}}"]}
    own = RECIPE | {"name": "docs-cleanup", "variables": {"area": {}}, "qualityGate": gate}
    owner("recipe.add", path=str(write(tmp_path / "any.json", own)))
    with pytest.raises(InvalidInput, match="needs a value for 'area'"):
        start(owner, recipe="docs-cleanup")
    workflow = cli.json(
        "workflow", "start", "Go", "--recipe=docs-cleanup", "--executor=codex", "--var=area=a,b && rm x", cwd=shop
    )
    commands = owner("gate.show", id=workflow["steps"][0]["id"])["commands"]
    assert commands == [{"command": "pytest 'a,b && rm x'", "approved": True, "rejected": False}]
    owner("recipe.delete", name="docs-cleanup")
    assert owner("recipe.show", name="docs-cleanup")["path"] is None


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"steps": []}, "at steps:"),
        ({"steps": [STEP | {"role": "ghost"}]}, "steps[0].role"),
        ({"steps": [STEP, STEP]}, "steps[1].id"),
        ({"steps": [STEP | {"dependsOn": ["ghost"]}]}, "steps[0].dependsOn"),
        ({"steps": [STEP | {"dependsOn": ["build"]}]}, "steps[0].dependsOn: the steps form a cycle"),
        ({"steps": [STEP | {"task": "{{ghost}}"}]}, "steps[0].task"),
        ({"qualityGate": {"verifyCommand": ["make"]}}, "unknown field `verifyCommand`"),
        ({"qualityGate": {"maxRepairAttempts": "many"}}, "qualityGate.maxRepairAttempts"),
        ({"qualityGate": {"verifyCommands": [{"command": "make", "cwd": "/"}]}}, "qualityGate.verifyCommands[0]"),
        ({"qualityGate": {"minimalImplementation": {"forbiddenPatterns": ["("]}}}, "forbiddenPatterns[0]"),
    ],
)
def test_an_invalid_recipe_names_the_field(user, tmp_path, change, field):
    with pytest.raises(InvalidInput) as raised:
        user("recipe.validate", path=str(write(tmp_path / "bad.json", RECIPE | change)))
    assert field in str(raised.value)


def test_unfinished_work_is_merged_only_by_force_and_with_a_warning(owner, tool, shop):
    tool("claude", WRONG)
    id = start(owner)["id"]
    owner("dispatch.run")
    with pytest.raises(Conflict, match="is blocked, not done"):
        owner("worktree.merge", id=id)
    assert not (shop / "answer.txt").exists()
    folder = owner("worktree.show", id=id)["path"]
    write(Path(folder) / "mine.txt", "By hand")
    assert owner("worktree.merge", id=id, force=True)["notices"] == [
        "No receipt covers this commit.",
        f"{folder} has uncommitted changes, which were not merged.",
    ]
    assert (shop / "answer.txt").read_text() == "wrong"


def test_a_workflow_with_no_check_says_so_at_its_start(owner):
    warning = "It has no check, so its work will be reviewed but not verified."
    assert warning in start(owner, verify="")["notices"]
    assert warning not in start(owner).get("notices", ())


def test_a_verdict_on_a_plain_task_names_the_way_out(owner):
    with pytest.raises(InvalidInput, match="not part of a workflow"):
        owner("workflow.review", id=owner("task.add", title="Plain")["id"], verdict="approve")


def test_validating_a_recipe_does_not_add_it(owner, shop):
    assert owner("recipe.validate", path=str(write(shop / "mine.json", RECIPE)))["title"] == "Mine"
    assert "mine" not in [each["name"] for each in owner("recipe.list")["recipes"]]


def test_a_finished_workflow_has_a_listed_worktree_and_can_be_deleted(owner, tool):
    tool("claude", RIGHT)
    tool("codex", APPROVE)
    workflow = start(owner)
    owner("dispatch.run")
    (worktree,) = owner("worktree.list")["worktrees"]
    assert (worktree["id"], worktree["verified"], worktree["merged"]) == (workflow["id"], True, False)
    owner("worktree.merge", id=workflow["id"])
    assert owner("workflow.delete", id=workflow["id"])["deleted"] == [workflow["id"]]
    assert owner("workflow.list")["workflows"] == []


def test_skipping_a_step_starts_nothing_early_and_a_cancelled_build_ends_the_rest(owner):
    workflow = start(owner, recipe="lights-out-local", planner="gemini")
    *plans, build, verify, review, _ = (step["id"] for step in workflow["steps"])
    for id in (*plans, verify):
        owner("task.cancel", id=id)
    assert [job["task_id"] for job in owner("dispatch.preview")["jobs"]] == [build]
    owner("task.cancel", id=build)
    assert states(owner, workflow) == ("cancelled", ["cancelled"] * 6)
    owner("task.move", id=build, status="open")
    assert states(owner, workflow)[1][2:] == ["queued", "cancelled", "queued", "queued"]
    with pytest.raises(Conflict, match="not done"):
        owner("workflow.review", id=review, verdict="approve")


def test_a_branch_with_no_commits_is_not_said_to_be_merged(owner, tool):
    tool("claude", {"say": "Nothing to do."})
    workflow = start(owner)
    owner("dispatch.run")
    with pytest.raises(Conflict, match="no commits"):
        owner("worktree.merge", id=workflow["id"], force=True)


def test_a_check_that_is_left_as_shown_keeps_its_folder(owner, shop):
    check = {"command": "git", "args": ["status"], "cwd": "web"}
    recipe = RECIPE | {"steps": [STEP | {"qualityGate": {"verifyCommands": [check]}}]}
    owner("recipe.add", path=str(write(shop.parent / "mine.json", json.dumps(recipe))))
    build = owner("workflow.start", goal="Answer", executor="codex", recipe="mine")["steps"][0]["id"]
    (shown,) = owner("gate.show", id=build)["commands"]
    changed = owner("gate.set", id=build, verify=f"{shown['command']}\ngit diff")
    assert changed["terms"]["verifyCommands"] == [check, {"command": "git", "args": ["diff"]}]
