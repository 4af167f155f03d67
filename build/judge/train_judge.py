"""Train the prompt hook's judge from `projects/`: python build/judge/train_judge.py MODEL_FOLDER

docs/recall.md says what the judge is. Train it again after any change to the adapter or the ranking. It prints how it
does on projects that were left out, at each line.
"""

import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memhub.briefing import matches, usefulness
from memhub.briefing.show import own_memories
from memhub.core.call import Call, Caller, Scope
from memhub.core.paths import Home
from memhub.core.prompts import has_subject
from memhub.core.terms import document_terms
from memhub.hub import Hub
from memhub.search.encoder import Floats

PROJECTS = Path(__file__).parent / "projects"
# Each project is also judged with only some of its memories, as a store is in its first days.
SIZES = (100, 50, 25, 12, 6)
FIGURES_PENALTY, VECTORS_PENALTY, FOLDS = 5.0, 3.0, 4
# How many of the first features are figures, and not parts of a vector or words.
FIGURES, LEAST_MEMORIES_A_WORD = 17, 12


class Prompt(NamedTuple):
    project: int
    size: int
    has_useful: bool
    # For each candidate.
    evidence: list[Floats]
    texts: list[str]
    is_useful: list[bool]


def read_project(path: Path) -> tuple[dict[str, dict[str, str]], list[tuple[str, list[str]]]]:
    """Its memories by id, and its prompts, each with the ids of the memories that are useful to it."""
    memory_lines, prompt_lines = (
        [line.split("|") for line in part.splitlines() if "|" in line]
        for part in path.read_text(encoding="utf-8").split("# prompts")
    )
    memories = {
        id.strip(): dict(zip(("kind", "text", "reason"), map(str.strip, rest), strict=False))
        for id, *rest in memory_lines
    }
    return memories, [("|".join(text).strip().replace("\\n", "\n"), ids.split()) for _, *text, ids in prompt_lines]


def asked(hub: Hub, number: int, path: Path) -> Iterator[Prompt]:
    memories, prompts = read_project(path)
    person = Caller(is_person=True)
    for size in SIZES:
        ids, project_id = {}, None
        for name in random.Random(number).sample(sorted(memories), min(size, len(memories))):
            saved = hub.call(
                "memory.remember", memories[name] | {"project": f"{path.stem}-{size}"}, person, is_unattended=True
            )
            ids[saved["id"]], project_id = name, saved["project_id"]
        hub.call("model.index", {}, person)
        call, allowed = Call(hub.home, person, hub.run_nested), own_memories(Scope(project_id))
        # Fewer memories answer fewer prompts, so fewer unanswered ones are taken, to keep the mix the same.
        answered = [prompt for prompt in prompts if not set(ids.values()).isdisjoint(prompt[1])]
        unanswered = [prompt for prompt in prompts if not prompt[1]]
        for text, useful in answered + random.Random(size).sample(unanswered, len(unanswered) * size // SIZES[0]):
            found = matches.candidates(call, text, allowed) if has_subject(text) else []
            found = found if all(hit.ranked.closeness for hit in found) else []
            is_useful = [ids[hit.memory.id] in useful for hit in found]
            yield Prompt(
                number,
                size,
                bool(useful),
                usefulness.evidence(text, found, size),
                [hit.memory.text for hit in found],
                is_useful,
            )


def common_words() -> NDArray[np.str_]:
    memories = (memory for path in PROJECTS.glob("*.txt") for memory in read_project(path)[0].values())
    counts = Counter(word for memory in memories for word in set(document_terms(memory["text"])))
    return np.array(sorted(word for word, count in counts.items() if count >= LEAST_MEMORIES_A_WORD))


def with_words(prompt: Prompt, words: NDArray[np.str_]) -> Prompt:
    rows = [usefulness.with_words(*each, words) for each in zip(prompt.evidence, prompt.texts, strict=True)]
    return prompt._replace(evidence=rows)


def train(prompts: list[Prompt]) -> Floats:
    """Newton's method, on figures that are scaled alike. The weights that it returns are for unscaled ones."""
    rows = np.array([row for prompt in prompts for row in prompt.evidence], np.float32)
    labels = np.array([label for prompt in prompts for label in prompt.is_useful])
    is_figure = np.arange(rows.shape[1]) < FIGURES
    scales = np.where(is_figure & (rows.std(axis=0) > 0), rows.std(axis=0), 1)
    rows /= scales
    penalty, weights = np.where(is_figure, FIGURES_PENALTY, VECTORS_PENALTY), np.zeros(rows.shape[1], np.float32)
    for _ in range(7):
        chances = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * (chances * (1 - chances))) @ rows + np.diag(penalty)
        weights -= np.linalg.solve(curvature, rows.T @ (chances - labels) + penalty * weights)
    return np.asarray(weights / scales, np.float32)


def report(prompts: list[Prompt]) -> None:
    weights = [train([each for each in prompts if each.project % FOLDS != fold]) for fold in range(FOLDS)]
    print("size line useful met quiet")
    for size in SIZES:
        own = [prompt for prompt in prompts if prompt.size == size]
        odds = [[row @ weights[prompt.project % FOLDS] for row in prompt.evidence] for prompt in own]
        for line in (0.2, 0.25, 0.3, 0.35, 0.45):
            told = [
                [
                    label
                    for odd, label in sorted(zip(each, prompt.is_useful, strict=True))[-2:]
                    if odd >= np.log(line / (1 - line))
                ]
                for prompt, each in zip(own, odds, strict=True)
            ]
            useful = np.mean([label for labels in told for label in labels])
            met = np.mean([any(labels) for prompt, labels in zip(own, told, strict=True) if prompt.has_useful])
            quiet = np.mean([not labels for prompt, labels in zip(own, told, strict=True) if not prompt.has_useful])
            print(f"{size:4} {line:.2f} {useful:6.2f} {met:.2f} {quiet:.2f}")


def all_prompts(model: Path) -> list[Prompt]:
    with tempfile.TemporaryDirectory() as scratch:
        hub = Hub(Home(scratch))
        hub.call("settings.set", {"name": "search.model", "value": str(model.resolve())}, Caller(is_person=True))
        prompts = [
            each for number, path in enumerate(sorted(PROJECTS.glob("*.txt"))) for each in asked(hub, number, path)
        ]
        hub.close()
    return prompts


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    known = common_words()
    examples = [with_words(prompt, known) for prompt in all_prompts(Path(sys.argv[1]))]
    report(examples)
    np.savez_compressed(usefulness.JUDGE_FILE, weights=train(examples), words=known)
