"""`history.db`. It is a file of its own, so that indexing never holds the memories' write lock."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import apsw

from memhub.core.errors import Refused, Unavailable
from memhub.core.paths import Home
from memhub.store import local
from memhub.store.sqlite import connect, transaction

_SWITCH = "history:on"
# An event's number is its conversation's, shifted by this, plus its place there. A posting then names both.
EVENT_BITS = 24

# Applied in order, as the store's are. A released step never changes.
_STEPS = (
    """
CREATE TABLE file (
    path TEXT PRIMARY KEY,
    client TEXT NOT NULL,
    stamp TEXT NOT NULL,
    problem TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE source (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,
    part TEXT NOT NULL,
    stamp TEXT NOT NULL DEFAULT '',
    state TEXT NOT NULL DEFAULT '{}',
    conversation INTEGER,
    is_left_out INTEGER NOT NULL DEFAULT 0,
    is_subagent INTEGER NOT NULL DEFAULT 0,
    skipped INTEGER NOT NULL DEFAULT 0,
    UNIQUE (path, part)
);
CREATE INDEX source_by_conversation ON source (conversation);
CREATE TABLE place (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    folder TEXT NOT NULL,
    root TEXT NOT NULL,
    remote TEXT NOT NULL,
    birth TEXT NOT NULL,
    UNIQUE (folder, root, remote, birth)
);
CREATE TABLE conversation (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    client TEXT NOT NULL,
    session TEXT NOT NULL,
    place INTEGER NOT NULL,
    branch TEXT NOT NULL DEFAULT '',
    title TEXT NOT NULL DEFAULT '',
    ending TEXT NOT NULL DEFAULT '',
    started_at TEXT NOT NULL DEFAULT '',
    updated_at TEXT NOT NULL DEFAULT '',
    turns INTEGER NOT NULL DEFAULT 0,
    documents INTEGER NOT NULL DEFAULT 0,
    terms INTEGER NOT NULL DEFAULT 0,
    gone_at TEXT,
    announced_at TEXT NOT NULL DEFAULT ''
);
CREATE INDEX conversation_by_time ON conversation (updated_at);
CREATE TABLE event (
    seq INTEGER PRIMARY KEY,
    key INTEGER NOT NULL,
    source INTEGER NOT NULL,
    kind TEXT NOT NULL,
    at TEXT NOT NULL,
    is_subagent INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    terms INTEGER NOT NULL,
    status INTEGER,
    signature INTEGER,
    error TEXT NOT NULL DEFAULT '',
    text TEXT NOT NULL
);
CREATE INDEX event_by_key ON event (key);
CREATE INDEX event_by_signature ON event (signature) WHERE signature IS NOT NULL;
CREATE VIRTUAL TABLE postings USING fts5 (
    terms, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '+#.@'"
);
INSERT INTO postings (postings, rank) VALUES ('automerge', 12);
CREATE TABLE unencoded (seq INTEGER PRIMARY KEY, urgency TEXT NOT NULL);
CREATE INDEX unencoded_by_urgency ON unencoded (urgency);
CREATE TABLE vector (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    seq INTEGER NOT NULL UNIQUE,
    place INTEGER NOT NULL,
    lasting REAL NOT NULL,
    mean BLOB NOT NULL
);
CREATE INDEX vector_lasting ON vector (lasting) WHERE lasting > 0.5;
CREATE TABLE encoding (model TEXT NOT NULL, mark TEXT NOT NULL);
CREATE TRIGGER event_deleted AFTER DELETE ON event BEGIN
    DELETE FROM postings WHERE rowid = old.seq AND old.terms;
    DELETE FROM unencoded WHERE seq = old.seq;
    DELETE FROM vector WHERE seq = old.seq;
END;
""",
)


def is_on() -> bool:
    return bool(local.get(_SWITCH, False))


def switch(*, on: bool) -> None:
    """Under the store's write lock. It is no setting, since switching it off must also delete the index."""
    local.put(_SWITCH, on)


def path_in(home: Home) -> Path:
    return home.root / "history.db"


def rows(index: apsw.Connection, statement: str, *values: Any) -> list[Any]:
    return index.execute(statement, values).fetchall()


def span_of(conversation: int) -> tuple[int, int]:
    """The first and last number that its events may have."""
    return conversation << EVENT_BITS, ((conversation + 1) << EVENT_BITS) - 1


@contextmanager
def opened(home: Home) -> Iterator[apsw.Connection]:
    if not is_on():
        raise Refused("History is off. The user can turn it on under History, or with: memhub history enable")
    path = path_in(home)
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    try:
        with closing(connect(path)) as index:
            index.execute(
                "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; "
                "PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 4000"
            ).fetchall()
            if index.pragma("user_version") != len(_STEPS):
                _upgrade(index)
            yield index
    except (apsw.CorruptError, apsw.NotADBError):
        raise Unavailable("{path} is damaged. Turn History off and on, and it is read afresh.", path=path) from None
    except apsw.BusyError:
        raise Unavailable("Another program has locked {path}. Try again, or close that program.", path=path) from None


def scrub(index: apsw.Connection) -> None:
    """Leave no trace of what was deleted, in the postings or in the write-ahead log."""
    with transaction(index):
        index.execute("DELETE FROM place WHERE seq NOT IN (SELECT place FROM conversation)")
        index.execute("INSERT INTO postings (postings) VALUES ('optimize')")
    index.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()


def delete(home: Home) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path_in(home)}{suffix}").unlink(missing_ok=True)


def _upgrade(index: apsw.Connection) -> None:
    index.pragma("journal_mode", "WAL")
    with transaction(index):
        applied = index.pragma("user_version")
        if applied > len(_STEPS):
            raise Refused("A newer MemHub has upgraded the index of History. Update MemHub.")
        for step in _STEPS[applied:]:
            index.execute(step).fetchall()
        index.pragma("user_version", len(_STEPS))
