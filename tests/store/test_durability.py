"""No acknowledged write is lost, whoever else is writing and whatever goes wrong."""

import random
import stat
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from memhub.core.errors import Unavailable
from memhub.core.paths import default_home
from memhub.store import database
from memhub.store.backup_files import back_up
from memhub.store.sqlite import connect

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and limits")


def test_eight_processes_write_to_a_new_store_while_three_are_killed(mcp, hub, user):
    servers = [mcp(f"writer-{number}") for number in range(8)]
    assert not hub.home.database.exists()
    start = threading.Barrier(len(servers))

    def write(number):
        server, chance, acknowledged = servers[number], random.Random(number), []
        killed_at = chance.randrange(5, 95) if number < 3 else None
        start.wait()
        with suppress(*((EOFError, BrokenPipeError) if killed_at else ())):
            for count in range(100):
                if count == killed_at:
                    threading.Timer(chance.uniform(0, 0.004), server.process.kill).start()
                text = f"Writer {number} note {count}"
                server.call("remember", text=text, project="shop")
                acknowledged.append(text)
        return acknowledged

    with ThreadPoolExecutor(len(servers)) as pool:
        acknowledged = list(pool.map(write, range(len(servers))))

    assert [len(texts) for texts in acknowledged[3:]] == [100] * 5
    assert all(server.process.wait() != 0 for server in servers[:3])
    stored = [memory["text"] for memory in user("memory.list", limit=1000)["memories"]]
    assert len(stored) == len(set(stored))
    assert {text for texts in acknowledged for text in texts} <= set(stored)
    assert len(user("project.list")["projects"]) == 1
    assert database.sql("PRAGMA integrity_check").fetchall() == [("ok",)]
    for table in ("memory_document", "activity WHERE record_type = 'memory'", "revision WHERE record_type = 'memory'"):
        assert database.sql(f"SELECT count(*) FROM {table}").fetchone() == (len(stored),)


def test_while_another_holds_the_lock_search_works_and_saving_waits_or_says_so(user, hub, monkeypatch):
    user.remember("Use UTC")
    with closing(connect(hub.home.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert user.recall("UTC") == ["Use UTC"]
        with monkeypatch.context() as patch, pytest.raises(Unavailable, match="locked"):
            patch.setattr(database, "LOCK_WAIT_SECONDS", 0.1)
            user.remember("Refused")
        releaser = threading.Timer(0.3, other.execute, ["ROLLBACK"])
        releaser.start()
        user.remember("Waited")
        releaser.join()
    assert user.recall("") == ["Waited", "Use UTC"]


def test_a_full_store_refuses_clearly_and_recovers(user):
    user.remember("Before")
    database.sql("PRAGMA max_page_count = 1")
    with pytest.raises(Unavailable, match="disk is full"):
        user.remember("word " * 10_000)
    assert user.recall("") == ["Before"]
    database.sql("PRAGMA max_page_count = 100000")
    user.remember("After")
    assert user.recall("") == ["After", "Before"]


@posix_only
def test_the_server_keeps_answering_when_the_disk_refuses_writes(mcp, user):
    import resource

    user.remember("Before")
    server = mcp(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000)))
    results = [server.result("remember", text=f"Note {number} " + "word " * 12_000) for number in range(6)]
    assert results[-1]["isError"]
    assert "Free some space" in results[-1]["content"][0]["text"]
    assert "Before" in server.call("recall", query="before")
    assert user("memory.stats")["current"] == 1 + sum(not result["isError"] for result in results)


def test_a_file_that_is_no_store_is_named_and_left_alone(cli, hub):
    hub.home.create()
    hub.home.database.write_bytes(b"my notes, not a database" * 100)
    failed = cli("remember", "x", check=False)
    assert (failed.returncode, "damaged" in failed.stderr) == (1, True)
    assert hub.home.database.read_bytes() == b"my notes, not a database" * 100


def test_a_backup_of_an_open_store_holds_the_newest_write(user, hub):
    user.remember("Newest")
    with closing(connect(back_up(hub.home, "test"))) as copy:
        assert copy.execute("SELECT text FROM memory").fetchall() == [("Newest",)]


@posix_only
def test_the_data_is_the_owners_alone(user, hub):
    user.remember("Private")
    back_up(hub.home, "test")
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (hub.home.root, *hub.home.root.rglob("*"))} == {0}


def test_on_windows_the_data_is_outside_appdata(user_home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert default_home() == user_home / ".memhub"


def test_the_store_is_opened_by_an_sqlite_without_the_wal_reset_bug(user):
    user.remember("Use UTC")
    assert tuple(map(int, database.sql("SELECT sqlite_version()").get.split("."))) >= (3, 51, 3)
