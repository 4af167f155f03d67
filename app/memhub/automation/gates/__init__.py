"""The `gate` and `spec` commands, and in `task_commands` the two task commands that need a gate.

A gate's `terms` are its commands, its review and its limits. `diff_limits` and `new_packages` measure a change against
the limits. A spec is an entry of a project's .tasks.json.
"""
