"""Memories: the `memory`, `graph` and `model` commands. Begin with `remember` and `recall`.

A file is named for its command, with these beside it: supersede, edit and revert in `remember`; list, show and stats in
`browse`; archive, revoke, pin and the like in `lifecycle`; stale and confirm in `feedback`.
`graph` is in `knowledge_graph`, `model` in `search_model`, and `memory scrub` in `backups/`.
"""
