"""What tools are given besides MemHub itself: other MCP `servers`, `skills` and `prompts`."""
