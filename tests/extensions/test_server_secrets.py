"""Who can come to read a server's credentials: other accounts, git and agents."""

import json
import re
import sys

import pytest

from memhub.core.errors import Conflict
from tests.support.folders import write
from tests.support.machine import ROOT
from tests.support.programs import git, make_repository

SERVERS = {
    "keyed": {"command": "gh-mcp", "env": {"GH_NAME": "plainenv"}},
    "worded": {"command": "pg", "args": ["shop", "correcthorse"]},
    "remote": {"type": "http", "url": "https://docs.example/hiddenpath", "headers": {"X-Name": "headervalue"}},
    "bare": {"command": "notes"},
    "referring": {"command": "gh-mcp", "env": {"GH_TOKEN": "${GH_TOKEN}"}},
}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs file modes and links")


@pytest.fixture(autouse=True)
def claude(user_home):
    return write(user_home / ".claude.json", {"mcpServers": SERVERS})


@pytest.fixture
def cursor(user_home):
    path = write(user_home / ".cursor/mcp.json", {"mcpServers": {}})
    path.chmod(0o664)
    return path


def mode(path):
    return path.stat().st_mode & 0o777


@posix
@pytest.mark.parametrize("name", ["keyed", "worded", "remote"])
@pytest.mark.parametrize(("operation", "argument"), [("server.enable", "clients"), ("server.sync", "to")])
def test_a_file_that_gets_a_credential_is_private_until_that_is_undone(user, cursor, name, operation, argument):
    before, arguments = cursor.read_bytes(), {"name": name, argument: "cursor"}
    assert f"yours alone: {cursor}" in user(operation, **arguments, dry_run=True)["notices"][-1]
    assert mode(cursor) == 0o664
    assert f"yours alone: {cursor}" in user(operation, **arguments)["notices"][-1]
    assert mode(cursor) == 0o600
    undone = user("client.undo")
    assert (mode(cursor), cursor.read_bytes()) == (0o664, before)
    user("client.undo", receipt=undone["receipt"])
    assert mode(cursor) == 0o600 and name in cursor.read_text()


@posix
def test_a_forced_sync_and_a_server_put_back_make_the_file_private_too(user, cursor):
    write(cursor, {"mcpServers": {"keyed": {"command": "other"}}})
    user("server.sync", name="keyed", source="claude-code", force=True)
    assert mode(cursor) == 0o600
    user("server.disable", name="keyed", clients="cursor")
    cursor.chmod(0o644)
    user("server.enable", name="keyed", clients="cursor")
    assert mode(cursor) == 0o600


@posix
def test_a_server_with_nothing_to_hide_leaves_the_permissions(user, cursor):
    for name in ("bare", "referring"):
        assert "notices" not in user("server.enable", name=name, clients="cursor")
    assert mode(cursor) == 0o664


@posix
@pytest.mark.parametrize("is_tracked", [True, False])
def test_a_config_that_git_would_commit_gets_no_credential(user, user_home, tmp_path, is_tracked):
    dotfiles = make_repository(tmp_path / "dotfiles", {"cursor/mcp.json" if is_tracked else "cursor/other": "{}"})
    (user_home / ".cursor").symlink_to(dotfiles / "cursor")
    with pytest.raises(Conflict, match="Git would commit"):
        user("server.enable", name="keyed", clients="cursor")
    assert not user("server.sync", name="remote", to="cursor")["ok"]
    assert git(dotfiles, "status", "--porcelain") == ""
    user("server.enable", name="referring", clients="cursor")
    git(dotfiles, "rm", "--cached", "--ignore-unmatch", "cursor/mcp.json")
    write(dotfiles / ".gitignore", "mcp.json\n")
    assert user("server.enable", name="keyed", clients="cursor")["ok"]


def test_a_skills_keys_are_kept_out_of_a_projects_commits(user, tmp_path):
    shop = make_repository(tmp_path / "shop", {"README.md": "A shop\n"})
    excluded = (shop / ".git/info/exclude").read_bytes()
    write(tmp_path / "pdf/SKILL.md", "---\nname: pdf\ndescription: Reads PDFs\n---\nRead it.\n")
    for name in (".env", ".env.example"):
        write(tmp_path / "pdf" / name, "KEY=word\n")
    user("skill.install", source=str(tmp_path / "pdf"))
    user("skill.enable", name="pdf", clients="cursor", project=str(shop))
    assert (shop / ".cursor/skills/pdf/.env").exists()
    added = git(shop, "ls-files", "--others", "--exclude-standard").split()
    assert added == [".cursor/skills/pdf/.env.example", ".cursor/skills/pdf/SKILL.md"]
    user("skill.disable", name="pdf", clients="cursor", project=str(shop))
    assert (shop / ".git/info/exclude").read_bytes() == excluded


def test_an_agent_is_told_nothing_of_how_a_server_is_run(user, cursor, tmp_path):
    write(cursor, {"mcpServers": {"keyed": {"command": "gh-mcp"}}})
    shop = make_repository(tmp_path / "shop", {".mcp.json": json.dumps({"mcpServers": SERVERS})})
    agent = user.at(shop).as_agent("codex")
    listed = agent("server.list")
    assert {each["name"] for each in listed["servers"]} == {each["name"] for each in listed["project_servers"]}
    told = json.dumps([listed, *(agent("server.show", id=each["id"]) for each in listed["project_servers"])])
    assert not re.search("correcthorse|hiddenpath|GH_NAME|X-Name|gh-mcp", told)
    assert "pg shop" in json.dumps(user("server.list"))


def test_the_windows_uninstaller_looks_where_switched_off_servers_are_and_puts_them_back(user, hub, cli, claude):
    script = (ROOT / "installers/windows/memhub.nsi").read_text(encoding="utf-8")
    asking = re.search(r'"\$0\\(\S+)"\n.+\$\(PutBack\)" /SD IDNO IDYES`\n +StrCpy \$1 "(\S+)"', script)
    pattern, option = asking[1].replace("\\", "/"), asking[2]
    user("server.disable", name="keyed", clients="claude-code")
    assert list(hub.home.root.glob(pattern))
    cli("uninstall", option)
    assert "plainenv" in claude.read_text() and not list(hub.home.root.glob(pattern))
