"""Backups when the clock is, or was, ahead or behind."""

import itertools
import time
from datetime import UTC, datetime

import pytest

from memhub.store.backup_files import back_up
from tests.backups.test_recovery import recovered

START = datetime(2030, 3, 6, 12, tzinfo=UTC).timestamp()
wrong_by = pytest.mark.parametrize("days", [365, 20, -365, -21_000])


@pytest.fixture
def on_day(user, monkeypatch):
    """Set the clock, save something and let the app's job run. Returns the backups' names, newest first."""
    numbers = itertools.count()

    def live(day, *, saves=True):
        monkeypatch.setattr(time, "time", lambda: START + day * 86400)
        if saves:
            user.remember(f"Note {next(numbers)}")
        return [backup["name"] for backup in user("backup.scheduled")["backups"]]

    return live


def finding(user):
    return next(check for check in user("health.check")["checks"] if check["name"] == "backup")


@wrong_by
def test_backups_go_on_and_the_last_made_is_the_newest(user, on_day, days):
    on_day(0)
    on_day(days)
    assert on_day(1)[0].startswith("20300307")
    assert on_day(1.5)[0].startswith("20300307")
    assert on_day(2)[0].startswith("20300308")
    assert on_day(3, saves=False)[0].startswith("20300308")
    assert len(recovered(user)) == 5


@wrong_by
def test_recovery_takes_the_last_made_whatever_its_date(user, on_day, days):
    on_day(0)
    on_day(days)
    on_day(1, saves=False)
    assert recovered(user) == ["Note 0", "Note 1"]


def test_backups_of_0_1_0_are_put_in_order_by_what_they_hold(user, hub, on_day):
    for day in (365, 0, -365):
        on_day(day)
    next(hub.home.backups.glob("*order.txt")).unlink()
    assert [name[:4] for name in on_day(1, saves=False)] == ["2029", "2030", "2031"]
    assert len(recovered(user)) == 3


def test_health_sees_changes_since_a_backup_that_is_dated_ahead(user, on_day):
    on_day(365)
    on_day(0, saves=False)
    assert finding(user)["detail"] == "Nothing has changed that is not backed up."
    user.remember("Since")
    assert finding(user)["verdict"] == "warning"
    user("health.fix", name="backup")
    assert finding(user)["detail"] == "Nothing has changed that is not backed up."


def test_a_change_made_with_the_clock_behind_is_a_change(user, on_day):
    on_day(0)
    user("settings.set", name="backup.every_hours", value=0)
    on_day(-365)
    on_day(10, saves=False)
    assert finding(user)["detail"] == "The newest backup is 10 days old."


def test_a_clock_that_stands_still_replaces_no_backup(user, on_day):
    on_day(0)
    assert len({user("backup.now")["name"] for _ in range(3)}) == 3


@wrong_by
def test_a_clock_that_is_wrong_for_a_moment_prunes_nothing(user, hub, on_day, days):
    for day in range(-28, 1):
        before = on_day(day)
        if day in (-27, -10):
            back_up(hub.home, "before-import")
    assert on_day(days, saves=False) == before
    on_day(days)
    made_then = back_up(hub.home, "before-import").stem
    assert on_day(days, saves=False)[2:] == before
    assert user("backup.prune")["backups"] == []
    assert {made_then, *before} <= set(on_day(0.1, saves=False))
    assert made_then in on_day(1)


def test_a_clock_that_keeps_jumping_ahead_prunes_no_recent_precaution(hub, on_day):
    on_day(0)
    precaution = back_up(hub.home, "before-import").stem
    for years in range(1, 6):
        assert precaution in on_day(365 * years)


@wrong_by
def test_misdated_backups_and_old_precautions_go_in_their_turn(hub, on_day, days):
    on_day(0)
    precaution = back_up(hub.home, "before-import").stem
    misdated = on_day(days)[0]
    for day in range(1, 56):
        left = on_day(day)
    assert precaution not in left and misdated not in left
    assert len(left) in (9, 10)


def test_pruning_resumes_after_a_long_time_away(hub, on_day):
    on_day(0)
    precaution = back_up(hub.home, "before-import").stem
    for day in range(100, 130):
        left = on_day(day)
    assert precaution not in left and len(left) in (9, 10)
