"""A day's use of MemHub, as a program to run in a namespace. Each of MemHub's processes runs under strace."""

import itertools
import json
import subprocess
import sys
import time
from pathlib import Path

from memhub.core.paths import Home
from memhub.system.app_client import ROUTE, post, running_app
from tests.desktop.conftest import MEMHUB_APP
from tests.desktop.screen import ICON, QUIT, Screen
from tests.support.mcp_client import McpProcess
from tests.support.programs import MEMHUB, wait_until

MEMORY, QUESTION = "Prices are stored as integer cents, never as floats", "How should I represent money amounts?"

# A library reports some seconds after it has loaded, so the app must live for long enough to be caught at it.
_LINGER_SECONDS = 12


class Day:
    def __init__(self, strace, traces, environment, project):
        self._strace, self._traces, self._numbers = strace, Path(traces), itertools.count()
        self.options = {"env": environment, "cwd": project}

    def traced(self, *command):
        return [*self._strace, "-o", str(self._traces / str(next(self._numbers))), *command]

    def memhub(self, *arguments, input=""):
        command = self.traced(MEMHUB, *arguments)
        return subprocess.run(
            command, input=input, stdout=subprocess.PIPE, text=True, check=True, **self.options
        ).stdout

    def work(self, client):
        """One conversation, which finds a memory by its meaning alone."""
        server = McpProcess(client, command=self.traced(MEMHUB, "mcp", "--client", client), **self.options)
        server.initialize()
        server.call("remember", text=MEMORY)
        assert MEMORY in server.call("recall", query=QUESTION)
        payload = json.dumps({"session_id": client, "prompt": QUESTION, "tool_input": {"file_path": "cart.py"}})
        assert MEMORY in self.memhub("hook", "prompt", "--client", client, input=payload)
        assert MEMORY in self.memhub("hook", "session-start", "--client", client, input=payload)
        self.memhub("hook", "pre-edit", "--client", client, input=payload)
        server.close()


def spend(day, screen, home):
    day.memhub("connect", "codex")
    day.work("codex")
    app = subprocess.Popen(day.traced(MEMHUB_APP, "--port", "0"), **day.options)
    wait_until(lambda: screen.windows() and "Activity" in screen.page_text())
    day.work("claude-code")
    closing_time = time.monotonic() + _LINGER_SECONDS
    wait_until(lambda: MEMORY in screen.page_text())
    post(running_app(home), f"{ROUTE}/open", {"path": "/tools"})
    wait_until(lambda: "Codex" in (text := screen.page_text()) and "Activity" not in text)
    day.memhub("backup", "now")
    day.memhub("export", "exports/all.jsonl")
    time.sleep(max(closing_time - time.monotonic(), 0))
    screen.choose(ICON, *QUIT)
    assert app.wait(60) == 0


if __name__ == "__main__":
    job = json.load(sys.stdin)
    screen = Screen()
    screen.variables = job.pop("screen")
    home = Home(job.pop("home"))
    spend(Day(**job), screen, home)
