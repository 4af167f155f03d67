import pytest

from memhub.core.errors import Conflict
from tests.support.browser import HOSTILE
from tests.support.devices import bare_repository, device, memories, query, sync
from tests.support.programs import make_repository, wait_until
from tests.transfer import samples


def test_home_offers_what_it_found_with_a_preview_and_the_import_can_be_undone(window, user, user_home):
    user("setup.close")
    entity = {"type": "entity", "name": "shop/cart", "observations": [HOSTILE]}
    samples.write_lines(user_home / ".agent-memory/memory.json", entity, "{broken")
    window.open().sees("Bring in what your tools already know")
    window.click("Preview")
    window.sees(HOSTILE)
    window.sees("line 2")
    assert memories(user) == []
    window.click("Import")
    window.sees("Imported", "#outcome")
    assert memories(user) == [HOSTILE]
    window.click("Undo import")
    window.sees("Undone")
    assert memories(user) == []


def test_a_file_is_previewed_and_memories_exported(window, user, user_home):
    user.remember("Exported")
    window.open("/settings/data").click("Import…")
    window.field("File or folder").fill("~/missing.csv")
    window.click("Preview")
    window.sees("There is no file or folder")
    window.click("Export…", "#export-csv")
    window.click("Export")
    window.sees("Saved as")
    assert "Exported" in next(user_home.glob("*.csv")).read_text(encoding="utf-8")


def test_a_second_export_replaces_the_first_only_when_forced(window, user, user_home):
    for text, files in (("First", 1), ("Second", 2), ("Forced", 2)):
        user.remember(text)
        window.open("/settings/data").click("Export…", "#export-csv")
        window.field("Folder or file").fill("~/out.csv")
        window.get_by_label("Force replacing").set_checked(text == "Forced")
        window.click("Export")
        window.sees("The earlier export is kept") if text == "Second" else window.lacks("The earlier export is kept")
        window.sees("Saved as")
        assert len(list(user_home.glob("*.csv"))) == files
    assert "Forced" in (user_home / "out.csv").read_text(encoding="utf-8")


def test_a_different_profile_is_replaced_only_on_request(window, user, tmp_path):
    other = device(tmp_path / "other")
    other("settings.set", name="profile", value="Theirs")
    user("settings.set", name="profile", value="Mine")
    window.open("/settings/data").click("Import…")
    window.field("File or folder").fill(other("data.export", path=str(tmp_path))["path"])
    window.click("Preview")
    window.sees("Your profile", "#differing")
    window.click("Import and replace mine")
    window.sees("Imported", "#outcome")
    assert user("settings.get", name="profile")["value"] == "Theirs"


def test_a_backup_is_restored_with_one_click_and_that_is_undone(window, user):
    user("settings.set", name="backup.every_hours", value=0)
    user.remember("Early")
    window.open("/settings/backups").click("Back up now")
    window.toast("Backed up and verified")
    user.remember("Late")
    window.click("Restore", "#backups li:has-text('Made by you')")
    window.toast("Restored")
    assert memories(user) == ["Early"]
    window.click("Undo", "#toasts")
    window.toast("Undone")
    assert memories(user) == ["Early", "Late"]


def test_sync_is_set_up_and_home_asks_about_a_conflict(window, user, tmp_path):
    remote = bare_repository(tmp_path / "remote.git")
    other = device(tmp_path / "other", remote)
    id = other.remember("First")
    sync(other)
    user("settings.set", name="sync.automatic", value=False)
    window.open("/settings/sync").click("Add a remote…")
    window.field("Git address").fill(remote)
    window.click("Add")
    window.click("Sync now")
    window.sees("Synced", ".badge.good")
    window.lacks("Syncing…")
    user("memory.edit", id=id, text="Mine")
    other("memory.edit", id=id, text=HOSTILE)
    sync(other, user)
    window.open().sees(HOSTILE, "#needs")
    window.click("Keep this", ".quote:has-text('This computer')")
    window.lacks("Edited on two computers")
    assert memories(user) == ["Mine"]


def test_health_mends_with_one_click(window, user):
    user.remember("Findable")
    query(user, "INSERT INTO memory_postings (memory_postings) VALUES ('delete-all')")
    window.open("/settings/health").sees("The search index is wrong")
    window.click("Rebuild")
    window.sees("The search index agrees")
    assert user.recall("findable") == ["Findable"]
    user("settings.set", name="ui.language", value="zh-hans")
    window.sees("搜索索引", "#check-index p")


def test_a_damaged_store_offers_its_backup(window, user, hub):
    user.remember("Saved")
    user("backup.now")
    query(user, "PRAGMA wal_checkpoint(TRUNCATE)")
    (broken := hub.home.root / "broken").write_bytes(b"not a database" * 1000)
    broken.replace(hub.home.database)
    window.open().sees("The store is damaged")
    window.get_by_role("button", name="Set it aside and restore the backup").click()
    window.sees("The damaged store was set aside")
    assert memories(user) == ["Saved"]


def test_a_damaged_store_with_no_backup_starts_afresh_and_saves_what_can_be_read(window, user, hub, server):
    saved = [f"Note {number}" for number in range(3)]
    # Its first look finds nothing to back up, and its next is far off.
    wait_until(lambda: (job := server.resident.scheduler.states().get("backup.scheduled")) and job.finished_at)
    for text in saved:
        user.remember(text, project="shop")
    query(user, "PRAGMA wal_checkpoint(TRUNCATE)")
    data = bytearray(hub.home.database.read_bytes())
    for (page,) in query(user, "SELECT rootpage FROM sqlite_master WHERE name IN ('revision', 'local_value')"):
        data[(page - 1) * 4096 : page * 4096] = b"\xff" * 4096
    (broken := hub.home.root / "broken").write_bytes(data)
    broken.replace(hub.home.database)
    window.open().get_by_role("button", name="Set it aside and start afresh").click()
    window.sees("from the damaged store are in the trash: 3")
    window.sees("started afresh")
    window.lacks("A background job failed")
    window.open("/memories/trash").click("Restore all on this page")
    window.toast("Restored")
    assert sorted(user.recall("note", project="shop")) == saved
    assert [each.read_bytes() for each in hub.home.root.glob("damaged/*/memhub.db")] == [data]
    with pytest.raises(Conflict, match="not damaged"):
        user("backup.start_afresh")


def test_a_repository_that_holds_code_is_a_remote_only_when_insisted_on(window, user, tmp_path):
    address = str(make_repository(tmp_path / "shop"))
    user("settings.set", name="sync.automatic", value=False)
    user("project.init", folder=address)
    window.open("/settings/sync").click("Add a remote…")
    window.field("Git address").fill(address)
    window.click("Add")
    window.sees("holds the code of shop")
    window.get_by_text("If it is refused", exact=True).click()
    window.get_by_label("Use it anyway").check()
    window.click("Add")
    window.sees(address, "#remotes")
