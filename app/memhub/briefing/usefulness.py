"""Judging whether a memory would change the work that a prompt asks for, and not merely resembles it.

The judge is a logistic regression, trained by `build/judge/train_judge.py`. docs/recall.md gives its method.
"""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memhub.core.terms import document_terms
from memhub.memory.hits import Found
from memhub.search.encoder import Floats
from memhub.search.ranking import Closeness

JUDGE_FILE = Path(__file__).with_suffix(".npz")
_LEAST_COSINE, _FEWEST_TRAINED_ON = 0.1, 6


def chances(query: str, found: Sequence[Found], documents: int) -> list[float]:
    """How likely each of a search's best hits is to be useful. All must have the default model's vectors."""
    # With nothing else to compare a hit with, as in a store of one, the figures would pass any.
    is_near = (hit.ranked.closeness is not None and hit.ranked.closeness.cosine >= _LEAST_COSINE for hit in found)
    rows, judge = evidence(query, found, max(documents, _FEWEST_TRAINED_ON)), _trained()
    odds = (
        float(with_words(row, hit.memory.text, judge["words"]) @ judge["weights"])
        for row, hit in zip(rows, found, strict=True)
    )
    return [1 / (1 + math.exp(-each)) if near else 0 for each, near in zip(odds, is_near, strict=True)]


def evidence(query: str, found: Sequence[Found], documents: int) -> list[Floats]:
    """For each hit: some figures, then the vectors of the prompt and of the memory.

    From those the judge learns which prompts only steer, and which memories read like a lasting rule. Lengths and
    kinds are left out: what they tell of the training data does not hold elsewhere.
    """
    closeness: list[Closeness] = [hit.ranked.closeness for hit in found if hit.ranked.closeness]
    crowd = math.log(max(documents, 1))
    rows = []
    for place, (hit, own) in enumerate(zip(found, closeness, strict=True)):
        others = [other for other in closeness if other is not own]
        words = hit.ranked.keywords
        figures = (
            *(1, crowd, place == 0, hit.ranked.score),
            *(own.cosine, own.z_score, own.z_score * crowd, own.agreement),
            own.cosine - max((other.cosine for other in others), default=0),
            own.cosine - min((other.cosine for other in others), default=0),
            own.agreement - max((other.agreement for other in others), default=0),
            *(math.log1p(words.score), words.coverage, words.score > 0),
            *(query.isascii() != hit.memory.text.isascii(), query.rstrip().endswith(("?", "？"))),
            bool(hit.memory.reason),
        )
        rows.append(np.concatenate([np.array(figures, np.float32), own.query, own.document]))
    return rows


def with_words(row: Floats, text: str, known: NDArray[np.str_]) -> Floats:
    """And which common words the memory has, such as "never" and "because"."""
    words = sorted(set(document_terms(text)))
    return np.concatenate(
        [row, np.isin(known, words, assume_unique=True) / math.sqrt(len(words) or 1)], dtype=np.float32
    )


@cache
def _trained() -> dict[str, Any]:
    with np.load(JUDGE_FILE) as stored:
        return dict(stored)
