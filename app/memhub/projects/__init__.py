"""The `project` commands, and which project a folder belongs to.

`place` reads the disk, `resolve` finds or makes the project, and `callers` does so for a call. A checkout is one folder
of a project on this device. Elsewhere are `project merge`, `unfiled` and `file`, in `transfer/`;
`project explore`, in `overview/`; and `project resolve`, in `briefing/includes.py`.
"""
