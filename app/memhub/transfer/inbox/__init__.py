"""The `inbox` commands: memories that a tool appends to a `file`, one `line` each."""
