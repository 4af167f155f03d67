"""What the benchmark stores and asks."""

import json
import random
import re
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

DATA = Path(__file__).parent / "data"


@dataclass
class Conversation:
    name: str
    turns: dict  # Each turn's id, and its text as "speaker: text".
    questions: list  # Each question, with the ids of the turns that are its evidence.


def locomo(path):
    """LoCoMo (Maharana et al., ACL 2024), categories 1 to 4."""
    conversations = []
    for sample in json.loads(Path(path).read_text(encoding="utf-8")):
        sessions = [turns for name, turns in sample["conversation"].items() if re.fullmatch(r"session_\d+", name)]
        turns = {turn["dia_id"]: f"{turn['speaker']}: {turn['text']}" for session in sessions for turn in session}
        questions = []
        for item in sample["qa"]:
            evidence = {id for text in item.get("evidence", ()) for id in re.findall(r"D\d+:\d+", text) if id in turns}
            if item["category"] in (1, 2, 3, 4) and evidence:
                questions.append((item["question"], evidence))
        conversations.append(Conversation(sample["sample_id"], turns, questions))
    return conversations


def coding(name):
    """Pairs of memory and question, and the prompts that no memory answers."""
    lines = [line for line in (DATA / name).read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    pairs = [tuple(part.strip() for part in line.split("|", 1)) for line in lines]
    return [pair for pair in pairs if pair[0]], [question for memory, question in pairs if not memory]


def bilingual():
    lines = (DATA / "bilingual.txt").read_text(encoding="utf-8").splitlines()[1:]
    rows = [[part.strip() for part in line.split("|")] for line in lines]
    return [{"en": (row[1], row[0]), "zh": (row[3], row[2])} for row in rows]


def prompts(path=None):
    """`projects`, each with its `memories`, `prompts` and `later` statements; and `turns`."""
    return json.loads((path or DATA / "prompts.json").read_bytes())


class Filler:
    """Seeded sentences whose words are as unevenly common as real ones (Zipf's law), for measuring speed."""

    def __init__(self):
        text = " ".join(memory for name in ("coding-oblique.txt", "coding-tuning.txt") for memory, _ in coding(name)[0])
        found = re.findall(r"[a-z]{2,}", text.lower())
        words = sorted(set(found), key=lambda word: (-found.count(word), word))
        chance = random.Random(1)
        self._words = words + [f"{chance.choice(words)}_{chance.choice(words)}" for _ in range(20_000)]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def memory(self, number):
        chance = random.Random(number)
        return " ".join(chance.choices(self._words, cum_weights=self._weights, k=chance.randint(10, 22))) + "."

    def question(self, number):
        """A few words of the memory with this number."""
        return "what about " + " ".join(random.Random(-number).sample(self.memory(number)[:-1].split(), 5)) + "?"
