"""The `message` and `notification` commands.

A request is a message that waits for an answer. A notification is a message to the user with a severity, which the
tray or the `webhook` passes on.
"""
