"""The `workflow`, `recipe` and `worktree` commands. Begin with `start`.

A workflow is a row of tasks, its `steps`, made from one of the `recipes`. Its status follows from theirs.
`reviews` asks for and settles every review that MemHub runs.
"""
