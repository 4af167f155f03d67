"""The edit hooks of tools that the suite cannot run: what Connect wrote, run as their documentation says."""

import codecs
import json
import os
import subprocess

import pytest

from tests.support.folders import snapshot, write
from tests.support.programs import MEMHUB, make_repository

pytestmark = pytest.mark.skipif(os.name == "nt", reason="They are run by a POSIX shell")

CLINE_HOOK = "Documents/Cline/Hooks/PreToolUse"
HELD = "theirs.py is held by zed"


@pytest.fixture(autouse=True)
def awkward_data_folder(user_home, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMHUB_HOME", str(tmp_path / "Zoë's $data"))


@pytest.fixture
def shop(user, tmp_path):
    folder = make_repository(tmp_path / "shop")
    user.at(folder).as_agent("zed")("file.claim", files=["theirs.py"])
    return folder


@pytest.fixture
def hooks_of(user, user_home):
    def connect(client, name):
        user("client.connect", client=client)
        return json.loads((user_home / name).read_text())["hooks"]

    return connect


@pytest.fixture
def edit_line(hooks_of):
    return {
        "windsurf": lambda: hooks_of("windsurf", ".codeium/windsurf/hooks.json")["pre_write_code"][0]["command"],
        "kiro": lambda: hooks_of("kiro", ".kiro/hooks/memhub.json")[-1]["action"]["command"],
    }


def on(system, monkeypatch):
    monkeypatch.setattr("memhub.clients.locations.this_system", lambda: system)


def run(line, payload, folder):
    done = subprocess.run(["sh", "-c", line], input=json.dumps(payload), cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


def editing(client, path):
    if client == "windsurf":
        return {"agent_action_name": "pre_write_code", "trajectory_id": "t1", "tool_info": {"file_path": str(path)}}
    return {"session_id": "s1", "cwd": str(path.parent), "tool_name": "fs_write", "tool_input": {"path": path.name}}


@pytest.mark.parametrize("client", ["windsurf", "kiro"])
@pytest.mark.parametrize(("mode", "second_status"), [("block", 2), ("warn", 0)])
def test_a_claim_is_refused_by_exit_status(user, shop, edit_line, client, mode, second_status):
    user("settings.set", name="claims.mode", value=mode)
    line = edit_line[client]()

    status, output, errors = run(line, editing(client, shop / "theirs.py"), shop)

    assert (status, output) == (2, "") and HELD in errors
    assert run(line, editing(client, shop / "theirs.py"), shop)[0] == second_status
    assert run(line, editing(client, shop / "free.py"), shop) == (0, "", "")


@pytest.mark.parametrize("script", [None, "exit 2", "echo Usage; exit 2", "echo half; kill -9 $$", "echo oops >&2"])
def test_a_missing_or_broken_memhub_stops_nothing(hooks_of, edit_line, stand_in, shop, tmp_path, script):
    broken = stand_in("broken", script) if script else tmp_path / "gone"
    lines = [edit_line["windsurf"](), *(h["action"]["command"] for h in hooks_of("kiro", ".kiro/hooks/memhub.json"))]

    assert all(MEMHUB in line for line in lines)
    assert [run(line.replace(MEMHUB, str(broken)), {}, shop)[0] for line in lines] == [0] * 4


def test_a_new_windsurf_chat_is_told_nothing_and_may_edit_what_the_last_one_did(user, hooks_of, shop):
    user("settings.set", name="claims.mode", value="block")
    hooks = hooks_of("windsurf", ".codeium/windsurf/hooks.json")

    for chat in ("old", "new"):
        for event in ("pre_user_prompt", "pre_write_code"):
            payload = editing("windsurf", shop / "a.py") | {"agent_action_name": event, "trajectory_id": chat}
            assert run(hooks[event][0]["command"], payload, shop) == (0, "", "")

    assert run(hooks["pre_write_code"][0]["command"], editing("windsurf", shop / "a.py"), shop)[0] == 2


def test_a_new_task_in_clines_extension_is_told_nothing_and_may_edit_what_the_last_one_did(user, user_home, shop):
    user("settings.set", name="claims.mode", value="block")
    folder = (user_home / CLINE_HOOK).parent
    folder.mkdir(parents=True)
    user("client.connect", client="cline")

    def told(task, event):
        call = {"toolName": "editor", "parameters": {"path": "a.py"}}
        payload = {"hookName": event, "taskId": task, "workspaceRoots": [str(shop)], "preToolUse": call}
        return run(str(folder / event), payload, shop)[1]

    assert [told(task, event) for task in ("old", "new") for event in ("TaskStart", "PreToolUse")] == [""] * 4
    assert "a.py is held by cline" in told("already-running", "PreToolUse")


def test_on_windows_windsurf_gets_a_powershell_line_and_kiro_no_edit_hook(hooks_of, monkeypatch):
    on("windows", monkeypatch)
    monkeypatch.setattr("memhub.clients.connection.launcher", lambda: [r"C:\Program Files\memhub.exe"])

    (hook,) = hooks_of("windsurf", ".codeium/windsurf/hooks.json")["pre_write_code"]

    assert r"= & 'C:\Program Files\memhub.exe' hook pre-edit " in hook["powershell"]
    assert '"' not in hook["powershell"]  # `powershell -Command` would drop them.
    assert [h["trigger"] for h in hooks_of("kiro", ".kiro/hooks/memhub.json")] == ["SessionStart", "UserPromptSubmit"]


def test_codebuddy_is_briefed_and_refused_in_claude_codes_shape(user, hooks_of, shop):
    user.at(shop).remember("Use pnpm", kind="decision")
    hooks = hooks_of("codebuddy", ".codebuddy/settings.json")
    payload = {"session_id": "s1", "cwd": str(shop), "tool_input": {"file_path": str(shop / "theirs.py")}}

    def told(event):
        return json.loads(run(hooks[event][0]["hooks"][0]["command"], payload, shop)[1])["hookSpecificOutput"]

    assert "Use pnpm" in told("SessionStart")["additionalContext"]
    refusal = told("PreToolUse")
    assert refusal["permissionDecision"] == "deny" and HELD in refusal["permissionDecisionReason"]


def test_clines_extension_is_told_of_edits_only(user, user_home, shop):
    (user_home / CLINE_HOOK).parent.mkdir(parents=True)
    user("client.connect", client="cline")

    def told(tool, event="PreToolUse"):
        call = {"toolName": tool, "parameters": {"path": "theirs.py"}}
        payload = {"hookName": event, "taskId": "t1", "workspaceRoots": [str(shop)], "preToolUse": call}
        status, output, _ = run(str(user_home / CLINE_HOOK), payload, user_home)
        assert status == 0
        return output and json.loads(output)

    warning = told("replace_in_file")
    assert warning["cancel"] is False and HELD in warning["contextModification"]
    user("settings.set", name="claims.mode", value="block")
    refusal = told("editor")
    assert refusal["cancel"] is True and HELD in refusal["errorMessage"]
    assert told("read_file") == told("editor", event="tool_call") == ""


def test_clines_hook_file_is_quiet_when_memhub_is_gone_and_is_repaired(user, user_home, monkeypatch):
    hook = user_home / CLINE_HOOK
    hook.parent.mkdir(parents=True)
    with monkeypatch.context() as patch:
        patch.setattr("memhub.clients.connection.launcher", lambda: [str(user_home / "gone")])
        user("client.connect", client="cline")
    assert run(str(hook), {}, user_home) == (0, "", "")

    hook.chmod(0o600)  # The extension's switch.
    user("client.repair")

    assert MEMHUB in hook.read_text() and not os.access(hook, os.X_OK)


@pytest.mark.parametrize(("system", "suffix"), [("linux", ""), ("macos", ""), ("windows", ".ps1")])
def test_clines_hook_file_comes_and_goes_where_the_extension_has_made_its_folder(
    user, status, user_home, monkeypatch, system, suffix
):
    on(system, monkeypatch)
    hook = user_home / f"{CLINE_HOOK}{suffix}"
    user("client.connect", client="cline")
    assert not hook.parent.exists()
    user("client.disconnect", client="cline")
    hook.parent.mkdir(parents=True)
    before = snapshot(user_home)

    user("client.connect", client="cline")

    assert hook.read_bytes().startswith(codecs.BOM_UTF8 if suffix else b"#!/bin/sh\n")
    assert user("client.connect", client="cline")["changes"] == []
    assert status("cline")["state"] == "restart_needed" and str(hook) in status("cline")["files"]
    user("client.disconnect", client="cline")
    assert snapshot(user_home) == before
    user("client.undo")
    assert os.access(hook, os.X_OK)


@pytest.mark.parametrize("own", [b"", b"#!/bin/sh\nmemhub hook pre-edit --client cline\n", b"\x7fELF\0\xff memhub"])
def test_a_users_own_cline_hook_is_neither_replaced_nor_removed(cli, user, status, user_home, own):
    hook = write(user_home / CLINE_HOOK, own)
    before = snapshot(user_home)

    said = cli("connect", "cline")

    assert f"{hook} is your own hook" in said.stdout + said.stderr
    assert hook.read_bytes() == own and (user_home / ".cline/plugins/memhub.js").exists()
    assert status("cline")["state"] == "restart_needed" and str(hook) not in status("cline")["files"]
    user("client.disconnect", client="cline")
    assert snapshot(user_home) == before
