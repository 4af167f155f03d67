"""The `prompt` commands: templates that tools get as MCP prompts, filled in within a `sandbox`."""
