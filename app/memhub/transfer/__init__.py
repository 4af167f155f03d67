"""Moving records in, out and between projects.

- `imports/`, `export`: the `data` commands. `sync/`, `inbox/`, `trash`: the commands of those names.
- `merge_projects`, `unfiled`: `project merge`, `project unfiled` and `project file`.
- `records/`: what import and sync have in common. `record_types` lists what travels.
"""
