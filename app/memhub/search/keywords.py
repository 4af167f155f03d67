"""Ranking by words: BM25 over the keyword index, forgiving typos and half-typed words."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from memhub.core.terms import LANGUAGE_MARK, as_one_name, is_unspaced, query_terms, stem_in, words_behind
from memhub.search.index import KeywordIndex, Partitions

# Given document numbers, best first, returns those that pass the caller's filters, in the same order.
Accept = Callable[[Sequence[int]], list[int]]

_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
_GUESS_WEIGHT = 0.6
_MAX_TERMS = 48
_MAX_GUESSED_TERMS = 4
# Postings read for one query. Words past it are too common to pick candidates, and only add to their scores.
_POSTINGS_BUDGET = 3000
# About how many postings can be read in the time of one document.
_POSTINGS_A_DOCUMENT = 25


@dataclass(frozen=True)
class Term:
    text: str
    frequency: int
    weight: float
    # The query's term that this one is, or was guessed from.
    asked: str


class KeywordMatch(NamedTuple):
    score: float = 0.0
    # The share of the query that was found, each word weighed by its rarity.
    coverage: float = 0.0
    terms: frozenset[str] = frozenset()
    # The query is a name, such as `get user by id` or `src/app.py`, and the document holds it whole.
    is_exact: bool = False


class KeywordQuery:
    def __init__(self, index: KeywordIndex, text: str, partitions: Partitions, *, is_typing: bool = False) -> None:
        self._index, self._partitions = index, partitions
        self.asked = query_terms(text)[: _MAX_TERMS * 4] if partitions.documents else []
        self.is_one_word = len(text.split()) == 1 and len(self.asked) <= 4
        frequencies = {term: index.frequency(term, partitions) for term in self.asked}
        self.terms = [self._term(term, count, term) for term, count in frequencies.items() if count]
        self.terms += self._inflections(text) if self.asked else []
        unknown = [term for term in frequencies if all(term != found.asked for found in self.terms)]
        for term in dict.fromkeys(unknown[:_MAX_GUESSED_TERMS] + (self.asked[-1:] if is_typing else [])):
            self.terms += self._guesses(term, is_typing and term == self.asked[-1], frequencies)
        self._name = name = as_one_name(text) if self.asked else None
        if name and name not in frequencies and (count := index.frequency(name, partitions)):
            self.terms.append(self._term(name, count, name))
        self.terms = sorted(self.terms, key=lambda term: term.frequency)[:_MAX_TERMS]
        self._importance = {term: self._rarity(max(count, 1)) for term, count in frequencies.items()}

    def candidates(self, accept: Accept, wanted: int) -> list[int]:
        """Up to `wanted` accepted documents that hold the most telling of the words."""
        enough = wanted // 4 if sum(term.frequency for term in self.terms) > _POSTINGS_BUDGET else 0
        found = take_accepted(_best_first(self._rough_scores()), accept, wanted, enough)
        if len(found) < enough:  # A narrow filter: look at all that pass it.
            found = _best_first(self._rough_scores_among(accept(self._index.numbers())))[:wanted]
        return found

    def score(self, seqs: Iterable[int]) -> dict[int, KeywordMatch]:
        """BM25 for each of the documents that holds any of the words."""
        needles = [(f" {term.text} ", term) for term in self.terms]
        whole = sum(self._importance.values())
        matches = {}
        for seq, words in self._index.documents(seqs).items() if needles else ():
            padded = f" {words} "
            best: dict[str, float] = {}
            for needle, term in needles:
                if count := padded.count(needle):
                    length = (words.count(" ") + 1) / self._partitions.average_length
                    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length)
                    gain = term.weight * count * (_SATURATION + 1) / (count + damping)
                    best[term.asked] = max(gain, best.get(term.asked, 0))
            if best:
                coverage = sum([self._importance.get(asked, 0) for asked in best]) / whole
                matches[seq] = KeywordMatch(sum(best.values()), coverage, frozenset(best), self._name in best)
        return matches

    def _rarity(self, frequency: int) -> float:
        return math.log(1 + (self._partitions.documents - frequency + 0.5) / (frequency + 0.5))

    def _term(self, text: str, frequency: int, asked: str) -> Term:
        return Term(text, frequency, self._rarity(frequency) * (1 if text == asked else _GUESS_WEIGHT), asked)

    def _inflections(self, text: str) -> list[Term]:
        """The words' stems in the other languages that documents here are in."""
        terms = []
        for mark in self._index.terms_starting(LANGUAGE_MARK, self._partitions):
            for asked, word in list(words_behind(text).items())[:_MAX_TERMS]:
                stem = stem_in(mark.removeprefix(LANGUAGE_MARK), word) if asked in self.asked else None
                if stem and (count := self._index.frequency(stem, self._partitions)):
                    terms.append(self._term(stem, count, asked))
        return terms

    def _guesses(self, asked: str, is_unfinished: bool, known: dict[str, int]) -> list[Term]:
        """Stored terms that a word may stand for: its completions and near spellings."""
        if is_unspaced(asked):
            # A one-character word with its particle attached, as in Korean, is stored as that character too.
            count = self._index.frequency(asked[0], self._partitions) if not any(known.values()) else 0
            return [self._term(asked[0], count, asked)] if count and "\uac00" <= asked[0] <= "\ud7af" else []
        if len(asked) < 5 and not is_unfinished:
            return []
        stored = self._index.terms_starting(asked[:3] if asked.isalpha() else asked, self._partitions)
        close = [
            text for text in stored if text not in known and LANGUAGE_MARK not in text[:-1] and _may_mean(asked, text)
        ]
        close.sort(key=lambda text: (abs(len(text) - len(asked)), -stored[text]))
        return [self._term(text, stored[text], asked) for text in close[: 12 if is_unfinished else 3]]

    def _rough_scores(self) -> dict[int, float]:
        scores: dict[int, float] = defaultdict(float)
        remaining = _POSTINGS_BUDGET
        common = []
        for term in self.terms:
            if term.frequency > remaining:
                common.append(term)
                continue
            remaining -= term.frequency
            for seq in self._index.postings([term.text], self._partitions):
                scores[seq] += term.weight
        # Of words too common to read whole, take the newest documents that hold most of them together.
        for size in range(min(len(common), 3), 0, -1):
            together = self._index.postings([term.text for term in common[:size]], self._partitions, limit=200)
            for seq in together:
                scores[seq] += sum(term.weight for term in common[:size])
            if len(together) >= 20:
                break
        return scores

    def _rough_scores_among(self, seqs: list[int]) -> dict[int, float]:
        """From the documents themselves or from the postings, whichever is less to read."""
        scores: dict[int, float] = defaultdict(float)
        if len(seqs) * _POSTINGS_A_DOCUMENT < sum(term.frequency for term in self.terms):
            for seq, words in self._index.documents(seqs).items():
                held = set(words.split())
                for term in self.terms:
                    if term.text in held:
                        scores[seq] += term.weight
        else:
            allowed = set(seqs)
            for term in self.terms:
                for seq in allowed.intersection(self._index.postings([term.text], self._partitions)):
                    scores[seq] += term.weight
        return scores


def _best_first(scores: dict[int, float]) -> list[int]:
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)


def take_accepted(ranked: Sequence[int], accept: Accept, wanted: int, enough: int = 0) -> list[int]:
    """The first `wanted` of `ranked` that pass, asking about no more of them than it takes.

    It gives up when so few have passed that, at that rate, all of `ranked` would not yield half of `enough`.
    """
    found: list[int] = []
    start, step = 0, wanted
    while start < len(ranked) and len(found) < wanted * 0.8:
        found += accept(ranked[start : start + step])
        start, step = start + step, step * 2
        if len(found) * len(ranked) < enough / 2 * start:
            break
    return found[:wanted]


def _may_mean(asked: str, stored: str) -> bool:
    if stored.startswith(asked):
        return True
    if min(len(asked), len(stored)) < 5 or abs(len(asked) - len(stored)) > 3:
        return False
    # A misspelt word escapes stemming, so it may be longer than the stem that it was meant to be.
    return asked.startswith(stored) or SequenceMatcher(None, asked, stored).ratio() >= 0.83
