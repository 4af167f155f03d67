"""A ranked document, when it counts as a strong match, and ranking without a model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from memhub.search.keywords import Accept, KeywordMatch, KeywordQuery

SHORTLIST = 100
# The share of the query's words that makes a match strong: with no model to ask, and whatever the model says.
_STRONG_COVERAGE, _CONCLUSIVE_COVERAGE = 0.5, 0.75
_STRONG_SIMILARITY, _SMALL_STORE, _CHANCE_SPREAD = 0.26, 50, 0.06


class Closeness(NamedTuple):
    """What the model says of one document and the query."""

    cosine: float
    # The same, in standard deviations above the other documents'.
    z_score: float
    # How well the query's tokens are each matched by one of the document's.
    agreement: float
    query: Any
    document: Any


@dataclass
class Ranked:
    seq: int
    # The best match of a search scores 1.
    score: float
    is_strong: bool
    keywords: KeywordMatch = field(default_factory=KeywordMatch)
    # How close the meanings are, from about 0 to 1; None where no model had a say.
    similarity: float | None = None
    closeness: Closeness | None = None
    # All of the above was said of a document that this one replaced.
    is_heir: bool = False


def is_strong(match: KeywordMatch, similarity: float | None = None, documents: int = 0) -> bool:
    if match.is_exact:
        return True
    if similarity is None:
        return match.coverage >= _STRONG_COVERAGE
    return match.coverage >= _CONCLUSIVE_COVERAGE or similarity >= strong_similarity(documents)


@lru_cache(maxsize=8)
def strong_similarity(documents: int) -> float:
    """The line rises with the size of the store, as does the best that an unrelated document scores by chance."""
    luck = math.sqrt(2 * math.log(max(documents, _SMALL_STORE))) - math.sqrt(2 * math.log(_SMALL_STORE))
    return _STRONG_SIMILARITY + _CHANCE_SPREAD * luck


def rank_by_keywords(query: KeywordQuery, accept: Accept, also: Sequence[int] = ()) -> list[Ranked]:
    matches = query.score([*query.candidates(accept, 2 * SHORTLIST), *also])
    best = max((match.score for match in matches.values()), default=1)
    ranked = [Ranked(seq, match.score / best, is_strong(match), match) for seq, match in matches.items()]
    return sorted(ranked, key=lambda item: (-item.score, -item.seq))
