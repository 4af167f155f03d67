"""Invented conversations in Claude Code's format. As in real ones, most of their bytes are tool output."""

import base64
import json
import random
import uuid
from datetime import UTC, datetime, timedelta

from tests.benchmark.corpora import Filler

PROJECTS = ("shop", "billing", "gateway", "docs", "mobile", "infra")


class Session:
    def __init__(self, home, project, id, time):
        self.id, self.time, self._lines = id, time, []
        self.folder, self._path = f"/home/sam/{project}", home / ".claude/projects" / project / f"{id}.jsonl"

    def add(self, role, content, **fields):
        self.time += timedelta(seconds=9)
        record = {"type": role, "message": {"role": role, "content": content}, "uuid": str(uuid.uuid4()), **fields}
        record |= {"timestamp": self.time.isoformat(), "cwd": self.folder, "sessionId": self.id, "gitBranch": "main"}
        self._lines.append(json.dumps(record, separators=(",", ":")) + "\n")

    def call(self, name, arguments, output, has_failed=False):
        """Claude Code stores each result twice."""
        id = f"toolu_{len(self._lines)}"
        self.add("assistant", [{"type": "tool_use", "id": id, "name": name, "input": arguments}])
        result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": has_failed}
        self.add("user", [result], toolUseResult=output)

    def save(self):
        """Appends what was added. Returns its size."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        text, self._lines = "".join(self._lines), []
        with self._path.open("a", encoding="utf-8") as file:
            return file.write(text)


def write(home, megabytes):
    """Returns the last session."""
    filler, chance, written = Filler(), random.Random(1), 0
    sentences, time = [filler.memory(number) for number in range(60_000)], datetime(2026, 1, 1, tzinfo=UTC)

    def size(median):
        return max(1, min(int(median * chance.lognormvariate(0, 1)), median * 30))

    def text(median, between=" "):
        return between.join(chance.choices(sentences, k=size(median)))

    while written < megabytes * 1e6:
        time += timedelta(hours=1)
        session = Session(home, chance.choice(PROJECTS), str(uuid.UUID(int=chance.getrandbits(128))), time)
        for _ in range(size(6)):
            session.add("user", text(1))
            for _ in range(size(5)):
                word, roll = chance.choice(sentences).split()[1], chance.random()
                path = {"file_path": f"{session.folder}/src/{word}.py"}
                if roll < 0.003:
                    session.call("Read", path, base64.b64encode(chance.randbytes(size(60_000))).decode())
                elif roll < 0.6:
                    session.call("Read" if roll < 0.4 else "Edit", path, text(16, "\n"))
                else:
                    output = text(6, "\n") + (f"\nKeyError: '{word}'" if roll > 0.94 else "")
                    session.call("Bash", {"command": f"pytest -k {word}"}, output, has_failed=roll > 0.94)
                if chance.random() < 0.3:
                    session.add("assistant", [{"type": "text", "text": text(1)}])
            session.add("assistant", [{"type": "text", "text": text(4)}])
        written += session.save()
    return session


def write_locomo(home, conversation):
    """One transcript for each session, with the id that its turns' ids begin with."""
    sessions, first_speaker = {}, next(iter(conversation.turns.values())).partition(":")[0]
    for turn, text in conversation.turns.items():
        name = turn.partition(":")[0]
        start = datetime(2023, 1, 1, tzinfo=UTC) + timedelta(days=len(sessions))
        session = sessions.setdefault(name, Session(home, "chat", name, start))
        session.add("user" if text.startswith(first_speaker) else "assistant", text)
    for session in sessions.values():
        session.save()
