"""No store is created where a service such as Dropbox would copy its files one by one."""

import shutil
import sys

import pytest

from memhub.core.errors import InvalidInput
from tests.support.devices import device, memories
from tests.support.folders import snapshot, write

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")


def assert_refused(folder, service):
    with pytest.raises(InvalidInput, match=f"that {service} syncs.*memhub sync add"):
        device(folder)
    assert not folder.exists()


@pytest.mark.parametrize(
    ("folder", "service"),
    [
        ("Dropbox", "Dropbox"),
        ("Dropbox (Acme)/Apps", "Dropbox"),
        ("Acme Dropbox/Ada", "Dropbox"),
        ("OneDrive/Documents", "OneDrive"),
        ("OneDrive - Acme Ltd", "OneDrive"),
        ("iCloudDrive", "iCloud"),
        ("Library/Mobile Documents/com~apple~CloudDocs", "iCloud"),
        ("Library/CloudStorage/OneDrive-Personal", "OneDrive"),
        ("Library/CloudStorage/Dropbox", "Dropbox"),
        ("Library/CloudStorage/GoogleDrive-ada@example.com/My Drive", "Google Drive"),
        ("Google Drive", "Google Drive"),
        ("Nextcloud", "Nextcloud"),
        ("Nutstore Files", "Nutstore"),
        ("Documents/我的坚果云", "Nutstore"),
        ("Box", "Box"),
        ("../G/My Drive", "Google Drive"),
        ("../mnt/c/Users/ada/OneDrive", "OneDrive"),
    ],
)
def test_a_services_own_folder_is_refused(user_home, folder, service):
    assert_refused(user_home / folder / "memhub", service)


@pytest.mark.parametrize(
    ("mark", "service"),
    [
        (".dropbox", "Dropbox"),
        (".stfolder/x", "Syncthing"),
        (".sync_4f2a9c1b77de.db", "Nextcloud"),
        (".tmp.driveupload/x", "Google Drive"),
        (".sync/ID", "Resilio Sync"),
    ],
)
def test_a_folder_of_any_name_is_known_by_what_the_service_keeps_there(user_home, mark, service):
    write(user_home / "work/shared" / mark, "")
    assert_refused(user_home / "work/shared/tools/memhub", service)


def test_a_folder_that_the_service_names_in_its_settings_is_refused(user_home, tmp_path, monkeypatch):
    write(user_home / ".dropbox/info.json", {"personal": {"path": str(tmp_path / "one")}})
    monkeypatch.setenv("OneDriveCommercial", str(tmp_path / "two"))
    assert_refused(tmp_path / "one/memhub", "Dropbox")
    assert_refused(tmp_path / "two/memhub", "OneDrive")


@needs_links
def test_links_are_followed(user_home, tmp_path):
    for link, target in {
        user_home / "data": user_home / "Dropbox/data",
        user_home / "Nextcloud": tmp_path / "disk/cloud",
        user_home / "Library/Mobile Documents/com~apple~CloudDocs/Documents": user_home / "Documents",
        user_home / "Dropbox/out": tmp_path / "plain",
    }.items():
        target.mkdir(parents=True)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)
    assert_refused(user_home / "data/memhub", "Dropbox")
    assert_refused(tmp_path / "disk/cloud/memhub", "Nextcloud")
    assert_refused(user_home / "Documents/memhub", "iCloud")
    assert device(user_home / "Dropbox/out/memhub").remember("Not synced")


@pytest.mark.parametrize(
    "folder", ["code/dropbox-clone", "code/Dropbox", "dropbox-clone", "OneDriveTools", "nextcloud", "Sync", "../Box"]
)
def test_a_folder_that_is_only_named_like_one_is_used(user_home, folder):
    write(user_home / ".dropbox/info.json", "{broken")
    write(user_home / "Dropbox/.dropbox", "")
    user = device(user_home / folder / "memhub")
    assert "folder" not in [check["name"] for check in user("health.check")["checks"]]


def test_every_way_in_refuses_and_leaves_nothing(user_home, cli, mcp, monkeypatch):
    write(user_home / "Dropbox/notes.txt", "Mine")
    before = snapshot(user_home)
    monkeypatch.setenv("MEMHUB_HOME", str(user_home / "Dropbox/memhub"))
    for command in (("remember", "x"), ("connect", "codex"), ("backup", "now")):
        assert "Dropbox syncs" in cli(*command, check=False).stderr
    assert "Dropbox syncs" in mcp().failure("remember", text="x")
    assert snapshot(user_home) == before


def test_a_store_that_is_there_already_opens_and_health_says_what_to_do(user, hub, user_home):
    user.remember("Before")
    user("backup.now")
    hub.close()
    moved = device(shutil.move(hub.home.root, user_home / "Dropbox/memhub"))
    moved.remember("After")
    assert memories(moved) == ["After", "Before"]
    for report in (moved("health.check"), moved("hub.doctor")):
        [finding] = [check for check in report["checks"] if "Dropbox syncs" in check["detail"]]
        assert finding["verdict"] == "warning" and "move the data folder" in finding["detail"]
    moved.hub.close()
    moved.hub.home.database.unlink()
    moved("backup.restore")
    assert memories(moved) == ["Before"]
