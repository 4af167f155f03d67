"""The `task`, `handoff` and `signal` commands.

Add, edit and list are in `operations`; taking and moving in `claim`; failures and budgets in `fail`; purging in
`archive`. Every change of status goes through `status.move`.
`task show` and `task done` need the task's gate, and are in `automation/gates/task_commands.py`.
"""
