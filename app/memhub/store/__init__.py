"""The SQLite store, and the `notice` commands.

Begin with `database`, the connection and its write lock, and `records`, the base of every table. `migrations/` has the
schema. `journal`, `replacement`, `backup_files` and `restore` keep the file itself safe.
"""
