"""What agents may do: the `policy` commands, and holding each call to them.

The hub asks `applies` and then `enforce`, which weighs the `rules` and the caller's roles. Where the answer is "ask",
`approvals` puts it to the user, as it does a gate's `commands`. The user answers in `automation/approval_queue.py`.
"""
