"""The `server` commands: the user's other MCP servers, in every tool.

`overview` lists, shows and imports; `switch` enables, disables, removes and syncs. A `definition` is a server apart
from any tool's spelling, an entry is one tool's spelling of it, and the `inventory` is all that the files hold.
What a tool cannot switch off itself is kept in `disabled`.
"""
