"""Working together.

- `tasks/`, `messages/`, `file_claims/`, `state`: the commands.
- `presence`: which conversations are running. A holder is one conversation of one tool.
- `leases`: claims on tasks and files, which run out. `addresses`: whom something is for.
- `delivered`, `unread`: what each reader has had. `deliveries`: what a hook is about to print.
"""
