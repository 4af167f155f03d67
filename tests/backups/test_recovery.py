"""Which backup takes a damaged store's place."""

import os
import shutil

import pytest

from memhub.core.errors import NotFound
from memhub.store.backup_files import back_up
from tests.support.devices import memories


def saved(user, text):
    user.remember(text)
    return user("backup.now")


def damage(user):
    user.hub.close()
    user.hub.home.database.write_bytes(b"not a database" * 1000)


def recovered(user):
    damage(user)
    assert user("health.fix", name="integrity")["ok"]
    return memories(user)


def test_what_a_restore_rejected_is_not_recovered(user, hub):
    good = saved(user, "Good")
    saved(user, "Regretted")
    user("backup.scheduled")
    back_up(hub.home, "before-import")
    user("backup.restore", name=good["name"])
    assert recovered(user) == ["Good"]
    assert recovered(user) == ["Good"]


def test_a_backup_made_after_the_restore_is_best_and_the_restored_one_next(user):
    good = saved(user, "Good")
    saved(user, "Regretted")
    user("backup.restore", name=good["path"])
    later = saved(user, "Later")
    assert recovered(user) == ["Good", "Later"]
    os.truncate(later["path"], 5000)
    assert recovered(user) == ["Good"]


def test_deleting_the_backup_before_a_restore_leaves_the_rest_rejected(user):
    saved(user, "First")
    good = saved(user, "Good")
    saved(user, "Regretted")
    user("backup.delete", name=user("backup.restore", name=good["name"])["previous"])
    user("backup.delete", name=good["name"])
    assert recovered(user) == ["First"]


def test_undoing_a_restore_accepts_again_what_it_rejected(user):
    early = saved(user, "Early")
    saved(user, "Middle")
    user.remember("Late")
    previous = user("backup.restore", name=early["name"])["previous"]
    saved(user, "Stray")
    user("backup.restore", name=previous)
    assert recovered(user) == ["Early", "Late", "Middle"]
    user("backup.delete", name=previous)
    assert recovered(user) == ["Early", "Middle"]


def test_a_restore_from_a_file_elsewhere_is_what_is_recovered(user, tmp_path):
    elsewhere = shutil.move(saved(user, "Good")["path"], tmp_path / "usb.db")
    saved(user, "Regretted")
    user("backup.restore", name=str(elsewhere))
    elsewhere.unlink()
    assert recovered(user) == ["Good"]


def test_with_only_rejected_backups_left_the_user_chooses(user):
    good = saved(user, "Good")
    user.remember("Regretted")
    previous = user("backup.restore", name=good["name"])["previous"]
    user("backup.delete", name=good["name"])
    damage(user)
    finding = user("health.check")["checks"][0]
    assert (finding["fix"], "a restore has replaced" in finding["detail"]) == (
        f"memhub backup restore {previous}",
        True,
    )
    with pytest.raises(NotFound, match=previous):
        user("backup.restore")
    user("backup.restore", name=previous)
    assert memories(user) == ["Good", "Regretted"]


def test_a_rejected_backup_does_not_put_off_the_next(user):
    good = saved(user, "Good")
    user.remember("Regretted")
    user("backup.scheduled")
    user("backup.restore", name=good["name"])
    user.remember("Later")
    user("backup.scheduled")
    assert recovered(user) == ["Good", "Later"]


def test_the_backup_before_a_restore_by_0_1_0_is_not_recovered(user, hub):
    good = saved(user, "Good")
    user.remember("Regretted")
    user("backup.restore", name=good["name"])
    next(hub.home.backups.glob("*order.txt")).unlink()
    assert recovered(user) == ["Good"]
