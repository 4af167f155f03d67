"""The `agent`, `role` and `team` commands.

Their tables are in `members/`, below the task board that these use. `agent conversations` is in `collab/presence.py`.
"""
