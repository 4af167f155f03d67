"""AI tools, which the code calls clients: the `client` commands, such as `connect`.

`catalog/` describes each tool as data, in the words of `parts`. A `connection` turns that into `edits` for one place,
which `memhub.configs` plans and applies. `status` reads the files back. `client uninstall` is in `upkeep/`.
"""
