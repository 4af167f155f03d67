"""What only the running app does.

`service` holds the single-instance lock, `changes` watches the store, and `scheduler` runs the `jobs`.
"""
