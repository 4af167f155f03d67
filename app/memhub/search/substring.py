"""Looking for words anywhere in a text, as in tasks and messages. An index of trigrams spares reading every row."""

import json
import re
from collections.abc import Sequence
from typing import Literal, get_args

from memhub.store.database import sql

Indexed = Literal["task", "message"]

_MAX_WORDS, _MAX_WORD_LENGTH, _MAX_TRIGRAMS = 12, 200, 12
# Past these a word is so common that reading the newest rows finds it sooner.
_MAX_CANDIDATES, _MAX_ENDINGS = 2000, 200
# Letters whose case SQLite folds just as Python does: the usual ones of Latin, Greek and Cyrillic.
_FOLDED_ALIKE = re.compile("[A-Za-z\xc0-\u012f\u0132-\u017e\u0386-\u03c1\u03c3-\u03ce\u0400-\u04ff\u1ea0-\u1ef9]")


def holding_words(columns: Sequence[str], query: str, table: Indexed | None = None) -> tuple[str, list[str]]:
    """SQL, and its values, for a row whose columns between them hold every word of `query`, in any order and case.

    With `table`, it is only good for the present transaction, and `columns` must be those that its index holds.
    """
    distinct = dict.fromkeys(word[:_MAX_WORD_LENGTH] for word in query.replace("\0", " ").split())
    words = sorted(distinct, key=len, reverse=True)[:_MAX_WORDS]
    tests = [_either([_test(column, word) for column in columns]) for word in words]
    if table and (seqs := _candidates(table, words)) is not None:
        tests.insert(0, ("seq IN (SELECT value FROM json_each(?))", [json.dumps(seqs)]))
    return " AND ".join(test for test, _ in tests) or "1", [value for _, values in tests for value in values]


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
        trigrams = [trigram for start in range(len(word) - 2) if _is_indexed_as_is(trigram := word[start : start + 3])]
        return [[trigram] for trigram in trigrams[:: len(trigrams) // _MAX_TRIGRAMS + 1]]
    if not _is_indexed_as_is(word) or (len(word) == 1 and word.isascii()):
        return []
    starting = f"SELECT term FROM {table}_vocabulary WHERE term >= ?1 AND term <= ?1 || ?2 LIMIT ?3"
    folded = "".join(map(str.lower, word))  # Letter by letter, or a last sigma would get its final form.
    trigrams = [row[0] for row in sql(starting, folded, "\U0010ffff" * 2, _MAX_ENDINGS + 1)]
    return [trigrams] if len(trigrams) <= _MAX_ENDINGS else []


def _is_indexed_as_is(letters: str) -> bool:
    """Whether the index holds every case of these letters under their lower case."""
    return all(
        _FOLDED_ALIKE.match(letter) or (letter == letter.lower() == letter.upper() and letter not in "\ufffe\uffff")
        for letter in letters
    )


def _quoted(trigram: str) -> str:
    return '"' + trigram.replace('"', '""') + '"'


def _test(column: str, word: str) -> tuple[str, list[str]]:
    if all(len(_cases(letter)) == 1 for letter in word):
        return f"instr({column}, ?)", [word]
    if all(letter.isascii() or len(_cases(letter)) == 1 for letter in word):  # LIKE knows no other cases.
        return rf"{column} LIKE ? ESCAPE '\'", ["%" + re.sub(r"[\\%_]", r"\\\g<0>", word) + "%"]
    # A pattern that begins with a set of letters is several times slower than one for each letter.
    patterns = [
        f"*{_one_of([first])}{''.join(_one_of(_cases(rest)) for rest in word[1:])}*" for first in _cases(word[0])
    ]
    return _either([(f"{column} GLOB ?", [pattern]) for pattern in patterns])


def _either(tests: list[tuple[str, list[str]]]) -> tuple[str, list[str]]:
    return f"({' OR '.join(test for test, _ in tests)})", [value for _, values in tests for value in values]


def _cases(letter: str) -> list[str]:
    return sorted({case for case in (letter, letter.lower(), letter.upper()) if len(case) == 1})


def _one_of(letters: list[str]) -> str:
    return f"[{''.join(letters)}]" if len(letters) > 1 or letters[0] in "*?[" else letters[0]
