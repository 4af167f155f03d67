"""A tool that is opened on several projects at once, or whose folder goes away under it."""

import json
import subprocess
import sys

import pytest

from memhub.core.errors import Refused
from memhub.system.files import delete_tree
from tests.support.devices import sync
from tests.support.folders import write
from tests.support.programs import MEMHUB, git, make_repository


@pytest.fixture(params=["repositories", "plain folders", "repositories in a repository"])
def parent(request, tmp_path, user):
    folder = tmp_path / "acme"
    if request.param == "repositories in a repository":
        make_repository(folder)
    for name, file, text in (("api", "pool.py", "Deploys go through Fly"), ("web", "app.ts", "Deploys go by Vercel")):
        write(folder / name / file, "size = 10\n")
        if request.param != "plain folders":
            make_repository(folder / name)
        user.at(folder / name).remember(text)
    user.remember("Deploys are by hand", project="unrelated")
    return folder


def test_a_tool_on_the_parent_finds_both(mcp, hook, parent):
    for told in (mcp(cwd=parent).call("recall", query="deploys"), hook(parent)):
        assert all(word in told for word in ("Fly", "Vercel", "api", "web")) and "by hand" not in told


@pytest.mark.parametrize(
    "saved",
    [
        {"text": "The pool is small", "files": ["api/pool.py"]},
        {"text": "The pool is small", "entity": "api/pool.py"},
        {"text": "The pool in `api/pool.py` is small."},
        {"text": "The pool is small, see api\\pool.py:12"},
    ],
)
def test_a_memory_about_one_belongs_to_it(user, agent, parent, seen, saved):
    memory = agent.at(parent)("memory.remember", **saved)
    assert (memory["project"], memory["files"]) == ("api", ["pool.py"] if "files" in saved else [])
    assert saved["text"] in seen(user, parent / "api") and saved["text"] not in seen(user, parent / "web")
    assert [project["name"] for project in user("project.list")["projects"]] == ["api", "unrelated", "web"]


def test_a_replacement_stays_with_what_it_replaces(agent, parent):
    old = agent.at(parent)("memory.recall", query="Vercel")["results"][0]["id"]
    assert agent.at(parent)("memory.remember", text="Deploys go by Netlify", replaces=[old])["project"] == "web"


def test_a_memory_about_neither_or_both_stays_with_the_parent_and_says_so(user, agent, parent, seen):
    for text in ("Releases are on Fridays", "api/pool.py feeds web/app.ts"):
        saved = agent.at(parent)("memory.remember", text=text)
        assert saved["project"] == "acme" and "opened in api, web do not see" in saved["notices"][0]
    assert (len(seen(user, parent)), len(seen(user, parent / "api"))) == (4, 1)


def test_a_rule_for_the_inner_project_holds_from_the_parent(user, agent, parent):
    user("policy.add", operation="memory.remember", decision="deny", project="api")
    with pytest.raises(Refused):
        agent.at(parent).remember("Small", files=["api/pool.py"])


def test_the_parent_lists_their_tasks_and_cannot_recall_what_a_rule_forbids(user, agent, parent):
    user.at(parent / "api")("task.add", title="Grow the pool")
    assert [task["title"] for task in agent.at(parent)("task.list")["tasks"]] == ["Grow the pool"]
    user("policy.add", operation="memory.recall", decision="deny", project="api")
    with pytest.raises(Refused):
        agent.at(parent).recall("deploys")


def test_the_terminal_in_a_deleted_folder_saves_nothing_globally(tmp_path):
    (tmp_path / "gone").mkdir()
    script = f"cd gone; {sys.executable} -c 'import os; os.rmdir(os.getcwd())'; exec {MEMHUB} remember x --json"
    saved = subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True, check=True).stdout
    assert json.loads(saved)["project"] == "unfiled"


def test_an_agent_that_promotes_a_message_makes_no_global_memory(user, agent):
    agent("message.promote", id=user("message.send", text="Use pnpm", to="codex")["id"])
    assert user("project.unfiled")["total"] == 1


def test_clones_that_were_never_saved_from_are_found_too(pair, clone, tmp_path, seen):
    pair[0].at(clone("desk-api")).remember("Use Fly")
    sync(*pair)
    assert seen(pair[1], clone("acme/api").parent) == ["Use Fly"]


@pytest.mark.parametrize("where", ["feature", "shop/.claude/worktrees/feature"])
@pytest.mark.parametrize("is_made_again", [True, False])
def test_a_server_whose_worktree_is_removed_saves_in_its_repository(mcp, user, tmp_path, seen, where, is_made_again):
    shop = make_repository(tmp_path / "shop", {"a": "a"})
    git(shop, "worktree", "add", tmp_path / where)
    server = mcp(cwd=tmp_path / where)
    git(shop, "worktree", "remove", tmp_path / where)
    if is_made_again:
        (tmp_path / where).mkdir()
    assert "in project shop" in server.call("remember", text="Use pnpm")
    assert (seen(user, shop), seen(user, make_repository(tmp_path / "blog"))) == (["Use pnpm"], [])


def test_hooks_in_a_removed_worktree_still_know_its_repository(hook, user, tmp_path):
    shop = make_repository(tmp_path / "shop")
    user.at(shop).remember("Use pnpm")
    git(shop, "worktree", "add", tmp_path / "feature")
    hook(tmp_path / "feature")
    git(shop, "worktree", "remove", tmp_path / "feature")
    assert "pnpm" in hook(tmp_path / "feature", source="compact")


def test_a_save_from_a_deleted_folder_goes_to_its_project_or_is_unfiled(user, tmp_path):
    shop = make_repository(tmp_path / "shop", {"src/a.py": ""})
    user.at(shop).remember("Use pnpm")
    delete_tree(shop / "src")
    assert user.at(shop / "src")("memory.remember", text="One")["project"] == "shop"
    delete_tree(shop)
    assert user.at(shop / "src")("memory.remember", text="Two")["project"] == "shop"
    assert user.at(tmp_path / "never-known")("memory.remember", text="Three")["project"] == "unfiled"
