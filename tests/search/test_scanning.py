"""Finding tasks and messages by any part of their text, through the index of trigrams."""

import random

import pytest

from memhub.core.languages import folded
from memhub.search import substring
from memhub.store.database import sql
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
        condition, values = substring.holding_words("message", text)
        indexed = [seq for (seq,) in sql(f"SELECT seq FROM message WHERE {condition} ORDER BY seq", *values)]
        rows, roots = sql("SELECT seq, text FROM message ORDER BY seq"), substring.roots_of(text)
        assert indexed == [seq for seq, held in rows if all(root in folded(held) for root in roots)], text
    assert messages(user, "кэш") and messages(user, "存") and not messages(user, "存缓")


@pytest.mark.parametrize(
    ("asked", "stored"),
    [
        ("цена", "Цены хранятся в копейках"),
        ("новый", "Нового клиента нет"),
        ("STRASSE", "Die Straße fehlt"),
        ("istanbul", "İstanbul ofisi"),
        ("cafe\u0301", "Café menu"),
        ("ＡＰＩ", "The api is slow"),
        ("οδός", "ΟΔΟΣ"),
        ("policies", "One policy for all"),
        ("Haus", "Die Häuser sind nicht im Index"),
        ("migración", "Las migraciones se ejecutan antes del despliegue"),
    ],
)
def test_words_are_found_in_any_case_accent_and_inflection(user, asked, stored):
    for text in (stored, "Something else"):
        user.remember(text)
        user("task.add", title=text)
        user("message.send", text=text)
    assert user.recall(asked) == tasks(user, asked) == messages(user, asked) == [stored]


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
