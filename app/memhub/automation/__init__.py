"""Work that MemHub runs and checks. Each package below imports only from those after it.

- `dispatch/`: the queue, and running a tool's own program on a job.
- `workflows/`: steps made from a recipe, reviews and worktrees.
- `gates/`: what a task must pass before it is done.
- `runs/`: one attempt or round of checks, with its processes and receipt.
- `approval_queue`, `lessons`: the `approval` and `lesson` commands.
- `task_events`: where the task board calls in. `board`: what MemHub does to tasks in return.
"""
