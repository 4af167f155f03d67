"""Connecting a project puts nothing of this computer into its commits."""

import shutil

import pytest

from memhub.clients.catalog import CLIENTS
from memhub.core.errors import Conflict
from tests.support.folders import snapshot, write
from tests.support.programs import commit, git, make_repository


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop", {"README.md": "A shop\n"})


def changed(folder):
    return git(folder, "status", "--porcelain")


@pytest.mark.parametrize("client", [id for id, client in CLIENTS.items() if client.per_project])
def test_git_sees_nothing_and_disconnecting_leaves_nothing(user, status, shop, client):
    before = snapshot(shop)
    assert user("client.connect", client=client, project=str(shop))["changes"]
    assert user("client.connect", client=client, project=str(shop))["changes"] == []
    assert status(client)["projects"][0]["state"] in ("restart_needed", "needs_approval")
    assert git(shop, "ls-files", "--others", "--exclude-standard") == ""
    user("client.disconnect", client=client, project=str(shop))
    assert snapshot(shop) == before


def test_tools_worktrees_and_inner_folders_come_and_go_apart(user, shop, tmp_path):
    shutil.rmtree(shop / ".git/info")
    git(shop, "worktree", "add", str(tmp_path / "branch"))
    inner = shop / "apps" / "[web] 店"
    inner.mkdir(parents=True)
    places = [("codex", shop), ("zed", shop), ("codex", tmp_path / "branch"), ("codex", inner)]
    for client, folder in places:
        user("client.connect", client=client, project=str(folder))
    for client, folder in places:
        assert changed(shop) == changed(tmp_path / "branch") == ""
        user("client.disconnect", client=client, project=str(folder))
    assert not (shop / ".git/info").exists()


def test_the_users_own_file_is_hidden_only_if_it_gets_a_path(user, shop):
    write(shop / "AGENTS.md", "Mine\n")
    write(shop / ".codex/config.toml", 'model = "o9"\n')
    user("client.connect", client="codex", project=str(shop))
    assert changed(shop) == "?? AGENTS.md"
    user("client.uninstall")
    assert changed(shop).splitlines() == ["?? .codex/", "?? AGENTS.md"]


@pytest.mark.parametrize("files", [{".cursor/mcp.json": "{}"}, {".cursor/hooks.json": "{}"}, {".gitignore": "!*.json"}])
def test_a_file_that_git_insists_on_gets_no_path(user, shop, files):
    commit(shop, files)
    before = snapshot(shop)
    with pytest.raises(Conflict, match="Connect Cursor for every project instead"):
        user("client.connect", client="cursor", project=str(shop))
    assert snapshot(shop) == before


def test_tracked_instructions_get_the_block_which_names_no_path(user, shop, tmp_path):
    commit(shop, {"AGENTS.md": "Ours\n"})
    user("client.connect", client="codex", project=str(shop))
    assert changed(shop) == "M AGENTS.md" and str(tmp_path) not in git(shop, "diff")


def test_a_folder_that_becomes_a_repository_needs_repair(user, status, tmp_path):
    (tmp_path / "new").mkdir()
    user("client.connect", client="cursor", project=str(tmp_path / "new"))
    git(tmp_path / "new", "init")
    assert status("cursor")["projects"][0]["state"] == "needs_repair"
    user("client.repair")
    assert changed(tmp_path / "new") == ""
