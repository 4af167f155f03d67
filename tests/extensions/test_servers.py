"""Other MCP servers. The tools here are only their files in the scratch home."""

import json
import os
import subprocess
import sys
import tomllib

import pytest

from memhub.clients.catalog import CLIENTS
from memhub.core.errors import HubError, InvalidInput, NotFound, Refused
from memhub.extensions.servers.definition import Definition
from memhub.extensions.servers.entries import read_entry, write_entry
from tests.support.folders import snapshot, write
from tests.support.programs import MEMHUB

SECRETS = ("plainenv", "flagvalue", "a8Fk29dLq0Zx71Bc", "headervalue", "queryvalue", "dbword", "shellword", "jsonword")
SERVERS = {
    "github": {"command": "npx", "args": ["-y", "gh-mcp", "--api-key", "flagvalue"], "env": {"GH": "plainenv"}},
    "db": {"command": "pg", "args": ["postgres://me:dbword@db/shop", "a8Fk29dLq0Zx71Bc", '{"k": "jsonword"}']},
    "shell": {"command": "sh", "args": ["-c", "cd /srv && PIN=shellword exec tool"]},
    "docs": {"type": "http", "url": "https://docs.example/mcp?k=queryvalue", "headers": {"X-Id": "headervalue"}},
    "feed": {"type": "sse", "url": "https://feed.example/events"},
}
CODEX = """\
# Mine
model = "o9"

[mcp_servers.notes] # 笔记
command = "notes"
# slow
timeout = 9

[tui]
x = 1
""".replace("\n", "\r\n")


@pytest.fixture
def claude(user_home):
    return write(user_home / ".claude.json", {"theme": "dark", "mcpServers": SERVERS})


@pytest.fixture
def codex(user_home):
    return write(user_home / ".codex/config.toml", CODEX)


@pytest.fixture
def cursor(user_home):
    return write(user_home / ".cursor/mcp.json", '\ufeff{\n\t// mine\n\t"mcpServers": {},\n}\n')


def states(user, name):
    server = next(server for server in user("server.list")["servers"] if server["name"] == name)
    return {tool["client"]: tool["state"] for tool in server["tools"]}


def edit(path, change):
    data = json.loads(path.read_text())
    change(data["mcpServers"])
    write(path, data)


def test_import_finds_each_transport_and_changes_no_config(user, claude, codex, user_home):
    user("client.connect", client="claude-code")
    before = snapshot(user_home)
    found = {server["name"]: server["transport"] for server in user("server.import")["servers"]}
    assert found == {
        "db": "stdio",
        "docs": "http",
        "feed": "sse",
        "github": "stdio",
        "notes": "stdio",
        "shell": "stdio",
    }
    assert snapshot(user_home) == before
    assert states(user, "feed") == {"claude-code": "on", "codex": "unsupported"}


def test_a_server_is_written_in_the_other_tools_format(user, claude, codex, user_home):
    opencode = write(user_home / ".config/opencode/opencode.json", {})
    for name in ("github", "docs"):
        user("server.enable", name=name, clients="codex, opencode")
    assert codex.read_bytes().startswith(CODEX.encode())
    servers = tomllib.loads(codex.read_text())["mcp_servers"]
    assert servers["github"] == SERVERS["github"]
    assert servers["docs"] == {"url": SERVERS["docs"]["url"], "http_headers": {"X-Id": "headervalue"}}
    assert json.loads(opencode.read_text())["mcp"]["github"] == {
        "type": "local",
        "command": ["npx", *SERVERS["github"]["args"]],
        "environment": {"GH": "plainenv"},
    }


@pytest.mark.parametrize("client", [client for client in CLIENTS.values() if client.server], ids=lambda c: c.id)
def test_every_tool_reads_back_what_it_is_given(client):
    local = Definition("stdio", ["C:\\Program Files\\x.exe", "你好"], {"A": "b"})
    remotes = [
        Definition(kind, url="https://x.example/a", headers={"H": "v"}) for kind in client.server.dialect.remotes
    ]
    for definition in (local, *remotes):
        assert read_entry(client, write_entry(client, "name", definition)).differences(definition) == []


def test_a_tools_other_spellings_are_understood():
    local = read_entry(CLIENTS["openclaw"], {"command": "x", "workingDirectory": "/srv"})
    remote = read_entry(CLIENTS["cline"], {"url": "https://x.example", "transportType": "http"})
    assert (local.cwd, local.extras, remote.transport, remote.extras) == ("/srv", (), "http", ())


def test_what_every_entry_of_a_tool_has_is_no_setting_of_the_users():
    extras = [read_entry(CLIENTS["copilot"], {"command": "x", "tools": tools}).extras for tools in (["*"], ["a"])]
    assert extras == [(), ("tools",)]


def test_syncing_everything_everywhere_then_removing_it_restores_every_byte(user, claude, codex, cursor, user_home):
    write(user_home / ".hermes/config.yaml", "# mine\nmodel: x\n")
    write(user_home / ".openclaw/openclaw.json", "{gateway: {port: 1,},}\n")
    (user_home / ".kiro").mkdir()
    before = snapshot(user_home)
    assert user("server.sync", name="github", to="all")["ok"]
    assert set(states(user, "github").values()) == {"on"} and len(states(user, "github")) == 6
    assert user("server.sync", name="github", to="all")["changes"] == []
    user("server.disable", name="github", clients="codex, cursor, hermes, openclaw, kiro")
    assert snapshot(user_home) == before


def test_variables_are_respelled_and_never_expanded(user, user_home, codex, cursor, monkeypatch):
    monkeypatch.setenv("TOKEN", "plainenv")
    remote = {"type": "http", "url": "https://x.example", "headers": {"Authorization": "Bearer ${TOKEN}"}}
    servers = {"local": {"command": "x", "env": {"TOKEN": "${TOKEN}"}}, "remote": remote}
    write(user_home / ".claude.json", {"mcpServers": servers | {"odd": {"command": "x", "args": ["${TOKEN}"]}}})
    result = user("server.sync", to="codex, cursor")
    written = tomllib.loads(codex.read_text())["mcp_servers"]
    assert written["local"]["env_vars"] == ["TOKEN"] and written["remote"]["bearer_token_env_var"] == "TOKEN"
    assert '"Bearer ${env:TOKEN}"' in cursor.read_text() and "odd" not in written
    assert [failure["client"] for failure in result["failures"]] == ["codex"]
    assert set(states(user, "remote").values()) == set(states(user, "local").values()) == {"on"}


@pytest.mark.parametrize(
    ("name", "entry", "cause"),
    [
        ("a", {"url": "https://x.example", "type": "sse"}, "takes no SSE"),
        ("a", {"command": "x", "env": {"K": "${input:key}"}}, "input:"),
        ("a", {"command": "x", "envFile": ".env"}, "envFile"),
        ("io.github/a", {"command": "x"}, "only letters"),
    ],
)
def test_what_a_tool_could_not_run_is_refused(user, user_home, codex, name, entry, cause):
    write(user_home / ".claude.json", {"mcpServers": {name: entry}})
    with pytest.raises(InvalidInput, match=cause):
        user("server.enable", name=name, clients="codex")
    assert codex.read_bytes() == CODEX.encode()


def test_a_value_that_the_other_tool_would_expand_is_not_copied(user, user_home):
    write(user_home / ".claude.json", {"mcpServers": {"a": {"command": "x", "env": {"K": "pa$WORD"}}}})
    write(user_home / ".gemini/settings.json", {})
    result = user("server.enable", name="a", clients="all")
    assert result["ok"] and not result["changes"] and "for a variable" in result["notices"][0]


def test_no_secret_reaches_a_result_the_store_or_a_log(user, hub, claude, codex, cursor):
    results = [user("server.import"), user("server.diff", to="all"), user("server.sync", to="all")]
    edit(claude, lambda servers: servers["github"]["env"].update(GH="plainenv2"))
    results += [user("server.sync"), user("server.diff"), user("server.list")]
    for name in SERVERS:
        results += [user("server.disable", name=name, clients="all"), user("client.undo")]
        results += [user("server.remove", name=name)]
    results += [user("client.history"), user("activity.list")]
    assert "gh-mcp" in json.dumps(results[1]) and "[masked]" in json.dumps(results[1])
    ours = [path for path in hub.home.root.rglob("*") if path.is_file() and "config-backups" not in path.parts]
    everything = json.dumps(results).encode() + b"".join(path.read_bytes() for path in ours)
    assert [secret for secret in SECRETS if secret.encode() in everything] == []


@pytest.mark.parametrize(
    "args",
    [
        ["-u", "me:hunter"],
        ["-c", "curl -u me:hunter x"],
        ["me:hunter@tcp(db)/shop"],
        ["--dsn", "hunter"],
        ["--pat", "hunter"],
        ["--db-pass=hunter"],
        ["Server=x;Pwd=hunter;"],
    ],
    ids=" ".join,
)
def test_a_login_in_arguments_is_masked_in_lists_and_diffs(user, user_home, args):
    write(user_home / ".cursor/mcp.json", json.dumps({"mcpServers": {"a": {"command": "tool", "args": args}}}))
    for shown in (user("server.list"), user("client.connect", client="cursor", dry_run=True)):
        assert "hunter" not in json.dumps(shown) and "[masked]" in json.dumps(shown)


def test_harmless_arguments_are_shown():
    words = ["python", "-u", "server.py", "npm:pkg@latest", "img:v1@sha256:ab", "--path", "/srv", "--compat", "on"]
    assert Definition("stdio", words).summary == " ".join(words)


def test_a_secret_is_read_from_the_source_when_applying(user, claude, codex):
    user("server.import")
    edit(claude, lambda servers: servers["github"]["env"].update(GH="rotated"))
    user("server.enable", name="github", clients="codex")
    assert 'GH = "rotated"' in codex.read_text()


def test_switching_off_keeps_the_only_definition_and_on_restores_the_bytes(user, hub, codex, cursor):
    user("server.disable", name="notes", clients="codex")
    assert "notes" not in tomllib.loads(codex.read_text()).get("mcp_servers", {})
    (kept,) = (hub.home.root / "set-aside").iterdir()
    assert sys.platform == "win32" or (kept.stat().st_mode & 0o077, kept.parent.stat().st_mode & 0o077) == (0, 0)
    assert user("server.sync", to="all")["changes"] == []
    assert "timeout" in user("server.enable", name="notes", clients="cursor")["notices"][0]
    user("server.enable", name="notes", clients="codex")
    assert codex.read_bytes() == CODEX.encode() and not kept.exists()


def test_edits_made_while_a_server_is_off_survive(user, codex):
    user("server.disable", name="notes", clients="codex")
    write(codex, codex.read_bytes() + b"y = 2\r\n")
    user("server.enable", name="notes", clients="codex")
    data = tomllib.loads(codex.read_text())
    assert data["tui"] == {"x": 1, "y": 2} and data["mcp_servers"]["notes"] == {"command": "notes", "timeout": 9}


def test_a_tools_own_switch_is_respected_and_can_be_flipped(user, user_home):
    config = write(user_home / ".codex/config.toml", '[mcp_servers.a]\ncommand = "a"\nenabled = false\n')
    assert states(user, "a") == {"codex": "off"} and user("server.sync", to="all")["changes"] == []
    user("server.enable", name="a", clients="codex")
    assert config.read_text() == '[mcp_servers.a]\ncommand = "a"\nenabled = true\n'


def test_a_conflict_is_named_and_needs_force(user, claude, user_home):
    theirs = SERVERS["github"] | {"env": {"GH": "other"}, "timeout": 5}
    gemini = write(user_home / ".gemini/settings.json", {"mcpServers": {"github": theirs}})
    result = user("server.sync")
    assert not result["ok"] and not result["changes"]
    assert "github differs between Gemini CLI and Claude Code, in env.GH" in result["failures"][0]["message"]
    user("server.sync", name="github", force=True)
    assert json.loads(gemini.read_text())["mcpServers"]["github"] == SERVERS["github"] | {"timeout": 5}
    user("client.undo")
    user("server.sync", name="github", source="gemini", force=True)
    assert json.loads(claude.read_text())["mcpServers"]["github"]["env"] == {"GH": "other"}


def test_sync_puts_back_what_a_tool_lost(user, claude, codex):
    user("server.enable", name="github", clients="codex")
    write(codex, CODEX)
    assert states(user, "github")["codex"] == "missing"
    user("server.sync")
    assert states(user, "github")["codex"] == "on"


def test_a_damaged_or_read_only_config_is_named_and_nothing_is_changed(user, claude, codex, cursor, user_home):
    write(cursor, '{\n"mcpServers": {\n"a": ')
    before = snapshot(user_home)
    assert "mcp.json cannot be read at line 3" in user("server.import")["problems"][0]
    with pytest.raises(InvalidInput, match="line 3"):
        user("server.enable", name="github", clients="codex, cursor")
    with pytest.raises(NotFound, match="line 3"):
        user("server.disable", name="a", clients="cursor")
    codex.chmod(0o444)
    with pytest.raises(InvalidInput, match="read-only"):
        user("server.disable", name="notes", clients="codex")
    assert snapshot(user_home) == before and states(user, "notes")["codex"] == "on"


def test_one_tools_bad_file_does_not_hold_up_all_the_others(user, claude, codex, cursor, user_home):
    write(user_home / ".gemini/settings.json", "{,")
    codex.chmod(0o444)
    for operation, arguments, state, failed in (
        ("server.enable", {"clients": "all"}, "on", ["codex", "gemini"]),
        ("server.disable", {"clients": "all"}, "off", ["gemini"]),
    ):
        result = user(operation, name="github", **arguments)
        assert [failure["client"] for failure in result["failures"]] == failed and not result["ok"]
        assert states(user, "github")["cursor"] == state
    assert user("server.sync", name="docs", to="all")["receipt"] and states(user, "docs")["cursor"] == "on"
    assert codex.read_bytes() == CODEX.encode()


def test_a_list_of_many_tools_has_columns_only_for_those_with_servers(cli, claude, codex, cursor, user_home):
    for folder in (".kiro", ".cline", ".qwen", ".lmstudio"):
        (user_home / folder).mkdir()
    lines = cli("server", "list").stdout.splitlines()
    assert lines[0].split() == ["SERVER", "claude-code", "codex", "RUNS"]
    assert lines[-1] == "With none of these: qwen, cursor, cline, kiro, lm-studio"


def test_our_own_server_and_agents_are_refused(user, agent, claude):
    with pytest.raises(HubError, match="own server"):
        user("server.remove", name="memhub")
    for operation in ("server.enable", "server.disable"):
        with pytest.raises(Refused):
            agent(operation, name="github", clients="codex")


def test_a_purge_spares_only_definitions_and_leaves_skills_working(user, hub, claude, codex, user_home, tmp_path):
    write(tmp_path / "pdf/SKILL.md", "---\nname: pdf\ndescription: Reads PDFs\n---\n")
    user("skill.install", source=str(tmp_path / "pdf"))
    user("skill.enable", name="pdf", clients="codex")
    user("server.enable", name="github", clients="codex")
    for name in ("github", "notes"):
        user("server.disable", name=name, clients="codex")
    result = user("client.uninstall", purge=True)
    (kept,) = (path for path in hub.home.root.rglob("*") if path.is_file())
    assert json.loads(kept.read_text())["entry"] == {"command": "notes", "timeout": 9}
    assert str(kept.parent) in result["notices"][0]
    assert "Reads PDFs" in (user_home / ".codex/skills/pdf/SKILL.md").read_text()


def test_uninstalling_names_what_was_switched_off_and_starts_nothing_unasked(cli, user, claude, codex):
    user("client.connect", client="codex")
    user("server.disable", name="notes", clients="codex")
    shown = cli("uninstall").stdout
    assert "notes in Codex, kept in" in shown and "memhub uninstall --put-back" in shown
    assert "notes" not in codex.read_text(encoding="utf-8")
    assert "would be switched on" in cli("uninstall", "--put-back", "--dry-run").stdout
    assert "notes" not in codex.read_text(encoding="utf-8")
    assert "Switched on again:\n  notes in Codex" in cli("uninstall", "--put-back").stdout
    assert tomllib.loads(codex.read_text(encoding="utf-8")) == tomllib.loads(CODEX)


def test_putting_back_leaves_the_configs_as_they_were_and_nothing_to_spare(user, hub, claude, codex):
    before = claude.read_bytes(), codex.read_bytes()
    user("client.connect_all")
    for name in ("github", "db", "notes"):
        user("server.disable", name=name, clients="all")
    result = user("client.uninstall", put_back=True, purge=True)
    assert sorted(each["server"] for each in result["put_back"]) == ["db", "github", "notes"]
    assert (claude.read_bytes(), codex.read_bytes()) == before
    assert result["ok"] and result["switched_off"] == [] and not hub.home.root.exists()


def test_a_server_that_cannot_be_put_back_holds_up_the_purge_and_no_other_server(user, hub, claude, codex):
    for name in ("github", "notes"):
        user("server.disable", name=name, clients="all")
    codex.write_text("[broken")
    result = user("client.uninstall", put_back=True, purge=True)
    assert not result["ok"] and not result["purged"] and hub.home.database.exists()
    assert [each["server"] for each in result["switched_off"]] == ["notes"]
    assert json.loads(claude.read_text())["mcpServers"] == SERVERS


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "is_back"), [(b"\n", False), (b"y\n", True)])
def test_a_terminal_is_asked_whether_to_put_servers_back(user, codex, answer, is_back):
    user("server.disable", name="notes", clients="codex")
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    subprocess.run([MEMHUB, "uninstall"], stdin=terminal, stdout=terminal, stderr=terminal, check=True, timeout=120)
    shown = os.read(keyboard, 4096).decode()
    os.close(keyboard)
    os.close(terminal)
    assert "notes in Codex" in shown and "Switch them on again? [y/N]" in shown
    assert ("notes" in codex.read_text(encoding="utf-8")) == is_back


def test_the_commands(cli, claude, codex):
    assert "Imported 6 servers" in cli("server", "import").stdout
    assert "+[mcp_servers.github]" in cli("server", "enable", "github", "codex", "--dry-run").stdout
    assert "takes no SSE" in cli("server", "sync", "--to", "codex", check=False).stdout
