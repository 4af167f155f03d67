"""Ranking by words and meaning together, then token by token. docs/recall.md gives the method."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from memhub.search.encoder import Encoded, Encoder, Floats
from memhub.search.index import Partitions
from memhub.search.keywords import Accept, KeywordMatch, KeywordQuery, take_accepted
from memhub.search.matrix import Matrix, matrix_of, unpacked
from memhub.search.ranking import SHORTLIST, Closeness, Ranked, is_strong
from memhub.search.vectors import Packed, VectorIndex, pack

_SHORTLIST_SHARE = 0.4
_STOP_WORD_WEIGHT = 0.2
_NO_WORDS = KeywordMatch()
# The model splits a name such as getUserById where no one would, so it cannot be left to find one.
_EXACT_NAME_BONUS = 0.75
# One word means too little to the model, and whoever types one is after the word itself.
_ONE_WORD_BONUS = 1.5
# When no document has this share of the query's words, the query is a paraphrase or in another language, and the
# meaning of the whole text says more than its tokens: up to this many times as much.
_GOOD_COVERAGE, _PARAPHRASE_WEIGHT = 0.6, 3.0
# A few documents say little about what is typical, so statistics start from this many imagined unrelated ones.
_PRIOR_DOCUMENTS, _PRIOR_SPREAD = 8, 0.08


class HybridSearch:
    """One query against one index."""

    def __init__(
        self, index: VectorIndex, encoder: Encoder, store: Path, partitions: Partitions, catch_up: int
    ) -> None:
        """`catch_up` is how many documents that still wait for the encoder may be encoded on the spot."""
        self._index, self._encoder, self._store, self._partitions = index, encoder, store, partitions
        self._catch_up = catch_up
        self._is_current = index.generation[0] == encoder.identity
        # What was encoded on the spot, for the caller to store once it is no longer reading.
        self.fresh: dict[int, tuple[str, Packed]] = {}

    def rank(self, text: str, keywords: KeywordQuery, accept: Accept, also: Sequence[int] = ()) -> list[Ranked]:
        """The shortlist, best first. `also` are scored whether or not they would have made it."""
        encoding = self._encoder.begin(text)
        by_words = [*also, *keywords.candidates(accept, SHORTLIST)]
        matches = keywords.score(by_words)
        query = encoding.result()
        meaning = self._meaning(query, accept, by_words)
        matches |= keywords.score(meaning.cosines.keys() - by_words)
        first = self._first_scores(matches, meaning.z_scores)
        shortlist = sorted(first, key=lambda seq: (-first[seq], -seq))[:SHORTLIST]
        shortlist += [seq for seq in also if seq in first and seq not in shortlist]
        weights = meaning.token_weights * np.where(self._encoder.is_filler(query.tokens), _STOP_WORD_WEIGHT, 1)
        agreements = self._token_agreements(query, weights.astype(np.float32), shortlist)
        coverage = max((match.coverage for match in matches.values()), default=0)
        scores = _final_scores(shortlist, first, meaning.z_scores, agreements, coverage)
        for index, match in enumerate(matches.get(seq, _NO_WORDS) for seq in shortlist):
            if keywords.is_one_word and match.coverage > 0.99:
                scores[index] += _ONE_WORD_BONUS
            if match.is_exact:
                scores[index] += _EXACT_NAME_BONUS
        scores -= max(scores.max(initial=0) - 1, 0)
        ranked = []
        for seq, score in zip(shortlist, scores.tolist(), strict=True):
            item = Ranked(seq, score, False, matches.get(seq, _NO_WORDS))
            if seq in agreements and seq in meaning.cosines:
                cosine, agreement = self._encoder.calibrated(meaning.cosines[seq]), agreements[seq]
                item.closeness = Closeness(cosine, meaning.z_scores[seq], agreement, query.mean, meaning.means[seq])
                item.similarity = (cosine + agreement) / 2
            item.is_strong = is_strong(item.keywords, item.similarity, self._partitions.documents)
            ranked.append(item)
        return sorted(ranked, key=lambda item: (-item.score, -item.seq))

    def neighbours(self, document: Encoded, accept: Accept) -> list[tuple[int, float]]:
        """The documents that are nearest in meaning alone, each with its cosine once what all share is taken out."""
        return sorted(self._meaning(document, accept, []).distinctive_cosines().items(), key=lambda pair: -pair[1])

    def _meaning(self, query: Encoded, accept: Accept, by_words: list[int]) -> "_Meaning":
        if self._is_current:
            index, generation = self._index, f"{self._store} {self._index.generation[1]}"
            with matrix_of(index.name, generation, index.stored_after, self._encoder.dimensions) as matrix:
                meaning = _Meaning(matrix, self._partitions, query, accept, by_words)
        else:
            meaning = _Meaning(Matrix(self._encoder.dimensions), self._partitions, query, accept, by_words)
        self._encode_waiting([seq for seq in by_words[:10] if seq not in meaning.cosines], accept)
        if self.fresh:
            meaning.add(list(self.fresh), unpacked([packed.mean for _, packed in self.fresh.values()]))
        return meaning

    def _encode_waiting(self, likely: list[int], accept: Accept) -> None:
        """So that a document is found by its meaning the moment it is saved, whoever saved it."""
        waiting = self._index.waiting(self._encoder.identity, 4 * self._catch_up, self._partitions.numbers)
        chosen = list(dict.fromkeys(likely + (waiting and accept(waiting))))[: self._catch_up]
        for seq, text in self._index.read_texts(chosen).items() if chosen else ():
            self.fresh[seq] = (text, pack(self._encoder.encode(text)))

    def _first_scores(self, matches: dict[int, KeywordMatch], by_meaning: dict[int, float]) -> dict[int, float]:
        # Word scores are standardised over every document, of which those not scored count as zero.
        scores = np.array([match.score for match in matches.values()])
        count = max(self._partitions.documents, len(scores)) + _PRIOR_DOCUMENTS
        spread = float(np.sqrt((scores**2).sum() / count - (scores.sum() / count) ** 2)) or 1.0
        first = dict(by_meaning)
        for seq, match in matches.items():
            first[seq] = match.score / spread + by_meaning.get(seq, min(match.score / spread, 3))
        return first

    def _token_agreements(self, query: Encoded, weights: Floats, seqs: list[int]) -> dict[int, float]:
        """For each document, the weighted mean over the query's tokens of their best cosine with its tokens."""
        stored = self._index.signs(seqs) if self._is_current else {}
        stored |= {seq: self.fresh[seq][1].signs for seq in seqs if seq in self.fresh}
        signs = {seq: blob for seq, blob in stored.items() if blob}
        if not signs or not len(query.tokens):
            return {}
        dimensions = self._encoder.dimensions
        width = (dimensions + 7) // 8
        packed = np.frombuffer(b"".join(signs.values()), np.uint8).reshape(-1, width)
        # In blocks that stay in the processor's cache.
        products = np.concatenate(
            [
                np.unpackbits(block, axis=1, count=dimensions).astype(np.float32) @ query.vectors.T
                for block in np.array_split(packed, len(packed) // 256 + 1)
            ]
        )
        starts = np.cumsum([0, *(len(blob) // width for blob in signs.values())])[:-1]
        best = np.maximum.reduceat(products, starts, axis=0)
        # From bits to ±1, and scaled so that a token agrees with itself fully.
        best = (2 * best - query.vectors.sum(axis=1)) / np.abs(query.vectors).sum(axis=1)
        return dict(zip(signs, map(self._encoder.calibrated, (best @ weights / weights.sum()).tolist()), strict=True))


class _Meaning:
    """How the query's mean vector compares with the documents': the nearest ones, and any others named.

    What all the documents have in common is taken out first, since it tells none of them apart.
    """

    def __init__(
        self, matrix: Matrix, partitions: Partitions, query: Encoded, accept: Accept, others: list[int]
    ) -> None:
        self.cosines: dict[int, float] = {}
        self.z_scores: dict[int, float] = {}
        self.means: dict[int, Floats] = {}
        self._query = query.mean
        rows = matrix.rows_on(partitions)
        sample = matrix.sample(rows)
        count = len(sample) + _PRIOR_DOCUMENTS
        self._common = sample.sum(axis=0) / count
        typical = self._distinctive(sample)
        self._centre = float(typical.sum()) / count
        self._spread = float(
            np.sqrt((((typical - self._centre) ** 2).sum() + _PRIOR_SPREAD**2 * _PRIOR_DOCUMENTS) / count)
        )
        self.token_weights = np.log1p(max(len(rows), 1) / (1 + matrix.token_frequencies(query.tokens, partitions)))

        direction = query.mean - self._common
        order = matrix.nearest(rows, direction)
        nearest = take_accepted(order, accept, SHORTLIST)
        if len(nearest) < 10 and len(order) < len(rows):  # A narrow filter: look at all that pass it.
            passing = matrix.rows_of(accept(matrix.numbers()))
            nearest = matrix.nearest(passing[passing >= 0], direction)[:SHORTLIST]
        seqs = np.array(list({*nearest, *others}), np.int64)
        found = matrix.rows_of(seqs.tolist())
        self.add(seqs[found >= 0].tolist(), matrix.means(found[found >= 0]))

    def add(self, seqs: list[int], means: Floats) -> None:
        self.means |= zip(seqs, means, strict=True)
        self.cosines |= zip(seqs, (means @ self._query).tolist(), strict=True)
        self.z_scores |= zip(seqs, ((self._distinctive(means) - self._centre) / self._spread).tolist(), strict=True)

    def distinctive_cosines(self) -> dict[int, float]:
        length = max(float(np.linalg.norm(self._query - self._common)), 0.01)
        return {seq: (z_score * self._spread + self._centre) / length for seq, z_score in self.z_scores.items()}

    def _distinctive(self, means: Floats) -> Floats:
        direction = self._query - self._common
        lengths = np.sqrt(np.maximum(1 - 2 * means @ self._common + self._common @ self._common, 1e-4))
        products: Floats = (means @ direction - self._common @ direction) / lengths
        return products


def _final_scores(
    shortlist: list[int],
    first: dict[int, float],
    by_meaning: dict[int, float],
    agreements: dict[int, float],
    best_coverage: float,
) -> Floats:
    """Scaled so that the best is 1, and the shortlist's average about 0."""
    if not shortlist:
        return np.zeros(0, np.float32)
    from_first = _standardised([first[seq] for seq in shortlist], least_spread=0.5)

    def standardised_where_known(values: dict[int, float], least_spread: float) -> Floats:
        scores = from_first.copy()  # A document without vectors is judged by its words alone.
        if known := [values[seq] for seq in shortlist if seq in values]:
            scores[[seq in values for seq in shortlist]] = _standardised(known, least_spread)
        return scores

    paraphrase = max(1 - best_coverage / _GOOD_COVERAGE, 0) * _PARAPHRASE_WEIGHT
    by_tokens, by_whole = standardised_where_known(agreements, 0.03), standardised_where_known(by_meaning, 0.3)
    scores = by_tokens + _SHORTLIST_SHARE * from_first + paraphrase * by_whole
    best = float(scores.max())
    return np.asarray(1 - (best - scores) / max(best, 2 + 2 * paraphrase), np.float32)


def _standardised(values: list[float], least_spread: float) -> Floats:
    """Z-scores. The floor keeps tiny differences among a few alike documents from looking large."""
    array = np.array(values, np.float32)
    standardised: Floats = (array - array.mean()) / max(float(array.std()), least_spread)
    return standardised
