"""Raw MCP messages to a real server process."""

import asyncio
import itertools
import json
import subprocess

from tests.support.programs import MEMHUB

# How the official SDK is told which revision to speak, and what it then speaks.
MODES = (("legacy", "2025-11-25"), ("auto", "2026-07-28"), ("2026-07-28", "2026-07-28"))


def envelope(version="2026-07-28"):
    return {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}


async def give_up_asking(client, user):
    """Have the official SDK ask something, cancel that, and stay connected until the question is gone."""

    async def until_asked(count):
        async with asyncio.timeout(20):
            while len(user.as_agent("gemini")("message.list", unread=True, all_projects=True)["messages"]) != count:
                await asyncio.sleep(0.05)

    arguments = {"action": "ask", "to": "gemini", "text": "Which port?", "timeout": 50}
    asking = asyncio.create_task(client.call_tool("message", arguments))
    await until_asked(1)
    asking.cancel()
    await until_asked(0)


class McpProcess:
    def __init__(self, client, *arguments, command=None, **options):
        command = command or [MEMHUB, "mcp", "--client", client, *arguments]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self._ids = itertools.count(1)

    def send(self, message):
        """Send a JSON value, or bytes as they are."""
        line = message if isinstance(message, bytes) else json.dumps(message, ensure_ascii=False).encode()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def receive(self):
        line = self.process.stdout.readline()
        if not line.endswith(b"\n"):
            raise EOFError("The server has gone")
        return json.loads(line)

    def request(self, method, params=None):
        id = next(self._ids)
        self.send({"jsonrpc": "2.0", "id": id, "method": method, "params": params or {}})
        while (reply := self.receive()).get("id") != id:
            assert "method" in reply, reply
        return reply

    def initialize(self, version="2025-11-25", capabilities=None):
        client = {"name": "test", "version": "1"}
        reply = self.request(
            "initialize",
            {"protocolVersion": version, "capabilities": capabilities or {}, "clientInfo": client},
        )
        self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        return reply["result"]

    def tools(self):
        return self.request("tools/list")["result"]["tools"]

    def result(self, tool, /, **arguments):
        return self.request("tools/call", {"name": tool, "arguments": arguments})["result"]

    def call(self, tool, /, **arguments):
        """The text of a call that succeeds."""
        result = self.result(tool, **arguments)
        assert not result.get("isError"), result
        return result["content"][0]["text"]

    def failure(self, tool, /, **arguments):
        """The text of a call that fails."""
        result = self.result(tool, **arguments)
        assert result["isError"], result
        return result["content"][0]["text"]

    def close(self):
        try:
            self.process.communicate(timeout=10)
        except (subprocess.TimeoutExpired, ValueError, BrokenPipeError):
            self.process.kill()
            self.process.wait()
            self.process.stdout.close()
