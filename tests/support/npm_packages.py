"""The MCP project's own programs, at pinned versions."""

from tests.support import client_packages

SERVER_MEMORY = "@modelcontextprotocol/server-memory@2026.8.31"
CONFORMANCE = "@modelcontextprotocol/conformance@0.1.16"
MCPB = "@anthropic-ai/mcpb@2.1.2"


def node():
    return str(client_packages.node_folder() / "node")


def command(package):
    folder = client_packages.npm_package(package)
    return [node(), str(folder / "node_modules" / package.rpartition("@")[0] / "dist" / "index.js")]
