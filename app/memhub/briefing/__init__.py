"""What tools are told unasked: the `briefing` and `context` commands, and the Markdown `snapshots`.

Begin with `deliver`, which the hooks call, and which puts an `answer` together from the briefing, `corrections`,
`matches` and `about_files`. `show` composes a briefing from `sections` and `work`, within the budget that `selector`
shares out. `conversations` remembers what each has been served.
"""
