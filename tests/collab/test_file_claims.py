import json
import os
import subprocess
import sys

import pytest

from memhub.core.errors import InvalidInput
from memhub.system.process_ids import process_named
from tests.support.programs import git, make_repository


def edit(hook, path, client="opencode", session="s1", **fields):
    return hook("pre-edit", client, session, tool_input={"file_path": str(path)}, **fields)


def held(who):
    return {claim["path"]: claim["holder"] for claim in who("file.list")["claims"]}


@pytest.mark.parametrize(
    ("claimed", "asked", "collides"),
    [
        ("src/cart.py", "SRC\\Cart.py", True),
        ("src/cart.py", "./src/../src/cart.py", True),
        ("src/cart.py", "{shop}/src/cart.py", True),
        ("src/", "src/new/file.py", True),
        ("src/cart.py", "src", True),
        ("src/*.py", "src/cart.py", True),
        ("app/[id]/*", "app/[id]/page.tsx", True),
        ("src/cart.py", "tests/cart.py", False),
        ("src", "src2/cart.py", False),
    ],
)
def test_paths_are_anchored_to_the_project(codex, claude, shop, claimed, asked, collides):
    codex("file.claim", files=[claimed])
    result = claude("file.claim", files=[asked.format(shop=shop)])
    assert (result["ok"], [each["holder"] for each in result["conflicts"]]) == (not collides, ["codex"] * collides)


def test_claims_merge_lapse_and_are_released(owner, codex, claude, shop, wait):
    codex.at(shop / "src")("file.claim", files=["cart.py"])
    codex("file.claim", files=["a.py"])
    assert claude("file.claim", files=["a.py", "b.py"])["claimed"] == ["b.py"]
    assert claude("file.release", files=["a.py"])["released"] == []
    with pytest.raises(InvalidInput, match="Only the user"):
        claude("file.release", holder="codex")
    assert held(owner) == {"src/cart.py": "codex", "a.py": "codex", "b.py": "claude-code"}
    codex("file.claim", files=["c.py"], replace=True)
    owner("file.release", files=["b.py"])
    assert held(owner) == {"c.py": "codex"}
    wait(7201)
    assert held(owner) == {} and claude("file.claim", files=["c.py"])["ok"]


def test_a_warning_names_the_holder_and_never_approves_the_edit(hook, codex, shop):
    codex("file.claim", files=["src/cart.py"], note="adding tax")
    output = edit(hook, shop / "src/cart.py", "claude-code")["hookSpecificOutput"]
    assert output.keys() == {"hookEventName", "additionalContext"}
    assert "src/cart.py is held by codex: adding tax (claimed just now" in output["additionalContext"]
    assert edit(hook, shop / "src/cart.py", "codex", "c1") == ""
    assert edit(hook, shop / "src/cart.py", "codex", "c2")


@pytest.mark.parametrize(
    ("client", "mark"),
    [
        *((each, '"permissionDecision": "deny"') for each in ("claude-code", "codex", "qwen", "copilot")),
        ("gemini", '"decision": "deny"'),
        ("cursor", '"permission": "deny"'),
        ("hermes", '"action": "block"'),
        ("opencode", '"MemHub: '),
    ],
)
def test_block_mode_speaks_each_tools_language(hook, owner, client, mark):
    owner("settings.set", name="claims.mode", value="block")
    owner.as_agent("zed")("file.claim", files=["b.py"])
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Update File: b.py\n*** End Patch"
    for _ in range(2):
        output = json.dumps(hook("pre-edit", client, tool_input={"command": patch}))
        assert mark in output and "b.py is held by zed" in output
    assert held(owner) == {"b.py": "zed"}


def test_a_tool_that_cannot_be_warned_is_stopped_once(hook, codex):
    codex("file.claim", files=["a.py"])
    assert "make it again" in edit(hook, "a.py", "gemini")["reason"]
    assert edit(hook, "a.py", "gemini") == ""
    assert held(codex) == {"a.py": "codex"}


@pytest.mark.parametrize("start", ["blog", "", "user_home"])
def test_a_file_is_checked_and_claimed_in_its_own_project_wherever_the_tool_started(
    hook, owner, codex, shop, user_home, start
):
    owner("settings.set", name="claims.mode", value="block")
    codex("file.claim", files=["src/"])
    folder = {"blog": make_repository(shop.parent / "blog"), "": shop.parent, "user_home": user_home}[start]

    for path in (shop / "src/new/a.py", os.path.relpath(shop / "src/a.py", folder)):
        refusal = edit(hook, path, cwd=str(folder))
        assert "src is held by codex" in refusal and "Work on something else" in refusal

    assert edit(hook, shop / "b.py", cwd=str(folder)) == ""
    assert held(owner) == {"src": "codex", "b.py": "opencode"}
    assert "Work on something else" in edit(hook, "b.py", session="s2")
    owner("briefing.pause")
    assert edit(hook, shop / "src/a.py", cwd=str(folder)) == ""


def test_editing_a_file_elsewhere_makes_no_project_of_its_folder(hook, owner, codex, tmp_path):
    codex("file.claim", files=["a.py"])
    assert edit(hook, make_repository(tmp_path / "library") / "a.py") == ""
    assert [project["name"] for project in owner("project.list")["projects"]] == ["shop"]


def test_editing_claims_a_file_for_a_while(hook, owner, wait, tmp_path):
    assert edit(hook, "a.py") == edit(hook, tmp_path / "outside.md") == ""
    assert held(owner) == {"a.py": "opencode"}
    assert "first edited just now" in edit(hook, "a.py", session="s2")
    wait(16 * 60)
    owner("settings.set", name="claims.automatic", value=False)
    assert edit(hook, "a.py", session="s3") == "" and held(owner) == {}


@pytest.mark.parametrize("mode", ["warn", "block"])
def test_a_new_conversation_is_not_held_up_by_the_one_that_it_replaced(hook, owner, mode):
    owner("settings.set", name="claims.mode", value=mode)
    assert edit(hook, "a.py", "gemini", "old") == edit(hook, "b.py", "gemini", "old") == ""
    hook("session-start", "gemini", "new")
    assert edit(hook, "a.py", "gemini", "new") == ""
    assert owner.as_agent("gemini", "new")("file.claim", files=["*.py"], seconds=1)["ok"]


def test_conversations_that_share_an_editor_are_warned_once_both_are_at_work(hook):
    edit(hook, "a.py", "cursor", "first")
    hook("session-start", "cursor", "second")
    edit(hook, "b.py", "cursor", "first")
    assert "a.py is held by cursor" in json.dumps(edit(hook, "a.py", "cursor", "second"))


@pytest.mark.parametrize("next_tool", ["claude-code", "gemini"])
def test_automatic_claims_end_with_their_tool(hook, owner, monkeypatch, next_tool):
    owner("settings.set", name="claims.mode", value="block")
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as tool:
        with monkeypatch.context() as patch:
            patch.setattr("memhub.hooks.answers.host_process", lambda: process_named(tool.pid))
            edit(hook, "a.py", "claude-code", "old")
            hook("prompt", "claude-code", "old")
        hook("session-start", next_tool, "new")
        assert edit(hook, "a.py", next_tool, "new")
        tool.communicate(b"\n")
    assert edit(hook, "a.py", next_tool, "new") == ""
    assert held(owner) == {"a.py": next_tool}


def test_only_a_claim_that_was_asked_for_is_repeated_at_every_edit(hook, codex):
    edit(hook, "automatic.py")
    codex("file.claim", files=["asked.py"])
    warned = [bool(edit(hook, path, "claude-code")) for path in ("automatic.py", "asked.py") * 2]
    assert warned == [True, True, False, True]


def test_another_worktree_is_warned_but_not_blocked(hook, owner, codex, shop, tmp_path):
    git(shop, "worktree", "add", tmp_path / "branch")
    owner("settings.set", name="claims.mode", value="block")
    codex("file.claim", files=["src/cart.py"])
    output = edit(hook, tmp_path / "branch/src/cart.py", "claude-code", cwd=str(tmp_path / "branch"))
    assert "additionalContext" in output["hookSpecificOutput"]
    owner("settings.set", name="claims.mode", value="off")
    assert edit(hook, "src/cart.py") == ""


@pytest.mark.parametrize("path", ["\0", "a\nb", "x" * 5000, "../..", "\ud800", "C:\\x"])
def test_a_strange_path_stops_nothing(hook, owner, codex, path):
    owner("settings.set", name="claims.mode", value="block")
    codex("file.claim", files=["a.py"])
    assert edit(hook, path) == ""


@pytest.fixture
def hook_process(cli, shop):
    def run(name, client, session, **fields):
        payload = {"session_id": session, "cwd": str(shop), "tool_input": {"file_path": "a.py"}} | fields
        return cli("hook", name, "--client", client, input=json.dumps(payload)).stdout

    return run


@pytest.mark.parametrize("hook_comes_first", [True, False])
def test_a_server_that_is_told_no_session_is_joined_to_its_hooks(mcp, hook_process, shop, hook_comes_first):
    if hook_comes_first:
        hook_process("session-start", "gemini", "g1")
    mcp("gemini", cwd=shop).call("claim_files", files=["a.py"])
    assert hook_process("pre-edit", "gemini", "g1") == ""
    assert "held by gemini" in hook_process("pre-edit", "gemini", "g2")


def test_a_cleared_conversation_keeps_its_claims(mcp, hook_process, shop):
    server = mcp("claude-code", cwd=shop, env=os.environ | {"CLAUDE_CODE_SESSION_ID": "before"})
    hook_process("session-start", "claude-code", "before")
    hook_process("session-start", "claude-code", "after", source="clear")
    server.call("claim_files", files=["a.py"])
    assert hook_process("pre-edit", "claude-code", "after") == ""
