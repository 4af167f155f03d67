import os
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import apsw
import pytest

from memhub.core.errors import InvalidInput, NotFound, Refused
from memhub.store import migrations, restore
from memhub.store.sqlite import connect
from tests.support.devices import memories, query
from tests.support.folders import write


def reasons(user):
    return [backup["reason"] for backup in user("backup.list")["backups"]]


def test_a_restore_is_seen_by_an_open_server_and_can_be_undone(user, mcp):
    server = mcp()
    server.call("remember", text="Early")
    backup = user("backup.now")["name"]
    server.call("remember", text="Late")
    cursor = user("activity.since", after=0)["latest"]
    restored = user("backup.restore", name=backup)
    assert "Late" not in server.call("recall", query="late")
    server.call("remember", text="Afterwards")
    assert memories(user) == ["Afterwards", "Early"]
    assert [change["action"] for change in user("activity.since", after=cursor)["changes"]] == ["restored", "saved"]
    user("backup.restore", name=restored["previous"])
    assert memories(user) == ["Early", "Late"]


def test_no_write_falls_between_a_restore_and_the_backup_before_it(user, hub, monkeypatch):
    user.remember("Early")
    backup, back_up = user("backup.now")["name"], restore.back_up

    def while_another_tries_to_write(*arguments):
        with closing(apsw.Connection(str(hub.home.database))) as other, pytest.raises(apsw.BusyError):
            other.execute("BEGIN IMMEDIATE")
        return back_up(*arguments)

    monkeypatch.setattr(restore, "back_up", while_another_tries_to_write)
    assert user("backup.restore", name=backup)["previous"]


def test_a_restore_revives_no_token_and_renews_the_vectors_mark(user):
    user("token.add", name="editor")
    query(user, """INSERT INTO local_value VALUES ('vectors:memory', '["model", "mark"]')""")
    backup = user("backup.now")["name"]
    query(user, "DELETE FROM token")
    user("backup.restore", name=backup)
    assert query(user, "SELECT * FROM token") == []
    assert "mark" not in query(user, "SELECT value FROM local_value WHERE name = 'vectors:memory'")[0][0]


def test_a_restore_starts_nothing_that_was_stopped_since(user):
    user("settings.set", name="dispatch.enabled", value=True)
    user("settings.set", name="profile", value="As it was")
    user("runner.set", name="codex", unrestricted=True)
    user("notification.webhook", url="http://127.0.0.1:9/hook")
    backup = user("backup.now")["name"]
    stopped = {"dispatch.enabled": False, "sync.automatic": False, "paused": True}
    for name, value in (stopped | {"profile": "Changed"}).items():
        user("settings.set", name=name, value=value)
    runners = user("runner.reset", name="codex")["runners"]
    user("notification.webhook", url="off")
    user("backup.restore", name=backup)
    assert {name: user("settings.get", name=name)["value"] for name in stopped} == stopped
    assert (user("runner.list")["runners"], user("notification.status")["host"]) == (runners, None)
    assert user("settings.get", name="profile")["value"] == "As it was"


@pytest.mark.parametrize("project", ["shop", "global"])
@pytest.mark.parametrize(("then", "now"), [("resume", "pause"), ("pause", "resume")])
def test_a_restore_leaves_paused_hooks_as_they_are(user, project, then, now):
    user.remember("Early", project="shop")
    user(f"briefing.{then}", project=project)
    backup = user("backup.now")["name"]
    user(f"briefing.{now}", project=project)
    user("backup.restore", name=backup)
    assert user("hub.status")["hooks_paused_in"] == ([project] if now == "pause" else [])


def test_a_skill_installed_since_the_backup_can_still_be_taken_out_of_tools(user, user_home, tmp_path):
    backup = user("backup.now")["name"]
    skill = write(tmp_path / "pdf/SKILL.md", "---\nname: pdf\ndescription: Read PDFs\n---\nRead it.\n")
    user("skill.install", source=str(skill.parent))
    user("skill.enable", name="pdf", clients="claude-code")
    user("backup.restore", name=backup)
    assert (user_home / ".claude/skills/pdf").exists()
    user("skill.remove", name="pdf")
    assert not (user_home / ".claude/skills/pdf").exists()


@pytest.mark.parametrize(
    ("answer", "shown", "told"),
    [("approve", "expired", "requested"), ("waive", "expired", "requested"), ("reject", "rejected", "rejected")],
)
def test_after_a_restore_a_yes_is_asked_for_again_and_a_no_stands(user, agent, answer, shown, told):
    id = agent("approval.request", text="Deploy")["id"]
    user(f"approval.{answer}", id=id)
    user("backup.restore", name=user("backup.now")["name"])
    assert user("approval.show", id=id)["status"] == shown
    assert agent("approval.request", text="Deploy")["status"] == told


def test_a_call_that_the_user_refused_stays_refused_after_a_restore(user, agent):
    user("policy.add", decision="ask", operation="task.add")
    with pytest.raises(Refused, match="needs the user's approval"):
        agent("task.add", title="Deploy")
    user("approval.reject", id=user("approval.list")["approvals"][0]["id"])
    user("backup.restore", name=user("backup.now")["name"])
    with pytest.raises(Refused, match="did not approve"):
        agent("task.add", title="Deploy")


def test_dispatch_is_off_after_a_lost_store_is_restored(user, hub):
    user("settings.set", name="dispatch.enabled", value=True)
    backup = user("backup.now")["name"]
    hub.close()
    hub.home.database.unlink()
    user("backup.restore", name=backup)
    assert user("settings.get", name="dispatch.enabled")["value"] is False


def test_a_damaged_or_newer_backup_is_refused(user, agent):
    user.remember("Kept")
    cut, newer = user("backup.now"), user("backup.now")
    os.truncate(cut["path"], cut["bytes"] // 2)
    with closing(connect(newer["path"])) as copy:
        copy.execute(f"PRAGMA user_version = {len(migrations.STEPS) + 1}")
    assert [bool(each["fault"]) for each in user("backup.verify")["backups"]] == [True, True]
    with pytest.raises(InvalidInput, match="damaged"):
        user("backup.restore", name=cut["name"])
    with pytest.raises(Refused, match="newer"):
        user("backup.restore", name=newer["name"])
    with pytest.raises(Refused, match="person"):
        agent("backup.restore")
    assert memories(user) == ["Kept"]


def test_a_mistyped_path_is_not_answered_with_backups_names(user, tmp_path):
    name = user("backup.now")["name"]
    with pytest.raises(NotFound, match=name):
        user("backup.restore", name=name[:-1])
    with pytest.raises(NotFound) as refused:
        user("backup.restore", name=str(tmp_path / "copy.db"))
    assert name not in str(refused.value)


def test_the_schedule_backs_up_only_when_due_and_changed(user):
    user("backup.scheduled")
    assert reasons(user) == []
    user.remember("One")
    user("backup.scheduled")
    user.remember("Two")
    user("backup.scheduled")
    assert reasons(user) == ["scheduled"]


@pytest.mark.parametrize("operation", ["backup.scheduled", "backup.list", "backup.verify", "health.check"])
def test_files_that_another_process_prunes_or_finishes_meanwhile_are_no_failure(user, hub, monkeypatch, operation):
    user.remember("One")
    kept, glob = user("backup.now")["name"], Path.glob
    gone = {"*.db": "20200101T000000.000Z-scheduled.db", "*.partial*": "20200101T000000.000Z-manual.abc.partial"}

    def with_one_that_has_gone(folder, pattern):
        return [*glob(folder, pattern), *([folder / gone[pattern]] if folder == hub.home.backups else [])]

    monkeypatch.setattr(Path, "glob", with_one_that_has_gone)
    assert "20200101" not in str(user(operation))
    assert kept in [backup["name"] for backup in user("backup.list")["backups"]]


def test_retention(user, hub):
    folder = hub.home.folder("backups")
    for days in range(60):
        moment = datetime.now(UTC) - timedelta(days=days)
        for reason in ("scheduled", "before-import", *["manual"] * (days == 59)):
            (folder / f"{moment:%Y%m%dT%H%M%S}.000Z-{reason}.db").touch()
    (folder / "mine.db").touch()
    doomed = user("backup.prune")["backups"]
    assert len(reasons(user)) == 121
    assert user("backup.prune", apply=True)["backups"] == doomed
    left = reasons(user)
    assert (left.count("before-import"), left.count("manual"), len(left)) == (20, 1, 121 - len(doomed))
    assert left.count("scheduled") in (9, 10)  # Seven days reach into one or two of the four weeks.
    assert (folder / "mine.db").exists()
