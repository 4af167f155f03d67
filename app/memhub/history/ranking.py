"""Ranking conversations: z(BM25 of the whole) + z(its best event, by words and meaning). docs/history.md has more."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import apsw

from memhub.core.terms import query_terms
from memhub.history.database import EVENT_BITS, rows, span_of
from memhub.history.meaning import Closeness

_MOST_TERMS, _MOST_POSTINGS, _MOST_EVENTS = 24, 4000, 400
_SATURATION, _LENGTH_PENALTY = 1.2, 0.5
_STRONG_COVERAGE, _STRONG_COSINE = 0.6, 0.45


class Best(NamedTuple):
    conversation: int
    event: int
    score: float
    is_strong: bool


class _Size(NamedTuple):
    documents: int
    terms: int


class Ranking:
    """One query, among the conversations with these numbers."""

    def __init__(self, index: apsw.Connection, among: Sequence[int], places: Sequence[int] | None) -> None:
        self._index = index
        query = "SELECT seq, documents, terms FROM conversation WHERE seq IN (SELECT value FROM json_each(?))"
        self._sizes = {seq: _Size(*size) for seq, *size in rows(index, query, json.dumps(among))}
        self._documents = max(sum(size.documents for size in self._sizes.values()), 1)
        self._terms = max(sum(size.terms for size in self._sizes.values()), 1)
        self._where = f" AND ({' OR '.join(f'{chr(34)}@{seq}{chr(34)}' for seq in places)})" if places else ""

    def best(self, query: str, by_meaning: Callable[[list[int]], dict[int, Closeness]]) -> list[Best]:
        """`by_meaning` is given the events that words have found, and adds its own."""
        if not self._sizes:
            return []
        whole, events, coverage = self._by_words(query_terms(query)[:_MOST_TERMS])
        close = {seq: each for seq, each in by_meaning(list(events)).items() if seq >> EVENT_BITS in self._sizes}
        spread = math.sqrt(sum(score**2 for score in events.values()) / (min(self._documents, 2000) + 8)) or 1
        best: dict[int, tuple[float, int]] = {}
        for seq in events.keys() | close.keys():
            words = events.get(seq, 0) / spread
            # One without a vector, such as a command, is judged by its words alone.
            score = words + (close[seq].z_score if seq in close else min(words / 2, 3) if close else 0)
            best[seq >> EVENT_BITS] = max((score, seq), best.get(seq >> EVENT_BITS, (-math.inf, 0)))
        by_whole = self._standardised({each: whole.get(each, 0) for each in best})
        by_best = self._standardised({each: score for each, (score, _) in best.items()})

        def is_strong(seq: int) -> bool:
            return coverage.get(seq, 0) >= _STRONG_COVERAGE or (seq in close and close[seq].cosine >= _STRONG_COSINE)

        found = (Best(each, seq, by_whole[each] + by_best[each], is_strong(seq)) for each, (_, seq) in best.items())
        return sorted(found, key=lambda each: (-each.score, -each.event))

    def postings(self, terms: Sequence[str], limit: int = _MOST_POSTINGS) -> list[int]:
        """The events that hold all of them, newest first. Terms hold no quotation marks."""
        query = (
            "SELECT json_group_array(rowid) FROM "
            "(SELECT rowid FROM postings(?) WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?)"
        )
        match = " AND ".join(f'"{term}"' for term in terms) + self._where
        span = span_of(min(self._sizes, default=0))[0], span_of(max(self._sizes, default=0))[1]
        return [
            seq
            for seq in json.loads(rows(self._index, query, match, *span, limit)[0][0])
            if seq >> EVENT_BITS in self._sizes
        ]

    def _by_words(self, terms: list[str]) -> tuple[dict[int, float], dict[int, float], dict[int, float]]:
        """The conversations' scores, the best events', and how much of the query each of those holds."""
        postings = {term: self.postings([term]) for term in terms}
        weights = {term: _rarity(self._frequency(found), self._documents) for term, found in postings.items()}
        # Of a word too common to read whole, an old event counts where it holds the rarer ones too.
        by_rarity = sorted(filter(postings.get, terms), key=lambda term: -weights[term])
        for place, term in enumerate(by_rarity):
            if place and len(postings[term]) >= _MOST_POSTINGS * 0.9:
                postings[term] = list({*postings[term], *self.postings([by_rarity[0], term], _MOST_EVENTS)})
        whole: dict[int, float] = defaultdict(float)
        rough: dict[int, float] = defaultdict(float)
        for term, found in postings.items():
            counts = Counter(seq >> EVENT_BITS for seq in found)
            rarity = _rarity(len(counts) * self._frequency(found) / max(len(found), 1), len(self._sizes))
            for each, count in counts.items():
                whole[each] += rarity * _saturated(count, self._sizes[each].terms * len(self._sizes) / self._terms)
            for seq in found:
                rough[seq] += weights[term]
        top = sorted(rough, key=lambda seq: (-rough[seq], -seq))[:_MOST_EVENTS]
        lengths = rows(
            self._index, "SELECT seq, terms FROM event WHERE seq IN (SELECT value FROM json_each(?))", json.dumps(top)
        )
        events = {seq: rough[seq] * _saturated(1, length * self._documents / self._terms) for seq, length in lengths}
        asked = sum(min(weight, _rarity(1, self._documents)) for weight in weights.values())
        return whole, events, {seq: rough[seq] / asked for seq in events}

    def _frequency(self, found: list[int]) -> float:
        """For a word whose postings were cut short: as often throughout as in the conversations that they reach."""
        if len(found) < _MOST_POSTINGS * 0.9:
            return len(found)
        oldest = min(found) >> EVENT_BITS
        return (
            len(found)
            * self._documents
            / max(sum(size.documents for seq, size in self._sizes.items() if seq >= oldest), 1)
        )

    def _standardised(self, scores: dict[int, float]) -> dict[int, float]:
        """Conversations that were not found count as the worst that was, up to as many again."""
        values = list(scores.values())
        values += [min(0, *values) if values else 0] * max(min(len(self._sizes) - len(values), len(values)), 1)
        mean = fmean(values)
        spread = math.sqrt(fmean((value - mean) ** 2 for value in values)) or 1
        return {each: (score - mean) / spread for each, score in scores.items()}


def _rarity(frequency: float, among: int) -> float:
    return math.log(1 + (max(among - frequency, 0) + 0.5) / (frequency + 0.5))


def _saturated(count: int, relative_length: float) -> float:
    return count * (_SATURATION + 1) / (count + _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative_length))
