"""Uninstalling finds hooks that were moved, and purging deletes what is read-only."""

import json
import os

import pytest

from memhub.core.ids import new_id
from tests.support.folders import write
from tests.support.programs import git, make_repository

MINE = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}


@pytest.fixture
def shop(user, tmp_path):
    folder = make_repository(tmp_path / "shop")
    user("project.init", folder=str(folder))
    return folder


@pytest.fixture
def hooks(user, user_home):
    """Ours, taken out of the file that Connect put them in, beside one of the user's."""
    user("client.connect", client="claude-code")
    settings = json.loads((user_home / ".claude/settings.json").read_text())
    ours = settings.pop("hooks")
    write(user_home / ".claude/settings.json", settings)
    return {"hooks": ours | MINE["hooks"]}


def test_hooks_moved_to_other_settings_files_are_removed(user, cli, user_home, shop, hooks):
    moved = [write(path, hooks) for path in (user_home / ".claude/settings.local.json", shop / ".claude/settings.json")]
    shown = cli("uninstall", "--dry-run").stdout
    assert all(str(path) in shown and json.loads(path.read_text()) == hooks for path in moved)
    assert user("client.uninstall")["ok"]
    assert [json.loads(path.read_text()) for path in moved] == [MINE, MINE]


@pytest.mark.parametrize(
    ("client", "name"), [("claude-code", ".claude/settings.local.json"), ("opencode", ".opencode/plugins/memhub.js")]
)
def test_hooks_copied_to_a_worktree_are_removed(user, shop, tmp_path, client, name):
    user("client.connect", client=client, project=str(shop))
    git(shop, "worktree", "add", tmp_path / "branch")
    copy = write(tmp_path / "branch" / name, (shop / name).read_bytes())
    assert user("client.uninstall")["ok"]
    assert not copy.exists() or "--client" not in copy.read_text()


def test_moved_hooks_that_cannot_be_removed_are_named_and_hold_up_a_purge(user, shop, hooks):
    damaged = write(shop / ".claude/settings.json", json.dumps(hooks)[:-1])
    result = user("client.uninstall", purge=True)
    assert not result["purged"] and str(damaged) in result["failures"][0]["message"]


def test_the_hooks_of_another_data_folder_are_named_and_left(user, hub, shop, hooks):
    text = json.dumps(hooks).replace(json.dumps(str(hub.home.root))[1:-1], "/another/memhub")
    theirs = write(shop / ".claude/settings.json", text)
    assert str(theirs) in user("client.uninstall")["notices"][0] and theirs.read_text() == text


def test_purge_deletes_read_only_files_and_follows_no_link(user, hub, tmp_path, monkeypatch):
    def unlink_as_windows_does(path, *, dir_fd=None):
        if not os.lstat(path, dir_fd=dir_fd).st_mode & 0o200:
            raise PermissionError(13, "Access is denied", path)
        unlink(path, dir_fd=dir_fd)

    repository = hub.home.root / f"sync/{new_id()}.git"
    outside = write(tmp_path / "outside", "Mine")
    for path in (write(repository / "objects/ab/cdef", "x"), write(hub.home.root / "MEMORY.md", "x"), outside):
        path.chmod(0o444)
    if os.name != "nt":
        (repository / "link").symlink_to(outside)
    unlink = os.unlink
    monkeypatch.setattr(os, "unlink", unlink_as_windows_does)
    assert user("client.uninstall", purge=True)["left"] == []
    assert outside.stat().st_mode & 0o777 == 0o444
