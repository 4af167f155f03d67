"""Backups, record by record: restoring one, rescuing a memory from one, and scrubbing a memory from all."""
