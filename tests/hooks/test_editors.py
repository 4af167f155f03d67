"""Editors that the suite cannot run. Each hook is fed what the editor's docs, or its users' reports, say it sends."""

import json

import pytest

from memhub.hooks.answers import answer
from tests.support.programs import make_repository


@pytest.fixture
def shop(tmp_path, user):
    folder = make_repository(tmp_path / "shop", {"a.py": "", "b.py": "", "src/c.py": ""})
    user.at(folder).remember("Never push to main", kind="preference")
    return folder


def claims(user, shop):
    return sorted((claim["path"], claim["holder"]) for claim in user.at(shop)("file.list")["claims"])


def in_vscode(hub, shop, named, event, hook="pre-edit", **fields):
    common = {"timestamp": "2026-07-01T10:00:00.000Z", "cwd": str(shop), "session_id": "s", "hook_event_name": event}
    return answer(hub, hook, named, common | fields, None)


@pytest.mark.parametrize("named", ["copilot", "claude-code"])
def test_vscode_ignores_matchers_and_claims_only_what_it_edits(hub, user, shop, named):
    def use(tool, **arguments):
        return in_vscode(hub, shop, named, "PreToolUse", tool_name=tool, tool_input=arguments)

    use("read_file", filePath=str(shop / "a.py"), startLine=1, endLine=9)
    use("list_dir", path=str(shop))
    use("create_directory", dirPath=str(shop / "new"))
    assert claims(user, shop) == []
    use("multi_replace_string_in_file", replacements=[{"filePath": str(shop / name)} for name in ("a.py", "b.py")])
    assert claims(user, shop) == [("a.py", "vscode"), ("b.py", "vscode")]


def test_no_hook_claims_a_folder(hub, user, shop):
    for path in (shop, shop / "src"):
        answer(hub, "pre-edit", "codex", {"cwd": str(shop), "session_id": "s", "tool_input": {"path": str(path)}}, None)
    assert claims(user, shop) == []


def test_vscode_is_briefed_once_though_it_runs_two_tools_hooks(hub, shop):
    said = [in_vscode(hub, shop, named, "SessionStart", "session-start") for named in ("copilot", "claude-code")]
    assert "Never push to main" in json.loads(said[0])["hookSpecificOutput"]["additionalContext"]
    assert said[1] == ""


def test_connecting_vscode_alone_gives_it_hooks_which_copilot_cli_then_shares(user, user_home):
    hooks = user_home / ".copilot/hooks/memhub.json"
    user("client.connect", client="vscode")
    written = hooks.read_text()
    assert "session-start" in written
    user("client.connect", client="copilot")
    user("client.disconnect", client="copilot")
    assert hooks.read_text() == written
    user("client.disconnect", client="vscode")
    assert not hooks.exists()


@pytest.mark.parametrize("named", ["windsurf", "claude-code"])
def test_devin_is_briefed_and_stopped_under_its_own_name(hub, user, shop, monkeypatch, named):
    monkeypatch.setenv("DEVIN_PROJECT_DIR", str(shop))

    def run(hook, event, **fields):
        return answer(hub, hook, named, {"hook_event_name": event, "session_id": "s"} | fields, str(shop))

    briefed = json.loads(run("session-start", "SessionStart", source="startup"))["hookSpecificOutput"]
    assert "Never push to main" in briefed["additionalContext"]
    user.at(shop).as_agent("zed")("file.claim", files=["b.py"])
    run("pre-edit", "PreToolUse", tool_name="edit", tool_input={"file_path": str(shop / "a.py")})
    refusal = json.loads(run("pre-edit", "PreToolUse", tool_name="edit", tool_input={"file_path": str(shop / "b.py")}))
    assert refusal["decision"] == "block" and "zed" in refusal["reason"]
    assert claims(user, shop) == [("a.py", "windsurf"), ("b.py", "zed")]


def test_cursor_hears_a_prompt_s_matches_after_its_next_tool_call(hub, user, shop):
    fields = {"conversation_id": "s", "workspace_roots": [str(shop)]}
    answer(hub, "session-start", "cursor", fields, None)
    id = user.as_agent("codex").at(shop).remember("Database migrations must run before every staging deploy")
    prompt = {"prompt": "How do database migrations fit into a staging deploy?"}
    assert answer(hub, "prompt", "cursor", fields | prompt, None) == ""
    after = fields | {"tool_input": {"command": "ls"}}
    assert id in json.loads(answer(hub, "tool-used", "cursor", after, None))["additional_context"]
    assert answer(hub, "tool-used", "cursor", after, None) == ""


def test_cursor_running_claude_s_hook_without_its_arguments_is_given_nothing_to_block_on(cli, shop):
    finished = cli(input=json.dumps({"hook_event_name": "preToolUse", "cursor_version": "3.1"}), cwd=shop)
    assert (finished.returncode, finished.stdout) == (0, "")
