"""Train the search adapter from `pairs/`: python build/adapter/train.py FOLDER, where FOLDER holds the published model.

docs/recall.md says what the adapter is, and what to make again after it. It needs the `torch` package, and takes about
35 minutes on two cores.
"""

import math
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from network import Network, Tensor
from torch.nn import functional

from memhub.search import granite
from memhub.search.tokenizer import DefaultTokenizer

PAIRS = Path(__file__).parent / "pairs"
EPOCHS, RATE, WHOLE_SHARPNESS, TOKEN_SHARPNESS = 2, 2.5e-3, 16.0, 24.0
# Neighbouring lines are about one project or subject, so they are the hardest to tell apart.
GROUP, GROUPS_A_BATCH = 16, 4
# Going only part of the way keeps what the model knows of everything else.
STRENGTH = 0.6

# The tokens of a note, then those of each of its questions.
Example = list[list[int]]


def read_examples(published: Path) -> list[Example]:
    with tempfile.TemporaryDirectory() as scratch:
        granite.write_vocabulary(published, Path(scratch))
        tokenizer = DefaultTokenizer(Path(scratch))
    lines = (line for path in sorted(PAIRS.glob("*.txt")) for line in path.read_text(encoding="utf-8").splitlines()[1:])
    return [[tokenizer.encode(text) for text in line.split(" | ")] for line in lines]


def centres(network: Network, examples: list[Example]) -> Tensor:
    """The mean vector of texts, and that of tokens. It is taken out of each, since it tells none apart."""
    with torch.no_grad():
        states = network.states([text for each in random.Random(0).sample(examples, 300) for text in each[:2]])
    wholes, tokens = torch.stack([each[0] for each in states]), torch.cat([each[1:-1] for each in states])
    return torch.stack([wholes.mean(dim=0), tokens.mean(dim=0)])


def batches(examples: list[Example]) -> Iterator[list[Example]]:
    chance = random.Random(0)
    for _ in range(EPOCHS):
        starts = list(range(chance.randrange(GROUP), len(examples), GROUP))
        chance.shuffle(starts)
        for first in range(0, len(starts) - GROUPS_A_BATCH + 1, GROUPS_A_BATCH):
            yield [each for start in starts[first : first + GROUPS_A_BATCH] for each in examples[start : start + GROUP]]


def loss(network: Network, batch: list[Example], common: Tensor, rarity: dict[int, float]) -> Tensor:
    """Each question must pick its own note in both ways that a search compares them: as wholes, and token by token."""
    notes, questions = [each[0] for each in batch], [text for each in batch for text in each[1:]]
    answers = torch.tensor([number for number, each in enumerate(batch) for _ in each[1:]])
    states, count = network.states(notes + questions), len(notes)
    wholes = functional.normalize(torch.stack([each[0] for each in states]) - common[0])
    tokens = [functional.normalize(each[1:-1] - common[1]) for each in states]
    # A note's tokens are stored as signs. Those have no gradient, so the exact vectors' is used.
    exact = torch.cat(tokens[:count])
    stored = exact + (exact.sign() * math.sqrt(math.pi / 2 / exact.shape[1]) - exact).detach()
    products = (torch.cat(tokens[count:]) @ stored.T).split([len(each) for each in tokens[:count]], dim=1)
    best = torch.stack([each.amax(dim=1) for each in products], dim=1)
    weights = torch.block_diag(*(torch.tensor([rarity[token] for token in text[1:-1]]) for text in questions))
    by_whole = functional.cross_entropy(WHOLE_SHARPNESS * wholes[count:] @ wholes[:count].T, answers)
    return by_whole + functional.cross_entropy(TOKEN_SHARPNESS * functional.normalize(weights, p=1) @ best, answers)


def train(network: Network, examples: list[Example]) -> None:
    counts = Counter(token for each in examples for text in each for token in set(text))
    texts = sum(map(len, examples))
    # As a search weighs a token in a project of 100 memories.
    rarity = {token: math.log1p(100 / (1 + 200 * count / texts)) for token, count in counts.items()}
    common, steps = centres(network, examples), list(batches(examples))
    trained = [matrix for change in network.changes.values() for matrix in change]
    optimiser = torch.optim.AdamW(trained, betas=(0.9, 0.98), weight_decay=0.01)
    for step, batch in enumerate(steps):
        done = (step + 0.5) / len(steps)
        optimiser.param_groups[0]["lr"] = RATE * min(25 * done, 1 - done)
        optimiser.zero_grad()
        error = loss(network, batch, common, rarity)
        error.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        print(f"{step + 1} of {len(steps)}: {error.item():.2f}", flush=True)


def save(network: Network, examples: list[Example]) -> None:
    stored: dict[str, Tensor] = {}
    for name, (up, down) in network.changes.items():
        up.data *= STRENGTH
        (ups, up_scales), (downs, down_scales) = (
            granite.in_8_bits(each.detach().numpy(), 127) for each in (up.T, down)
        )
        stored |= {f"{name}.up": ups.T, f"{name}.down": downs, f"{name}.scale": up_scales * down_scales}
    np.savez_compressed(granite.ADAPTER_FILE, centres=centres(network, examples).numpy(), **stored)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    torch.manual_seed(0)
    model, pairs = Network(Path(sys.argv[1])), read_examples(Path(sys.argv[1]))
    train(model, pairs)
    save(model, pairs)
