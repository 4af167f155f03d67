"""The `backup` commands, and `memory scrub`.

`restore` goes back to a backup, and `turn_back` writes the difference as new revisions so that other devices follow.
`rescue` takes single memories from one, and `scrub` removes forgotten text from all.
Copying and swapping the file itself is in `store/backup_files.py` and `store/restore.py`.
"""
