"""The `dispatch` commands, and `gate check`. A job is a place in the queue.

A job's way: `queue` finds it due, `scheduler` starts a process for it, `worker` runs the tool with its `instructions`,
`judge` checks the result, and `outcomes` retries or ends it.
"""
