"""Commands that look across every domain and own no table.

They are `status`, `search`, `activity`, `insights`, `project explore` and the `setup` guide.
"""
