"""Editing other programs' config files, changing no byte that is not ours. It knows no tool.

A `document` reads and edits one file through its `*_syntax`, and parses each edit again before it accepts it. A `plan`
holds a `draft` of each file, `diff` shows it, and `apply` writes it, with a backup.
"""
