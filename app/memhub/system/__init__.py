"""The computer around MemHub: `files`, `processes`, `git` and downloads.

`installation` and `frozen` know how this copy was installed. `app_client` reaches the running app.
"""
