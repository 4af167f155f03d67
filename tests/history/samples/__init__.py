"""Conversations that the real tools wrote, against the mock model; and a way to write more in Claude Code's format."""

import json
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

from memhub.core import clock

FOLDER, HOME = Path(__file__).parent, "/home/sam"
REQUEST = "Add a discount table for members. Keep every price in whole cents."
ERROR = "ModuleNotFoundError: No module named 'discounts'"
ANSWER = "The check failed because the module was missing, so I added it."
LATER = "Now give students half of that."


def install(id, home):
    """Put a tool's sample in a home, as if it had been recorded there. Returns the file of its conversation."""
    for path in sorted(each for each in (FOLDER / id).rglob("*") if each.is_file()):
        target = home / path.relative_to(FOLDER / id)
        target.parent.mkdir(parents=True, exist_ok=True)
        text = path.read_text(encoding="utf-8").replace(HOME, home.as_posix())
        if path.suffix == ".sql":
            target = target.with_suffix("")
            with closing(sqlite3.connect(target)) as database:
                database.executescript(text)
        else:
            target.write_bytes(text.encode())
    return target


class Transcript:
    """One that grows as a test goes on."""

    def __init__(self, home, folder, seconds_ago=600):
        self.session, self._folder, self._clock = str(uuid.uuid4()), str(folder), -seconds_ago
        self.path = home / ".claude/projects/project" / f"{self.session}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def add(self, kind, **fields):
        self._clock += 0.01
        record = {"type": kind, "uuid": str(uuid.uuid4()), "cwd": self._folder, "timestamp": clock.now(self._clock)}
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(record | {"sessionId": self.session, "gitBranch": "main"} | fields) + "\n")
        return self

    def user(self, content):
        return self.add("user", message={"content": content})

    def answer(self, text):
        return self.add("assistant", message={"content": [{"type": "text", "text": text}]})

    def call(self, name, error=None, **arguments):
        id = str(uuid.uuid4())
        self.add("assistant", message={"content": [{"type": "tool_use", "id": id, "name": name, "input": arguments}]})
        return self.user(
            [{"type": "tool_result", "tool_use_id": id, "is_error": bool(error), "content": error or "ok"}]
        )

    def edit(self, name):
        return self.call("Edit", file_path=f"{self._folder}/{name}")

    def limit(self):
        return self.add("assistant", isApiErrorMessage=True, error="rate_limit", message={"content": "Limit"})

    def compact(self):
        return self.add("system", subtype="compact_boundary", timestamp=clock.now())
