"""Telling what sort of text a document is, by a logistic regression on its vector and on which tokens it has.

The weights are `build/judge/train_sorts.py`'s.
"""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from memhub.search.encoder import Floats
from memhub.search.matrix import unpacked
from memhub.search.vectors import Packed

WEIGHTS_FILE = Path(__file__).with_name("sorts.npz")
# What an agent saved is "keep", "progress" or "one-off". What a user typed is "lasting" or "passing".
Texts = Literal["notes", "turns"]


def chances(texts: Texts, model: str, packed: Packed) -> dict[str, float]:
    """For each sort, the chance that a text is of it. Empty for any model but the one that it was trained on."""
    trained = _trained()
    if model != trained["model"]:
        return {}
    odds = np.exp(trained[f"{texts}_weights"] @ features(packed, trained[f"{texts}_tokens"]))
    return dict(zip(trained[f"{texts}_sorts"].tolist(), (odds / odds.sum()).tolist(), strict=True))


def features(packed: Packed, known_tokens: NDArray[np.uint32]) -> Floats:
    tokens = np.frombuffer(packed.tokens, "<u4")
    held = np.isin(known_tokens, tokens, assume_unique=True) * (1.5 / np.sqrt(max(len(tokens), 1)))
    return np.concatenate([[1], unpacked([packed.mean])[0], held], dtype=np.float32)


@cache
def _trained() -> dict[str, Any]:
    with np.load(WEIGHTS_FILE) as stored:
        return dict(stored)
