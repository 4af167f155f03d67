"""What Connect writes, where, and what Disconnect leaves."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from memhub.clients import content
from memhub.clients.catalog import CLIENTS
from memhub.clients.launcher import launcher, shell_line
from memhub.configs.markdown import BEGIN
from memhub.core.errors import HubError, InvalidInput, NotFound, Refused
from memhub.mcp.profiles import load_profile
from tests.support.folders import snapshot, write
from tests.support.programs import MEMHUB, make_repository

SKILL = f".agents/skills/{content.SKILL_NAME}/SKILL.md"


def read(path):
    return (tomllib.loads if path.suffix == ".toml" else json.loads)(path.read_text(encoding="utf-8"))


def test_exactly_the_tools_that_destroy_nothing_are_pre_approved():
    harmless = {tool.name for tool in load_profile("default").tools if tool.effect != "destroy"}
    assert set(content.PRE_APPROVED_TOOLS) == harmless


def test_claude_code_gets_every_part(user, hub, user_home):
    user("client.connect", client="Claude Code")

    assert read(user_home / ".claude.json")["mcpServers"]["memhub"] == {
        "type": "stdio",
        "command": MEMHUB,
        "args": ["mcp", "--client", "claude-code", "--home", str(hub.home.root)],
        "alwaysLoad": True,
    }
    settings = read(user_home / ".claude/settings.json")
    assert settings["permissions"]["allow"] == [f"mcp__memhub__{tool}" for tool in content.PRE_APPROVED_TOOLS]
    assert len(settings["hooks"]) == 7
    assert content.INSTRUCTIONS in (user_home / ".claude/CLAUDE.md").read_text()
    assert (user_home / ".claude/skills" / content.SKILL_NAME / "SKILL.md").read_text().startswith("---\nname: ")


def test_codex_keeps_its_own_prompt_and_its_trust_step(user, user_home):
    result = user("client.connect", client="codex")

    config = read(user_home / ".codex/config.toml")
    assert list(config) == ["mcp_servers"]
    assert "required" not in config["mcp_servers"]["memhub"]
    assert "/hooks" in result["steps"][0]["text"]


def test_a_dry_run_shows_the_diff_and_writes_nothing(cli, user_home, backups):
    write(user_home / ".cursor/mcp.json", {"mcpServers": {}})
    before = snapshot(user_home)

    shown = cli("connect", "cursor", "--dry-run").stdout

    assert '-  "mcpServers": {}' in shown and '+    "memhub": {' in shown
    assert snapshot(user_home) == before and not backups.exists()


@pytest.mark.parametrize("operation", ["connect", "disconnect", "repair", "connect_all", "undo", "uninstall"])
def test_an_agent_may_not_change_configs(agent, operation):
    with pytest.raises(Refused):
        agent(f"client.{operation}")


def test_an_unknown_tool_is_met_with_the_nearest(user):
    with pytest.raises(NotFound, match="Did you mean: codex"):
        user("client.connect", client="codx")


@pytest.mark.parametrize(
    ("system", "client", "variables", "existing", "expected"),
    [
        ("linux", "claude-code", {"CLAUDE_CONFIG_DIR": "work"}, None, "work/.claude.json"),
        ("linux", "codex", {"CODEX_HOME": "work"}, None, "work/config.toml"),
        ("linux", "gemini", {"GEMINI_CLI_HOME": "work"}, None, "work/.gemini/settings.json"),
        ("linux", "openclaw", {"OPENCLAW_CONFIG_PATH": "claw.json5"}, None, "claw.json5"),
        ("linux", "opencode", {}, ".config/opencode/opencode.jsonc", ".config/opencode/opencode.jsonc"),
        ("linux", "opencode", {"XDG_CONFIG_HOME": "x"}, "x/opencode/opencode.json", "x/opencode/opencode.json"),
        ("linux", "codebuddy", {}, ".codebuddy/mcp.json", ".codebuddy/mcp.json"),
        ("linux", "workbuddy", {}, ".workbuddy-ai/other", ".workbuddy-ai/mcp.json"),
        ("linux", "vscode", {}, None, ".config/Code/User/mcp.json"),
        ("linux", "jan", {}, None, ".local/share/Jan/data/mcp_config.json"),
        ("macos", "vscode", {}, None, "Library/Application Support/Code/User/mcp.json"),
        ("macos", "zed", {}, None, ".config/zed/settings.json"),
        ("windows", "zed", {"APPDATA": "Roaming"}, None, "Roaming/Zed/settings.json"),
        ("windows", "hermes", {}, None, "AppData/Local/hermes/config.yaml"),
        ("windows", "claude-desktop", {}, None, "AppData/Roaming/Claude/claude_desktop_config.json"),
        (
            "windows",
            "claude-desktop",
            {},
            "AppData/Local/Packages/Claude_pzs8/LocalCache/Roaming/Claude/config.json",
            "AppData/Local/Packages/Claude_pzs8/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ),
    ],
)
def test_the_file_that_the_tool_really_reads_is_edited_and_shown(
    user, status, user_home, monkeypatch, system, client, variables, existing, expected
):
    monkeypatch.setattr("memhub.clients.locations.this_system", lambda: system)
    for name, value in variables.items():
        monkeypatch.setenv(name, str(user_home / value))
    if existing:
        write(user_home / existing, "{}")

    user("client.connect", client=client)

    assert "--client" in (user_home / expected).read_text()
    assert status(client)["files"][0] == str(user_home / expected)


def test_a_second_build_of_a_tool_is_connected_only_where_it_is_installed(user, user_home):
    devin = "AppData/Roaming/devin" if sys.platform == "win32" else ".config/devin"
    for folder in (devin, ".workbuddy-ai"):
        (user_home / folder).mkdir(parents=True)
    for client in ("windsurf", "antigravity", "workbuddy"):
        user("client.connect", client=client)
    written = snapshot(user_home)
    assert {f"{devin}/mcp_config.json", ".workbuddy-ai/skills"} <= written.keys()
    assert not {".gemini/antigravity", ".workbuddy"} & written.keys()


def test_a_toml_entry_that_codex_reformatted_stays_one_entry_and_keeps_the_users_keys(user, user_home):
    config = write(
        user_home / ".codex/config.toml",
        '[mcp_servers."memhub"]\ncommand = "/old/memhub" # mine\nargs = []\n\n[tui]\nx = 1\n\n'
        '[mcp_servers."memhub".env]\nLANG = "C"\n\n[mcp_servers.memhub.tools.remember]\napproval_mode = "prompt"\n',
    )

    user("client.connect", client="codex")

    entry = read(config)["mcp_servers"]["memhub"]
    assert (entry["command"], entry["args"][0], entry["env"]) == (MEMHUB, "mcp", {"LANG": "C"})
    assert [entry["tools"][tool]["approval_mode"] for tool in ("remember", "recall")] == ["prompt", "approve"]
    assert "# mine" in config.read_text()
    user("client.disconnect", client="codex")
    assert read(config) == {"tui": {"x": 1}}


def test_an_entry_that_cline_moved_under_transport_is_mended_there(user, user_home):
    entry = {"transport": {"type": "stdio", "command": "/old/memhub", "args": []}}
    config = write(user_home / ".cline/data/settings/cline_mcp_settings.json", {"mcpServers": {"memhub": entry}})
    user("client.connect", client="cline")
    entry = read(config)["mcpServers"]["memhub"]
    assert entry["transport"]["command"] == MEMHUB and "command" not in entry


@pytest.mark.parametrize("entry", [{"command": "npx", "args": ["their-memhub"]}, {"url": "https://example.com/mcp"}])
def test_someone_elses_server_of_our_name_is_neither_replaced_nor_removed(user, user_home, entry):
    write(user_home / ".cursor/mcp.json", {"mcpServers": {"memhub": entry}})
    before = snapshot(user_home)
    with pytest.raises(InvalidInput, match="different server called memhub"):
        user("client.connect", client="cursor")
    user("client.disconnect", client="cursor")
    assert snapshot(user_home) == before


def test_a_permission_that_the_user_already_had_stays(user, user_home):
    write(user_home / ".claude/settings.json", {"permissions": {"allow": ["mcp__memhub__recall"]}})
    before = snapshot(user_home)
    user("client.connect", client="claude-code")
    user("client.disconnect", client="claude-code")
    assert snapshot(user_home) == before


def test_our_hook_goes_last_and_a_hook_added_to_our_group_stays(user, user_home):
    theirs = {"type": "command", "command": "other-tool hook session-start --client codex"}
    path = write(user_home / ".codex/hooks.json", {"hooks": {"SessionStart": [{"hooks": [theirs]}]}})
    user("client.connect", client="codex")
    config = read(path)
    first, ours = config["hooks"]["SessionStart"]
    assert first == {"hooks": [theirs]}
    ours["hooks"].append(theirs)
    write(path, config)

    user("client.disconnect", client="codex")

    assert read(path) == {"hooks": {"SessionStart": [{"hooks": [theirs]}] * 2}}


def test_the_edit_hook_is_limited_to_tools_that_edit(user, user_home):
    user("client.connect", client="claude-code")
    (group,) = read(user_home / ".claude/settings.json")["hooks"]["PreToolUse"]
    # Two of our own, so that a subagent's claims are its own.
    assert group["matcher"] == "Edit|Write|NotebookEdit|mcp__memhub__task|mcp__memhub__claim_files"
    (hook,) = group["hooks"]
    assert " hook pre-edit " in " ".join([hook["command"], *hook.get("args", ())])  # On Windows they are apart.


def test_a_skipped_part_is_removed_and_stays_out(user, status, user_home):
    user("client.connect", client="codex")
    user("client.connect", client="codex", skip="hooks")
    assert user("client.connect", client="codex")["changes"] == []
    assert not (user_home / ".codex/hooks.json").exists() and status("codex")["state"] == "restart_needed"
    user("client.connect", client="codex", skip="")
    assert (user_home / ".codex/hooks.json").exists()


def test_a_hook_command_is_quoted_for_its_shell(user, user_home, monkeypatch):
    program = r"C:\Program Files\Zoë's\memhub.exe"
    monkeypatch.setattr("memhub.clients.locations.this_system", lambda: "windows")
    monkeypatch.setattr("memhub.clients.connection.launcher", lambda: [program])
    for client in ("gemini", "claude-code", "codex"):
        user("client.connect", client=client)

    def hook(name):
        return read(user_home / name)["hooks"]["SessionStart"][0]["hooks"][0]

    assert hook(".gemini/settings.json")["command"].startswith(r"& 'C:\Program Files\Zoë''s\memhub.exe' hook ")
    assert (hook(".claude/settings.json")["command"], hook(".claude/settings.json")["args"][0]) == (program, "hook")
    assert read(user_home / ".codex/config.toml")["mcp_servers"]["memhub"]["command"] == program


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a POSIX shell")
def test_a_posix_shell_reads_a_hook_command_back_as_written():
    words = ["a b", "it's", "$HOME", "`x`", '"', "你好;"]
    line = shell_line(["printf", r"%s\n", *words], "posix")
    assert subprocess.run(["sh", "-c", line], capture_output=True, encoding="utf-8").stdout.splitlines() == words


def test_configs_name_the_link_that_outlives_an_upgrade(user_home):
    link = user_home / ".local/bin" / Path(MEMHUB).name
    link.parent.mkdir(parents=True)
    link.symlink_to(MEMHUB)
    assert launcher() == [str(link)]


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_shared_instruction_file_has_one_block_until_neither_tool_needs_it(user, user_home, is_linked):
    shared = write(user_home / ".gemini/GEMINI.md", "Mine\r\n")
    other = "codex" if is_linked else "antigravity"
    if is_linked:
        (user_home / ".codex").mkdir()
        (user_home / ".codex/AGENTS.md").symlink_to(shared)
    before = snapshot(user_home)

    user("client.connect", client="gemini")
    user("client.connect", client=other)
    assert shared.read_text().count(BEGIN) == 1
    user("client.disconnect", client="gemini")
    assert shared.read_text().count(BEGIN) == 1 and (user_home / SKILL).exists() == is_linked
    user("client.disconnect", client=other)
    assert snapshot(user_home) == before


def test_the_block_follows_codex_to_its_override_file_unless_that_is_empty(user, status, user_home):
    agents, override = (
        write(user_home / ".codex/AGENTS.md", "Mine\n"),
        write(user_home / ".codex/AGENTS.override.md", ""),
    )
    user("client.connect", client="codex")
    assert BEGIN in agents.read_text() and override.read_text() == ""

    write(override, "For today\n")
    assert status("codex")["state"] == "needs_repair"
    user("client.repair")

    assert BEGIN in override.read_text() and agents.read_text() == "Mine\n"


def test_a_project_is_connected_apart_from_the_global_files(user, status, user_home, tmp_path):
    shop = make_repository(tmp_path / "shop", {"shop/app.py": "", "AGENTS.md": "Ours\n"})
    user.at(shop).remember("Register the project")
    before = snapshot(shop)

    user.at(shop)("client.connect", client="codex", project="shop")

    assert snapshot(user_home) == {} and "memhub" in read(shop / ".codex/config.toml")["mcp_servers"]
    assert [(p["folder"], p["state"]) for p in status("codex")["projects"]] == [(str(shop), "restart_needed")]
    user("client.disconnect", client="codex", project=str(shop))
    assert snapshot(shop) == before and status("codex")["projects"] == []


@pytest.mark.parametrize(
    ("client", "project", "message"),
    [("jan", ".", "no settings for one project"), ("codex", "~", "not a project"), ("codex", "nowhere", "no folder")],
)
def test_a_project_that_cannot_be_connected_is_refused(user, user_home, client, project, message):
    with pytest.raises(HubError, match=message):
        user("client.connect", client=client, project=project)
    assert snapshot(user_home) == {}


def test_connect_all_takes_the_installed_tools_and_carries_on_past_a_broken_one(cli, user_home):
    write(user_home / ".claude.json", "{")
    write(user_home / ".codex/config.toml", "")
    (user_home / ".cursor").mkdir()

    finished = cli("client", "connect-all", "--json", check=False)

    result = json.loads(finished.stdout)
    assert finished.returncode == 1
    assert [change["client"] for change in result["clients"]] == ["codex", "cursor"]
    assert [failure["client"] for failure in result["failures"]] == ["claude-code"]


def test_a_manual_tool_gets_snippets_that_work(user, status, user_home, mcp):
    result = user("client.connect", client="qclaw")
    assert (result["state"], snapshot(user_home)) == ("manual", {})
    entry = json.loads(next(step["snippet"] for step in result["steps"] if step["snippet"]))["mcpServers"]["memhub"]

    server = mcp(command=[entry["command"], *entry["args"]])
    server.tools()
    server.close()

    assert status("qclaw")["state"] == "working"
    assert user("client.disconnect", client="qclaw")["state"] == "manual"


@pytest.mark.parametrize("client", [id for id, c in CLIENTS.items() if c.server and c.server.approvals])
def test_skipping_approvals_takes_back_those_in_the_entry(user, status, user_home, client):
    before = snapshot(user_home)
    user("client.connect", client=client)
    config = Path(status(client)["files"][0])
    user("client.connect", client=client, skip="approvals")
    assert "remember" not in config.read_text() and status(client)["state"] == "restart_needed"
    user("client.connect", client=client, skip="")
    assert "remember" in config.read_text()
    user("client.connect", client=client, skip="approvals")
    user("client.disconnect", client=client)
    assert snapshot(user_home) == before


def test_approvals_that_the_user_gives_stay_while_ours_are_skipped(user, user_home):
    config = user_home / ".kiro/settings/mcp.json"

    def approve(tool):
        data = json.loads(config.read_text())
        data["mcpServers"]["memhub"]["autoApprove"].append(tool)
        write(config, data)

    user("client.connect", client="kiro")
    approve("forget")
    user("client.connect", client="kiro", skip="approvals")
    approve("recall")
    user("client.connect", client="kiro")
    assert json.loads(config.read_text())["mcpServers"]["memhub"]["autoApprove"] == ["forget", "recall"]


def test_connecting_all_says_each_thing_once(cli, user_home):
    for folder in (".cursor", ".continue", ".lmstudio"):
        (user_home / folder).mkdir()
    assert cli("client", "connect-all", "--dry-run").stdout.count("Nothing was changed") == 1
    said = cli("client", "connect-all").stdout
    assert (said.count("## Shared memory"), said.count("above, under Cursor")) == (1, 1)


def test_kiro_gets_its_hooks_in_one_list(user, user_home):
    user("client.connect", client="kiro")
    path = user_home / ".kiro/hooks/memhub.json"
    config = read(path)
    assert config["version"] == "v1"
    assert [(hook["name"], hook["trigger"], hook["action"]["type"]) for hook in config["hooks"]] == [
        ("memhub-session-start", "SessionStart", "command"),
        ("memhub-prompt", "UserPromptSubmit", "command"),
        # No line for cmd tells a refusal from a failure.
        *([] if sys.platform == "win32" else [("memhub-pre-edit", "PreToolUse", "command")]),
    ]
    assert " hook prompt --client kiro " in config["hooks"][1]["action"]["command"]
    user("client.connect", client="kiro")
    assert read(path) == config
    user("client.disconnect", client="kiro")
    assert not path.exists()


def test_antigravity_gets_a_named_hook_that_answers_even_when_memhub_is_gone(user, user_home):
    path = write(user_home / ".gemini/config/hooks.json", {"lint": {"Stop": [{"command": "lint"}]}})
    before = path.read_bytes()
    user.remember("Use pnpm", kind="decision")
    user("client.connect", client="antigravity")
    (hook,) = read(path)["memhub"]["PreInvocation"]

    def run(command):
        return json.loads(subprocess.run(command, shell=True, input=b"{}", capture_output=True, check=True).stdout)

    assert "Use pnpm" in run(hook["command"])["injectSteps"][0]["ephemeralMessage"]
    assert run(hook["command"].replace(launcher()[0], str(user_home / "gone"), 1)) == {}
    user("client.disconnect", client="antigravity")
    assert path.read_bytes() == before


def test_connect_all_says_how_to_undo_it_though_one_tool_failed(cli, user_home):
    write(user_home / ".claude.json", "{")
    for folder in (".codex", ".cursor", ".gemini", ".copilot"):
        (user_home / folder).mkdir()
    before = snapshot(user_home)
    said = cli("client", "connect-all", check=False).stdout
    assert "To undo: memhub " in said and snapshot(user_home) != before
    cli(*said.partition("To undo: memhub ")[2].splitlines()[0].split())
    assert snapshot(user_home) == before


def test_changes_to_one_file_are_undone_together_or_not_at_all(user, user_home):
    before = snapshot(user_home)
    first = user("client.connect", client="gemini", skip=["hooks"])["receipt"]
    both = f"{first},{user('client.connect', client='gemini', skip=[])['receipt']}"
    rules = user_home / ".gemini/GEMINI.md"
    ours = rules.read_bytes()
    write(rules, ours + b"Mine\n")
    edited = snapshot(user_home)
    with pytest.raises(HubError, match="edited since"):
        user("client.undo", receipt=both)
    assert snapshot(user_home) == edited
    write(rules, ours)
    user("client.undo", receipt=both)
    assert snapshot(user_home) == before
