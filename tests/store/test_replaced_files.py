"""A store's files are replaced under the processes that use them, as a sync service or a hasty `cp` does."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from memhub.core.errors import Unavailable
from memhub.store import local
from memhub.store.database import writing
from tests.support.devices import device, memories, query

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="An open file cannot be replaced there")
THEIRS = [f"Theirs {number}" for number in range(10)]


def by_renaming(source, target):
    shutil.copyfile(source, target.with_name("incoming"))
    target.with_name("incoming").replace(target)


either_way = pytest.mark.parametrize("replace", [by_renaming, shutil.copyfile])


def part(hub, suffix):
    return Path(f"{hub.home.database}{suffix}")


def whole_memories(user):
    user.hub.close()
    user("hub.status")
    assert query(user, "PRAGMA integrity_check") == [("ok",)]
    return memories(user)


def kill(server):
    server.process.kill()
    server.process.wait()


@pytest.fixture
def theirs(tmp_path):
    """Another computer's store, closed; and a log that it once had."""
    other = device(tmp_path / "other")
    for text in THEIRS:
        other.remember(text)
    shutil.copyfile(part(other.hub, "-wal"), tmp_path / "their-wal")
    other.hub.close()
    return other.hub.home.database


@pytest.fixture
def server(theirs, user, hub, mcp):
    """An open server, whose last save is in the log alone."""
    user.remember("Early")
    hub.close()
    started = mcp(initialize=False)  # Noting a handshake would take a second connection.
    started.call("remember", text="In the log")
    return started


@either_way
@pytest.mark.parametrize("first", ["server", "newcomer", "exit", "crash"])
def test_the_old_log_never_reaches_the_new_file(user, hub, server, theirs, replace, first):
    replace(theirs, hub.home.database)
    saved = ["By the newcomer"]
    if first == "newcomer":
        user.remember("By the newcomer")
    if first in ("exit", "crash"):
        server.close() if first == "exit" else kill(server)
    else:
        server.call("remember", text="By the server")
        saved.append("By the server")
    user.remember("By the newcomer")
    server.close()
    assert whole_memories(user) == saved + THEIRS
    assert any(b"In the log" in path.read_bytes() for path in hub.home.root.glob("damaged/*/memhub.db-wal"))


@either_way
def test_a_backup_copied_over_the_store_is_the_store(user, hub, server, cli, replace):
    backup = cli.json("backup", "now")["path"]
    server.call("remember", text="Too late")
    replace(backup, hub.home.database)
    assert cli.json("health", "check")["checks"][0]["verdict"] == "ok"
    server.call("remember", text="Afterwards")
    assert whole_memories(user) == ["Afterwards", "Early", "In the log"]


@either_way
def test_an_older_copy_of_the_same_store_is_not_given_the_newer_log(user, hub, server, tmp_path, replace):
    shutil.copyfile(hub.home.database, tmp_path / "older.db")
    for number in range(5):
        user("task.add", title=f"Task {number} " + "word " * 20)
        user.remember(f"Since {number} " + "word " * 2000)
    query(user, "PRAGMA wal_checkpoint(TRUNCATE)")
    server.call("remember", text="In the next log")
    hub.close()
    replace(tmp_path / "older.db", hub.home.database)
    server.call("remember", text="Afterwards")
    assert whole_memories(user) == ["Afterwards", "Early"]


@pytest.mark.parametrize("suffixes", [[""], ["-wal"], ["-shm"], ["", "-wal"], ["", "-wal", "-shm"]])
def test_files_replaced_by_copies_of_themselves_lose_nothing(user, hub, server, suffixes):
    for suffix in suffixes:
        by_renaming(part(hub, suffix), part(hub, suffix))
    server.call("remember", text="Afterwards")
    assert whole_memories(user) == ["Afterwards", "Early", "In the log"]


def test_a_folder_copied_after_a_crash_keeps_its_log(hub, server, tmp_path):
    kill(server)
    copy = device(shutil.copytree(hub.home.root, tmp_path / "copy"))
    assert whole_memories(copy) == ["Early", "In the log"]


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("then", ["saves", "exits"])
def test_whoever_holds_a_log_that_lost_its_name_rescues_it(user, hub, server, tmp_path, is_deleted, then):
    part(hub, "-wal").unlink() if is_deleted else by_renaming(tmp_path / "their-wal", part(hub, "-wal"))
    with pytest.raises(Unavailable, match="another program holds the latest changes"):
        user.remember("Refused")
    server.call("remember", text="Afterwards", project="global") if then == "saves" else server.close()
    user.remember("Afterwards")
    assert whole_memories(user) == ["Afterwards", "Early", "In the log"]


@either_way
def test_another_stores_log_is_not_replayed_after_a_crash(user, hub, server, tmp_path, replace):
    kill(server)
    replace(tmp_path / "their-wal", part(hub, "-wal"))
    assert whole_memories(user) == ["Early"]


def test_a_log_that_is_overwritten_in_place_takes_no_write(user, hub, server, tmp_path):
    shutil.copyfile(tmp_path / "their-wal", part(hub, "-wal"))
    assert "was replaced" in server.failure("remember", text="Refused")
    server.call("remember", text="Afterwards")
    assert whole_memories(user) == ["Afterwards", "Early"]


@either_way
def test_a_transaction_under_way_is_not_committed(theirs, user, hub, replace):
    user.remember("Early")
    with pytest.raises(Unavailable, match="was replaced"), writing():
        local.put("half", "done")
        replace(theirs, hub.home.database)
        user.remember("Nested")
    user.remember("Afterwards")
    assert whole_memories(user) == ["Afterwards", *THEIRS]
    assert local.get("half") is None


@either_way
def test_a_connection_that_is_kept_between_calls_stops_writing(theirs, user, hub, replace):
    user.remember("Early")
    replace(theirs, hub.home.database)
    with pytest.raises(Unavailable, match="was replaced"), writing():
        local.put("late", True)
    assert whole_memories(user) == THEIRS


def test_an_idle_thread_of_the_same_process_does_not_share_the_old_index(theirs, user, hub):
    with ThreadPoolExecutor(1) as idle:
        idle.submit(user.remember, "Early").result()
        shutil.copyfile(theirs, hub.home.database)
        user.remember("Afterwards")
        idle.submit(user.remember, "Also").result()
        idle.submit(hub.close).result()
    assert whole_memories(user) == ["Afterwards", "Also", *THEIRS]


def test_opening_and_closing_side_by_side_is_never_taken_for_a_replacement(user, hub):
    def save(writer):
        for number in range(40):
            user.remember(f"Writer {writer} note {number}")
            hub.close()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(save, range(3)))
    assert len(whole_memories(user)) == 120
    assert not (hub.home.root / "damaged").exists()
