"""The `sync` commands. Begin with `exchange`, which is `sync now`.

It runs a `pull` and a `push` through a bare `git` repository, whose files follow `layout`. `remotes` adds and removes,
`scope` limits one to chosen projects, and `conflicts` lists and resolves.
"""
