"""Finding tasks and messages by any part of their text, through the index of trigrams."""

import random
from contextlib import closing

import pytest

from memhub.search import substring
from memhub.store.database import sql
from memhub.store.sqlite import connect
from tests.support.devices import bare_repository, device, query, sync

# FTS5 stores a term without the start that it shares with the one before, and no other term starts as these do.
SECRET = "龘靐齉爩"


def messages(user, words):
    return [message["text"] for message in user("message.list", query=words, limit=100)["messages"]]


def tasks(user, words):
    return [task["title"] for task in user("task.list", query=words)["tasks"]]


def traces(user):
    files = user.hub.home.root.glob("memhub.db*")
    return [path.name for path in files if SECRET[1:3].encode() in path.read_bytes()]


@pytest.mark.parametrize("most", [2, 2000])
def test_the_index_finds_exactly_what_reading_every_row_finds(user, monkeypatch, most):
    monkeypatch.setattr(substring, "_MAX_CANDIDATES", most)
    monkeypatch.setattr(substring, "_MAX_ENDINGS", most)
    chance = random.Random(1)
    words = [
        "Cache",
        "КЭШ",
        "缓存",
        "清理缓存",
        "Straße",
        "ΟΔΟΣ",
        "οδος",
        "ıİiI",
        'a"b',
        "50%",
        "x_y",
        "*[a]",
        "NOT",
        "🙂",
    ]
    for _ in range(40):
        user("message.send", text=" ".join(chance.sample(words, 3)))
    parts = sorted({word[start:end] for word in words for start in range(3) for end in (start + 1, start + 2, None)})
    asked = [case(part) for part in parts for case in (str, str.upper, str.lower)]
    for text in [*asked, *(" ".join(chance.sample(asked, 2)) for _ in range(100))]:
        indexed, scanned = (
            sql(f"SELECT seq FROM message WHERE {condition} ORDER BY seq", *values).fetchall()
            for condition, values in (substring.holding_words(["text"], text, table) for table in ("message", None))
        )
        assert indexed == scanned, text
    assert messages(user, "кэш") and messages(user, "存") and not messages(user, "存缓")


def test_sqlite_folds_every_letter_that_the_index_is_trusted_with():
    letters = [chr(code) for code in range(1, 0x20000) if not 0xD800 <= code < 0xE000]
    trusted = [letter for letter in letters if substring._is_indexed_as_is(letter)]
    pairs = [(letter, case) for letter in trusted for case in substring._cases(letter)]
    with closing(connect(":memory:")) as store:
        store.execute("CREATE VIRTUAL TABLE t USING fts5 (text, tokenize = trigram)")
        store.execute("CREATE VIRTUAL TABLE terms USING fts5vocab (t, instance)")
        store.execute("INSERT INTO t VALUES (?)", ["".join(case for _, case in pairs) + "  "])
        stored = [term[0] for (term,) in store.execute("SELECT term FROM terms ORDER BY offset")]
    assert [pair for pair, term in zip(pairs, stored, strict=True) if term != pair[0].lower()] == []


def test_the_index_follows_edits_and_sync(user, tmp_path):
    remote = bare_repository(tmp_path / "remote.git")
    user("sync.add", remote=remote)
    other = device(tmp_path / "other", remote)
    id = user("task.add", title="Rotate keys")["id"]
    sync(user, other)
    user("task.edit", id=id, title="Renew certificates", details="Before Friday")
    sync(user, other)
    for each in (user, other):
        assert tasks(each, "rotate") == []
        assert tasks(each, "friday certif") == tasks(each, id[:6]) == ["Renew certificates"]
        query(each, "INSERT INTO task_trigrams (task_trigrams, rank) VALUES ('integrity-check', 1)")


def test_a_deleted_message_leaves_no_trigram_on_any_device(user, tmp_path):
    remote = bare_repository(tmp_path / "remote.git")
    user("sync.add", remote=remote)
    other = device(tmp_path / "other", remote)
    user("message.send", text="This one stays")
    id = user("message.send", text=SECRET)["id"]
    sync(user, other)
    assert messages(other, SECRET) and traces(other)
    user("message.delete", id=id)
    assert traces(user) == []
    sync(user, other)
    assert traces(other) == []


def test_a_purged_task_leaves_no_trigram_of_any_title_that_it_had(user):
    id = user("task.add", title=SECRET)["id"]
    user("task.edit", id=id, title="Renamed")
    user("task.cancel", id=id)
    user("task.purge", id=id, confirm="Renamed")
    assert traces(user) == []


def test_an_undone_import_leaves_no_trigram(user, tmp_path):
    other = device(tmp_path / "other")
    other("message.send", text=SECRET)
    imported = user("data.import", path=other("data.export", path=str(tmp_path))["path"])
    assert messages(user, SECRET) == [SECRET]
    user("data.undo_import", id=imported["id"])
    assert traces(user) == []


@pytest.mark.parametrize("table", ["task", "message"])
def test_health_notices_a_lost_index_and_rebuilds_it(user, table):
    user("task.add", title="Rotate keys")
    user("message.send", text="Keys rotated")
    query(user, f"INSERT INTO {table}_trigrams ({table}_trigrams) VALUES ('delete-all')")
    assert user("health.check")["checks"][1]["verdict"] == "warning"
    assert user("health.fix", name="index")["checks"][1]["verdict"] == "ok"
    assert tasks(user, "keys") + messages(user, "keys") == ["Rotate keys", "Keys rotated"]
