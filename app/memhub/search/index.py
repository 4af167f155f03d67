"""The keyword index: FTS5 postings, kept apart for each partition. The tables call a partition a shelf.

A partition is a group of documents, such as a project's. Each term is stored as `term@partition`, so that a search
reads only its own partitions' postings and weighs a word by how rare it is there.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memhub.core.terms import document_terms
from memhub.store.database import sql

_MOST_PARTITIONS_NAMED = 40


@dataclass(frozen=True)
class Partitions:
    """The partitions that one search covers."""

    numbers: tuple[int, ...]
    is_all: bool
    documents: int
    average_length: float


class KeywordIndex:
    """The tables `<name>_shelf`, `_document`, `_postings` and `_vocabulary`."""

    def __init__(self, name: str) -> None:
        self.name = name

    def put(self, seq: int, partition_name: str, text: str) -> None:
        self.remove(seq)
        terms = document_terms(text)
        (partition,) = sql(
            f"INSERT INTO {self.name}_shelf (name, documents, terms) VALUES (?1, 1, ?2) ON CONFLICT (name) "
            "DO UPDATE SET documents = documents + 1, terms = terms + ?2 RETURNING number",
            partition_name,
            len(terms),
        ).fetchall()[0]
        sql(f"INSERT INTO {self.name}_document VALUES (?, ?, ?)", seq, partition, " ".join(terms))
        sql(f"INSERT INTO {self.name}_postings (rowid, terms) VALUES (?, ?)", seq, _partitioned(terms, partition))

    def remove(self, seq: int) -> None:
        for partition, text in sql(
            f"DELETE FROM {self.name}_document WHERE seq = ? RETURNING shelf, terms", seq
        ).fetchall():
            terms = text.split()
            self._command("delete", seq, _partitioned(terms, partition))
            sql(
                f"UPDATE {self.name}_shelf SET documents = documents - 1, terms = terms - ? WHERE number = ?",
                len(terms),
                partition,
            )

    def scrub(self) -> None:
        """Rewrite the postings without what was removed. Until then FTS5 only marks it as deleted."""
        self._command("optimize")

    def partitions(self, names: Sequence[str] | None) -> Partitions:
        """The named partitions, or all of them."""
        rows = sql(f"SELECT number, documents, terms, name FROM {self.name}_shelf WHERE documents > 0").fetchall()
        chosen = [row for row in rows if names is None or row[3] in names]
        documents = sum(row[1] for row in chosen)
        average_length = sum(row[2] for row in chosen) / max(documents, 1)
        return Partitions(
            tuple(row[0] for row in chosen), names is None and len(rows) > 8, documents, average_length or 1
        )

    def postings(self, terms: Sequence[str], partitions: Partitions, limit: int = -1) -> list[int]:
        """The documents that hold every one of `terms`, newest first."""
        (found,) = sql(
            f"SELECT json_group_array(rowid) FROM (SELECT rowid FROM {self.name}_postings(?) "
            f"{'ORDER BY rowid DESC' if limit >= 0 else ''} LIMIT ?)",
            " AND ".join(_match(term, partitions, limit >= 0) for term in terms),
            limit,
        ).fetchone()
        return list(json.loads(found))

    def frequency(self, term: str, partitions: Partitions) -> int:
        """How many documents hold `term`."""
        if partitions.is_all:
            condition, values = "term > ? AND term < ?", [f"{term}@", f"{term}A"]
            return int(sql(f"SELECT total(doc) FROM {self.name}_vocabulary WHERE {condition}", *values).fetchone()[0])
        query = f"SELECT total(doc) FROM {self.name}_vocabulary WHERE term = ?"
        return sum(int(sql(query, f"{term}@{partition}").fetchone()[0]) for partition in partitions.numbers)

    def terms_starting(self, prefix: str, partitions: Partitions) -> dict[str, int]:
        """The terms that begin with `prefix`, each with its frequency."""
        found: dict[str, int] = {}
        query = f"SELECT term, doc FROM {self.name}_vocabulary WHERE term >= ? AND term < ? LIMIT 2000"
        for partitioned, count in sql(query, prefix, prefix + "\U0010ffff"):
            term, _, partition = partitioned.rpartition("@")
            if int(partition) in partitions.numbers:
                found[term] = found.get(term, 0) + count
        return found

    def numbers(self) -> range:
        """Every number that a document may have."""
        return range(1, sql(f"SELECT coalesce(max(seq), 0) FROM {self.name}_document").fetchone()[0] + 1)

    def documents(self, seqs: Iterable[int]) -> dict[int, str]:
        """Each document's terms, with spaces between."""
        query = f"SELECT seq, terms FROM {self.name}_document WHERE seq IN (SELECT value FROM json_each(?))"
        return dict(sql(query, json.dumps(list(seqs))))

    def _command(self, command: str, seq: int | None = None, terms: str | None = None) -> None:
        table = f"{self.name}_postings"
        sql(f"INSERT INTO {table} ({table}, rowid, terms) VALUES (?, ?, ?)", command, seq, terms)


def _partitioned(terms: Iterable[str], partition: int) -> str:
    return " ".join(f"{term}@{partition}" for term in dict.fromkeys(terms))


def _match(term: str, partitions: Partitions, stops_early: bool) -> str:
    """A prefix is one lookup for all partitions, but FTS5 reads all of its postings before it gives the first."""
    # Terms hold no quotation marks, so quoting them is all the escaping FTS5 needs.
    if partitions.is_all and not (stops_early and len(partitions.numbers) <= _MOST_PARTITIONS_NAMED):
        return f'"{term}@"*'
    return "(" + " OR ".join(f'"{term}@{partition}"' for partition in partitions.numbers) + ")"
