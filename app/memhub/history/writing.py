"""Putting one source's events into the index, masked and cut to size."""

import re
import zlib
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import apsw

from memhub.core.ids import derived_id
from memhub.core.inputs import UNSTORABLE
from memhub.core.prompts import has_subject
from memhub.core.redaction import mask_secrets
from memhub.core.terms import document_terms
from memhub.history import failures
from memhub.history.database import rows, span_of
from memhub.history.left_out import LeftOut
from memhub.history.places import Place
from memhub.history.readers.events import About, Event, Item, Outcome, Rewound

_TALK, _SEARCHED = ("user", "answer"), ("user", "answer", "command", "edit")
_LONGEST_TALK, _LONGEST_OTHER, _TITLE_LENGTH = 12_000, 400, 200
# Masked with the text that is kept, so that a secret which straddles the cut is still known for one.
_MARGIN = 2000
_MOST_READS = 8
_HERE_DOCUMENT = re.compile(r"(<<-? ?['\"]?\w+[^\n]*|@['\"])\n.*", re.DOTALL)


def conversation_id(client: str, session: str) -> str:
    return derived_id("conversation", client, session)


class Writer:
    """Use it inside a transaction of the index, and call `finish` before each commit."""

    def __init__(self, index: apsw.Connection, client: str, source: int, left_out: LeftOut, modified: str) -> None:
        """`modified` is the time of events that have none of their own."""
        self._index, self._client, self._source, self._left_out, self._modified = (
            index,
            client,
            source,
            left_out,
            modified,
        )
        row = self._one("SELECT conversation, is_left_out, is_subagent FROM source WHERE seq = ?", source)
        self.conversation: int | None = row[0]
        self.is_left_out, self._is_subagent = bool(row[1]), bool(row[2])
        self._about: About | None = None
        known: tuple[str, int] = self._one("SELECT id, place FROM conversation WHERE seq = ?", row[0]) or ("", 0)
        self._id, self._place = known
        self._keys: set[int] = set()
        self._has_changed = False
        # Until `finish`: FTS5 writes out what it holds whenever another statement comes between two of its own.
        self._postings: dict[int, str] = {}
        self._last_seq: int | None = None
        # Of the files that were read only the latest are kept, so these wait too.
        self._reads: dict[str, Event] = {}

    def write(self, items: Iterable[Item]) -> None:
        for item in items:
            if isinstance(item, About):
                if item != self._about:
                    self._begin(item)
            elif self.conversation is None:
                continue
            elif isinstance(item, Event) and item.kind == "read":
                self._reads |= {} if self._is_subagent else {item.key: item}
            elif isinstance(item, Event):
                self._put(item)
            elif isinstance(item, Outcome):
                self._settle(item)
            else:
                self._rewind(item)

    def clear(self, *, but_written: bool = False) -> None:
        """Drop the source's events; with `but_written`, those that this pass did not meet."""
        rows = self._events("seq, key", "source = ?", self._source).fetchall()
        gone = [(seq,) for seq, key in rows if not (but_written and key in self._keys)]
        self._index.executemany("DELETE FROM event WHERE seq = ?", gone)
        self._has_changed |= bool(gone)

    def finish(self) -> None:
        self._index.execute(
            "UPDATE source SET conversation = ?, is_left_out = ?, is_subagent = ? WHERE seq = ?",
            (self.conversation, self.is_left_out, self._is_subagent, self._source),
        )
        self._keep_latest_reads()
        if self._has_changed:
            self._sum_up()
        if self._postings:
            kept = {seq for (seq,) in self._events("seq", "seq >= ?", min(self._postings))}
            postings = sorted(each for each in self._postings.items() if each[0] in kept)
            self._index.executemany("INSERT OR REPLACE INTO postings (rowid, terms) VALUES (?, ?)", postings)
        self._has_changed, self._postings, self._last_seq = False, {}, None

    def _keep_latest_reads(self) -> None:
        if self._reads and self.conversation:
            for event in list(self._reads.values())[-_MOST_READS:]:
                self._put(event)
            older = self._events("seq", "kind = 'read' ORDER BY at DESC, seq DESC LIMIT -1 OFFSET ?", _MOST_READS)
            self._index.executemany("DELETE FROM event WHERE seq = ?", older.fetchall())
        self._reads = {}

    def _begin(self, about: About) -> None:
        self._about, self._is_subagent, self._last_seq = about, about.is_subagent, None
        if self.is_left_out:
            return
        session, folder = _storable(about.session)[:200], _storable(about.folder)[:1000]
        self._id = conversation_id(self._client, session)
        found = self._one(
            "SELECT conversation.seq, place, folder FROM conversation JOIN place ON place.seq = place WHERE id = ?",
            self._id,
        )
        if found and (found[2] or not folder):  # It stays where it began, wherever a command has gone since.
            self.conversation, self._place = found[:2]
        else:
            self._settle_in(session, Place.of(folder), found and found[0])
        if about.branch and self.conversation and not about.is_subagent:
            branch = _kept(about.branch, _LONGEST_OTHER)
            self._index.execute("UPDATE conversation SET branch = ? WHERE seq = ?", (branch, self.conversation))

    def _settle_in(self, session: str, place: Place, known: int | None) -> None:
        if self._id in self._left_out.conversations or self._left_out.covers(place):
            drop(self._index, [known] if known else [])
            self.conversation, self.is_left_out = None, True
            return
        (self._place,) = self._one(
            "INSERT INTO place (folder, root, remote, birth) VALUES (?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET root = root RETURNING seq",
            *(place.folder, place.root, place.remote, place.birth),
        )
        (self.conversation,) = self._one(
            "INSERT INTO conversation (id, client, session, place) VALUES (?1, ?2, ?3, ?4) "
            "ON CONFLICT DO UPDATE SET place = ?4 RETURNING seq",
            *(self._id, self._client, session, self._place),
        )
        for seq, text, error in self._events(
            "seq, text, error", "terms"
        ).fetchall():  # Read before its folder was known.
            self._post(seq, f"{text}\n{error}")
            self._index.execute("UPDATE vector SET place = ? WHERE seq = ?", (self._place, seq))

    def _put(self, event: Event) -> None:
        if self._is_subagent and event.kind not in (
            "answer",
            "command",
            "edit",
            "read",
        ):  # Its prompts are not the user's.
            return
        key, digest = (
            self._key(event.key, is_forkable=event.is_forkable),
            zlib.crc32(event.text.encode(errors="replace")),
        )
        self._keys.add(key)
        first, last = span_of(self.conversation or 0)
        same = rows(self._index, "SELECT seq, digest, at FROM event WHERE key = ?", key)
        own = next((row for row in same if first <= row[0] <= last), None)
        if own and own[1] == digest:
            return
        if own:
            self._index.execute("DELETE FROM event WHERE seq = ?", own[:1])
        else:
            self._last_seq = (self._last_seq or self._events("max(seq)", "1").get or first) + 1
        seq = own[0] if own else self._last_seq or 0
        text = _HERE_DOCUMENT.sub(r"\1 …", event.text[: 2 * _MARGIN]) if event.kind == "command" else event.text
        text = _kept(text, _LONGEST_TALK if event.kind in _TALK else _LONGEST_OTHER)
        at = event.at or (own[2] if own else self._modified)
        # What a fork copied is found in the conversation that it came from.
        terms = self._post(seq, text) if event.kind in _SEARCHED and len(same) == bool(own) else 0
        self._index.execute(
            "INSERT INTO event (seq, key, source, kind, at, is_subagent, digest, terms, text) VALUES "
            "(?,?,?,?,?,?,?,?,?)",
            (seq, key, self._source, event.kind, at, self._is_subagent, digest, terms, text),
        )
        if terms and event.kind in _TALK:
            self._index.execute("INSERT INTO unencoded VALUES (?, ?)", (seq, urgency(event.kind, at)))
        self._has_changed = True

    def _settle(self, outcome: Outcome) -> None:
        if outcome.key in self._reads:
            return
        found = self._one("SELECT seq, kind, text, status FROM event WHERE key = ?", self._key(outcome.key))
        if found is None or found[3] is not None:
            return
        seq, kind, text, _ = found
        self._index.execute("UPDATE event SET status = ? WHERE seq = ?", (outcome.status, seq))
        if outcome.status and kind == "command":
            error = _storable(failures.gist(outcome.output))
            self._index.execute(
                "UPDATE event SET error = ?, signature = ?, terms = ? WHERE seq = ?",
                (error, failures.signature(error), self._post(seq, f"{text}\n{error}"), seq),
            )
        self._has_changed = True

    def _rewind(self, rewound: Rewound) -> None:
        if found := self._one("SELECT seq FROM event WHERE key = ?", self._key(rewound.key)):
            last = span_of(self.conversation or 0)[1]
            self._index.execute(
                "DELETE FROM event WHERE seq BETWEEN ? AND ? AND source = ?", (found[0], last, self._source)
            )
            self._has_changed = True

    def _post(self, seq: int, text: str) -> int:
        """Returns how many terms it has."""
        if terms := document_terms(text):
            self._postings[seq] = " ".join((*dict.fromkeys(terms), f"@{self._place}"))
        return len(terms)

    def _sum_up(self) -> None:
        totals = "min(at), max(at), total(kind = 'user'), total(terms > 0), total(terms)"
        started_at, updated_at, *counts = self._events(totals, "kind != 'compacted'").fetchone()
        turns = self._events("text", "kind = 'user' ORDER BY at, seq LIMIT 5").fetchall()
        title = next((text for (text,) in turns if has_subject(text[:500])), turns[0][0] if turns else "")
        last = self._events(
            "kind, text",
            "NOT is_subagent AND kind != 'compacted' ORDER BY at DESC, kind != 'read' DESC, seq DESC LIMIT 1",
        )
        kind, text = next(iter(last.fetchall()), ("", ""))
        self._index.execute(
            "UPDATE conversation SET title = ?, ending = ?, started_at = ?, updated_at = ?, turns = ?, documents = ?, "
            "terms = ?, gone_at = NULL WHERE seq = ?",
            (
                " ".join(title[: 2 * _TITLE_LENGTH].split())[:_TITLE_LENGTH],
                text if kind == "ended" else "answered" if kind == "answer" else "unfinished",
                *(started_at or "", updated_at or "", *counts, self.conversation),
            ),
        )

    def _key(self, key: str, *, is_forkable: bool = False) -> int:
        whole = f"{self._client if is_forkable else self._id}\n{key}".encode(errors="replace")
        return int.from_bytes(blake2b(whole, digest_size=8).digest(), signed=True)

    def _events(self, columns: str, condition: str, *values: Any) -> Any:
        query = f"SELECT {columns} FROM event WHERE seq BETWEEN ? AND ? AND {condition}"
        return self._index.execute(query, (*span_of(self.conversation or 0), *values))

    def _one(self, statement: str, *values: Any) -> Any:
        return next(iter(rows(self._index, statement, *values)), None)


def urgency(kind: str, at: str) -> str:
    """The user's words are encoded before the answers, and the newest first."""
    return f"{int(kind == 'user')}{at[:10]}"


def drop(index: apsw.Connection, conversations: Iterable[int]) -> None:
    """Their sources are then passed over, until `allow` has them read again."""
    for seq in conversations:
        index.execute("DELETE FROM event WHERE seq BETWEEN ? AND ?", span_of(seq))
        index.execute("DELETE FROM conversation WHERE seq = ?", (seq,))
        index.execute(
            "UPDATE source SET conversation = NULL, is_left_out = 1, state = '{}' WHERE conversation = ?", (seq,)
        )


def _kept(text: str, length: int) -> str:
    """Around a pasted log, what matters is at one end or the other."""
    if len(text) > length + 2 * _MARGIN:
        text = f"{text[: length * 3 // 4 + _MARGIN]}\n{text[-(length // 4 + _MARGIN) :]}"
    text = mask_secrets(_storable(text))[0]
    return text if len(text) <= length else f"{text[: length * 3 // 4]} … {text[-(length // 4) :]}"


def _storable(text: str) -> str:
    return UNSTORABLE.sub(" ", text)
