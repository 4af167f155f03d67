"""What tools are told unasked: the `briefing` and `context` commands, and the Markdown `snapshots`.

Begin with `deliver`, which the hooks call. `show` composes a briefing from `sections` and `work`, within the budget
that `selector` shares out. `conversations` remembers which memories each has been served.
"""
