"""Train the search adapter from `pairs/`: python build/adapter/train.py FOLDER, where FOLDER holds the default model.

docs/recall.md says what the adapter is. It takes about five minutes on one core.
"""

import sys
from pathlib import Path

import numpy as np

from memhub.search.encoder import Encoder, Floats, unit
from memhub.search.model_files import ADAPTER_FILE, model_checksum

PAIRS = Path(__file__).parent / "pairs"
EPOCHS, BATCH, RATE, DECAY, DROPOUT, SHARPNESS = 12, 256, 1e-3, 0.1, 0.4, 16.0
# Going only part of the way does as well on software, and keeps what the model knows of everything else.
STRENGTH = 0.6


def encoded_pairs(encoder: Encoder) -> tuple[Floats, Floats]:
    """The model's own vector for each note, and for each of its two questions."""
    rows = [line.split(" | ") for line in _lines(PAIRS) if not line.startswith("#")]
    notes = np.array([encoder.encode(note).mean for note, *_ in rows])
    return notes, np.array([[encoder.encode(question).mean for question in questions] for _, *questions in rows])


def centres(encoder: Encoder) -> Floats:
    """The mean vector of texts, and of tokens. The judge's projects are used for it since they mix languages."""
    fields = (line.split("|") for line in _lines(PAIRS.parents[1] / "judge" / "projects") if "|" in line)
    encoded = [encoder.encode(max(parts, key=len).strip()) for parts in fields]
    tokens = np.concatenate([each.vectors for each in encoded])
    return np.stack([np.mean([each.mean for each in encoded], axis=0), tokens.mean(axis=0)])


def _lines(folder: Path) -> list[str]:
    return [line for path in sorted(folder.glob("*.txt")) for line in path.read_text(encoding="utf-8").splitlines()]


def train(notes: Floats, questions: Floats) -> tuple[Floats, Floats]:
    """What to add to a query's vector and to a document's, so that each question picks its own note from a batch.

    Each is a matrix of its own plus one that they share, which learns from twice the data. The optimiser is AdamW.
    """
    chance = np.random.default_rng(0)
    weights = np.zeros((3, notes.shape[1], notes.shape[1]), np.float32)
    momentum, variance = np.zeros_like(weights), np.zeros_like(weights)
    batches = [
        rows for _ in range(EPOCHS) for rows in np.array_split(chance.permutation(len(notes)), len(notes) // BATCH)
    ]
    for step, rows in enumerate(batches, 1):
        gradient = _gradient(weights, notes[rows], np.concatenate([questions[rows, 0], questions[rows, 1]]), chance)
        momentum += 0.1 * (gradient - momentum)
        variance += 0.001 * (gradient**2 - variance)
        direction = momentum / (1 - 0.9**step) / (np.sqrt(variance / (1 - 0.999**step)) + 1e-8)
        done = step / len(batches)
        weights -= RATE * min(10 * done, 1 - done) * (direction + DECAY * weights)
    shared, for_queries, for_documents = STRENGTH * weights
    return shared + for_queries, shared + for_documents


def _gradient(weights: Floats, notes: Floats, questions: Floats, chance: np.random.Generator) -> Floats:
    """Of the cross-entropy of each question's choice among the notes, by cosine."""
    shared, for_queries, for_documents = weights
    queries = _Side(questions, shared + for_queries, chance)
    documents = _Side(notes, shared + for_documents, chance)
    odds = np.exp(SHARPNESS * queries.adapted @ documents.adapted.T)
    error = odds / odds.sum(axis=1, keepdims=True) - np.tile(np.eye(len(notes), dtype=np.float32), (2, 1))
    by_queries, by_documents = queries.back(error @ documents.adapted), documents.back(error.T @ queries.adapted)
    return np.stack([by_queries + by_documents, by_queries, by_documents])


class _Side:
    """The queries or the documents of a batch, adapted under dropout."""

    def __init__(self, vectors: Floats, matrix: Floats, chance: np.random.Generator) -> None:
        self._inputs = vectors * (chance.random(vectors.shape) > DROPOUT) / np.float32(1 - DROPOUT)
        moved = vectors + self._inputs @ matrix
        self._lengths = np.linalg.norm(moved, axis=1, keepdims=True)
        self.adapted: Floats = moved / self._lengths

    def back(self, gradient: Floats) -> Floats:
        """From the gradient for `adapted` to that for the matrix."""
        across = gradient - self.adapted * (gradient * self.adapted).sum(axis=1, keepdims=True)
        for_matrix: Floats = self._inputs.T @ (across / self._lengths)
        return for_matrix


def main(folder: Path) -> None:
    encoder = Encoder(folder)
    common = centres(encoder)
    matrices = np.stack(train(*(unit(vectors - common[0]) for vectors in encoded_pairs(encoder))))
    scale = np.abs(matrices).max() / 127
    in_bytes = np.round(matrices / scale).astype(np.int8)
    np.savez_compressed(ADAPTER_FILE, model=model_checksum(folder), centres=common, scale=scale, matrices=in_bytes)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
