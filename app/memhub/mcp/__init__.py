"""The MCP server: a small JSON-RPC loop, and the tools that it offers.

`stdio` carries the messages of a `session`. Each `tool` calls an operation by name and words the result for a model.
The tools are in `*_tools`, and `profiles` groups them.
"""
