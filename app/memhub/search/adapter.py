"""Matrices that move the default model's vectors, so that a developer's question lands near its answer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memhub.search.model_files import ADAPTER_FILE


@dataclass(frozen=True)
class Adapter:
    # What every text's vector has in common, and every token's. It is taken out first.
    centre: NDArray[np.float32]
    token_centre: NDArray[np.float32]
    # A vector's product with one of these is added to it.
    for_queries: NDArray[np.float32]
    for_documents: NDArray[np.float32]
    # One for both sides, so that a token still agrees with itself.
    for_tokens: NDArray[np.float32]


def adapter_for(model: str) -> Adapter | None:
    """By the model's checksum: the matrices mean nothing for any model but the one they were trained on."""
    with np.load(ADAPTER_FILE) as stored:
        if stored["model"] != model:
            return None
        for_queries, for_documents = (stored["matrices"] * stored["scale"]).astype(np.float32)
        centre, token_centre = stored["centres"]
    return Adapter(centre, token_centre, for_queries, for_documents, (for_queries + for_documents) / 2)
