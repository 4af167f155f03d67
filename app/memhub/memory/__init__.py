"""Memories: the `memory`, `tidy`, `graph` and `model` commands. Begin with `remember` and `recall`.

A file is named for its command, with these beside it: supersede in `remember`; move and revert in `edit`; list, show
and stats in `browse`; archive, revoke, pin and the like in `lifecycle`; stale and confirm in `feedback`; link and graph
in `links`; settle in `similar`; changes and their undoing in `agent_changes`. `memory scrub` is in `backups/`.
The `graph` commands are in `knowledge_graph`, and the `model` commands in `search_model`.
`nearest` finds what a save may reverse, and `worth` says what a briefing should prefer.
"""
