"""Train `search/classifier.py` from notes.txt and turns.txt: python build/judge/train_sorts.py MODEL_FOLDER

Train it again after any change to the adapter. It prints how it does on lines that were left out.
"""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from train_judge import PROJECTS, read_project

from memhub.search.classifier import WEIGHTS_FILE, features
from memhub.search.encoder import Encoder, Floats
from memhub.search.vectors import pack

PENALTY, STEPS, FOLDS, LEAST_TEXTS_A_TOKEN = 0.6, 400, 4, 5
Labelled = list[tuple[str, str]]


def read(name: str) -> Labelled:
    lines = (PROJECTS.parent / name).read_text(encoding="utf-8").splitlines()[1:]
    return [(sort, text) for sort, _, text in (line.partition(" | ") for line in lines)]


def examples() -> dict[str, Labelled]:
    """Each borrows what it can from the other, and the judge's prompts are passing turns."""
    notes, turns = read("notes.txt"), read("turns.txt")
    projects = [read_project(path) for path in sorted(PROJECTS.glob("*.txt"))]
    reasoned = (each for memories, _ in projects for each in memories.values() if each.get("reason"))
    as_turns = {"keep": "lasting", "one-off": "passing"}
    return {
        "notes": [*notes, *(("keep", f"{each['text']}\n{each['reason']}") for each in reasoned)],
        "turns": [
            *turns,
            *((as_turns[sort], text) for sort, text in notes if sort in as_turns),
            *(("passing", text) for _, prompts in projects for text, _ in prompts),
        ],
    }


def train(rows: Floats, labels: Floats) -> Floats:
    """A softmax regression, by gradient descent with momentum."""
    weights, momentum = np.zeros((2, labels.shape[1], rows.shape[1]), np.float32)
    for _ in range(STEPS):
        momentum = 0.97 * momentum + ((chances(weights, rows) - labels).T @ rows + PENALTY * weights) / len(rows)
        weights -= momentum
    return np.asarray(weights)


def chances(weights: Floats, rows: Floats) -> Floats:
    odds = np.exp(rows @ weights.T)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def report(name: str, rows: Floats, labels: Floats) -> None:
    """The commonest sort is left alone, and any other is a find."""
    usual, folds, found = labels.sum(axis=0).argmax(), np.arange(len(rows)) % FOLDS, np.zeros(len(rows))
    for fold in range(FOLDS):
        weights = train(rows[folds != fold], labels[folds != fold])
        found[folds == fold] = 1 - chances(weights, rows[folds == fold])[:, usual]
    is_usual = labels[:, usual] == 1
    for line in (0.5, 0.6, 0.7, 0.85):
        caught, false = np.mean(found[~is_usual] > line), np.mean(found[is_usual] > line)
        print(f"{name} at {line}: {caught:.2f} caught, {false:.3f} false")


def main(folder: Path) -> None:
    encoder = Encoder(folder)
    trained: dict[str, Any] = {"model": encoder.identity}
    for name, lines in examples().items():
        sorts, packed = sorted({sort for sort, _ in lines}), [pack(encoder.encode(text)) for _, text in lines]
        counts = Counter(token for each in packed for token in np.frombuffer(each.tokens, "<u4").tolist())
        tokens = np.array(sorted(token for token, count in counts.items() if count >= LEAST_TEXTS_A_TOKEN), np.uint32)
        rows = np.array([features(each, tokens) for each in packed])
        labels = np.array([[sort == each for each in sorts] for sort, _ in lines], np.float32)
        report(name, rows, labels)
        trained |= {f"{name}_sorts": sorts, f"{name}_tokens": tokens, f"{name}_weights": train(rows, labels)}
    np.savez_compressed(WEIGHTS_FILE, **trained)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
