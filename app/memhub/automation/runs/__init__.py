"""The `run` and `runner` commands. A run is one attempt, one round of checks, or work that an agent `reported`.

`runners` say how each tool is started, `supervisor` watches its process and `tool_output` reads its answer. `checks`
runs a gate's commands in one of the `checkouts`, and makes the receipt. `jobs` shows the queue that runs come from.
"""
