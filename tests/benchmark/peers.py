"""The tools that MemHub is measured beside, each installed into `.cache/` at a pinned version."""

import os
from subprocess import DEVNULL

from tests.support import npm_packages
from tests.support.client_packages import pip_package
from tests.support.machine import find_program
from tests.support.mcp_client import McpProcess

BRIDGE = "agent-memory-bridge==0.36.0"


def server_memory_starter(scratch):
    """A function that starts the reference memory server."""
    script = npm_packages.command(npm_packages.SERVER_MEMORY)[1]
    command, environment = (
        [find_program("node"), script],
        os.environ | {"MEMORY_FILE_PATH": str(scratch / "graph.json")},
    )
    return lambda: McpProcess("", command=command, env=environment, stderr=DEVNULL)


def start_bridge(home):
    program = pip_package(BRIDGE) / "bin" / "agent-memory-bridge"
    server = McpProcess("", command=[program], env=os.environ | {"AGENT_MEMORY_BRIDGE_HOME": str(home)}, stderr=DEVNULL)
    server.initialize()
    return server
