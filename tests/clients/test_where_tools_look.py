"""Where each tool's own source or docs say that it looks, on each system."""

import json
import subprocess
import tomllib
from zipfile import ZipFile

import pytest

from memhub.core.errors import InvalidInput
from tests.support import client_packages, npm_packages
from tests.support.folders import write


def on(system, monkeypatch):
    monkeypatch.setattr("memhub.clients.locations.this_system", lambda: system)


def test_devin_on_windows_gets_a_server_instructions_and_hooks(user, user_home, monkeypatch):
    on("windows", monkeypatch)
    folder = write(user_home / "AppData/Roaming/devin/config.json", '{"theme": "dark"}').parent
    user("client.connect", client="windsurf")
    config = json.loads((folder / "config.json").read_text())
    assert config["theme"] == "dark" and "session-start" in json.dumps(config["hooks"]["SessionStart"])
    assert "memhub" in json.loads((folder / "mcp_config.json").read_text())["mcpServers"]
    assert "recall" in (folder / "AGENTS.md").read_text()


def test_antigravity_on_windows_is_given_no_quotes(user, user_home, monkeypatch):
    on("windows", monkeypatch)
    monkeypatch.setattr("memhub.clients.connection.launcher", lambda: ["C:\\Users\\Zoe Li\\memhub.exe"])
    monkeypatch.setattr("memhub.clients.parts.short_form", lambda word: word)
    connected = user("client.connect", client="antigravity")
    assert not list(user_home.rglob("hooks.json"))
    assert "path with a space" in json.dumps(connected)

    monkeypatch.setattr("memhub.clients.parts.short_form", lambda word: word.replace("Zoe Li", "ZOELI~1"))
    user("client.connect", client="antigravity")
    (hooks,) = user_home.rglob("hooks.json")
    assert '"C:\\\\Users\\\\ZOELI~1\\\\memhub.exe hook' in hooks.read_text()


def test_cline_s_rules_go_where_the_system_keeps_documents(user, user_home, monkeypatch):
    monkeypatch.setattr("platformdirs.user_documents_path", lambda: user_home / "OneDrive/文档")
    (user_home / "OneDrive/文档/Cline/Rules").mkdir(parents=True)
    user("client.connect", client="cline")
    assert list((user_home / "OneDrive/文档/Cline/Rules").iterdir()) and not (user_home / "Documents").exists()


def test_continue_needs_no_step_by_hand(user, user_home):
    user("client.connect", client="continue")
    assert "recall" in (user_home / ".continue/rules/memhub.md").read_text()
    assert list(user_home.glob(".continue/skills/*/SKILL.md"))


def test_codebuddy_s_older_file_is_not_hidden_by_a_new_one(user, user_home):
    older = write(user_home / ".codebuddy.json", '{"mcpServers": {"mine": {"command": "x"}}}')
    user("client.connect", client="codebuddy")
    assert set(json.loads(older.read_text())["mcpServers"]) == {"mine", "memhub"}
    assert not (user_home / ".codebuddy/.mcp.json").exists()


def test_vscode_insiders_is_connected_beside_vscode(user, user_home, monkeypatch):
    on("macos", monkeypatch)
    folders = [user_home / "Library/Application Support" / name / "User" for name in ("Code", "Code - Insiders")]
    for folder in folders:
        folder.mkdir(parents=True)
    user("client.connect", client="vscode")
    assert all("memhub" in json.loads((folder / "mcp.json").read_text())["servers"] for folder in folders)


def test_gemini_s_approvals_move_from_the_list_that_it_warns_of_to_a_policy(user, user_home):
    settings = write(user_home / ".gemini/settings.json", '{"tools": {"allowed": ["mine", "mcp_memhub_recall"]}}')
    user("client.connect", client="gemini")
    assert json.loads(settings.read_text())["tools"]["allowed"] == ["mine"]
    rules = tomllib.loads((user_home / ".gemini/policies/memhub.toml").read_text())["rule"]
    allowed = {rule["toolName"] for rule in rules if (rule["mcpName"], rule["decision"]) == ("memhub", "allow")}
    assert "recall" in allowed and "forget" not in allowed


def test_claude_desktop_s_extension_passes_the_official_validator_and_serves(user, user_home, tmp_path, mcp):
    bundle = user("client.bundle", path=str(user_home))["path"]
    mcpb = npm_packages.MCPB
    program = client_packages.npm_package(mcpb) / "node_modules/@anthropic-ai/mcpb/dist/cli/cli.js"
    for words in (("unpack", bundle, tmp_path / "out"), ("validate", tmp_path / "out/manifest.json")):
        finished = subprocess.run([npm_packages.node(), program, *words], capture_output=True, text=True)
        assert finished.returncode == 0, finished
    with ZipFile(bundle) as archive:
        started = json.loads(archive.read("manifest.json"))["server"]["mcp_config"]
    mcp(command=[started["command"], *started["args"]]).call("remember", text="Be brief", project="global")
    assert user("memory.list")["memories"][0]["author"] == "claude-desktop"
    with pytest.raises(InvalidInput, match="folder that exists"):
        user("client.bundle", path=str(tmp_path / "no" / "such.mcpb"))
