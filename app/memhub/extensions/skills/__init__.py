"""The `skill` commands: installed once in the `library`, and copied to every tool.

`install` takes a `package` from one of the `sources`, and updates, reverts and revises. `select` enables and disables,
`deploy` makes the copies, `gaps` says what they will lack, `overview` lists, and `prune` removes and restores.
"""
