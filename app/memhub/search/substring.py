"""Looking for words anywhere in a text, as in tasks and messages. An index of trigrams spares reading every row.

Such a table keeps its text a second time in the column `folded`, as `core.languages.folded` gives it.
"""

import json
from os.path import commonprefix
from typing import Literal, get_args

from memhub.core.languages import folded, stem
from memhub.store.database import sql

Indexed = Literal["task", "message"]

_MAX_WORDS, _MAX_WORD_LENGTH, _MAX_TRIGRAMS = 12, 200, 12
# Past these a word is so common that reading the newest rows finds it sooner.
_MAX_CANDIDATES, _MAX_ENDINGS = 2000, 200


def roots_of(query: str) -> list[str]:
    """Its words, folded and without their endings, longest first."""
    words = (word[:_MAX_WORD_LENGTH] for word in folded(query).replace("\0", " ").split())
    return sorted(dict.fromkeys(map(_root, words)), key=len, reverse=True)[:_MAX_WORDS]


def holding_words(table: Indexed, query: str) -> tuple[str, list[str]]:
    """SQL, and its values, for a row that holds every word of `query`. It is only good for the present transaction."""
    values = roots_of(query)
    tests = ["instr(folded, ?)"] * len(values)
    if (seqs := _candidates(table, values)) is not None:
        tests, values = ["seq IN (SELECT value FROM json_each(?))", *tests], [json.dumps(seqs), *values]
    return " AND ".join(tests) or "1", values


def scrub() -> None:
    """Rewrite the indexes without the text that was erased. Until then FTS5 only marks it as deleted."""
    for (table,) in sql("DELETE FROM unscrubbed RETURNING name").fetchall():
        _command(table, "optimize")


def rebuild() -> None:
    for table in get_args(Indexed):
        _command(table, "rebuild")


def count_misindexed() -> int:
    """By how many rows the indexes are short or over."""
    difference = """SELECT (SELECT count(*) FROM {0}) - (SELECT count(*) FROM {0}_trigrams('"   "'))"""
    return sum(abs(sql(difference.format(table)).fetchone()[0]) for table in get_args(Indexed))


def _root(word: str) -> str:
    """A short root would be found inside too many other words."""
    root = commonprefix([word, stem(word)])  # noqa: RUF071 - of letters, not of folders
    root = root.removesuffix("i") if word.endswith(("ies", "ied")) else root
    return root if len(root) >= (4 if word.isascii() else 3) else word


def _command(table: Indexed, command: str) -> None:
    sql(f"INSERT INTO {table}_trigrams ({table}_trigrams) VALUES (?)", command)


def _candidates(table: Indexed, words: list[str]) -> list[int] | None:
    """Every row that may hold the words; None if the index cannot narrow them down."""
    needed = [choices for word in words for choices in _trigrams_needed(table, word)]
    if not all(needed):
        return []
    if not needed:
        return None
    match = " AND ".join(f"({' OR '.join(map(_quoted, choices))})" for choices in needed)
    found = sql(f"SELECT rowid FROM {table}_trigrams(?) LIMIT ?", match, _MAX_CANDIDATES + 1).fetchall()
    return [row[0] for row in found] if len(found) <= _MAX_CANDIDATES else None


def _trigrams_needed(table: Indexed, word: str) -> list[list[str]]:
    """A row that holds the word holds one trigram from each of these lists."""
    if len(word) >= 3:
        trigrams = [word[start : start + 3] for start in range(len(word) - 2)]
        return [[trigram] for trigram in trigrams[:: len(trigrams) // _MAX_TRIGRAMS + 1]]
    if len(word) == 1 and word.isascii():
        return []
    starting = f"SELECT term FROM {table}_vocabulary WHERE term >= ?1 AND term <= ?1 || ?2 LIMIT ?3"
    trigrams = [row[0] for row in sql(starting, word, "\U0010ffff" * 2, _MAX_ENDINGS + 1)]
    return [trigrams] if len(trigrams) <= _MAX_ENDINGS else []


def _quoted(trigram: str) -> str:
    return '"' + trigram.replace('"', '""') + '"'
