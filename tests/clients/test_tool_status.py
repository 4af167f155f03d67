"""Each tool's state in words, drift and repair, capabilities, and leaving."""

import json
import re
import shutil
from pathlib import Path

import pytest

import memhub
from memhub.core.errors import Conflict, NotFound, Refused, Unavailable
from memhub.core.ids import new_id
from memhub.core.paths import Home, default_home
from memhub.hub import Hub
from memhub.store.backup_files import back_up
from memhub.upkeep.data_folder import OURS, SHARED, SPARED
from tests.support.folders import snapshot, write
from tests.support.programs import MEMHUB
from tests.support.users import User


def handshake(user, client):
    user.as_agent(client)("client.seen", version="1.2")


def test_the_state_follows_the_files_and_the_handshake(user, status, user_home, mcp):
    assert (status("cursor")["state"], status("cursor")["installed"]) == ("not_installed", False)
    (user_home / ".cursor").mkdir()
    assert status("cursor")["state"] == "not_connected"
    handshake(user, "cursor")  # From before Connect, so it proves nothing.
    user("client.connect", client="cursor")
    assert status("cursor")["state"] == "restart_needed"

    server = mcp("cursor")
    server.tools()
    server.close()
    assert (status("cursor")["state"], status("cursor")["detail"]) == ("working", "Working. Last seen just now.")
    assert user("client.connect", client="cursor")["state"] == "working"

    write(user_home / ".cursor/mcp.json", "{\n,")
    assert (
        status("cursor")["state"] == "unreadable" and "mcp.json cannot be read at line 2" in status("cursor")["detail"]
    )


@pytest.mark.parametrize("client", ["gemini", "qwen"])
@pytest.mark.parametrize(
    ("lists", "named"),
    [
        ({"excluded": ["memhub"]}, "mcp.excluded"),
        ({"allowed": ["github"]}, "mcp.allowed"),
        ({"allowed": ["github", "memhub"], "excluded": ["db"]}, None),
    ],
)
def test_a_list_that_bars_our_server_is_named(user, status, user_home, client, lists, named):
    write(user_home / f".{client}/settings.json", {"mcp": lists})
    user("client.connect", client=client)
    handshake(user, client)
    assert status(client)["state"] == ("needs_approval" if named else "working")
    assert (named or "Working") in status(client)["detail"]


def test_the_parts_are_those_that_the_tool_gets(user, status):
    assert status("codex")["parts"] == ["server", "approvals", "instructions", "hooks", "skill"]
    user("client.connect", client="codex", skip="approvals, hooks")
    assert status("codex")["parts"] == ["server", "instructions", "skill"]


def test_codex_is_to_have_its_hooks_trusted_from_the_moment_it_is_connected(user, status):
    assert status("codex")["steps"] == []
    user("client.connect", client="codex")
    assert status("codex")["state"] == "restart_needed" and "/hooks" in status("codex")["steps"][0]["text"]
    user("client.connect", client="codex", skip="hooks")
    assert status("codex")["steps"] == []


def test_a_tool_that_another_data_folder_connected_is_said_to_be_so(user, status, tmp_path):
    other = Home(tmp_path / "other data")
    User(Hub(other))("client.connect", client="qwen")
    assert status("qwen")["state"] == "needs_repair" and str(other.root) in status("qwen")["detail"]
    (notice,) = user("client.uninstall", dry_run=True)["notices"]
    assert str(other.root) in notice
    user("client.repair", client="qwen")
    assert status("qwen")["state"] == "restart_needed"


def test_a_data_folder_that_no_path_could_name_is_only_a_fault_to_repair(user, status, user_home):
    entry = {"command": str(MEMHUB), "args": ["mcp", "--client", "qwen", "--home", "a\0b"]}
    write(user_home / ".qwen/settings.json", {"mcpServers": {"memhub": entry}})
    assert status("qwen")["state"] == "needs_repair"


def test_only_the_first_handshake_after_connecting_is_activity(user):
    user("client.connect", client="cursor")
    handshake(user, "cursor")
    handshake(user, "cursor")
    assert [event["action"] for event in user("activity.list")["activity"]] == ["started", "connected"]


def test_listing_finds_a_program_without_running_it(status, stand_in, tmp_path):
    stand_in("codex", f"echo > {tmp_path}/ran")
    assert status("codex")["installed"] and not (tmp_path / "ran").exists()


def test_our_own_files_are_no_sign_of_a_tool(user, status, user_home):
    user("client.connect", client="kiro")
    assert not status("kiro")["installed"]
    write(user_home / ".kiro/argv.json", "{}")
    assert status("kiro")["installed"]


def test_codex_needs_approval_while_its_record_is_of_another_command(user, status, user_home):
    user("client.connect", client="codex")
    with (user_home / ".codex/config.toml").open("a") as config:
        for event in ("session_start", "user_prompt_submit", "pre_tool_use"):
            config.write(f"[hooks.state.'hooks.json:{event}:0:0']\ntrusted_hash = 'sha256:0'\n")
    handshake(user, "codex")
    assert status("codex")["state"] == "needs_approval" and "/hooks" in status("codex")["detail"]


@pytest.mark.parametrize(
    ("name", "old", "new", "detail"),
    [
        (".claude.json", '"memhub":', '"renamed":', "is missing"),
        (".claude.json", MEMHUB, "/opt/memhub-1.0/memhub", "/opt/memhub-1.0/memhub, which is gone"),
        (".claude.json", '"--home"', '"--house"', "was changed"),
        (".claude.json", '"alwaysLoad"', '"disabled"', "was changed"),
        (".claude/settings.json", MEMHUB, "/opt/memhub-1.0/memhub", "was changed"),
        (".claude/settings.json", "mcp__memhub__recall", "Read", "was changed"),
        (".claude/CLAUDE.md", "Shared memory", "Older words", "out of date"),
    ],
)
def test_drift_is_noticed_and_repaired(user, status, user_home, name, old, new, detail):
    user("client.connect", client="claude-code")
    handshake(user, "claude-code")
    path = user_home / name
    write(path, path.read_text().replace(old, new))
    assert status("claude-code")["state"] == "needs_repair" and detail in status("claude-code")["detail"]

    (repaired,) = user("client.repair")["clients"]

    assert [change["path"] for change in repaired["changes"]] == [str(path)]
    assert repaired["state"] == "restart_needed" and user("client.repair")["clients"] == []


def test_a_tool_that_reformats_its_file_or_adds_to_our_entry_has_broken_nothing(user, status, user_home):
    user("client.connect", client="claude-code")
    config = json.loads((user_home / ".claude.json").read_text())
    config["mcpServers"]["memhub"]["env"] = {}
    config["mcpServers"]["memhub"]["args"] += ["--profile", "graph"]
    write(user_home / ".claude.json", json.dumps(config, sort_keys=True))
    assert status("claude-code")["state"] == "restart_needed"


def test_a_connection_is_found_without_the_variable_that_it_was_made_with(user, status, user_home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(user_home / "work"))
    user("client.connect", client="codex")
    monkeypatch.delenv("CODEX_HOME")
    assert (status("codex")["state"], status("codex")["files"][0]) == (
        "restart_needed",
        str(user_home / "work/config.toml"),
    )
    user("client.disconnect", client="codex")
    assert snapshot(user_home) == {}


def test_disconnect_works_with_the_store_gone(user, hub, user_home):
    write(user_home / ".claude.json", {"mcpServers": {"a": {"command": "npx"}}})
    user("client.connect", client="claude-code")
    hub.close()
    shutil.rmtree(hub.home.root)
    User(Hub(hub.home))("client.disconnect", client="claude-code")
    assert not any(b"memhub" in content for content in snapshot(user_home).values() if isinstance(content, bytes))


def test_uninstall_leaves_every_tool_and_project_and_keeps_the_data(user, user_home, tmp_path):
    (shop := tmp_path / "shop").mkdir()
    user.remember("Keep me")
    for client in ("codex", "gemini", "zed"):
        user("client.connect", client=client)
    user("client.connect", client="claude-code", project=str(shop))

    planned = {c["path"] for client in user("client.uninstall", dry_run=True)["clients"] for c in client["changes"]}
    removed = {c["path"] for client in user("client.uninstall")["clients"] for c in client["changes"]}

    assert planned == removed and snapshot(user_home) == snapshot(shop) == {}
    assert user.recall("keep") == ["Keep me"]


@pytest.mark.parametrize("theirs", [[], ["thesis.txt"]])
def test_purge_deletes_our_data_and_nothing_else(cli, hub, theirs):
    cli("remember", "Erase me")
    cli("connect", "codex")
    for name in theirs:
        write(hub.home.root / name, "Mine")
    cli("uninstall", "--purge")
    assert list(snapshot(hub.home.root)) == theirs and hub.home.root.exists() == bool(theirs)


def test_purge_empties_the_usual_data_folder_but_for_a_servers_only_definition(cli, user_home, monkeypatch):
    monkeypatch.delenv("MEMHUB_HOME")
    write(user_home / ".cursor/mcp.json", {"mcpServers": {"notes": {"command": "notes-server"}}})
    cli("server", "disable", "notes", "cursor")
    write(default_home() / "from-a-later-version", "")

    assert cli.json("uninstall", "--purge")["left"] == ["set-aside"]
    assert any("notes-server" in path.read_text() for path in default_home().glob("set-aside/*"))


def test_purge_tells_our_files_from_the_users_in_folders_of_the_same_name(cli, hub, tmp_path):
    theirs = ["backups/photos.db", "logs/train.log", "models/llama.gguf", "runs/experiment/a", "skills/pdf/SKILL.md"]
    for name in theirs:
        write(hub.home.root / name, "Mine")
    for name in ("logs/memhub.log.1", "models/acme--small/model.onnx", f"runs/{new_id()}/output.log"):
        write(hub.home.root / name, "Ours")
    write(tmp_path / "pdf/SKILL.md", "---\nname: pdf\ndescription: Reads PDFs\n---\n")
    cli("skill", "install", str(tmp_path / "pdf"))
    back_up(hub.home, "manual")
    cli("uninstall", "--purge")
    root = hub.home.root
    assert sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()) == theirs


def test_purge_keeps_what_agents_wrote_and_nobody_merged(cli, monkeypatch):
    monkeypatch.delenv("MEMHUB_HOME")
    draft = write(default_home() / "worktrees/a/app.py", "unmerged")
    assert cli.json("uninstall", "--purge")["left"] == ["worktrees"] and draft.exists()


def test_purge_knows_every_name_that_the_code_uses_in_the_data_folder():
    source = "".join(path.read_text(encoding="utf-8") for path in Path(memhub.__file__).parent.rglob("*.py"))
    used = set(re.findall(r'home\.(?:folder\(|folder\(\) / |root / )"([^"]+)"', source))
    assert "token" in used
    assert used - {*(name.rstrip("*") for name in OURS), *OURS, *SHARED, *SPARED} == set(), (
        "Add it to upkeep/data_folder.py"
    )


def test_purge_waits_until_every_tool_is_disconnected(user, hub, user_home):
    user("client.connect", client="cursor")
    write(user_home / ".cursor/mcp.json", '{"mcpServers": {"memhub": ')
    result = user("client.uninstall", purge=True)
    assert (result["ok"], result["purged"], hub.home.database.exists()) == (False, False, True)


def test_purge_is_refused_while_the_app_runs(user, server):
    with pytest.raises(Conflict, match="Quit the app"):
        user("client.uninstall", purge=True)


def test_declared_models_and_strengths_are_in_the_registry(user, agent, stand_in):
    program = stand_in("codex", "")
    agent("client.declare", client="codex", models="gpt-a, gpt-b, gpt-a", strengths="review")
    agent("client.declare", client="codex", strengths="backend")

    registry = {client["id"]: client for client in user("client.capabilities")["clients"]}

    codex = registry["codex"]
    assert (codex["models"], codex["strengths"], codex["program"]) == (["gpt-a", "gpt-b"], ["backend"], str(program))
    assert [registry[id]["mode"] for id in ("codex", "zed", "coze")] == ["headless", "interactive", "manual"]


def test_models_are_listed_only_on_a_persons_request_and_then_kept(user, agent, stand_in):
    with pytest.raises(NotFound, match="not on PATH"):
        user("client.models", client="opencode", refresh=True)
    stand_in("opencode", "echo 'Loading models...'; echo acme/big; echo acme/small")
    assert user("client.models", client="opencode")["listed"] == []
    with pytest.raises(Refused):
        agent("client.models", client="opencode", refresh=True)
    user("client.models", client="opencode", refresh=True)

    stand_in("opencode", "exit 1")
    with pytest.raises(Unavailable, match="'opencode models' failed"):
        user("client.models", client="opencode", refresh=True)
    assert agent("client.models", client="opencode")["listed"] == ["acme/big", "acme/small"]


@pytest.mark.parametrize(("is_off", "skip", "is_said"), [(True, "", True), (False, "", False), (True, "hooks", False)])
def test_hooks_that_are_switched_off_in_the_tool_are_mentioned(user, status, user_home, is_off, skip, is_said):
    write(user_home / ".claude/settings.json", {"disableAllHooks": is_off})
    user("client.connect", client="claude-code", skip=skip)
    handshake(user, "claude-code")
    shown = status("claude-code")
    assert (shown["state"], "disableAllHooks" in shown["detail"]) == ("working", is_said)
