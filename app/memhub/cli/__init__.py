"""The `memhub` command.

`main` has the tree. `generated` makes a command of each operation, and `views/GROUP.py` words its result.
`commands/` are the programs, such as `mcp` and `hook`.
"""
